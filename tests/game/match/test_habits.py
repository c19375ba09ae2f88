from collections import Counter

import pytest

from arena.game.engine.cards import DECK
from arena.game.engine.hand import Hand
from arena.game.match.clock import Clock
from arena.game.match.habits import count_hands

STRONG = "9H TH AH JH QH"
WEAK = "7C 8C 9C TC AC"


def hand(elder, dealer, opening, dealt_by=0, score=(0, 0)):
    """Hearts are trumps. After the opening, both take their first legal action."""
    top = f"{elder} {dealer} 7H".split()
    dealt = Hand(top + [card for card in DECK if card not in top], dealer=dealt_by, score=score)
    for action in opening:
        dealt.apply(action)
    while dealt.legal:
        dealt.apply(dealt.legal[0])
    return dealt


def habits_of(*hands):
    habits = Counter(), Counter()
    count_hands(hands, habits)
    return [dict(+counts) for counts in habits]


def test_standing_and_refusing_are_counted_for_whoever_did_it():
    first = hand(STRONG, WEAK, ["stand"])
    second = hand(STRONG, WEAK, ["propose", "refuse"], dealt_by=1, score=first.score)
    unfinished = Hand(DECK, score=second.score)
    as_elder = {"elder_hands": 1, "elder_points": 2, "voles": 1, "could_stand": 1}
    refused = {"could_refuse": 1, "refused": 1, "refused_lost": 1}
    assert habits_of(first, second, unfinished) == [
        as_elder | {"dealer_hands": 1},
        as_elder | {"dealer_hands": 1, "stood": 1, "stood_won": 1} | refused,
    ]


def test_after_an_exchange_both_had_the_choice_and_neither_took_it():
    exchanged = hand(WEAK, STRONG, ["propose", "accept", "7C", "none", "stand"])
    assert habits_of(exchanged, exchanged) == [
        {"dealer_hands": 2, "dealer_points": 2, "voles": 2, "could_refuse": 2},
        {"elder_hands": 2, "could_stand": 2},
    ]


@pytest.mark.parametrize(
    ("elder", "result"), [("AH JH QH", "stood_won"), ("7D JH QH", "stood_lost")]
)
def test_three_tricks_win_a_hand(elder, result):
    close = hand(f"7C 8C {elder}", "9C TC AC JC QD", ["stand"])
    assert max(close.tricks) == 3
    assert habits_of(close)[1][result] == 1


def test_move_times():
    assert (Clock().mean, Clock().percentile(0.5)) == (None, None)
    singly = Clock()
    singly.add([0.001, 0, 0.3])
    singly.add([0.1])
    batched = Clock()
    batched.add_batch(0.04, moves=4)
    batched.add_batch(0.03, moves=3)
    assert batched.worst == pytest.approx(0.01)
    batched.merge(singly)
    assert (batched.moves, batched.worst) == (10, 0.3)
    assert batched.mean == pytest.approx(0.0471)
    found = [batched.percentile(share) for share in (0.1, 0.8, 0.9, 1)]
    assert found == pytest.approx([0.001, 0.01, 0.1, 0.3], rel=0.022)
    assert found[-1] <= batched.worst
