"""The results of every pairing, counted. Bots are numbered from 0."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from arena.tournament.stats.adjusted import WIN, AdjustedOutcomes
from arena.tournament.stats.outcomes import Outcomes

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Tally:
    """The counts of a whole field, as arrays with a row for each pairing that has games."""

    bots: int
    first: Ints  # the number of the pairing's first bot
    second: Ints
    wins: Ints  # games won by the first bot, and by the second
    pairs: Ints  # the first bot's `Pairs`: won, lost and split
    # With the luck taken out: the first bot's wins, the sum of its margins and of their squares.
    adjusted: Floats | None = None

    @staticmethod
    def of(bots: int, pairings: Iterable[tuple[int, int, Outcomes]]) -> "Tally":
        """Count the outcomes, each given with its two bots. They are all adjusted, or none is."""
        sums = []

        def numbers() -> Iterator[tuple[int, ...]]:
            for first, second, games in pairings:
                if games:
                    yield first, second, *games.wins, *games.pairs
                    if isinstance(games, AdjustedOutcomes):
                        sums.append(_sums(games))

        table = np.fromiter(chain.from_iterable(numbers()), np.int64).reshape(-1, 7)
        # Resampling and rounding depend on the order of the rows, so it is made the same each time.
        order = np.lexsort((table[:, 1], table[:, 0]))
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
        """The wins that ratings go by: `credit`, kept between none and all of the games."""
        return np.clip(self.credit, 0, self.wins.sum(axis=1, keepdims=True))

    @property
    def spread(self) -> Floats:
        """The sum of the squared deviations of the pairs' margins. A pair won has the margin 1."""
        if self.adjusted is None:
            won, lost, _ = self.pairs.T
            total = won - lost
            squares = won + lost
        else:
            _, total, squares = self.adjusted.T
        return np.asarray(squares - total**2 / np.maximum(self.pairs.sum(axis=1), 1), np.float64)

    def among(self, bots: list[int]) -> "Tally":
        """The tally of only these bots, who are numbered anew by their places in the list."""
        if bots == list(range(self.bots)):
            return self
        place = np.full(self.bots, -1)
        place[bots] = np.arange(len(bots))
        first = place[self.first]
        second = place[self.second]
        kept = (first >= 0) & (second >= 0)
        adjusted = None if self.adjusted is None else self.adjusted[kept]
        return Tally(
            len(bots), first[kept], second[kept], self.wins[kept], self.pairs[kept], adjusted
        )

    def by_bot(self, as_first: NDArray[np.number], as_second: NDArray[np.number]) -> Floats:
        """Sum values by bot. Each pairing gives one to its first bot, and one to its second."""
        sides = (self.first, as_first), (self.second, as_second)
        total = sum(np.bincount(bot, values.astype(float), self.bots) for bot, values in sides)
        return np.asarray(total, np.float64)

    def laplacian(self, weights: Floats, prior: float) -> Floats:
        """The Laplacian matrix of the graph of pairings, with `prior` added to its diagonal."""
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
