"""A tuning's budget of games, and its trials: settings of one bot, played on the same deals."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arena.errors import ConfigError
from arena.game.match.pairing import BLOCK, Pairing, Player
from arena.tournament.formats import Wanted
from arena.tournament.results.store import Results
from arena.tournament.schedule import InOrder, lacking
from arena.tournament.stats.tally import Floats

# The search has the rest of the games.
_CONFIRMING_SHARE = 0.14
_PROBING_SHARE = 0.06
_MAX_SCREENING = 20 * BLOCK

_MIN_GENERATIONS = 5
_MAX_GENERATIONS = 100
# More candidates find more, but starting one costs a quick bot as much as 100 to 200 games.
_GAMES_WORTH_A_START = 300


class Budget(NamedTuple):
    """The sizes of a tuning's parts. Games are those of one setting against each opponent."""

    generations: int
    population: int  # candidates in a generation
    candidate: int  # games for each candidate
    confirming: int  # games for the result, and for the starting options
    probing: int  # games for each end of each range
    screening: int  # the most games for each of two values, to show that a parameter is read
    total: int  # games of all settings against all opponents

    def games_of(self, generation: int) -> range:
        """The numbers of its games. Those before the first generation are kept for confirming."""
        first = self.confirming + generation * self.candidate
        return range(first, first + self.candidate)


def divide_games(games: int, parameters: int, opponents: int) -> Budget:
    """Divide `--games`. A stored tuning can be taken up again only while this stays as it is."""
    population = max(4 + math.floor(3 * math.log(parameters)), 6)
    probes = 2 * parameters
    # Each of these needs a block at least: the check that the bot plays at all, the candidates,
    # the two settings that are confirmed, the probes and the screening.
    least = opponents * BLOCK * (1 + _MIN_GENERATIONS * population + 2 + 2 * probes)
    if games < least:
        raise ConfigError(f"--games {games:,} is too few for this search. Give at least {least:,}.")
    spare = (games - least) / opponents
    confirming = _in_blocks(BLOCK + spare * _CONFIRMING_SHARE / 2)
    probing = _in_blocks(BLOCK + spare * _PROBING_SHARE / 2 / parameters)
    screening = min(probing, _MAX_SCREENING)
    outside_search = BLOCK + 2 * confirming + probes * (probing + screening)

    deals = (games // opponents - outside_search) // population  # of all the generations together
    affordable = deals * min(opponents, 2) // _GAMES_WORTH_A_START
    generations = max(min(affordable, _MAX_GENERATIONS, deals // BLOCK), _MIN_GENERATIONS)
    candidate = _in_blocks(deals / generations)
    generations = deals // candidate  # rounding down may have left room for more
    total = opponents * (generations * population * candidate + outside_search)
    return Budget(generations, population, candidate, confirming, probing, screening, total)


def _in_blocks(games: float) -> int:
    return int(games // BLOCK) * BLOCK


class Trial:
    """The games with these numbers, for each setting. A game's number decides its cards."""

    def __init__(
        self, settings: Sequence[Player], opponents: Sequence[Player], games: range
    ) -> None:
        self._settings = settings
        self._opponents = opponents
        self._pairs = range(games.start // 2, games.stop // 2)
        pairings = (Pairing.of(one, other) for one in settings for other in opponents)
        # In order, a pairing stays with one worker, and the others need not start its setting.
        self.wanted = InOrder(dict.fromkeys(pairings, games.stop))
        self.wanted.start = games.start

    def is_played(self, results: Results) -> bool:
        return not lacking(self.wanted, results)

    def scores(self, results: Results, raw: bool = False) -> Floats:
        """[setting, pair of deals]: the share of the games won, against all the opponents.

        They are adjusted for luck if the results are, unless they are wanted `raw`.
        """

        def against(setting: Player, opponent: Player) -> Floats:
            pairing = Pairing.of(setting, opponent)
            outcomes = results[pairing]
            of_first = np.array(
                [outcomes.pair(n).score if raw else outcomes.pair_score(n) for n in self._pairs]
            )
            return of_first if setting == pairing.first else 1 - of_first

        scores = [[against(one, other) for other in self._opponents] for one in self._settings]
        return np.asarray(np.mean(scores, axis=1))


class TrialSequence:
    """A format: one trial after another, each chosen when the last has ended."""

    def __init__(self, trials: Iterator[Trial]) -> None:
        self._trials = trials
        self._trial = Trial([], [], range(0))

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        if self._trial.is_played(results):
            unplayed = (trial for trial in self._trials if not trial.is_played(results))
            self._trial = next(unplayed, self._trial)
        return self._trial.wanted
