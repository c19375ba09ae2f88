"""How sure the table is. Pairs are the unit, since the two games of one share their luck."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from arena.tournament.stats.adjusted import PRIOR_SQUARES
from arena.tournament.stats.ratings import BETA, SIGMA, Ratings, converged, information
from arena.tournament.stats.tally import Floats, Ints, Tally

ALPHA = 0.05
# A resample takes one draw for each pairing, so a large field gets fewer resamples.
_MAX_DRAWS = 5_000_000
_DRAWS_AT_ONCE = 100_000
_MIN_RESAMPLES = 200
_MAX_RESAMPLES = 2000
_UNIT = 2**0.5 * BETA  # the standard deviation of a game's luck, in points of skill


@dataclass(frozen=True)
class Certainty:
    """How sure it is, for every two bots, that one is the stronger."""

    ratings: Ratings  # those that the table shows
    gaps: Floats  # [i, j]: how far bot i leads bot j, in standard errors

    def of_first(self, bots: int) -> "Certainty":
        """The same for only the bots numbered below `bots`."""
        return Certainty(self.ratings.among(list(range(bots))), self.gaps[:bots, :bots])

    def needed(self, alpha: float = ALPHA) -> float:
        """The gap that counts as sure, given that each bot is compared with all the others."""
        return -NormalDist().inv_cdf(alpha / 2 / max(len(self.gaps) - 1, 1))

    def rank_ranges(self, alpha: float = ALPHA) -> Ints:
        """The best and the worst rank that each bot may deserve."""
        ahead = self.gaps > self.needed(alpha)
        return np.stack([1 + ahead.sum(axis=0), len(ahead) - ahead.sum(axis=1)], axis=1)

    def growth_to_settle(self, leader: int, alpha: float = ALPHA) -> float:
        """By what factor the games must grow if the leader keeps its lead. Infinite without one."""
        closest = float(np.delete(self.gaps[leader], leader).min(initial=np.inf))
        return (self.needed(alpha) / closest) ** 2 if closest > 1e-6 else np.inf


def certainty(tally: Tally, shown: Ratings | None = None, fit: Ratings | None = None) -> Certainty:
    """How far the bots' converged TrueSkill means are apart, in standard errors.

    `fit` is `converged(tally)`, if the caller has it. `shown` are the ratings in the table, if
    those are others. A bot is never surely ahead of one that the table puts above it, which can
    happen when that one has more games. So every rank lies within its range.
    """
    fit = fit or converged(tally)
    shown = shown or fit
    covariance = _covariance(tally, fit.mu)
    own = covariance.diagonal()
    errors = np.sqrt(np.maximum(own[:, None] + own - 2 * covariance, 1e-12))
    leads = fit.mu[:, None] - fit.mu
    agreed = leads * (shown.rating[:, None] - shown.rating) > 0
    return Certainty(shown, np.where(tally.linked() & agreed, leads / errors, 0))


def _covariance(tally: Tally, mu: Floats) -> Floats:
    """The covariance of the means, by the sandwich estimator.

    It takes the variance that the pairs show, and not the one that the model expects.
    """
    weights, dispersion = _weights(tally, mu)
    prior = (_UNIT / SIGMA) ** 2
    inverse = np.linalg.inv(tally.laplacian(weights, prior))
    spread = inverse @ tally.laplacian(weights * dispersion, prior) @ inverse
    # The normal approximation is too bold on a handful of pairs.
    pairs = tally.pairs.sum(axis=1)
    spread[np.diag_indices(tally.bots)] += 2 * np.pi / (tally.by_bot(pairs, pairs) + 1) ** 2
    return np.asarray(_UNIT**2 * spread)


def _weights(tally: Tally, mu: Floats) -> tuple[Floats, Floats]:
    """Each pairing's Fisher information, and the ratio of its variance to the model's."""
    per_game, variance = information((mu[tally.first] - mu[tally.second]) / _UNIT)
    games = tally.wins.sum(axis=1)
    pairs = tally.pairs.sum(axis=1)
    # At a very large lead the information is near 0, so a perfect score would seem to say nothing.
    # It is kept at least at its value where a bot expects a quarter of an upset in all its games.
    played = tally.by_bot(games, games)
    least = 0.25 / (np.minimum(played[tally.first], played[tally.second]) + 1)
    weights = games * per_game * np.maximum(least / variance, 1)
    # Adding one upset to both sums keeps their ratio near 1 while a pairing has few pairs.
    observed = tally.spread + (1 if tally.adjusted is None else PRIOR_SQUARES)
    expected = 2 * variance * np.maximum(pairs - 1, 0) + 1  # of independent games
    return weights, observed / expected


def win_rate_intervals(tally: Tally) -> Floats:
    """Each bot's 95% interval (low, high), by resampling the pairs within each pairing."""
    if tally.adjusted is not None:
        return _adjusted_intervals(tally)
    wins, losses, splits = tally.pairs.T
    won = tally.by_bot(wins + splits / 2, losses + splits / 2)
    sizes = tally.pairs.sum(axis=1)
    pairs = tally.by_bot(sizes, sizes)
    rng = np.random.default_rng(0)
    sampled = np.concatenate(
        [np.clip(won + shift, 0, pairs) for shift in _resampled_shifts(tally, rng)]
    )

    # The Jeffreys prior, half a win and half a loss, keeps the interval wide at 0% and 100%.
    for_it, against = rng.gamma(0.5, size=(2, *sampled.shape))
    sampled += for_it
    sampled /= pairs + for_it + against
    low, high = np.quantile(sampled, [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    return np.stack([np.where(won > 0, low, 0), np.where(won < pairs, high, 1)], axis=1)


def _adjusted_intervals(tally: Tally) -> Floats:
    """The intervals for adjusted scores, whose mean is close to normal without resampling."""
    assert tally.adjusted is not None
    games = tally.wins.sum(axis=1)
    pairs = tally.pairs.sum(axis=1)
    # A single pair has no spread to measure, so its whole square counts.
    squares = np.where(
        pairs > 1, tally.spread * pairs / np.maximum(pairs - 1, 1), tally.adjusted[:, 2]
    )
    squares += (games - 2 * pairs) / 4  # a game of an unfinished pair varies as a coin does
    margin = np.sqrt(tally.by_bot(squares, squares) + PRIOR_SQUARES) * -NormalDist().inv_cdf(
        ALPHA / 2
    )
    played = np.maximum(tally.by_bot(games, games), 1)
    won = np.clip(tally.by_bot(*tally.credit.T), 0, played)
    return np.clip(np.stack([won - margin, won + margin], axis=1) / played[:, None], 0, 1)


def _resampled_shifts(tally: Tally, rng: np.random.Generator) -> Iterator[Floats]:
    """How many more pairs each bot wins in a resample than it really did.

    Each array has a column for each bot, and a row for each of some of the resamples.
    """
    sizes = tally.pairs.sum(axis=1)
    # Drawing n − 1 of n pairs gives the right variance. One pair shows none, so it gets a coin's.
    shares = tally.pairs[:, [0, 2, 1]] / np.maximum(sizes, 1)[:, None]  # won, split and lost
    shares[sizes < 2] = 0.25, 0.5, 0.25
    drawn = np.maximum(sizes - 1, 1)
    middle = shares[:, 0] + shares[:, 1] / 2
    resamples = min(_MAX_DRAWS // max(len(sizes), 1), _MAX_RESAMPLES)
    if resamples < _MIN_RESAMPLES:  # each bot then has so many pairings that their sum is normal
        variance = (shares[:, 0] + shares[:, 1] / 4 - middle**2) * sizes**2 / drawn
        yield rng.normal(0, np.sqrt(tally.by_bot(variance, variance)), (1000, tally.bots))
        return
    at_once = max(_DRAWS_AT_ONCE // max(len(sizes), 1), 1)
    for done in range(0, resamples, at_once):
        again = rng.multinomial(drawn, shares, (min(at_once, resamples - done), len(sizes)))
        shifts = ((again[..., 0] + again[..., 1] / 2) / drawn - middle) * sizes
        rows = np.arange(len(again))[:, None] * tally.bots
        first, second = (
            np.bincount((rows + bots).ravel(), shifts.ravel(), len(again) * tally.bots)
            for bots in (tally.first, tally.second)
        )
        yield np.asarray(first - second, np.float64).reshape(len(again), tally.bots)
