"""Two players, and how their games are numbered.

A pairing's games are numbered from 0. Games 2n and 2n+1 are pair n: the first player has seat 0 in
the even game, and the second player in the odd one.
"""

import re
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple, TypeVar

BLOCK = 20  # games. Fixed, so that which games are skipped never depends on the workers.
T = TypeVar("T")


class Player(NamedTuple):
    """One version of a bot."""

    name: str
    version: str = ""
    edition: int = 0  # how many other versions of this name were entered before it


class Pairing(NamedTuple):
    """Two players who meet. `of` puts them in order."""

    first: Player  # the one that sorts first
    second: Player

    @staticmethod
    def of(one: Player, other: Player) -> "Pairing":
        return Pairing(*sorted((one, other)))

    @property
    def names(self) -> tuple[str, str]:
        return self.first.name, self.second.name

    @property
    def key(self) -> tuple[str, ...]:
        """The words that its decks and its games' ids are derived from.

        They include the editions, so that a later version gets decks that nobody has seen.
        """
        editions = self.first.edition, self.second.edition
        return (*self.names, *map(str, editions)) if any(editions) else self.names

    @property
    def code(self) -> str:
        """The part of its games' ids before the dash."""
        return sha256("\0".join(self.key).encode()).hexdigest()[:12]

    def game_id(self, number: int) -> str:
        return f"{self.code}-{number // 2}{'ab'[number % 2]}"

    def seated(self, number: int) -> tuple[Player, Player]:
        """The players in seats 0 and 1 of this game."""
        return by_seat(self, number)


def by_seat(by_player: Sequence[T], number: int) -> tuple[T, T]:
    """Put two values, the first and the second player's, in the seat order of this game."""
    first, second = by_player
    return (second, first) if number % 2 else (first, second)


def side_in(seat: int, number: int) -> int:
    """Which player, first (0) or second (1), has this seat in this game.

    It also works in reverse: given a player, it returns their seat.
    """
    return seat ^ (number % 2)


def parse_game_id(text: str) -> tuple[str, int] | None:
    """The pairing's code, or as much of it as is given, and the game's number. None for no id."""
    found = re.fullmatch(r"(?:([0-9a-f]*)-)?([0-9]{1,12})([ab])", text.strip().lower())
    if not found:
        return None
    code, pair, letter = found.groups("")
    return code, 2 * int(pair) + "ab".index(letter)
