import pytest

from arena import Card, Game, Hand, IllegalAction, Rank, Rules
from arena.game.engine.cards import DECK

ELDER, DEALER = 1, 0


def deal(elder, dealer, turned, stock="", score=(0, 0), **options):
    top = f"{elder} {dealer} {turned} {stock}".split()
    return Hand([*top, *(card for card in DECK if card not in top)], Rules(**options), score=score)


def after(hand, *actions):
    for action in actions:
        hand.apply(action)
    return hand


def finish(hand):
    while not hand.over:
        hand.apply(hand.legal[0])
    return hand


def test_cards_sort_by_suit_and_rank_with_the_ace_below_the_jack():
    assert sorted(map(Card, ["js", "AS", "10s", "KC"])) == ["KC", "TS", "AS", "JS"]
    assert Card("AH").rank == Rank.ACE < Card("JC").rank
    with pytest.raises(ValueError, match="not a card"):
        Card("1H")


def test_presets():
    assert Rules.preset("standard") == Rules(target=5, must_trump=True, bonus="against_vulnerable")
    assert Rules.preset("casual") == Rules(must_trump=False, bonus="for_elder")
    assert Rules.preset("additive") == Rules(
        announce_count=True, dealer_min_discard=1, bonus_stacks=True
    )


@pytest.mark.parametrize(("turned_king", "score"), [(True, (1, 0)), (False, (0, 0))])
def test_turned_king(turned_king, score):
    assert deal("7C 8C 9C TC AC", "7D 8D 9D TD AD", "KH", turned_king=turned_king).score == score


def test_a_turned_king_can_end_the_game_before_any_step():
    hand = deal("7C 8C 9C TC AC", "7D 8D 9D TD AD", "KH", score=(4, 4))
    assert (hand.over, hand.winner) == (True, DEALER)


def test_a_declared_king_wins_in_mid_hand_and_a_concealed_one_scores_nothing():
    hand = after(deal("7C 8C 9C TC KH", "7D 8D 9D TD AD", "7H", score=(4, 4)), "stand")
    assert (after(hand.copy(), "declare").winner, hand.legal) == (ELDER, ("declare", "conceal"))
    assert after(hand, "conceal").score == (4, 4)
    assert hand.view(DEALER).king is None


def test_the_exchange_draws_in_order_and_makes_nobody_vulnerable():
    hand = deal("7C 8C 9C TC AC", "7D 8D 9D TD AD", "7H", "7S 8S 9S")
    after(hand, "propose", "accept")
    assert (hand.legal[0], hand.legal[5], len(hand.legal)) == ("7C", "7C 8C", 31)
    assert after(hand, ["8c", "7C"]).view().offered == 2
    assert hand.legal[0] == "none"
    view = after(hand, "10d", "stand").view()
    assert view.hand == ("9C", "TC", "AC", "7S", "8S")
    assert (view.exchanges, view.stock, view.discarded) == (((2, 1),), 18, ("7C", "8C"))
    assert (view.ended_by, view.vulnerable) == ("me", None)
    assert "9S" in hand.view(DEALER).hand


@pytest.mark.parametrize("fewest", [0, 1, 5])
def test_the_stock_runs_out(fewest):
    hand = deal("7C 8C 9C TC AC", "7D 8D 9D TD AD", "KS", dealer_min_discard=fewest)
    for _ in range(2):
        after(hand, "propose", "accept")
        hand.apply(hand.legal[-1])
        hand.apply(hand.legal[-1])
    after(hand, "propose", "accept")
    assert hand.legal == hand.view().hand
    with pytest.raises(IllegalAction, match="the stock holds only 1"):
        hand.apply(hand.legal[:2])
    assert after(hand, hand.legal[0]).legal == ("none",)
    assert (after(hand, []).phase, hand.view().ended_by) == ("play", None)


def test_an_announced_discard_is_heard_first_and_kept_after_a_refusal():
    hand = after(
        deal("7C 8C 9C TC AC", "7D 8D 9D TD AD", "KS", announce_count=True), "propose", "7C 8C"
    )
    assert (hand.phase, hand.view().offered) == ("respond", 2)
    assert "7C" not in after(hand.copy(), "accept").view(ELDER).hand
    view = after(hand, "refuse").view()
    assert (view.hand[0], view.offered, view.vulnerable, view.stock) == ("7C", 2, "opponent", 21)


def test_the_dealer_may_owe_a_discard():
    hand = after(
        deal("7C 8C 9C TC AC", "7D 8D 9D TD AD", "KS", dealer_min_discard=1),
        "propose",
        "accept",
        "7C",
    )
    with pytest.raises(IllegalAction, match="must discard at least 1"):
        hand.apply("none")


@pytest.mark.parametrize(
    ("lead", "must_trump", "legal", "wrong", "reason"),
    [
        ("JH", True, "QH KH", "8H", "played 8H, but must beat the JH with QH or KH"),
        ("KC", True, "7C", "7S", "must follow suit to the KC with 7C"),
        ("7D", True, "7S", "8H", "has no diamonds and must trump with 7S"),
        ("7D", False, "7C 8H QH KH 7S", "AS", "played AS, but holds 7C 8H QH KH 7S"),
    ],
)
def test_answering_a_lead(lead, must_trump, legal, wrong, reason):
    hand = after(
        deal("JH KC 7D 8D 9D", "8H QH KH 7C 7S", "8S", must_trump=must_trump), "stand", lead
    )
    assert " ".join(hand.legal) == legal
    with pytest.raises(IllegalAction, match=reason):
        hand.apply(wrong)


def test_a_trump_takes_the_trick_and_another_suit_does_not():
    hand = after(deal("7D 8D 9D TD AD", "8H QH KH 7C 7S", "8S", must_trump=False), "stand", "7D")
    assert (after(hand.copy(), "7S").turn, after(hand, "KH").turn) == (DEALER, ELDER)


VOLE, POINT, WEAK = "7S 8S 9S TS AS", "7C 8S 9S TS AS", "8C 7D 8D 9D TD"
STAND, REFUSE, LATER = (
    ["stand"],
    ["propose", "refuse"],
    ["propose", "accept", "TD", "none", "stand"],
)


@pytest.mark.parametrize(
    ("elder", "dealer", "exchange", "options", "score"),
    [
        (POINT, WEAK, STAND, {}, (0, 1)),
        (VOLE, WEAK, STAND, {}, (0, 2)),
        (POINT, WEAK, REFUSE, {}, (0, 2)),
        (VOLE, WEAK, REFUSE, {}, (0, 2)),
        (VOLE, WEAK, REFUSE, {"bonus_stacks": True}, (0, 3)),
        (WEAK, POINT, STAND, {}, (2, 0)),
        (WEAK, POINT, REFUSE, {}, (1, 0)),
        (WEAK, POINT, LATER, {}, (1, 0)),
        (WEAK, POINT, STAND, {"bonus": "none"}, (1, 0)),
        (WEAK, POINT, STAND, {"bonus": "for_elder"}, (1, 0)),
        (POINT, WEAK, STAND, {"bonus": "for_elder"}, (0, 2)),
        (POINT, WEAK, REFUSE, {"bonus": "for_elder"}, (0, 2)),
        (POINT, WEAK, ["propose", "accept", "8S", "none", "stand"], {"bonus": "for_elder"}, (0, 1)),
    ],
)
def test_scoring(elder, dealer, exchange, options, score):
    assert finish(after(deal(elder, dealer, "QS", "AD", **options), *exchange)).score == score


def test_a_game_alternates_the_deal_and_ends_at_the_target():
    game = Game(Rules(target=7), seed=1)
    twin = game.copy()
    finish(game)
    assert game.score[game.winner] >= 7 > game.score[1 - game.winner]
    assert all(a.dealer != b.dealer for a, b in zip(game.hands, game.hands[1:], strict=False))
    assert not twin.over
    assert finish(twin).score == game.score
    assert {Game(seed=seed).hands[0].dealer for seed in range(20)} == {0, 1}


def test_a_game_that_starts_at_the_target_is_over():
    game = Game(score=(5, 0), seed=1)
    assert (game.over, game.winner, game.legal) == (True, 0, ())
    assert repr(game) == "<Game: won by seat 0, score (5, 0)>"
