"""Blocks: the games that one worker plays in order, and the rule by which some are skipped.

A game is skipped if one player has forfeited the five before it, within the same 20 games.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.game.match.pairing import BLOCK, Pairing, side_in
from arena.game.match.played import FaultKind, Forfeit, Played

MAX_STREAK = 5  # faults in a row, after which the rest of a block is skipped


class Block(NamedTuple):
    """The games of one block that are still to be played, or the even or the odd half of them.

    A block in a queue can always play its first game: that never needs the other half.
    """

    pairing: Pairing
    numbers: Sequence[int]
    culprits: Mapping[int, int | None] = {}  # `culprit_of` each game that is known to be played

    @property
    def games(self) -> int:
        return len(self.numbers)

    @property
    def block_start(self) -> int:
        """The first of the whole block's 20 numbers."""
        return self.numbers[0] // BLOCK * BLOCK

    @property
    def place(self) -> tuple[Pairing, int]:
        """Which block it is. That is the same for both halves, and when it is partly played."""
        return self.pairing, self.block_start

    def half(self, parity: int) -> "Block":
        """Its even (0) or its odd (1) games. Two workers can play the halves at once.

        After a fault they might each wait for the other's results, so half 0 then has all games.
        """
        if any(culprit is not None for culprit in self.culprits.values()):
            return self._replace(numbers=[]) if parity else self
        return self._replace(numbers=[number for number in self.numbers if number % 2 == parity])

    def after(self, game: Played) -> "Block":
        """What is left once its next game has been played."""
        culprits = {**self.culprits, game.number: culprit_of(game)}
        return Block(self.pairing, self.numbers[1:], culprits)

    def needs_other_half(self) -> bool:
        """Whether only the other half's results can tell if its next game is skipped."""
        return self._suspect() is not None and any(n not in self.culprits for n in self._previous())

    def forfeit_if_skipped(self) -> Played | None:
        """Its next game as a forfeit, if that is skipped. It must not need the other half."""
        suspect = self._suspect()
        if suspect is None:
            return None
        seat = side_in(suspect, self.numbers[0])
        detail = f"it had faulted in {MAX_STREAK} games in a row"
        return Played(self.numbers[0], 1 - seat, b"", Forfeit(seat, FaultKind.SKIPPED, detail))

    def _previous(self) -> range:
        """The games that decide whether the next is skipped. A block's first games have none."""
        number = self.numbers[0]
        return range(number - MAX_STREAK, number) if number % BLOCK >= MAX_STREAK else range(0)

    def _suspect(self) -> int | None:
        """The player who has forfeited all of the previous games that are known, if one has."""
        culprits = {self.culprits[n] for n in self._previous() if n in self.culprits}
        return culprits.pop() if culprits in ({0}, {1}) else None


def culprit_of(game: Played) -> int | None:
    """The player who forfeited a game, first (0) or second (1), or None if neither did."""
    return side_in(game.forfeit.seat, game.number) if game.forfeit else None
