import numpy as np
import pytest

from arena.tournament.stats import ratings, sprt
from arena.tournament.stats.adjusted import WIN, AdjustedOutcomes, Margins
from arena.tournament.stats.intervals import certainty, win_rate_intervals
from arena.tournament.stats.tally import Tally
from benchmarks import simulations


def scored(*shares):
    """From the first player's share of each game. It really lost them all."""
    games = AdjustedOutcomes()
    for number, share in enumerate(shares):
        games.add(number, 1 - number % 2, round(WIN * (1 - share if number % 2 else share)))
    return games


def test_margins_count_whole_pairs_and_the_real_wins_stay():
    games = scored(0.75, 0.5, 0.25, 1.25, 0.5)
    assert (games.wins, games.adjusted_wins) == ((0, 5), 3.25)
    assert games.margins == Margins(2, 3 * WIN // 4, 5 * WIN**2 // 16)
    assert (games.pair_score(1), games.margin(2), games.margin(9)) == (0.75, Margins(), Margins())
    assert list(games.until(1).shares()) == [0.75, 0.5]


def test_forfeits_count_as_they_are_until_a_game_is_played_out():
    games = AdjustedOutcomes()
    games.add(0, 1, WIN // 8, forfeit=True)
    games.add(2, 1, WIN // 8, forfeit=True)
    assert list(games.shares()) == [0, 0]
    games.add(1, 1, WIN // 4)
    assert list(games.shares()) == [0, 0.75, 0.125]


@pytest.mark.slow
@pytest.mark.parametrize("decisive", [0.3, 0.14])
def test_a_duel_keeps_its_error_rates_and_is_shorter(decisive):
    test = sprt.Test(0, 40)
    assert simulations.duels(test, 0, decisive, 1500, adjusted=True)[0] < 0.06
    found, games = simulations.duels(test, 40, decisive, 1500, adjusted=True)
    assert found > 0.93 and games < 0.8 * simulations.duels(test, 40, decisive, 300)[1]


def test_intervals_and_rank_ranges_cover():
    rates, ranks = simulations.coverage([0, 0, -60, -300], games=100, runs=250, adjusted=True)
    assert 0.93 <= rates <= 0.98 and ranks >= 0.93


@pytest.mark.slow
def test_settling_seldom_crowns_one_of_two_level_bots():
    assert simulations.settle([0, 0], 100, runs=60, adjusted=True)[1] <= 0.05


@pytest.mark.parametrize("share", [0.001, 0.3, 0.98, 1.2, -0.2])
def test_one_pair_of_any_score_gives_sound_figures_and_settles_nothing(share):
    tally = Tally.of(2, [(0, 1, scored(share, share))])
    sure = certainty(tally)
    assert (sure.ratings.mu[0] > sure.ratings.mu[1]) == (ratings.elo(tally)[0] > 0) == (share > 0.5)
    assert sure.rank_ranges().tolist() == [[1, 2], [1, 2]]
    low, high = win_rate_intervals(tally).T
    assert ((low >= 0) & (low < high) & (high <= 1)).all()


def test_shares_lead_the_single_pass_to_the_converged_means():
    shares = np.random.default_rng(0).laplace(0.6, 0.15, 4000).tolist()
    online = ratings.online(2, [(0, 1)] * len(shares), shares)
    converged = ratings.converged(Tally.of(2, [(0, 1, scored(*shares))]))
    assert online.mu == pytest.approx(converged.mu, abs=0.05)
