"""Who plays whom, and in what order."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, groupby

from arena.hosting.host import MAX_ALIVE
from arena.match.pairing import BLOCK, Block, Pairing

_ROUND = 10 * BLOCK  # games that a pairing gets before every other has had as many
_BAND = MAX_ALIVE // 2 - 2  # bots that stay alive, in both seats, while the others pass by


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
