"""The formulas on small cases. The simulations beside this file show that they keep their risks."""

import math
from statistics import NormalDist

import numpy as np
import pytest

from arena.tournament.stats import ratings, settling, sprt
from arena.tournament.stats.adjusted import WIN, AdjustedOutcomes, Margins
from arena.tournament.stats.intervals import Certainty, certainty, win_rate_intervals
from arena.tournament.stats.outcomes import Pairs
from arena.tournament.stats.tally import Tally
from arena.tournament.stats.thresholds import WinRateEstimate, next_look
from tests.helpers import outcomes


def adjusted(*scores):
    """From seat 0's score in each game, in quarters. Seat 0 really won them all."""
    games = AdjustedOutcomes()
    for number, score in enumerate(scores):
        games.add(number, 0, score * WIN // 4)
    return games


def gap_between_two(score, variance, pairs):
    """The lead in standard errors by the delta method, with the allowance for few pairs."""
    lead = NormalDist().inv_cdf(score)
    sampling = variance / pairs / NormalDist().pdf(lead) ** 2
    return lead / math.sqrt(sampling + 4 * math.pi / (pairs + 1) ** 2)


def test_pairs():
    pairs = Pairs(won=30, lost=10, split=60)
    assert (pairs.score, pairs.variance) == pytest.approx((0.6, 0.09))
    assert pairs.interval() == pytest.approx((0.5412, 0.6588), abs=1e-4)
    assert pairs.unpaired_cost() == pytest.approx(61 * 41 / 102**2 / 0.18)
    assert pairs.reversed().plus(Pairs(1, 2, 3)) == (11, 32, 63)
    assert (Pairs().score, Pairs().interval()) == (0.5, (0, 1))
    assert Pairs(won=2).variance == pytest.approx(3 / 16)  # as of three won and one lost


def test_margins():
    margins = Margins(pairs=10, total=2 * WIN, squares=WIN**2)
    assert (margins.score, margins.variance) == pytest.approx((0.6, 1.1 / 36))
    assert margins.interval() == pytest.approx((0.4917, 0.7083), abs=1e-4)
    assert [Margins(1, total * WIN).score for total in (-2, 2)] == [0, 1]
    assert [adjusted(*scores).adjusted_rate for scores in ([3, 2], [-1], [5])] == [0.625, 0, 1]


def test_a_game_without_an_adjusted_score_counts_with_its_result():
    assert list(AdjustedOutcomes([(0, 0), (1, 0), (2, 1), (5, 1)]).shares()) == [1, 0, 0, 1]
    assert list(outcomes("WLLW").shares()) == [1, 0, 0, 1]
    assert [outcomes("WLLLWW").pair_score(pair) for pair in range(3)] == [0.5, 0, 1]


@pytest.mark.parametrize(
    ("pairs", "verdict"),
    [
        (Pairs(30, 10, 60), "better"),
        (Pairs(10, 30, 60), "not better"),
        (Pairs(22, 18, 60), "undecided"),
        (Pairs(split=49), "undecided"),
        (Pairs(split=50), "no difference"),
        (Margins(pairs=50), "no difference"),
        (Margins(pairs=50, squares=1), "undecided"),
    ],
)
def test_the_verdict_after_a_fixed_number_of_games(pairs, verdict):
    assert sprt.fixed_verdict(pairs) == verdict


def test_the_sequential_test_decides_at_its_bounds():
    test = sprt.Test(0, 40, alpha=0.01, beta=0.2)
    assert test.bounds == pytest.approx((math.log(0.2 / 0.99), math.log(80)))
    verdicts = [test.verdict(Pairs(won, 20, 60)) for won in (20, 30, 50)]
    assert verdicts == ["not better", "undecided", "better"]
    assert [test.verdict(Pairs(split=n)) for n in (13, 14)] == ["undecided", "no difference"]
    mirrored = sprt.Test(-40, 0).llr(Pairs(10, 30, 60))
    assert mirrored == pytest.approx(-test.llr(Pairs(30, 10, 60)))
    assert test.llr(Margins(10, 2 * WIN, WIN**2)) == pytest.approx(1.126, abs=0.002)
    assert [sprt.elo_of(score) for score in (0, 0.5, 1)] == [-math.inf, 0, math.inf]


def test_the_looks_of_settling():
    assert [settling.alpha_at(look) for look in range(3)] == pytest.approx([0.05, 0.01, 0.2 / 30])
    ranges = np.array([[1, 1], [2, 3], [2, 4], [3, 4]])
    assert [settling.contenders(ranges, top) for top in (1, 2)] == [set(), {1, 2}]
    sizes = {"ab": 100, "ac": 140, "ad": 200, "bc": 10}
    assert settling.next_sizes(sizes, {"a"}, 10_000) == {"ab": 150, "ac": 150}
    assert settling.next_sizes(sizes, {"a"}, 450 + 3 * 11) == {"ab": 110}
    assert settling.next_sizes(sizes, {"a"}, 450) == settling.next_sizes(sizes, set(), 999) == {}
    assert settling.next_sizes({"ab": 2}, {"a"}, 99) == {"ab": 4}


def test_the_looks_of_a_mark():
    assert [next_look(pairs) for pairs in (0, 20, 100, 1000)] == [20, 30, 120, 1200]
    error = WinRateEstimate.of(won=28, lost=8, split=60).error  # as of 30, 10 and 60
    assert error == pytest.approx(math.sqrt(0.09 / 96))


def test_how_many_more_games_would_settle_first_place():
    gaps = np.array([[0, 1.12, 3], [-1.12, 0, 2.1], [-3, -2.1, 0]])
    sure = Certainty(ratings.Ratings(np.array([3.0, 2, 1]), np.ones(3)), gaps)
    assert sure.needed() == pytest.approx(2.2414, abs=1e-4)
    assert sure.rank_ranges().tolist() == [[1, 2], [1, 3], [2, 3]]
    assert sure.rank_ranges(alpha=0.1).tolist() == [[1, 2], [1, 2], [3, 3]]
    assert sure.growth_to_settle(0) == pytest.approx(4, abs=0.01)
    assert sure.growth_to_settle(0, alpha=0.1) == pytest.approx(3.06, abs=0.01)
    assert sure.growth_to_settle(1) == math.inf
    assert sure.of_first(2).growth_to_settle(0) == pytest.approx(3.06, abs=0.01)
    assert sure.of_first(2).ratings.rating.tolist() == [0, -1]


def test_a_part_of_a_tally_is_numbered_anew():
    games = [(1, 2, adjusted(3, 2)), (0, 1, adjusted(2, 2, 2)), (0, 2, adjusted(4, 0, 4, 2))]
    part = Tally.of(3, games).among([2, 0])
    assert (part.bots, part.first.tolist(), part.second.tolist()) == (2, [1], [0])
    assert (part.wins.tolist(), part.pairs.tolist()) == ([[2, 2]], [[0, 0, 2]])
    assert (part.credit.tolist(), part.spread.tolist()) == ([[3.5, 0.5]], [0.125])


def test_between_two_bots_the_intervals_and_the_gap_are_those_of_their_pairs():
    games = outcomes("WW" * 120 + "LL" * 40 + "WL" * 240)
    tally = Tally.of(2, [(0, 1, games)])
    low, high = games.pairs.interval()
    intervals = win_rate_intervals(tally).ravel()
    assert intervals == pytest.approx([low, high, 1 - high, 1 - low], abs=0.003)
    assert certainty(tally).gaps[0, 1] == pytest.approx(gap_between_two(0.6, 0.09, 400), rel=0.01)


def test_the_same_with_adjusted_scores():
    games = adjusted(*[4, 2, 3, 2, 1, 2, 3, 1] * 50)
    tally = Tally.of(2, [(0, 1, games)])
    margins = games.margins
    low, high = margins.interval()
    intervals = win_rate_intervals(tally).ravel()
    assert intervals == pytest.approx([low, high, 1 - high, 1 - low], abs=1e-4)
    gap = gap_between_two(margins.mean, margins.variance, margins.pairs)
    assert certainty(tally).gaps[0, 1] == pytest.approx(gap, rel=0.01)


def test_no_bot_is_surely_above_one_that_the_table_shows_above_it():
    tally = Tally.of(2, [(0, 1, outcomes("W" * 100))])
    upside_down = ratings.Ratings(np.array([20.0, 30]), np.ones(2))
    assert certainty(tally, upside_down).rank_ranges().tolist() == [[1, 2], [1, 2]]


def test_a_threshold_is_clear_within_its_tolerance():
    estimate = WinRateEstimate(np.array(0.5), np.array(0.02))  # 2.8 errors, less 0.015, are 0.041
    clear = [estimate.is_clear_of(threshold) for threshold in (0.458, 0.46, 0.54, 0.542)]
    assert clear == [True, False, False, True]


def test_the_likelihood_is_that_of_the_best_share_of_splits():
    def best(elo):
        lead = 2 * sprt.score_of(elo) - 1
        lost = np.linspace(0.001, (1 - lead) / 2 - 0.001, 10_000)
        return (
            30 * np.log(lost + lead) + 10 * np.log(lost) + 60 * np.log(1 - lead - 2 * lost)
        ).max()

    assert sprt.Test(0, 200).llr(Pairs(30, 10, 60)) == pytest.approx(best(200) - best(0), abs=1e-4)


def test_a_win_by_forfeit_counts_whole_before_any_game_is_played_out():
    games = AdjustedOutcomes()
    for number in 0, 1:
        games.add(number, number, WIN // 2, forfeit=True)
    assert list(games.shares()) == [1, 1]


def test_ratings_go_by_no_more_wins_than_games():
    tally = Tally.of(3, [(0, 1, adjusted(5, -1)), (0, 2, adjusted(2, 2))])
    assert tally.rated.tolist() == [[2, 0], [1, 1]]


def test_the_figures_depend_neither_on_the_order_of_the_pairings_nor_on_chunks(monkeypatch):
    rows = [
        (0, 1, outcomes("WWLLWL" * 9)),
        (0, 2, outcomes("WWWL" * 5)),
        (1, 2, outcomes("WWLLLL" * 3)),
    ]
    tally = Tally.of(3, rows)
    assert tally.second.tolist() == [1, 2, 2]
    assert (win_rate_intervals(tally) == win_rate_intervals(Tally.of(3, rows[::-1]))).all()
    whole = np.array(ratings.converged(tally))
    monkeypatch.setattr(ratings, "_CHUNK", 2)
    assert np.array(ratings.converged(tally)) == pytest.approx(whole)


def test_a_bots_interval_is_the_same_on_either_side_of_its_pairings():
    strong = outcomes("WW" * 150 + "LL" * 10 + "WL" * 40)
    weak = outcomes("LL" * 150 + "WW" * 10 + "WL" * 40)
    in_the_middle = win_rate_intervals(Tally.of(3, [(0, 1, weak), (1, 2, strong)]))[1]
    assert in_the_middle == pytest.approx(strong.pairs.plus(strong.pairs).interval(), abs=0.004)


def test_a_game_without_its_mirror_widens_an_adjusted_interval_as_a_coin_would():
    low, high = win_rate_intervals(Tally.of(2, [(0, 1, adjusted(*[2] * 101))]))[0]
    assert (high - low) / 2 == pytest.approx(1.96 * math.sqrt(0.25 + 0.5) / 101, rel=0.001)
