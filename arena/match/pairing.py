"""Two bots, and how their games are numbered.

A pairing's games are numbered from 0. Games 2n and 2n+1 are pair n: the first bot has seat 0 in
the even game, and the second bot in the odd one.
"""

import re
from hashlib import sha256
from typing import NamedTuple

BLOCK = 20  # games. Fixed, so that which games are skipped never depends on the workers.


class Pairing(NamedTuple):
    first: str  # the name that sorts first
    second: str

    @property
    def code(self) -> str:
        return sha256("\0".join(self).encode()).hexdigest()[:12]

    def game_id(self, number: int) -> str:
        return f"{self.code}-{number // 2}{'ab'[number % 2]}"

    def seated(self, number: int) -> tuple[str, str]:
        return (self.second, self.first) if number % 2 else (self.first, self.second)


class Block(NamedTuple):
    """Games of one pairing that one worker plays in order."""

    pairing: Pairing
    start: int
    stop: int
    streaks: tuple[int, int] = (0, 0)  # each bot's faults in a row before `start`


def parse_game_id(text: str) -> tuple[str, int] | None:
    """The start of a pairing's code, and a game's number."""
    found = re.fullmatch(r"(?:([0-9a-f]*)-)?([0-9]{1,12})([ab])", text.strip().lower())
    return found and (found[1] or "", 2 * int(found[2]) + (found[3] == "b"))
