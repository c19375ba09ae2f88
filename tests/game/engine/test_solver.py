from random import Random

import pytest

from arena import Rules, best_tricks, make_view, solve, stakes, winning_chance
from arena.game.engine.cards import names
from benchmarks.solver import brute_force, first_lead


def test_the_books_example():
    tricks = solve("QD TD TC 8C 8H", "JC AH JH TH 8D", "D")
    assert (tricks["TC"], tricks["8H"]) == (3, 2)


@pytest.mark.parametrize("preset", ["standard", "casual"])
def test_it_agrees_with_brute_force_at_every_card_of_a_hand(preset):
    rng, rules = Random(preset), Rules.preset(preset)
    for _ in range(25):
        hand = first_lead(rng, rules)
        while not hand.over:
            mine, theirs = names(hand.held[hand.turn]), names(hand.held[1 - hand.turn])
            expected = brute_force(hand)
            assert solve(mine, theirs, hand.turned[1], hand.lead, rules) == expected
            if not hand.lead:
                assert best_tricks(mine, theirs, hand.turned[1], rules) == max(expected.values())
            hand.apply(rng.choice(hand.legal))


@pytest.mark.parametrize(
    ("position", "reason"),
    [
        (("KH", "KH", "S"), "two places"),
        (("KH QH", "7C", "S"), "same number"),
        (("KH", "7C", "X"), "not a suit"),
    ],
)
def test_an_impossible_position_is_refused(position, reason):
    with pytest.raises(ValueError, match=reason):
        solve(*position)


def test_winning_chances_are_complementary_and_grow_with_the_score():
    for mine in range(5):
        for theirs in range(5):
            chance = winning_chance((mine, theirs), dealer=True)
            assert chance + winning_chance((theirs, mine), dealer=False) == pytest.approx(1)
            assert 0 < chance < winning_chance((mine + 1, theirs), dealer=True) <= 1


def test_the_bonus_costs_the_game_at_four_three_and_not_at_love_all():
    def after_losing(score, vulnerable):
        view = make_view("7C 8C 9C TC AC", "7D", phase="propose", score=score)
        return stakes(view, vulnerable=vulnerable)[2]

    assert after_losing((4, 3), "me") == 0 < after_losing((4, 3), None)
    assert after_losing((0, 0), "me") > 0.15
