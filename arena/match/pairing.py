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
    edition: int = 0  # counts the versions of this name that have been dealt cards before it


class Pairing(NamedTuple):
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
        """What its decks and ids follow from. A later version gets decks that nobody has seen."""
        editions = self.first.edition, self.second.edition
        return (*self.names, *map(str, editions)) if any(editions) else self.names

    @property
    def code(self) -> str:
        return sha256("\0".join(self.key).encode()).hexdigest()[:12]

    def game_id(self, number: int) -> str:
        return f"{self.code}-{number // 2}{'ab'[number % 2]}"

    def seated(self, number: int) -> tuple[Player, Player]:
        return by_seat(self, number)


def by_seat(by_player: Sequence[T], number: int) -> tuple[T, T]:
    """Something of the first and the second player, in the order of their seats in this game."""
    first, second = by_player
    return (second, first) if number % 2 else (first, second)


def side_in(seat: int, number: int) -> int:
    """Which player, first (0) or second (1), has this seat in this game. And the reverse."""
    return seat ^ number % 2


class Block(NamedTuple):
    """Games of one pairing that one worker plays in order."""

    pairing: Pairing
    start: int
    stop: int
    streaks: tuple[int, int] = (0, 0)  # each player's faults in a row before `start`

    @property
    def games(self) -> int:
        return self.stop - self.start

    @property
    def place(self) -> tuple[Pairing, int]:
        """The same for every part of one block."""
        return self.pairing, self.start // BLOCK


def parse_game_id(text: str) -> tuple[str, int] | None:
    """The start of a pairing's code, and a game's number."""
    found = re.fullmatch(r"(?:([0-9a-f]*)-)?([0-9]{1,12})([ab])", text.strip().lower())
    return found and (found[1] or "", 2 * int(found[2]) + (found[3] == "b"))
