"""Trials: several settings of one bot, on the same deals against the same opponents."""

from collections.abc import Iterator, Sequence

import numpy as np

from arena.game.match.pairing import Pairing, Player
from arena.tournament.formats import Wanted
from arena.tournament.results.store import Results
from arena.tournament.schedule import InOrder, lacking
from arena.tournament.stats.tally import Floats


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
