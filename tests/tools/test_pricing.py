from random import Random
from statistics import fmean, stdev
from types import SimpleNamespace

import pytest

from arena import Hand, Rules, ask, load_bot, winning_chance
from arena.game.engine.cards import DECK
from arena.game.match.records import KINDS, Decision
from arena.tools.disagreements import Disagreement, Totals
from arena.tools.pricing import StandIn, gains

HOYLE = StandIn(dict.fromkeys(KINDS, "hoyle"))
GREEDY = StandIn(dict.fromkeys(KINDS, "greedy"))


@pytest.fixture(scope="module")
def bots():
    return load_bot("builtin:hoyle"), load_bot("builtin:greedy")


def disagreement(hand):
    return Disagreement(None, Decision(0, None, hand, {}, None), *hand.legal[:2])


def gain_on_the_engine(hand, bots):
    """With the first bot in the seat that is to act."""
    seat = hand.turn
    chances = []
    for action in hand.legal[:2]:
        rest = hand.copy()
        rest.apply(action)
        while not rest.over:
            rest.apply(ask(bots[rest.turn != seat], rest.view()))
        score = rest.score[seat], rest.score[1 - seat]
        chances.append(winning_chance(score, seat != hand.dealer, hand.rules))
    return chances[0] - chances[1]


def test_in_the_tricks_each_seat_plays_on_by_its_own_stand_in(bots):
    rng = Random(1)
    hands = []
    for _ in range(60):
        hand = Hand(rng.sample(DECK, 32), Rules(), rng.randrange(2), (rng.randrange(4), 2))
        while not hand.over:
            if hand.phase in ("king", "play") and len(hand.legal) > 1:
                hands.append(hand.copy())
            hand.apply(rng.choice(hand.legal))
    expected = [gain_on_the_engine(hand, bots) for hand in hands]
    assert any(expected)
    assert gains(list(map(disagreement, hands)), HOYLE, GREEDY) == pytest.approx(expected)


@pytest.mark.parametrize(("actions", "seen"), [((), 5), (("propose",), 10)])
def test_in_the_exchange_only_unseen_cards_are_averaged_over(bots, actions, seen):
    """The dealer's cards count as seen once the dealer is asked."""
    known = ["7C", "8C", "7D", "8D", "7S", "9H", "7H", "KS", "9C", "9D"][:seen]
    others = [card for card in DECK if card not in (*known, "8H")]
    rng = Random(1)

    def dealt():
        cards = [*known, *rng.sample(others, len(others))]
        hand = Hand([*cards[:10], "8H", *cards[10:]])
        for action in actions:
            hand.apply(action)
        return hand

    real = [gain_on_the_engine(dealt(), bots) for _ in range(300)]
    priced = gains([disagreement(dealt())] * 100, HOYLE, GREEDY)
    assert fmean(priced) == pytest.approx(fmean(real), abs=3 * stdev(real) / len(real) ** 0.5)
    assert stdev(priced) < stdev(real) / 2


@pytest.mark.parametrize("pairs", [1, 2, 3, 10, 100])
def test_noise_seldom_stands_out_however_few_the_games(pairs):
    rng = Random(1)
    alarms = 0
    for _ in range(400):
        totals = Totals()
        for number in range(2 * pairs):
            record = SimpleNamespace(pairing="one", played=SimpleNamespace(number=number))
            totals.add_game(record)
            totals.add(record, "lead", rng.gauss(0, 0.4))
        alarms += totals.total().stands_out
    assert alarms <= 28  # 5% would be 20
