"""How the games are shared out. It never depends on the machine, so neither does the answer."""

import math
from typing import NamedTuple

from arena.errors import ConfigError
from arena.match.pairing import BLOCK

_CONFIRMING, _PROBING = 0.14, 0.06  # shares of the games; the search has the rest
_FEWEST_GENERATIONS, _MOST_GENERATIONS = 5, 100
# More generations find more, but a start costs a quick bot as much as 100 to 200 games.
_WORTH_A_START = 300


class Budget(NamedTuple):
    """Games are those of one setting against each opponent."""

    generations: int
    population: int
    candidate: int  # games for each candidate
    confirming: int  # for the result, and for the starting options
    probing: int  # for each end of each range
    total: int  # of all settings against all opponents


def share_out(games: int, parameters: int, opponents: int) -> Budget:
    population = max(4 + math.floor(3 * math.log(parameters)), 6)  # as CMA-ES usually has it
    least = opponents * BLOCK * (_FEWEST_GENERATIONS * population + 3 + 2 * parameters)
    if games < least:
        raise ConfigError(f"--games {games:,} is too few for this search. Give at least {least:,}.")
    spare = (games - least) / opponents
    confirming = _in_blocks(BLOCK + spare * _CONFIRMING / 2)
    probing = _in_blocks(BLOCK + spare * _PROBING / 2 / parameters)
    checking = BLOCK + 2 * confirming + 2 * parameters * probing
    each = (games // opponents - checking) // population  # for one place in every generation
    generations = each * min(opponents, 2) // _WORTH_A_START
    generations = max(min(generations, _MOST_GENERATIONS, each // BLOCK), _FEWEST_GENERATIONS)
    candidate = _in_blocks(each / generations)
    generations = each // candidate
    total = opponents * (generations * population * candidate + checking)
    return Budget(generations, population, candidate, confirming, probing, total)


def _in_blocks(games: float) -> int:
    return int(games // BLOCK) * BLOCK
