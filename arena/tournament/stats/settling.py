"""Which bots need more games before the top places are sure."""

from collections.abc import Mapping, Set
from typing import TypeVar

from arena.tournament.stats.intervals import ALPHA
from arena.tournament.stats.tally import Ints

Two = TypeVar("Two", bound=tuple[object, object])  # a pairing, of bots in any form
GROWTH = 1.5  # of a pairing's games, from one look to the next


def alpha_at(look: int) -> float:
    """The risk of a wrong claim that one look at the standings may take.

    Those of looks 1, 2, ... add up to ALPHA. Look 0 is the only look of an ordinary run.
    """
    return ALPHA * 4 / ((look + 3) * (look + 4)) if look else ALPHA


def contenders(rank_ranges: Ints, top: int) -> set[int]:
    """The bots that may be in the top places, but are not sure of which."""
    return {bot for bot, (best, worst) in enumerate(rank_ranges) if best <= top and best < worst}


def next_sizes(sizes: Mapping[Two, int], doubtful: Set[object], max_games: int) -> dict[Two, int]:
    """More games for the pairings of the bots in doubt, within `max_games` in all.

    They all grow to one size, so that those bots keep the same schedule.
    """
    theirs = {two: size for two, size in sizes.items() if not doubtful.isdisjoint(two)}
    if not theirs:
        return {}
    smallest = min(theirs.values())
    room = max_games - sum(sizes.values())
    step = min(max(2, smallest * (GROWTH - 1)), room / len(theirs))
    size = smallest + 2 * int(step // 2)
    return {two: size for two in theirs if theirs[two] < size}
