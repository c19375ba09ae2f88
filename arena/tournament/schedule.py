"""From the games that a format wants to the blocks that are missing, in a good order."""

from collections.abc import Iterator, Mapping, Set
from itertools import groupby

from arena.game.match.pairing import BLOCK, Block, Pairing
from arena.players.hosting.host import MAX_ALIVE
from arena.tournament.results.store import Results
from arena.tournament.stats.outcomes import Outcomes

_ROUND = 10 * BLOCK  # every pairing gets so many games before any gets more
# A band is so many bots, whose processes stay alive while each other bot plays them all in turn.
# Every bot needs a process for each seat.
_BAND = MAX_ALIVE // 2 - 2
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
    wanted: Mapping[Pairing, int], results: Results, taken: Set[tuple[Pairing, int]]
) -> Iterator[list[Block]]:
    """The missing blocks, in batches that one worker should play, so that few processes start.

    `taken` has the `place` of each block that is being played.
    """
    if isinstance(wanted, InOrder):
        return _batches_in_order(wanted, results, taken)
    players = sorted({player for pairing in wanted for player in pairing})
    band = {player: index // _BAND for index, player in enumerate(players)}
    in_bands = sorted(wanted, key=lambda two: (band[two.first], two.second, two.first))
    missing = _missing_blocks({pairing: wanted[pairing] for pairing in in_bands}, results)
    blocks = (block for block in missing if block.place not in taken)
    if 2 * len(players) <= MAX_ALIVE:  # all stay alive, so any worker may play any block
        return ([block] for block in blocks)
    # A batch is one round of one bot against a band.
    groups = groupby(blocks, key=lambda block: (block.pairing.second, block.start // _ROUND))
    return (list(batch) for _, batch in groups)


def _batches_in_order(
    wanted: InOrder, results: Results, taken: Set[tuple[Pairing, int]]
) -> Iterator[list[Block]]:
    """A batch for each pairing."""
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
