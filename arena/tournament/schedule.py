"""The schedule: the blocks that a format wants and the store lacks, in the order of play.

A band is a group of bots whose processes a worker keeps alive, while the others meet them in turn.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Set
from itertools import groupby

from arena.game.match.pairing import BLOCK, Block, Pairing
from arena.tournament.results.store import Results
from arena.tournament.stats.outcomes import Outcomes

_ROUND = 10 * BLOCK  # every pairing gets so many games before any gets more
_NO_GAMES = Outcomes()


class InOrder(dict[Pairing, int]):
    """Wanted games whose order matters: a pairing is begun before any that come after it."""

    start = 0  # the first game that is wanted; a multiple of BLOCK


def lacking(wanted: Mapping[Pairing, int], results: Results) -> dict[Pairing, int]:
    """How many games each unfinished pairing lacks."""
    start = wanted.start if isinstance(wanted, InOrder) else 0
    found = {}
    for pairing, size in wanted.items():
        games = size - start - results.get(pairing, _NO_GAMES).played(start, size)
        if games:
            found[pairing] = games
    return found


def batches(
    wanted: Mapping[Pairing, int],
    results: Results,
    taken: Set[tuple[Pairing, int]],
    workers: int,
    capacity: int,
) -> Iterator[list[Block]]:
    """The missing blocks, in batches that one worker should play, so that few processes start.

    `taken` has the `place` of each block that is being played.
    `capacity` is how many processes a worker can keep alive.
    """
    if isinstance(wanted, InOrder):
        yield from _batches_in_order(wanted, results, taken)
        return
    width = _band_width(len(wanted), workers, capacity)
    in_bands = {pairing: wanted[pairing] for pairing in _in_bands(wanted, width)}
    missing = (block for block in _missing_blocks(in_bands, results) if block.place not in taken)
    for _, one_round in groupby(missing, key=lambda block: block.start // _ROUND):
        blocks = list(one_round)
        size = math.ceil(len(blocks) / workers)
        yield from (blocks[first : first + size] for first in range(0, len(blocks), size))


def _band_width(pairings: int, workers: int, capacity: int) -> int:
    """How many bots a band has: as many as fit, but no more than a worker's pairings need."""
    # A bot needs a process for each seat. Some room is left, for the band's opponent and to grow.
    fitting = int(0.9 * capacity / 2) - 1
    needed = math.isqrt(pairings // workers) + 1
    return max(min(fitting, needed), 1)


def _in_bands(pairings: Collection[Pairing], width: int) -> list[Pairing]:
    """Sort pairings so that `width` bots stay in play while each later bot in turn meets them.

    The bots with most pairings come first, such as a gauntlet's challengers.
    """
    counts = Counter(player for pairing in pairings for player in pairing)
    number = {player: index for index, (player, _) in enumerate(counts.most_common())}

    def place(pairing: Pairing) -> tuple[int, int, int]:
        earlier, later = sorted((number[pairing.first], number[pairing.second]))
        # To and fro, so that a band which outgrows its memory restarts only the bots at its ends.
        return earlier // width, later, -earlier if later % 2 else earlier

    return sorted(pairings, key=place)


def _batches_in_order(
    wanted: InOrder, results: Results, taken: Set[tuple[Pairing, int]]
) -> Iterator[list[Block]]:
    """A batch of missing blocks for each pairing, in the order of `wanted`."""
    for pairing, size in wanted.items():
        missing = _missing_blocks({pairing: size}, results, wanted.start)
        batch = [block for block in missing if block.place not in taken]
        if batch:
            yield batch


def _missing_blocks(
    wanted: Mapping[Pairing, int], results: Results, begin: int = 0
) -> Iterator[Block]:
    """The blocks that lack games from `begin` on, round by round.

    A block is played in order, so what is missing of one is always its end.
    """
    unfinished = [pairing for pairing in wanted if wanted[pairing] > begin]
    while unfinished:
        for pairing in unfinished:
            outcomes = results.get(pairing, _NO_GAMES)
            end = min(begin + _ROUND, wanted[pairing])
            for first in range(begin, end, BLOCK):
                stop = min(first + BLOCK, end)
                start = first + outcomes.played(first, stop)
                if start < stop:
                    yield Block(pairing, start, stop)
        begin += _ROUND
        unfinished = [pairing for pairing in unfinished if wanted[pairing] > begin]
