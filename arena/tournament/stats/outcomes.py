"""Who won each game of a pairing, and what that makes of its pairs."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

Z_95 = 1.959964  # standard errors on each side of a 95% interval

# Each game is one byte: 0 until it is played, and then "f" if the first player won it or "s" if the
# second did. A pair's second game is in capitals, so counting b"fF" counts the pairs won.
_LETTERS = b"fs", b"SF"  # by the game's place in its pair, and then the seat that won


class Pairs(NamedTuple):
    """How many pairs one of the two players has won, lost and split."""

    won: int = 0
    lost: int = 0
    split: int = 0

    def reversed(self) -> "Pairs":
        """The same pairs, as the other player sees them."""
        return Pairs(self.lost, self.won, self.split)

    def plus(self, other: "Pairs") -> "Pairs":
        return Pairs(self.won + other.won, self.lost + other.lost, self.split + other.split)

    @property
    def score(self) -> float:
        """The win rate, or one half while there are no pairs."""
        return (self.won + self.split / 2) / sum(self) if any(self) else 0.5

    @property
    def variance(self) -> float:
        """The variance of one pair's score.

        Until a pair has been both won and lost, one of each is added, so that it is never 0.
        """
        imagined = 0 if self.won and self.lost else 2
        total = sum(self) + imagined
        decided = self.won + self.lost + imagined
        return decided / 4 / total - ((self.won - self.lost) / 2 / total) ** 2

    def interval(self) -> tuple[float, float]:
        """The 95% interval of the win rate."""
        return interval_around(self.score, self.variance, sum(self))

    def unpaired_cost(self) -> float:
        """How many games on independent decks would tell as much as one of these games."""
        score = (self.won + self.split / 2 + 1) / (sum(self) + 2)
        return score * (1 - score) / 2 / self.variance


def interval_around(score: float, variance: float, pairs: int) -> tuple[float, float]:
    """The 95% interval of a mean score, from the variance of one pair's."""
    margin = Z_95 * math.sqrt(variance / pairs) if pairs else 0.5
    return max(score - margin, 0), min(score + margin, 1)


class Outcomes:
    """Who won each game of a pairing, by the game's number. Counts are the first player's."""

    __slots__ = ("_games",)

    def __init__(self, games: Iterable[tuple[int, int]] = ()) -> None:
        self._games = bytearray()
        for number, seat in games:
            self.add(number, seat)

    def __repr__(self) -> str:
        return f"<Outcomes: wins {self.wins}, {self.pairs}>"

    def __len__(self) -> int:
        """One more than the highest number that has been played."""
        return len(self._games)

    def add(self, number: int, seat: int, score: int | None = None, forfeit: bool = False) -> None:
        """Note which seat won a game. Only `AdjustedOutcomes` uses `score` and `forfeit`."""
        if number >= len(self._games):
            self._games += bytes(number + 1 - len(self._games))
        self._games[number] = _LETTERS[number & 1][seat]

    @property
    def wins(self) -> tuple[int, int]:
        """The games won by the first player, and by the second."""
        count = self._games.count
        return count(b"f") + count(b"F"), count(b"s") + count(b"S")

    @property
    def pairs(self) -> Pairs:
        return _count_pairs(self._games)

    def pair(self, pair: int) -> Pairs:
        """One pair, counted. It counts for nothing until both of its games are played."""
        return _count_pairs(self._games[2 * pair : 2 * pair + 2])

    def pair_score(self, pair: int) -> float:
        """The share of a whole pair that the first player is credited with."""
        return self.pair(pair).score

    def shares(self) -> Iterator[float]:
        """The share of each played game that the first player is credited with."""
        return (1 - winner for _, winner in self.winners())

    def played(self, start: int, stop: int) -> int:
        """How many of the games from `start` up to `stop` have been played."""
        return max(min(stop, len(self._games)) - start, 0) - self._games.count(0, start, stop)

    def winners(self) -> Iterator[tuple[int, int]]:
        """Each played game's number, with 0 if the first player won it and 1 if the second did."""
        return ((n, int(letter in b"sS")) for n, letter in enumerate(self._games) if letter)

    def until(self, pair: int) -> "Outcomes":
        """A copy with only the pairs before this one."""
        earlier = Outcomes()
        earlier._games = self._games[: 2 * pair]
        return earlier


def _count_pairs(games: bytearray) -> Pairs:
    count = games.count
    return Pairs(count(b"fF"), count(b"sS"), count(b"fS") + count(b"sF"))
