"""A pairing's games with their adjusted scores, and what those make of its pairs.

Scores are whole numbers, so that their sums are the same in any order and on any machine.
"""

import math
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.stats.outcomes import Outcomes, Pairs, around

WIN = 1 << 16  # the score of a whole game
# Added to the squared margins, for a rare large one that has not shown itself yet.
IMAGINED = 0.5


class Margins(NamedTuple):
    """Whole pairs, as one of the two players sees them. A margin of `WIN` is a pair won."""

    pairs: int = 0
    total: int = 0
    squares: int = 0

    def reversed(self) -> "Margins":
        return self._replace(total=-self.total)

    def plus(self, other: "Margins") -> "Margins":
        return Margins(*(mine + its for mine, its in zip(self, other, strict=True)))

    @property
    def mean(self) -> float:
        """Of a pair's score. Unlike a win rate, it may lie below 0 or above 1."""
        return 0.5 + self.total / (2 * WIN * max(self.pairs, 1))

    @property
    def score(self) -> float:
        return min(max(self.mean, 0.0), 1.0)

    @property
    def variance(self) -> float:
        """Of one pair's score."""
        spread = (self.squares - self.total**2 / max(self.pairs, 1)) / WIN**2
        return (spread + IMAGINED) / 4 / max(self.pairs - 1, 1)

    def interval(self) -> tuple[float, float]:
        """The 95% interval of the win rate."""
        return around(self.score, self.variance, self.pairs)


Evidence = Pairs | Margins


class AdjustedOutcomes(Outcomes):
    """A game counts with its real result until it is given a score.

    So do forfeits before the first game that was played out. A bot that never finishes one then
    has exactly nothing, and not an estimate of nothing.
    """

    __slots__ = "_first_finished", "_scores"

    def __init__(self, games: Iterable[tuple[int, int]] = ()) -> None:
        self._scores = array("i")  # seat 0's
        self._first_finished: float = math.inf
        super().__init__(games)

    def add(self, number: int, seat: int, score: int | None = None, forfeit: bool = False) -> None:
        """`score` is seat 0's."""
        super().add(number, seat)
        self._scores.extend([0] * (number + 1 - len(self._scores)))
        self._scores[number] = WIN * (seat == 0) if score is None else score
        if not forfeit and number < self._first_finished:
            self._first_finished = number

    @property
    def adjusted_wins(self) -> float:
        """The first player's."""
        return int(self._firsts(0, len(self))[0].sum()) / WIN

    @property
    def adjusted_rate(self) -> float:
        return min(max(self.adjusted_wins / sum(self.wins), 0.0), 1.0)

    @property
    def margins(self) -> Margins:
        return self._margins(0, len(self))

    def margin(self, pair: int) -> Margins:
        return self._margins(2 * pair, 2 * pair + 2)

    def pair_score(self, pair: int) -> float:
        return self.margin(pair).mean

    def shares(self) -> Iterator[float]:
        scores, played = self._firsts(0, len(self))
        return map(float, scores[played] / WIN)

    def until(self, pair: int) -> "AdjustedOutcomes":
        earlier = AdjustedOutcomes()
        earlier._games = self._games[: 2 * pair]
        earlier._scores = self._scores[: 2 * pair]
        earlier._first_finished = self._first_finished
        return earlier

    def _margins(self, start: int, stop: int) -> Margins:
        scores, played = self._firsts(start, min(stop, len(self) // 2 * 2))
        margins = (scores[::2] + scores[1::2] - WIN)[played[::2] & played[1::2]]
        return Margins(len(margins), int(margins.sum()), int(margins @ margins))

    def _firsts(self, start: int, stop: int) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """The first player's scores from an even game on, and which of those have been played."""
        letters = np.frombuffer(self._games[start:stop], np.uint8)
        scores = np.array(self._scores[start:stop], np.int64)
        scores[1::2] = WIN - scores[1::2]
        real = (letters == 0) | (np.arange(start, start + len(letters)) < self._first_finished)
        scores[real] = WIN * (letters[real] | 0x20 == ord("f"))  # in either case
        return scores, letters != 0
