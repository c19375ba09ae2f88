"""From the games that a format wants to the blocks that are missing, in a good order."""

from collections.abc import Iterator, Mapping, Set
from itertools import groupby

from arena.hosting.host import MAX_ALIVE
from arena.match.pairing import BLOCK, Block, Pairing
from arena.results.store import Results
from arena.stats.outcomes import Outcomes

_ROUND = 10 * BLOCK  # games that a pairing gets before every other has had as many
_BAND = MAX_ALIVE // 2 - 2  # bots that stay alive, in both seats, while the others pass by
_NONE = Outcomes()


class InOrder(dict[Pairing, int]):
    """Wanted games whose order matters: a pairing is begun before any that come after it."""

    start = 0  # the first game that is wanted; a multiple of BLOCK


def lacking(wanted: Mapping[Pairing, int], results: Results) -> dict[Pairing, int]:
    """How many games each unfinished pairing lacks."""
    start = wanted.start if isinstance(wanted, InOrder) else 0
    counts = (
        (two, size - start - results.get(two, _NONE).played(start, size))
        for two, size in wanted.items()
    )
    return {two: games for two, games in counts if games}


def batches(
    wanted: Mapping[Pairing, int], results: Results, taken: Set[tuple[Pairing, int]]
) -> Iterator[list[Block]]:
    """Blocks that one worker should play, so that a passing bot is started only once for them.

    `taken` has the places of the blocks that are being played.
    """
    if isinstance(wanted, InOrder):
        each = (
            _missing_blocks({pairing: size}, results, wanted.start)
            for pairing, size in wanted.items()
        )
        return filter(None, ([b for b in blocks if b.place not in taken] for blocks in each))
    players = sorted({player for pairing in wanted for player in pairing})
    place = {player: index for index, player in enumerate(players)}
    in_bands = sorted(wanted, key=lambda two: (place[two.first] // _BAND, two.second, two.first))
    missing = _missing_blocks({pairing: wanted[pairing] for pairing in in_bands}, results)
    blocks = (block for block in missing if block.place not in taken)
    if 2 * len(players) <= MAX_ALIVE:
        return ([block] for block in blocks)
    passing = groupby(blocks, key=lambda block: (block.pairing.second, block.start // _ROUND))
    return (list(batch) for _, batch in passing)


def _missing_blocks(
    wanted: Mapping[Pairing, int], results: Results, begin: int = 0
) -> Iterator[Block]:
    """A block is played in order, so what is missing of one is always its end."""
    unfinished = list(wanted)
    while unfinished := [pairing for pairing in unfinished if wanted[pairing] > begin]:
        for pairing in unfinished:
            outcomes = results.get(pairing, _NONE)
            end = min(begin + _ROUND, wanted[pairing])
            for first in range(begin, end, BLOCK):
                stop = min(first + BLOCK, end)
                start = first + outcomes.played(first, stop)
                if start < stop:
                    yield Block(pairing, start, stop)
        begin += _ROUND
