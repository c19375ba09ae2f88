import pytest

from arena.stats import sprt
from arena.stats.intervals import ALPHA, certainty
from arena.stats.settling import alpha_at
from arena.stats.tally import Tally
from benchmarks import simulations


def test_the_known_figures_of_the_sequential_test():
    assert sprt.Test(0.5, 2.5).llr(sprt.Pairs(21404, 21184, 40708)) == pytest.approx(
        -1.57, abs=0.005
    )
    pairs = sprt.Pairs(136, 96, 111)
    low, high = map(sprt.elo_of, pairs.interval())
    assert (round(sprt.elo_of(pairs.score), 1), round((high - low) / 2, 1)) == (40.7, 30.4)


@pytest.mark.parametrize("test", [sprt.Test(), sprt.Test(-5, 5), sprt.Test(-10, 0)])
def test_identical_bots_show_no_difference(test):
    assert test.verdict(sprt.Pairs(split=20)) == "undecided"
    assert test.verdict(sprt.Pairs(split=250)) == "no difference"


@pytest.mark.parametrize("decisive", [0.3, 0.14])
def test_a_duel_keeps_its_error_rates(decisive):
    test = sprt.Test(0, 40)
    assert simulations.duels(test, 0, decisive, 3000)[0] < 0.07
    assert simulations.duels(test, 40, decisive, 3000)[0] > 0.93


def test_intervals_and_rank_ranges_cover():
    rates, ranks = simulations.coverage([0, 0, -60, -300], games=100, runs=250)
    assert 0.93 <= rates <= 0.97 and ranks >= 0.93


def test_settling_seldom_crowns_the_wrong_bot_and_saves_games():
    assert sum(map(alpha_at, range(1, 10_000))) <= ALPHA
    assert simulations.settle([0, 0], 100, runs=60)[1] <= 0.05
    crowned, wrong, share = simulations.settle([0, -20, -100, -100, -150, -200], 100, runs=20)
    assert (crowned, wrong) == (1, 0) and share < 0.8


def test_perfect_scores_keep_a_width_and_one_pair_settles_nothing():
    sure = certainty(Tally.of(2, [(0, 1, b"\1" * 100)]))
    assert sure.win_rate.ravel() == pytest.approx([0.951, 1, 0, 0.049], abs=0.008)  # Jeffreys's
    assert sure.rank_ranges().tolist() == [[1, 1], [2, 2]]
    for games in b"\1\1", b"\1" * 4, b"\1\2" * 50, b"\1":
        sure = certainty(Tally.of(2, [(0, 1, games)]))
        assert sure.rank_ranges().tolist() == [[1, 2], [1, 2]]
        assert (sure.win_rate[:, 0] < sure.win_rate[:, 1]).all()


def test_bots_that_no_games_link_are_not_compared():
    sure = certainty(Tally.of(5, [(0, 1, b"\1" * 100), (2, 3, b"\1" * 100)]))
    assert sure.rank_ranges().tolist() == [[1, 4], [2, 5], [1, 4], [2, 5], [1, 5]]
