"""The sequential probability ratio test on pairs, and the Elo difference that they show."""

import math
from dataclasses import dataclass
from enum import StrEnum

from arena.stats.outcomes import Pairs


class Verdict(StrEnum):
    BETTER = "better"
    NOT_BETTER = "not better"
    NO_DIFFERENCE = "no difference"
    UNDECIDED = "undecided"


def score_of(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def elo_of(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


@dataclass(frozen=True)
class Test:
    """Whether the new bot is `elo1` stronger, or only `elo0`."""

    elo0: float = 0.0
    elo1: float = 10.0
    alpha: float = 0.05  # the risk of a false "better"
    beta: float = 0.05  # the risk of a false "not better"

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, pairs: Pairs) -> float:
        return _best_fit(pairs, self.elo1) - _best_fit(pairs, self.elo0)

    def verdict(self, pairs: Pairs) -> Verdict:
        if not pairs.won and not pairs.lost:
            # Bots that far apart must differ in at least this share of the pairs.
            share = 2 * max(abs(score_of(elo) - 0.5) for elo in (self.elo0, self.elo1))
            return (
                Verdict.NO_DIFFERENCE
                if (1 - share) ** pairs.split < self.beta
                else Verdict.UNDECIDED
            )
        llr, (low, high) = self.llr(pairs), self.bounds
        if llr >= high:
            return Verdict.BETTER
        return Verdict.NOT_BETTER if llr <= low else Verdict.UNDECIDED


def _best_fit(pairs: Pairs, elo: float) -> float:
    """The log-likelihood of the pairs at this Elo, with the share of splits that fits them best.

    The usual normal approximation stops too soon when nearly every pair is split.
    """
    (won, lost, split), lead = pairs, abs(2 * score_of(elo) - 1)
    more, fewer = (won, lost) if elo >= 0 else (lost, won)
    total, slope = sum(pairs) or 1, (won + lost) * (1 - lead) - 2 * lead * (fewer + split)
    rare = (slope + math.sqrt(slope**2 + 8 * total * fewer * lead * (1 - lead))) / (4 * total)
    outcomes = (more, rare + lead), (fewer, rare), (split, 1 - lead - 2 * rare)
    return sum(count * math.log(chance) for count, chance in outcomes if count)


def fixed_verdict(pairs: Pairs) -> Verdict:
    """For a number of games that was chosen beforehand."""
    if pairs.split >= 50 and not pairs.won and not pairs.lost:
        return Verdict.NO_DIFFERENCE
    low, high = pairs.interval()
    return Verdict.BETTER if low > 0.5 else Verdict.NOT_BETTER if high < 0.5 else Verdict.UNDECIDED
