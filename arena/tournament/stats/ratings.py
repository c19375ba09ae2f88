"""TrueSkill without draws or drift, and Elo. docs/ratings.md gives the reasons."""

import math
import warnings
from collections.abc import Iterable
from functools import cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from arena.tournament.stats.tally import Floats, Ints, Tally

# One of its docstrings has a stray backslash, which a user's first run would warn of.
with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
    import trueskill

MODEL = trueskill.TrueSkill(tau=0, draw_probability=0)
MU = float(MODEL.mu)
SIGMA = float(MODEL.sigma)
BETA = float(MODEL.beta)
ELO = 400 / math.log(10)  # points for one unit of log odds
_MAX_LEAD = 12.0  # standard deviations. The package raises on a greater upset
_GRID_POINTS = 200  # in the table of corrections, for each standard deviation
_DAMPING = 0.5
_CHUNK = 4096  # pairings, whose messages then fit in the processor's cache
_SIGNS = np.array([[1.0], [-1.0]])  # for the winner and the loser


class Ratings(NamedTuple):
    """Each bot's TrueSkill mean and standard deviation."""

    mu: Floats
    sigma: Floats

    @property
    def rating(self) -> Floats:
        """What bots are ranked by. Rounded, so that equal bots share a rank."""
        return (self.mu - 3 * self.sigma).round(4)

    def among(self, bots: list[int]) -> "Ratings":
        return Ratings(self.mu[bots], self.sigma[bots])


def online(
    bots: int, games: Iterable[tuple[int, int]], shares: Iterable[float] | None = None
) -> Ratings:
    """One pass of `rate_1vs1` over the games, without building its factor graph each time.

    Each game is (winner, loser). With `shares`, it is any two bots, and its share is how much of a
    win the first gets. A share between 0 and 1 mixes the updates for a win and for a loss.
    """
    mu = [MU] * bots
    variance = [SIGMA**2] * bots
    for (one, other), share in zip(games, shares or repeat(1), strict=False):
        winner, loser = (one, other) if share > 0.5 else (other, one)
        upset = min(share, 1 - share)  # the loser's share
        spread = 2 * BETA**2 + variance[winner] + variance[loser]
        lead = max(-_MAX_LEAD, min((mu[winner] - mu[loser]) / spread**0.5, _MAX_LEAD))
        v = MODEL.v_win(lead, 0)
        w = MODEL.w_win(lead, 0)
        if upset:
            v -= upset * (v + MODEL.v_win(-lead, 0))
            w += max(upset, 0) * (MODEL.w_win(-lead, 0) - w)
        for bot, sign in (winner, 1), (loser, -1):
            mu[bot] += sign * v * variance[bot] / spread**0.5
            variance[bot] *= 1 - w * variance[bot] / spread
    return Ratings(np.array(mu), np.sqrt(variance))


def converged(tally: Tally) -> Ratings:
    """Expectation propagation over all games, where identical results share one message."""
    chunks = _Messages.of(tally)
    # A Gaussian is its precision and its pull (precision × mean), with means measured from MU.
    precision = np.full(tally.bots, SIGMA**-2)
    mean = np.zeros(tally.bots)
    for _ in range(20_000 if chunks else 0):
        old_mean = mean
        old_precision = precision
        sent = [chunk.send(precision, mean * precision) for chunk in chunks]
        sent_precision, sent_pull = np.sum(sent, axis=0)
        precision = SIGMA**-2 + sent_precision
        # Games say nothing of the common level, which would otherwise settle very slowly.
        drift = (sent_pull / precision).sum() / (sent_precision / precision).sum()
        for chunk in chunks:
            chunk.pull -= drift * chunk.precision
        mean = (sent_pull - drift * sent_precision) / precision
        if max(abs(mean - old_mean).max(), abs(precision / old_precision - 1).max()) < 1e-6:
            break
    return Ratings(MU + mean, precision**-0.5)


class _Messages:
    """Results of the form "A beat B so many times", and what each tells of its two players."""

    def __init__(self, players: Ints, times: Floats) -> None:
        self._players = players  # row 0 won, and row 1 lost
        self._times = times
        self._once = np.minimum(times, 1)  # adjusted wins may add up to less than one
        self.precision, self.pull = np.zeros((2, *players.shape))

    @staticmethod
    def of(tally: Tally) -> list["_Messages"]:
        """The messages for all of a tally's results, in chunks."""
        parts = []
        rated = tally.rated
        for start in range(0, len(tally.wins), _CHUNK):
            part = slice(start, start + _CHUNK)
            first = tally.first[part]
            second = tally.second[part]
            wins = rated[part]
            players = np.block([[first, second], [second, first]])
            times = wins.T.ravel()
            parts.append(_Messages(np.ascontiguousarray(players[:, times > 0]), times[times > 0]))
        return parts

    def send(self, precision: Floats, pull: Floats) -> Floats:
        """Update the messages, and sum their precisions and their pulls for each player."""
        players = self._players
        variance = 1 / (precision[players] - self._once * self.precision)
        centre = (pull[players] - self._once * self.pull) * variance
        spread = 2 * BETA**2 + variance.sum(axis=0)
        v, w = _corrections((centre[0] - centre[1]) / np.sqrt(spread))
        narrowed = spread - w * variance
        new_precision = w / narrowed
        new_pull = new_precision * centre + _SIGNS * v * np.sqrt(spread) / narrowed
        self.precision += _DAMPING * (new_precision - self.precision)
        self.pull += _DAMPING * (new_pull - self.pull)
        sent = self.precision * self._times, self.pull * self._times
        return np.array([np.bincount(players.ravel(), s.ravel(), len(pull)) for s in sent])


def information(leads: Floats) -> tuple[Floats, Floats]:
    """One game's Fisher information and its result's variance, at leads in standard deviations."""
    win, _ = _corrections(leads)
    loss, _ = _corrections(-leads)
    return win * loss, win * loss / (win + loss) ** 2


def _corrections(leads: Floats) -> tuple[Floats, Floats]:
    """TrueSkill's v and w for a win at these leads, interpolated from an evenly spaced table."""
    places = (np.clip(leads, -_MAX_LEAD, _MAX_LEAD) + _MAX_LEAD) * _GRID_POINTS
    below = places.astype(np.intp)
    v, w = (
        values[below] + (places - below) * steps[below] for values, steps in _correction_table()
    )
    return v, w


@cache
def _correction_table() -> list[tuple[Floats, Floats]]:
    """The package's two update functions, tabulated so that they apply to whole arrays."""
    grid = np.linspace(-_MAX_LEAD, _MAX_LEAD, int(2 * _MAX_LEAD * _GRID_POINTS) + 1).tolist()
    tables = (np.array([f(lead, 0) for lead in grid]) for f in (MODEL.v_win, MODEL.w_win))
    return [(values, np.diff(values, append=values[-1])) for values in tables]


def elo(tally: Tally) -> Floats:
    """Elo ratings that best fit all games, by Newton's method.

    Their mean is 0. A weak prior keeps a perfect score finite.
    """
    prior = (ELO / 1000) ** 2
    strength = np.zeros(tally.bots)
    games = tally.wins.sum(axis=1)
    wins = tally.rated[:, 0]
    for _ in range(100):
        expected = 1 / (1 + np.exp(strength[tally.second] - strength[tally.first]))
        surplus = wins - games * expected
        curvature = tally.laplacian(games * expected * (1 - expected), prior)
        step = np.linalg.solve(curvature, tally.by_bot(surplus, -surplus) - prior * strength)
        strength += np.clip(step, -1, 1)
        if abs(step).max(initial=0) < 1e-8:
            break
    return strength * ELO
