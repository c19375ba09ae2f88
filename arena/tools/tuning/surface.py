"""The win rate over all settings, fitted to every game of a search.

It is a Gaussian process: a smooth curve for each parameter, plus their effects two at a time.
A setting is a point, with a coordinate from 0 to 1 for each parameter.
"""

import numpy as np

from arena.tournament.stats.tally import Floats

# A curve is a sum of waves. Their weights make it a Matérn 5/2 process of length 0.5.
_FREQUENCIES = 2 * np.pi / 3 * np.arange(-15, 16)
_POWERS = (5 / 0.5**2 + _FREQUENCIES**2) ** -3
_AMPLITUDES = np.sqrt(_POWERS / _POWERS.sum())

# What is expected before any game, as variances of a win rate.
_EFFECT_VARIANCE = 0.02**2
_LEVEL_VARIANCE = 0.1**2

_REFITS = 3  # of the effects' sizes, after each generation
_POOLING = 0.3  # how far a generation's noise is taken to be the same for all its settings
_MISFIT = 0.1  # a setting that is 10 points behind the best need only be fitted to within 1


class Surface:
    """Each `add` fits it again. `mean` and `covariance` need at least one."""

    def __init__(self, parameters: int) -> None:
        self.points = np.zeros((0, parameters))  # those that have played
        self._rates = np.zeros(0)
        self._noise = np.zeros((0, 0))  # the covariance of the luck in `_rates`
        self._effects = np.full(parameters, _EFFECT_VARIANCE)  # the variance of each curve
        self._interaction = _EFFECT_VARIANCE

    def add(self, points: Floats, scores: Floats) -> None:
        """Add settings that played the same deals. `scores` is [setting, pair of deals]."""
        known = len(self.points)
        self.points = np.vstack([self.points, points])
        self._rates = np.append(self._rates, scores.mean(axis=1))
        self._noise = np.pad(self._noise, (0, len(points)))
        self._noise[known:, known:] = _shared_luck(scores)
        self._fit()

    def mean(self, points: Floats) -> Floats:
        """The win rates that the games suggest."""
        return float(self._rates.mean()) + self._prior(points, self.points) @ self._weights

    def covariance(self, points: Floats) -> Floats:
        """How unsure those win rates are."""
        with_played = self._prior(points, self.points)
        return self._prior(points, points) - with_played @ self._precision @ with_played.T

    def _fit(self) -> None:
        fitted = self._solve(self._rates)
        for _ in range(_REFITS):
            self._resize_effects()
            fitted = self._solve(fitted)

    def _solve(self, expected: Floats) -> Floats:
        """Fit the played points, and return their rates. As in CLOP, poor ones count for less."""
        prior = self._prior(self.points, self.points)
        misfit = np.diag((_MISFIT * (expected.max() - expected)) ** 2)
        self._precision: Floats = np.linalg.inv(prior + self._noise + misfit).astype(np.float64)
        self._weights: Floats = self._precision @ (self._rates - self._rates.mean())
        return np.asarray(prior @ self._weights)

    def _resize_effects(self) -> None:
        """MacKay's update: a variance becomes its fitted square over its degrees of freedom.

        One more degree of the expected size is imagined, so that no parameter is given up on.
        """

        def resized(variance: float, kernel: Floats) -> float:
            square = variance**2 * (self._weights @ kernel @ self._weights)
            freedom = variance * np.vdot(self._precision, kernel)
            return float((square + _EFFECT_VARIANCE) / (freedom + 1))

        interactions = self._interactions(self.points, self.points)
        self._interaction = resized(self._interaction, interactions)
        for parameter, column in enumerate(self.points.T):
            curve = _likeness(column[:, None], column[:, None], np.ones(1))
            self._effects[parameter] = resized(self._effects[parameter], curve)

    def _prior(self, some: Floats, others: Floats) -> Floats:
        """The covariance of two lists of points before any game."""
        alone = _likeness(some, others, self._effects)
        return _LEVEL_VARIANCE + alone + self._interaction * self._interactions(some, others)

    def _interactions(self, some: Floats, others: Floats) -> Floats:
        """The kernel of the interactions. Parameters that matter more alone also interact more."""
        sizes = np.sqrt(self._effects)
        return _likeness(some, others, sizes / sizes.sum()) ** 2


def _likeness(some: Floats, others: Floats, weights: Floats) -> Floats:
    """[one, other]: the weighted sum of their curves' correlations, over the parameters."""

    def waves(points: Floats) -> Floats:
        angles = points[:, :, None] * _FREQUENCIES
        heights = (np.cos(angles) + np.sin(angles)) * _AMPLITUDES * np.sqrt(weights)[:, None]
        return np.reshape(heights, (len(points), -1))

    return waves(some) @ waves(others).T


def _shared_luck(scores: Floats) -> Floats:
    """The covariance of the settings' mean scores. The luck that they share then drops out."""
    settings, pairs = scores.shape
    observed = np.atleast_2d(np.cov(scores))
    own = (scores - scores.mean(axis=0)).var(axis=1).mean()
    pooled = observed.mean() + own * np.eye(settings)
    floor = 0.25 / pairs * np.eye(settings)  # as if each had won or lost one pair alone
    return np.asarray(((1 - _POOLING) * observed + _POOLING * pooled + floor) / pairs)
