"""A mean score with its margin: the figure that review, diff and tuning report."""

import math
from typing import NamedTuple

from arena.tournament.stats.outcomes import Z_95
from arena.tournament.stats.tally import Floats


class MeanScore(NamedTuple):
    """A win rate, or a difference of two, and its 95% margin."""

    mean: float
    margin: float

    @staticmethod
    def of(scores: Floats, least: float = -1) -> "MeanScore":
        """The mean of pairs' scores, clipped to `least`..1, which adjusted ones may overstep."""
        # The variance has a floor, as if from one more pair, so that a few never look certain.
        variance = (float(scores.var()) * len(scores) + 0.5) / (len(scores) + 1)
        margin = Z_95 * math.sqrt(variance / len(scores))
        return MeanScore(max(min(float(scores.mean()), 1), least), margin)

    @property
    def interval(self) -> tuple[float, float]:
        return self.mean - self.margin, self.mean + self.margin

    def clipped_interval(self, least: float = 0) -> tuple[float, float]:
        low, high = self.interval
        return max(low, least), min(high, 1)

    @property
    def stands_out(self) -> bool:
        """Whether the interval leaves out 0."""
        return abs(self.mean) > self.margin

    def points(self, decimals: int = 2) -> str:
        """A difference, in percentage points."""
        return f"{100 * self.mean:+.{decimals}f} ± {100 * self.margin:.{decimals}f}"

    def __str__(self) -> str:
        return self.points()
