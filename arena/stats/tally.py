"""The results of every pairing, counted. Bots are numbered from 0."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

# A pairing's outcomes are one byte for each game, in schedule order: games 2n and 2n+1 are pair n.
UNPLAYED, FIRST_WON, SECOND_WON = 0, 1, 2


@dataclass(frozen=True)
class Tally:
    bots: int
    first: Ints  # each array has a row for each pairing that has begun
    second: Ints
    wins: Ints  # games won by the first bot, and by the second
    pairs: Ints  # whole pairs that the first bot won, split and lost

    @staticmethod
    def of(bots: int, pairings: Iterable[tuple[int, int, bytes]]) -> "Tally":
        rows = [
            (first, second, games.count(FIRST_WON), games.count(SECOND_WON), *count_pairs(games))
            for first, second, games in pairings
            if any(games)
        ]
        table = np.array(rows, np.int64).reshape(-1, 7)
        return Tally(bots, table[:, 0], table[:, 1], table[:, 2:4], table[:, 4:])

    def by_bot(self, as_first: NDArray[np.number], as_second: NDArray[np.number]) -> Floats:
        """For each bot, the sum of its side's values over its pairings."""
        sides = (self.first, as_first), (self.second, as_second)
        total = sum(np.bincount(bot, values.astype(float), self.bots) for bot, values in sides)
        return np.asarray(total, np.float64)

    def laplacian(self, weights: Floats) -> Floats:
        matrix = np.diag(self.by_bot(weights, weights))
        matrix[self.first, self.second] = matrix[self.second, self.first] = -weights
        return matrix


def count_pairs(games: bytes) -> tuple[int, int, int]:
    """Whole pairs that the first bot won, split and lost."""
    both = np.frombuffer(games, np.uint8, len(games) // 2 * 2)
    products = (both[::2] * both[1::2]).tobytes()
    return products.count(1), products.count(2), products.count(4)
