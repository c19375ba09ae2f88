import numpy as np
import pytest

from arena.tournament.stats import sprt
from arena.tournament.stats.intervals import ALPHA, certainty, win_rate_intervals
from arena.tournament.stats.outcomes import Outcomes, Pairs
from arena.tournament.stats.settling import alpha_at
from arena.tournament.stats.tally import Tally
from benchmarks import simulations
from tests.helpers import outcomes


def test_the_known_figures_of_the_sequential_test():
    assert sprt.Test(0.5, 2.5).llr(Pairs(21404, 21184, 40708)) == pytest.approx(-1.57, abs=0.005)
    pairs = Pairs(136, 96, 111)
    low, high = map(sprt.elo_of, pairs.interval())
    assert (round(sprt.elo_of(pairs.score), 1), round((high - low) / 2, 1)) == (40.7, 30.4)


@pytest.mark.parametrize("test", [sprt.Test(), sprt.Test(-5, 5), sprt.Test(-10, 0)])
def test_identical_bots_show_no_difference(test):
    assert test.verdict(Pairs(split=20)) == "undecided"
    assert test.verdict(Pairs(split=250)) == "no difference"


@pytest.mark.slow
@pytest.mark.parametrize("decisive", [0.3, 0.14])
def test_a_duel_keeps_its_error_rates(decisive):
    test = sprt.Test(0, 40)
    assert simulations.duels(test, 0, decisive, 3000)[0] < 0.07
    assert simulations.duels(test, 40, decisive, 3000)[0] > 0.93


@pytest.mark.slow
def test_alpha_bounds_a_false_better_and_beta_a_false_not_better():
    test = sprt.Test(0, 40, alpha=0.01, beta=0.2)
    assert test.bounds == pytest.approx((-1.599, 4.382), abs=0.001)
    assert simulations.duels(test, 0, 0.3, 2000)[0] < 0.02
    assert 0.78 < simulations.duels(test, 40, 0.3, 2000)[0] < 0.87
    # Pairs that are all split rule out a difference at the risk beta: 0.885 ** 14 < 0.2.
    assert test.verdict(Pairs(split=13)) == "undecided"
    assert test.verdict(Pairs(split=14)) == "no difference"


@pytest.mark.slow
def test_intervals_and_rank_ranges_cover():
    rates, ranks = simulations.coverage([0, 0, -60, -300], games=100, runs=250)
    assert 0.93 <= rates <= 0.97 and ranks >= 0.93


@pytest.mark.slow
def test_settling_seldom_crowns_the_wrong_bot_and_saves_games():
    assert sum(map(alpha_at, range(1, 10_000))) <= ALPHA
    assert simulations.settle([0, 0], 100, runs=60)[1] <= 0.05
    crowned, wrong, share = simulations.settle([0, -20, -100, -100, -150, -200], 100, runs=20)
    assert (crowned, wrong) == (1, 0) and share < 0.8


def test_perfect_scores_keep_a_width_and_one_pair_settles_nothing():
    tally = Tally.of(2, [(0, 1, outcomes("W" * 100))])
    jeffreys = [0.951, 1, 0, 0.049]
    assert win_rate_intervals(tally).ravel() == pytest.approx(jeffreys, abs=0.008)
    assert certainty(tally).rank_ranges().tolist() == [[1, 1], [2, 2]]
    for games in "WW", "WWWW", "WL" * 50, "W":
        tally = Tally.of(2, [(0, 1, outcomes(games))])
        assert certainty(tally).rank_ranges().tolist() == [[1, 2], [1, 2]]
        low, high = win_rate_intervals(tally).T
        assert (low < high).all()


def test_bots_that_no_games_link_are_not_compared():
    sure = certainty(Tally.of(5, [(0, 1, outcomes("W" * 100)), (2, 3, outcomes("W" * 100))]))
    assert sure.rank_ranges().tolist() == [[1, 4], [2, 5], [1, 4], [2, 5], [1, 5]]


def test_on_a_sparse_schedule_the_ranges_agree_with_the_ranks():
    elos, links = [0, -40, -220, -400], [(0, 3), (1, 2), (2, 3)]
    odds = [simulations.odds(sprt.score_of(elos[a] - elos[b])) for a, b in links]
    pairs = np.round(2000 * np.array(odds)).astype(int)
    sure = certainty(Tally(4, *np.array(links).T, 2 * pairs[:, :2] + pairs[:, 2:], pairs))
    assert (np.diff(sure.ratings.rating) < 0).all()
    assert sure.rank_ranges().tolist() == [[1, 2], [1, 2], [3, 3], [4, 4]]


def test_more_games_against_the_same_victim_make_no_bot_surely_better():
    tally = Tally.of(3, [(0, 2, outcomes("W" * 4000)), (1, 2, outcomes("W" * 20))])
    assert certainty(tally).rank_ranges().tolist() == [[1, 2], [1, 2], [3, 3]]


@pytest.mark.slow
@pytest.mark.parametrize("schedule", simulations.SCHEDULES)
@pytest.mark.parametrize("step", [0, 60])
def test_ranges_cover_on_sparse_and_uneven_schedules(schedule, step):
    elos = [-step * n for n in range(8)]
    rates, ranks = simulations.coverage(elos, simulations.SCHEDULES[schedule], runs=40)
    assert rates >= 0.91 and ranks >= 0.93


def test_a_large_field_gets_the_intervals_that_resampling_would_give():
    rng, (first, second) = np.random.default_rng(0), np.triu_indices(250, 1)
    pairs = rng.multinomial(5, [0.15, 0.15, 0.7], len(first))
    tally = Tally(250, first, second, 2 * pairs[:, :2] + pairs[:, 2:], pairs)
    widths = np.diff(win_rate_intervals(tally))
    assert widths.mean() == pytest.approx(2 * 1.96 * (0.075 / (249 * 5)) ** 0.5, rel=0.02)


def test_only_whole_pairs_count_and_games_may_come_in_any_order():
    games = Outcomes([(5, 1), (1, 1), (2, 1), (0, 0), (3, 0), (6, 0), (7, 0)])
    assert (games.wins, games.pairs) == ((4, 3), Pairs(won=1, lost=1, split=1))
    assert [games.pair(n) for n in (1, 2, 9)] == [Pairs(lost=1), Pairs(), Pairs()]
    assert (games.played(0, 20), games.played(4, 6), games.played(20, 40)) == (7, 1, 0)
    assert list(games.until(2).winners()) == [(0, 0), (1, 0), (2, 1), (3, 1)]
