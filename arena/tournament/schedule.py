"""The schedule: the blocks that a format wants and the store lacks, in the order of play.

A band is a group of bots whose processes a worker keeps alive, while the others meet them in turn.
In a large field two workers play the same pairings, one the even games and one the odd. Each then
needs only one of a bot's two processes.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Set
from itertools import groupby

from arena.game.match.pairing import BLOCK, Pairing
from arena.tournament.results.store import Results
from arena.tournament.stats.outcomes import Outcomes
from arena.tournament.workers.blocks import Block

_ROUND = 10 * BLOCK  # every pairing gets so many games before any gets more
_LARGE_FIELD = 10  # pairings for each worker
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
    with_culprits: Callable[[Block], Block],
) -> Iterator[list[Block]]:
    """The missing blocks, in batches that one worker should play, so that few processes start.

    `taken` has the `place` of each block that is being played.
    `capacity` is how many processes a worker can keep alive.
    `with_culprits` adds to a begun block what the store knows of it.
    """

    def missing(sizes: Mapping[Pairing, int], begin: int = 0) -> Iterator[Block]:
        for block, is_begun in _missing_blocks(sizes, results, begin):
            if block.place not in taken:
                yield with_culprits(block) if is_begun else block

    if isinstance(wanted, InOrder):
        by_pairing = (list(missing({one: size}, wanted.start)) for one, size in wanted.items())
        yield from filter(None, by_pairing)
        return
    in_halves = workers > 1 and len(wanted) >= _LARGE_FIELD * workers
    shares = workers // 2 if in_halves else workers
    width = _band_width(len(wanted) // shares, capacity if in_halves else capacity // 2)
    in_bands = {pairing: wanted[pairing] for pairing in _in_bands(wanted, width)}
    for _, one_round in groupby(missing(in_bands), key=lambda block: block.start // _ROUND):
        for share in _split(list(one_round), shares):
            yield from _even_and_odd(share) if in_halves else [share]


def _split(blocks: list[Block], shares: int) -> list[list[Block]]:
    size = math.ceil(len(blocks) / shares)
    return [blocks[first : first + size] for first in range(0, len(blocks), size)]


def _even_and_odd(blocks: list[Block]) -> Iterator[list[Block]]:
    """A batch with the blocks' even halves, and one with their odd halves. Neither is empty."""
    for halves in zip(*(block.halves() for block in blocks), strict=True):
        batch = [half for half in halves if half.numbers]
        if batch:
            yield batch


def _band_width(pairings: int, bots_that_fit: int) -> int:
    """How many bots a band has: as many as fit, but no more than a worker's pairings need."""
    fitting = int(0.9 * bots_that_fit) - 1  # room is left for the band's opponent, and to grow
    return max(min(fitting, math.isqrt(pairings) + 1), 1)


def _in_bands(pairings: Collection[Pairing], width: int) -> list[Pairing]:
    """Sort pairings so that `width` bots stay in play while each later bot in turn meets them.

    The bots with most pairings come first, such as a gauntlet's challengers.
    """
    counts = Counter(player for pairing in pairings for player in pairing)
    number = {player: index for index, (player, _) in enumerate(counts.most_common())}

    def place(pairing: Pairing) -> tuple[int, int, int]:
        earlier, later = sorted((number[pairing.first], number[pairing.second]))
        # To and fro, so that a band which outgrows its memory restarts only the bots at its ends.
        # The last bots come first, so that the end, which idle workers take over, needs few bots.
        return earlier // width, -later, -earlier if later % 2 else earlier

    return sorted(pairings, key=place)


def _missing_blocks(
    wanted: Mapping[Pairing, int], results: Results, begin: int
) -> Iterator[tuple[Block, bool]]:
    """The blocks that lack games from `begin` on, round by round, and whether each is begun."""
    unfinished = [pairing for pairing in wanted if wanted[pairing] > begin]
    while unfinished:
        for pairing in unfinished:
            outcomes = results.get(pairing, _NO_GAMES)
            end = min(begin + _ROUND, wanted[pairing])
            for first in range(begin, end, BLOCK):
                stop = min(first + BLOCK, end)
                played = outcomes.played(first, stop)
                if played < stop - first:
                    numbers = [n for n in range(first, stop) if not outcomes.played(n, n + 1)]
                    yield Block(pairing, numbers), bool(played)
        begin += _ROUND
        unfinished = [pairing for pairing in unfinished if wanted[pairing] > begin]
