"""The schedule: the blocks that a format wants and the store lacks, in the order of play.

A band is a group of bots whose processes a worker keeps alive, while the others meet them in turn.
Where pairings are many and short, two workers play the same ones: one the even games, and one the
odd. Each then needs only one of a bot's two processes.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Set
from itertools import groupby, product

from arena.game.match.pairing import BLOCK, Pairing
from arena.tournament.results.store import Results
from arena.tournament.stats.outcomes import Outcomes
from arena.tournament.workers.blocks import Block

_ROUND = 10 * BLOCK  # every pairing gets so many games before any gets more
_MANY_PAIRINGS = 10  # for each worker. With fewer, halves save next to no starts
_NO_GAMES = Outcomes()

WithCulprits = Callable[[Block], Block]  # adds to a begun block what the store knows of it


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
    with_culprits: WithCulprits,
) -> Iterator[list[Block]]:
    """The missing blocks, in batches that one worker should play, so that few processes start.

    `taken` has the `place` of each block that is being played.
    `capacity` is how many processes a worker can keep alive.
    """
    if isinstance(wanted, InOrder):
        for pairing, size in wanted.items():
            missing = _missing_blocks({pairing: size}, results, taken, with_culprits, wanted.start)
            if batch := list(missing):
                yield batch
    elif _is_played_in_halves(wanted, workers):
        in_bands = _in_bands(wanted, workers // 2, bots_that_fit=capacity)
        blocks = list(_missing_blocks(in_bands, results, taken, with_culprits))
        blocks.reverse()  # so that the end, which an idle worker takes over, needs few bots
        for share, parity in product(_shares(blocks, workers // 2), (0, 1)):
            halves = (block.half(parity) for block in share)
            if batch := [half for half in halves if half.numbers]:
                yield batch
    else:
        in_bands = _in_bands(wanted, workers, bots_that_fit=capacity // 2)
        missing = _missing_blocks(in_bands, results, taken, with_culprits)
        for _, one_round in groupby(missing, key=lambda block: block.block_start // _ROUND):
            yield from _shares(list(one_round), workers)


def _is_played_in_halves(wanted: Mapping[Pairing, int], workers: int) -> bool:
    """Whether the workers can form twos, and the pairings are so many and short that it pays."""
    are_many = len(wanted) >= _MANY_PAIRINGS * workers
    return workers % 2 == 0 and are_many and max(wanted.values()) <= BLOCK


def _shares(blocks: list[Block], number: int) -> list[list[Block]]:
    size = max(math.ceil(len(blocks) / number), 1)
    return [blocks[first : first + size] for first in range(0, len(blocks), size)]


def _band_width(pairings: int, shares: int, bots_that_fit: int) -> int:
    """How many bots a band has: as many as fit, but no more than a share of the pairings needs."""
    fitting = int(0.9 * bots_that_fit) - 1  # room is left for the band's opponent, and to grow
    needed = math.isqrt(pairings // shares) + 1
    return max(min(fitting, needed), 1)


def _in_bands(wanted: Mapping[Pairing, int], shares: int, bots_that_fit: int) -> dict[Pairing, int]:
    """Sort pairings so that a band stays in play while the later bots meet it in turns.

    The bots with most pairings come first, such as a gauntlet's challengers.
    """
    counts = Counter(player for pairing in wanted for player in pairing)
    number = {player: index for index, (player, _) in enumerate(counts.most_common())}
    width = _band_width(len(wanted), shares, bots_that_fit)
    # If there is room for two turns' bots, several share a turn. The band is then woken less often.
    in_one_turn = max(min((bots_that_fit - width) // 2, math.isqrt(width)), 1)

    def place(pairing: Pairing) -> tuple[int, int, int, int]:
        earlier, later = sorted((number[pairing.first], number[pairing.second]))
        turn = later // in_one_turn
        # To and fro, so that a band which outgrows its memory restarts only the bots at its ends.
        return earlier // width, turn, -earlier if turn % 2 else earlier, later

    return {pairing: wanted[pairing] for pairing in sorted(wanted, key=place)}


def _missing_blocks(
    wanted: Mapping[Pairing, int],
    results: Results,
    taken: Set[tuple[Pairing, int]],
    with_culprits: WithCulprits,
    begin: int = 0,
) -> Iterator[Block]:
    """The blocks that lack games from `begin` on and are not taken, round by round."""
    unfinished = [pairing for pairing in wanted if wanted[pairing] > begin]
    while unfinished:
        for pairing in unfinished:
            outcomes = results.get(pairing, _NO_GAMES)
            end = min(begin + _ROUND, wanted[pairing])
            for first in range(begin, end, BLOCK):
                numbers = range(first, min(first + BLOCK, end))
                played = outcomes.played(numbers.start, numbers.stop)
                if played == len(numbers) or (pairing, first) in taken:
                    continue
                if played:
                    unplayed = [n for n in numbers if not outcomes.played(n, n + 1)]
                    yield with_culprits(Block(pairing, unplayed))
                else:
                    yield Block(pairing, numbers)
        begin += _ROUND
        unfinished = [pairing for pairing in unfinished if wanted[pairing] > begin]
