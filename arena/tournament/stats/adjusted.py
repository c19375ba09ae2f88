"""A pairing's games with their adjusted scores, and what those make of its pairs.

Scores are whole numbers, so that their sums are the same in any order and on any machine.
"""

import math
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.tournament.stats.outcomes import Outcomes, Pairs, interval_around

WIN = 1 << 16  # the score of a whole game
# Added to the sum of the squared margins, to allow for a rare large one that has not occurred yet.
PRIOR_SQUARES = 0.5


class Margins(NamedTuple):
    """The adjusted pairs of one of the two players, summed.

    A pair's margin is the player's two scores less one `WIN`: `WIN` for a pair won, 0 for one
    split, and `-WIN` for one lost.
    """

    pairs: int = 0
    total: int = 0  # of the margins
    squares: int = 0  # the sum of their squares

    def reversed(self) -> "Margins":
        return self._replace(total=-self.total)

    def plus(self, other: "Margins") -> "Margins":
        return Margins(*(mine + its for mine, its in zip(self, other, strict=True)))

    @property
    def mean(self) -> float:
        """The mean score of a pair. Unlike a win rate, it may lie below 0 or above 1."""
        return 0.5 + self.total / (2 * WIN * max(self.pairs, 1))

    @property
    def score(self) -> float:
        return min(max(self.mean, 0.0), 1.0)

    @property
    def variance(self) -> float:
        """The variance of one pair's score."""
        spread = (self.squares - self.total**2 / max(self.pairs, 1)) / WIN**2
        return (spread + PRIOR_SQUARES) / 4 / max(self.pairs - 1, 1)

    def interval(self) -> tuple[float, float]:
        """The 95% interval of the win rate."""
        return interval_around(self.score, self.variance, self.pairs)


Evidence = Pairs | Margins


class AdjustedOutcomes(Outcomes):
    """Outcomes with an adjusted score for each game.

    A game that has no score yet counts with its real result. So do forfeits before the first game
    that was played out, so that a bot which never finishes a game has a win rate of exactly 0.
    """

    __slots__ = "_first_finished", "_scores"

    def __init__(self, games: Iterable[tuple[int, int]] = ()) -> None:
        self._scores = array("i")  # seat 0's
        self._first_finished: float = math.inf
        super().__init__(games)

    def add(self, number: int, seat: int, score: int | None = None, forfeit: bool = False) -> None:
        """Note which seat won a game, and seat 0's adjusted score if there is one."""
        super().add(number, seat)
        self._scores.extend([0] * (number + 1 - len(self._scores)))
        if score is None:
            score = WIN if seat == 0 else 0
        self._scores[number] = score
        if not forfeit and number < self._first_finished:
            self._first_finished = number

    @property
    def adjusted_wins(self) -> float:
        """The sum of the first player's scores, in games."""
        return int(self._first_players_scores(0, len(self))[0].sum()) / WIN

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
        scores, played = self._first_players_scores(0, len(self))
        return map(float, scores[played] / WIN)

    def until(self, pair: int) -> "AdjustedOutcomes":
        earlier = AdjustedOutcomes()
        earlier._games = self._games[: 2 * pair]
        earlier._scores = self._scores[: 2 * pair]
        earlier._first_finished = self._first_finished
        return earlier

    def _margins(self, start: int, stop: int) -> Margins:
        scores, played = self._first_players_scores(start, min(stop, len(self) // 2 * 2))
        both_played = played[::2] & played[1::2]
        margins = (scores[::2] + scores[1::2] - WIN)[both_played]
        return Margins(len(margins), int(margins.sum()), int(margins @ margins))

    def _first_players_scores(
        self, start: int, stop: int
    ) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """The scores in these games, and which of them have been played. `start` is even."""
        letters = np.frombuffer(self._games[start:stop], np.uint8)
        played = letters != 0
        won = (letters == ord("f")) | (letters == ord("F"))
        scores = np.array(self._scores[start:stop], np.int64)
        scores[1::2] = WIN - scores[1::2]  # in odd games, seat 0 is the second player
        numbers = np.arange(start, start + len(letters))
        unadjusted = ~played | (numbers < self._first_finished)
        scores[unadjusted] = WIN * won[unadjusted]
        return scores, played
