"""Who plays whom, and in what order.

A pairing's games are numbered from 0. Games 2n and 2n+1 are pair n: the first bot has seat 0 in
the even game, and the second bot in the odd one.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import combinations, groupby
from typing import NamedTuple

from arena.hosting.host import MAX_ALIVE

BLOCK = 20  # games. Fixed, so that which games are skipped never depends on the workers.
_ROUND = 10 * BLOCK  # games that a pairing gets before every other has had as many
_BAND = MAX_ALIVE // 2 - 2  # bots that stay alive, in both seats, while the others pass by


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


def pairings(names: Collection[str], challengers: Collection[str] = ()) -> list[Pairing]:
    """In an order that lets a worker reuse its processes."""
    place = {name: index for index, name in enumerate(sorted(names))}
    met = [
        Pairing(*two)
        for two in combinations(place, 2)
        if not challengers or two[0] in challengers or two[1] in challengers
    ]
    return sorted(met, key=lambda two: (place[two.first] // _BAND, place[two.second]))


def missing_blocks(
    wanted: Mapping[Pairing, int], played: Mapping[Pairing, Sequence[int]]
) -> Iterator[Block]:
    """A block is played in order, so what is missing of one is always its end."""
    unfinished, begin = list(wanted), 0
    while unfinished := [pairing for pairing in unfinished if wanted[pairing] > begin]:
        for pairing in unfinished:
            outcomes, end = played.get(pairing, b""), min(begin + _ROUND, wanted[pairing])
            for first in range(begin, end, BLOCK):
                stop = min(first + BLOCK, end)
                games = outcomes[first:stop]
                if (start := first + len(games) - games.count(0)) < stop:
                    yield Block(pairing, start, stop)
        begin += _ROUND


def batches(blocks: Iterator[Block], bots: int) -> Iterator[list[Block]]:
    """Blocks that one worker should play, so that a passing bot is started only once for them."""
    if 2 * bots <= MAX_ALIVE:
        return ([block] for block in blocks)
    passing = groupby(blocks, key=lambda block: (block.pairing.second, block.start // _ROUND))
    return (list(batch) for _, batch in passing)
