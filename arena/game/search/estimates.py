"""What actions are worth over sampled deals."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, sqrt
from typing import Any

import numpy as np

from arena.game.batch.cards import Floats, Numbers
from arena.game.batch.convert import from_actions
from arena.game.batch.hands import Hands
from arena.game.batch.playing import Policy, compare


class Estimate:
    """A mean over sampled deals, and its 95% margin.

    Two from the same call can be subtracted. The luck that they share cancels, so the margin of
    the difference is usually much smaller than their own.
    """

    def __init__(self, outcomes: Floats, copies: Numbers) -> None:
        self._outcomes = outcomes
        self._copies = copies

    def __repr__(self) -> str:
        return f"<Estimate: {self.mean:.3f} ± {self.margin:.3f}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Estimate):
            return NotImplemented
        return (self.mean, self.margin) == (other.mean, other.margin)

    def __lt__(self, other: "Estimate") -> bool:
        """By the mean, so that `max(found, key=found.get)` is the best action."""
        if not isinstance(other, Estimate):
            return NotImplemented
        return self.mean < other.mean

    def __sub__(self, other: "Estimate") -> "Estimate":
        if not isinstance(other, Estimate):
            return NotImplemented
        if self._copies is not other._copies:
            raise ValueError("only estimates from the same call of rollouts can be subtracted")
        return Estimate(self._outcomes - other._outcomes, self._copies)

    @property
    def mean(self) -> float:
        return float(np.average(self._outcomes, weights=self._copies))

    @property
    def margin(self) -> float:
        """It covers the sampling alone, and not how real players differ from the policy."""
        samples = len(self._outcomes)
        if samples < 2:
            return inf
        errors = (self._outcomes - self.mean) * self._copies / self._copies.sum()
        return 1.96 * sqrt(np.square(errors).sum() * samples / (samples - 1))


def estimate(
    hands: Hands, copies: Numbers, actions: Sequence[Any], policy: Policy
) -> dict[Any, Estimate]:
    """Try each action in all the hands. They are samples for one view, each worth its `copies`."""
    hands.piles = replace(hands.piles, two_ended=True)
    encoded = from_actions(actions, hands.trump[0])
    outcomes = compare(hands, np.tile(encoded, (len(hands), 1)), policy)
    pairs = zip(actions, outcomes.T, strict=True)
    return {action: Estimate(column, copies) for action, column in pairs}
