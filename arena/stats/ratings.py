"""TrueSkill without draws or drift, and Elo. docs/rating.md gives the reasons."""

import math
from collections.abc import Iterable
from functools import cache

import numpy as np
import trueskill

from arena.stats.tally import Floats, Tally

MODEL = trueskill.TrueSkill(tau=0, draw_probability=0)
MU, SIGMA, BETA = float(MODEL.mu), float(MODEL.sigma), float(MODEL.beta)
ELO = 400 / math.log(10)  # points for one unit of log odds
_FARTHEST = 12.0  # the package raises on a greater surprise, in standard deviations
_DAMPING = 0.5


def online(bots: int, games: Iterable[tuple[int, int]]) -> tuple[Floats, Floats]:
    """One pass over (winner, loser): `rate_1vs1`, without building its factor graph each time."""
    mu, variance = [MU] * bots, [SIGMA**2] * bots
    for winner, loser in games:
        spread = 2 * BETA**2 + variance[winner] + variance[loser]
        lead = max(-_FARTHEST, min((mu[winner] - mu[loser]) / spread**0.5, _FARTHEST))
        v, w = MODEL.v_win(lead, 0), MODEL.w_win(lead, 0)
        for bot, sign in (winner, 1), (loser, -1):
            mu[bot] += sign * v * variance[bot] / spread**0.5
            variance[bot] *= 1 - w * variance[bot] / spread
    return np.array(mu), np.sqrt(variance)


def converged(tally: Tally) -> tuple[Floats, Floats]:
    """Expectation propagation over all games, where identical results share one message."""
    times = tally.wins.T.ravel()
    players = np.array([[*tally.first, *tally.second], [*tally.second, *tally.first]], np.int64)
    players, times = players[:, times > 0], times[times > 0]  # row 0 won, and row 1 lost
    sign = np.array([[1.0], [-1.0]])
    # A Gaussian is its precision and its pull (precision × mean), with means measured from MU.
    sent_precision, sent_pull = np.zeros((2, *players.shape))
    precision, mean = np.full(tally.bots, SIGMA**-2), np.zeros(tally.bots)
    active = np.unique(players)

    def total(sent: Floats) -> Floats:
        return np.bincount(players.ravel(), (sent * times).ravel(), tally.bots).astype(np.float64)

    for _ in range(20_000 if active.size else 0):
        variance = 1 / (precision[players] - sent_precision)
        centre = ((mean * precision)[players] - sent_pull) * variance
        spread = 2 * BETA**2 + variance.sum(axis=0)
        v, w = _corrections((centre[0] - centre[1]) / np.sqrt(spread))
        new_precision = w / (spread - w * variance)
        new_pull = new_precision * centre + sign * v * np.sqrt(spread) / (spread - w * variance)
        sent_precision += _DAMPING * (new_precision - sent_precision)
        sent_pull += _DAMPING * (new_pull - sent_pull)

        before = mean, precision
        precision = SIGMA**-2 + total(sent_precision)
        # Games say nothing of the common level, which would otherwise settle very slowly.
        drift = (total(sent_pull) / precision).sum() / (total(sent_precision) / precision).sum()
        sent_pull -= drift * sent_precision
        mean = total(sent_pull) / precision
        if max(abs(mean - before[0]).max(), abs(precision / before[1] - 1).max()) < 1e-6:
            break
    return MU + mean, precision**-0.5


def _corrections(leads: Floats) -> tuple[Floats, Floats]:
    grid, v, w = _correction_table()
    return np.interp(leads, grid, v), np.interp(leads, grid, w)


@cache
def _correction_table() -> tuple[Floats, Floats, Floats]:
    """The package's two update functions, tabulated so that they apply to whole arrays."""
    grid = np.linspace(-_FARTHEST, _FARTHEST, 4801)
    v, w = (np.array([f(lead, 0) for lead in grid.tolist()]) for f in (MODEL.v_win, MODEL.w_win))
    return grid, v, w


def elo(tally: Tally) -> Floats:
    """The best fit to all games, with a mean of 0. A weak prior keeps a perfect score finite."""
    prior, strength, games = (ELO / 1000) ** 2, np.zeros(tally.bots), tally.wins.sum(axis=1)
    for _ in range(100):
        expected = 1 / (1 + np.exp(strength[tally.second] - strength[tally.first]))
        surplus = tally.wins[:, 0] - games * expected
        curvature = tally.laplacian(games * expected * (1 - expected)) + prior * np.eye(tally.bots)
        step = np.linalg.solve(curvature, tally.by_bot(surplus, -surplus) - prior * strength)
        strength += np.clip(step, -1, 1)
        if abs(step).max(initial=0) < 1e-8:
            break
    return strength * ELO
