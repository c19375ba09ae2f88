from hypothesis import given
from hypothesis import strategies as st

from arena import Hand, Rules
from arena.game.engine.cards import DECK, names
from arena.game.engine.rules import BONUSES

rules = st.builds(
    Rules,
    must_trump=st.booleans(),
    turned_king=st.booleans(),
    announce_count=st.booleans(),
    dealer_min_discard=st.integers(0, 5),
    bonus=st.sampled_from(BONUSES),
    bonus_stacks=st.booleans(),
)
hands = rules, st.randoms(use_true_random=True)


def playout(rules, rng):
    """Each state of a random hand that is keen to exchange, and the actions that led to it."""
    hand, actions = Hand(rng.sample(DECK, 32), rules), []
    while True:
        yield hand, actions
        if hand.over:
            return
        keen = hand.phase in ("propose", "respond") and rng.random() < 0.6
        actions.append(hand.legal[1] if keen else rng.choice(hand.legal))
        hand.apply(actions[-1])


@given(*hands)
def test_cards_are_conserved_and_every_hand_ends(rules, rng):
    for hand, actions in playout(rules, rng):
        piles = [card for pile in (*hand.held, *hand.discarded) for card in names(pile)]
        everywhere = [*piles, *hand.stock, hand.turned, *(card for _, card in hand.played)]
        assert sorted(everywhere) == sorted(DECK)
        assert len(actions) <= 21 * 4 + 11
    assert sum(hand.tricks) == 5
    assert 1 <= max(hand.score) <= 3 + rules.bonus_stacks


@given(*hands)
def test_a_view_is_blind_to_the_cards_that_its_player_cannot_see(rules, rng):
    states = [(hand.copy(), list(actions)) for hand, actions in playout(rules, rng)]
    hand, actions = rng.choice(states)
    seat = rng.randrange(2)
    view = hand.view(seat)
    # Any unseen cards may trade places, as long as the opponent's steps stay legal.
    for _ in range(200):
        shuffled = rng.sample(view.unseen, rng.randint(2, 6))
        swap = dict(zip(shuffled, shuffled[1:] + shuffled[:1], strict=True))
        other = Hand([swap.get(card, card) for card in hand.deck], rules)
        try:
            for action in actions:
                if other.phase == "king" and action not in other.legal:
                    other.apply("conceal")
                if action != "conceal" or other.phase == "king":
                    other.apply([swap.get(word, word) for word in action.split()])
        except ValueError:
            continue
        if (other.phase == "king") == (hand.phase == "king") and other.king == hand.king:
            assert other.view(seat) == view
            return
    raise AssertionError("no other deal fits")


@given(*hands)
def test_a_view_and_the_true_hidden_cards_give_back_the_hand(rules, rng):
    states = [hand.copy() for hand, _ in playout(rules, rng)]
    hand = rng.choice(states[:-1])
    seat, view = hand.turn, hand.view()
    theirs = names(hand.picked) + names(hand.held[1 - seat] & ~hand.picked)
    assert set(theirs) <= set(view.possible)
    guess = Hand.from_view(view, theirs, hand.stock)
    while not hand.over:
        assert (guess.view(0), guess.legal) == (hand.view(seat), hand.legal)
        guess.apply(action := rng.choice(hand.legal))
        hand.apply(action)
    assert guess.view(0) == hand.view(seat)
