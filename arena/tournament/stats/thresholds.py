"""The sequential test of whether a win rate is above or below some thresholds.

docs/measurements.md gives its error rates. The functions take one bot's figures or arrays of many.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Counts = int | NDArray[np.float64]

_FIRST_LOOK = 20  # pairs
_STANDARD_ERRORS = 2.8  # more than a single look would need, since there are many
_TOLERANCE = 0.015  # an error this near to a threshold is not worth more games
_CAP = 0.011  # the standard error at which play ends, clear or not
_IMAGINED = 2  # pairs won and pairs lost, so that a run of split pairs does not look certain


def next_look(pairs: int) -> int:
    """The number of pairs at which the test looks next: about a fifth more, in whole tens."""
    return max(_FIRST_LOOK, pairs + 10, round(1.2 * pairs / 10) * 10)


class WinRateEstimate(NamedTuple):
    """A win rate and its standard error."""

    rate: NDArray[np.float64]
    error: NDArray[np.float64]

    @staticmethod
    def of(won: Counts, lost: Counts, split: Counts) -> "WinRateEstimate":
        """The estimate from the numbers of pairs that were won, lost and split."""
        lead = np.asarray(won - lost, np.float64)
        decided = np.asarray(won + lost, np.float64)
        pairs = decided + split
        with_imagined = pairs + 2 * _IMAGINED
        variance = (decided + 2 * _IMAGINED) / 4 / with_imagined - (lead / 2 / with_imagined) ** 2
        return WinRateEstimate((pairs + lead) / (2 * pairs), np.sqrt(variance / pairs))

    def is_clear_of(self, threshold: float) -> NDArray[np.bool_]:
        """Whether it is sure on which side of the threshold the rate is, within the tolerance."""
        return abs(self.rate - threshold) + _TOLERANCE >= _STANDARD_ERRORS * self.error

    def decides(self, thresholds: Sequence[float]) -> NDArray[np.bool_]:
        """Whether play ends here. All thresholds are judged by one rate, so they cannot clash."""
        all_clear = np.all([self.is_clear_of(threshold) for threshold in thresholds], axis=0)
        return np.asarray(all_clear | (self.error <= _CAP))
