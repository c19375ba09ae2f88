from random import Random

import numpy as np
import pytest
import trueskill

from arena.tournament.stats import ratings
from arena.tournament.stats.tally import Tally
from tests.helpers import outcomes


def tally(bots, *pairings):
    return Tally.of(
        bots, [(a, b, outcomes("W" * won + "L" * lost)) for a, b, won, lost in pairings]
    )


@pytest.mark.parametrize(
    ("pairings", "mu", "sigma"),
    [
        ([(0, 1, 1, 0)], [29.205, 20.795], [7.194, 7.194]),
        ([(0, 1, 130, 70)], [26.137, 23.863], [0.537, 0.537]),
        (
            [(0, 1, 120, 80), (0, 2, 170, 30), (1, 2, 150, 50)],
            [27.509, 25.837, 21.654],
            [0.406, 0.389, 0.423],
        ),
    ],
)
def test_converged_matches_the_known_figures(pairings, mu, sigma):
    found = ratings.converged(tally(len(mu), *pairings))
    assert np.array(found) == pytest.approx(np.array([mu, sigma]), abs=0.001)


def test_online_matches_the_package():
    rng, model = Random(1), trueskill.TrueSkill(tau=0, draw_probability=0)
    games, rated = [rng.sample(range(4), 2) for _ in range(300)], [model.create_rating()] * 4
    for winner, loser in games:
        rated[winner], rated[loser] = trueskill.rate_1vs1(rated[winner], rated[loser], env=model)
    expected = np.array([[r.mu for r in rated], [r.sigma for r in rated]])
    assert np.array(ratings.online(4, games)) == pytest.approx(expected, abs=1e-5)


def test_perfect_scores_upsets_and_idle_bots_stay_finite_and_in_order():
    chain = tally(7, *[(n, n + 1, 100_000, 0) for n in range(5)], (0, 5, 0, 1))
    mu, sigma = ratings.converged(chain)
    assert (np.diff(mu[:6]) < 0).all() and (mu[6], sigma[6]) == pytest.approx((25, 25 / 3))
    assert (np.diff(ratings.elo(chain)[:6]) < 0).all()


def test_elo_is_the_log_odds():
    assert ratings.elo(tally(2, (0, 1, 7500, 2500))) == pytest.approx([95.42, -95.42], abs=0.05)
