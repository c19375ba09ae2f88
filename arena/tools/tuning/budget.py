"""How the games are shared out. It never depends on the machine, so neither does the answer."""

import math
from typing import NamedTuple

from arena.errors import ConfigError
from arena.game.match.pairing import BLOCK

# Shares of the games. The search has the rest.
_CONFIRMING = 0.14
_PROBING = 0.06

_FEWEST_GENERATIONS = 5
_MOST_GENERATIONS = 100
# More candidates find more, but starting one costs a quick bot as much as 100 to 200 games.
_GAMES_WORTH_A_START = 300


class Budget(NamedTuple):
    """The sizes of a tuning's parts. Games are those of one setting against each opponent."""

    generations: int
    population: int  # candidates in a generation
    candidate: int  # games for each candidate
    confirming: int  # games for the result, and for the starting options
    probing: int  # games for each end of each range
    total: int  # games of all settings against all opponents

    def games_of(self, generation: int) -> range:
        """The numbers of its games. Those before the first generation are kept for confirming."""
        first = self.confirming + generation * self.candidate
        return range(first, first + self.candidate)


def share_out(games: int, parameters: int, opponents: int) -> Budget:
    """Divide `--games`. A stored tuning can be taken up again only while this stays as it is."""
    population = max(4 + math.floor(3 * math.log(parameters)), 6)
    probes = 2 * parameters
    # Each of these needs a block at least: the check that the bot plays at all, the candidates,
    # the two settings that are confirmed, and the probes.
    least = opponents * BLOCK * (1 + _FEWEST_GENERATIONS * population + 2 + probes)
    if games < least:
        raise ConfigError(f"--games {games:,} is too few for this search. Give at least {least:,}.")
    spare = (games - least) / opponents
    confirming = _in_blocks(BLOCK + spare * _CONFIRMING / 2)
    probing = _in_blocks(BLOCK + spare * _PROBING / 2 / parameters)
    outside_search = BLOCK + 2 * confirming + probes * probing

    deals = (games // opponents - outside_search) // population  # of all the generations together
    affordable = deals * min(opponents, 2) // _GAMES_WORTH_A_START
    generations = max(min(affordable, _MOST_GENERATIONS, deals // BLOCK), _FEWEST_GENERATIONS)
    candidate = _in_blocks(deals / generations)
    generations = deals // candidate  # rounding down may have left room for more
    total = opponents * (generations * population * candidate + outside_search)
    return Budget(generations, population, candidate, confirming, probing, total)


def _in_blocks(games: float) -> int:
    return int(games // BLOCK) * BLOCK
