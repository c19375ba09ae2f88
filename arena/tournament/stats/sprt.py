"""The sequential probability ratio test on pairs, and the Elo difference that they show."""

import math
from dataclasses import dataclass
from enum import StrEnum

from arena.tournament.stats.adjusted import Evidence, Margins
from arena.tournament.stats.outcomes import Pairs

_ENOUGH_LEVEL_PAIRS = 50  # in a duel of fixed length, to say that the bots do not differ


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
    """The test of whether the new bot is `elo1` stronger, or only `elo0`."""

    elo0: float = 0.0
    elo1: float = 10.0
    alpha: float = 0.05  # the risk of a false "better"
    beta: float = 0.05  # the risk of a false "not better"

    @property
    def bounds(self) -> tuple[float, float]:
        """The log-likelihood ratios at which it says "not better" and "better"."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, pairs: Evidence) -> float:
        """The log-likelihood ratio of `elo1` to `elo0`."""
        if isinstance(pairs, Margins):
            return _normal_fit(pairs, self.elo1) - _normal_fit(pairs, self.elo0)
        return _best_fit(pairs, self.elo1) - _best_fit(pairs, self.elo0)

    def verdict(self, pairs: Evidence) -> Verdict:
        level = _all_level(pairs)
        if level is not None:
            # Bots that far apart must differ in at least this share of the pairs.
            share = 2 * max(abs(score_of(elo) - 0.5) for elo in (self.elo0, self.elo1))
            return Verdict.NO_DIFFERENCE if (1 - share) ** level < self.beta else Verdict.UNDECIDED
        llr = self.llr(pairs)
        low, high = self.bounds
        if llr >= high:
            return Verdict.BETTER
        return Verdict.NOT_BETTER if llr <= low else Verdict.UNDECIDED


def _all_level(pairs: Evidence) -> int | None:
    """The number of pairs if every one was level, and otherwise None."""
    if isinstance(pairs, Margins):
        return None if pairs.squares else pairs.pairs
    return None if pairs.won or pairs.lost else pairs.split


def _normal_fit(margins: Margins, elo: float) -> float:
    """The log-likelihood of normal scores at this Elo, with the variance that fits them best."""
    return -margins.pairs / 2 * math.log(margins.variance + (margins.mean - score_of(elo)) ** 2)


def _best_fit(pairs: Pairs, elo: float) -> float:
    """The log-likelihood of the pairs at this Elo, with the share of splits that fits them best.

    The usual normal approximation stops too soon when nearly every pair is split.
    """
    won, lost, split = pairs
    lead = abs(2 * score_of(elo) - 1)  # the favourite's chance to win a pair, less that to lose it
    more, fewer = (won, lost) if elo >= 0 else (lost, won)
    total = sum(pairs) or 1
    # `rare` is the likeliest chance that the favourite loses a pair: the root of a quadratic.
    slope = (won + lost) * (1 - lead) - 2 * lead * (fewer + split)
    rare = (slope + math.sqrt(slope**2 + 8 * total * fewer * lead * (1 - lead))) / (4 * total)
    outcomes = (more, rare + lead), (fewer, rare), (split, 1 - lead - 2 * rare)
    return sum(count * math.log(chance) for count, chance in outcomes if count)


def fixed_verdict(pairs: Evidence) -> Verdict:
    """The verdict after a number of games that was chosen beforehand, by the 95% interval."""
    if (_all_level(pairs) or 0) >= _ENOUGH_LEVEL_PAIRS:
        return Verdict.NO_DIFFERENCE
    low, high = pairs.interval()
    if low > 0.5:
        return Verdict.BETTER
    return Verdict.NOT_BETTER if high < 0.5 else Verdict.UNDECIDED
