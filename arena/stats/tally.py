"""The results of every pairing, counted. Bots are numbered from 0."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from arena.stats.adjusted import WIN, AdjustedOutcomes
from arena.stats.outcomes import Outcomes

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Tally:
    bots: int
    first: Ints  # each array has a row for each pairing that has begun
    second: Ints
    wins: Ints  # games won by the first bot, and by the second
    pairs: Ints  # the first bot's `Pairs`: won, lost and split
    # With the luck taken out: the first bot's wins, the sum of its margins and of their squares.
    adjusted: Floats | None = None

    @staticmethod
    def of(bots: int, pairings: Iterable[tuple[int, int, Outcomes]]) -> "Tally":
        """The outcomes are all adjusted, or none is."""
        sums = []

        def numbers() -> Iterator[tuple[int, ...]]:
            for first, second, games in pairings:
                if games:
                    yield first, second, *games.wins, *games.pairs
                    if isinstance(games, AdjustedOutcomes):
                        sums.append(_sums(games))

        table = np.fromiter(chain.from_iterable(numbers()), np.int64).reshape(-1, 7)
        order = np.lexsort((table[:, 1], table[:, 0]))  # on which resampling and rounding depend
        table = table[order]
        adjusted = np.array(sums)[order] if sums else None
        return Tally(bots, table[:, 0], table[:, 1], table[:, 2:4], table[:, 4:], adjusted)

    @property
    def credit(self) -> Floats:
        """Like `wins`, but adjusted if there are such scores. It may then be below 0."""
        if self.adjusted is None:
            return self.wins.astype(float)
        first = self.adjusted[:, 0]
        return np.stack([first, self.wins.sum(axis=1) - first], axis=1)

    @property
    def rated(self) -> Floats:
        """The wins that ratings go by."""
        return np.clip(self.credit, 0, self.wins.sum(axis=1, keepdims=True))

    @property
    def spread(self) -> Floats:
        """The squares of the pairs' margins around their mean, where a pair won has 1."""
        won, lost, _ = self.pairs.T
        total, squares = (won - lost, won + lost) if self.adjusted is None else self.adjusted.T[1:]
        return np.asarray(squares - total**2 / np.maximum(self.pairs.sum(axis=1), 1), np.float64)

    def among(self, bots: list[int]) -> "Tally":
        """Only the games that these played each other. They are numbered by their places here."""
        if bots == list(range(self.bots)):
            return self
        place = np.full(self.bots, -1)
        place[bots] = np.arange(len(bots))
        first = place[self.first]
        second = place[self.second]
        kept = (first >= 0) & (second >= 0)
        adjusted = None if self.adjusted is None else self.adjusted[kept]
        counts = self.wins[kept], self.pairs[kept]
        return Tally(len(bots), first[kept], second[kept], *counts, adjusted)

    def by_bot(self, as_first: NDArray[np.number], as_second: NDArray[np.number]) -> Floats:
        """For each bot, the sum of its side's values over its pairings."""
        sides = (self.first, as_first), (self.second, as_second)
        total = sum(np.bincount(bot, values.astype(float), self.bots) for bot, values in sides)
        return np.asarray(total, np.float64)

    def laplacian(self, weights: Floats, prior: float) -> Floats:
        matrix = np.diag(self.by_bot(weights, weights) + prior)
        matrix[self.first, self.second] = matrix[self.second, self.first] = -weights
        return matrix

    def linked(self) -> NDArray[np.bool_]:
        """[i, j]: whether some chain of pairings leads from bot i to bot j."""
        group = np.arange(self.bots)
        while (group[self.first] != group[self.second]).any():
            lowest = np.minimum(group[self.first], group[self.second])
            np.minimum.at(group, self.first, lowest)
            np.minimum.at(group, self.second, lowest)
            group = group[group]
        return np.asarray(group[:, None] == group)


def _sums(games: AdjustedOutcomes) -> tuple[float, float, float]:
    _, total, squares = games.margins
    return games.adjusted_wins, total / WIN, squares / WIN**2
