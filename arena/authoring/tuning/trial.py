"""Several settings of one bot, on the same deals against the same opponents."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from arena.match.pairing import Pairing, Player
from arena.results.store import Results
from arena.tournament.schedule import InOrder, lacking

Scores = NDArray[np.float64]  # a share of the games won, for each pair of deals


class Trial:
    """With shared deals, a game's number decides its cards. `games` are whole blocks."""

    def __init__(
        self, settings: Sequence[Player], opponents: Sequence[Player], games: range
    ) -> None:
        self.games = games
        self._opponents = opponents
        pairings = (Pairing.of(one, other) for one in settings for other in opponents)
        # In order, a pairing stays with one worker, and the others need not start its setting.
        self.wanted = InOrder(dict.fromkeys(pairings, games.stop))
        self.wanted.start = games.start

    def scores(self, setting: Player, results: Results, raw: bool = False) -> Scores:
        """The opponents had the same cards, so a pair of deals counts once for them all.

        They are adjusted if the results are, unless they are wanted `raw`.
        """

        def against(opponent: Player) -> Scores:
            outcomes = results[Pairing.of(setting, opponent)]
            pairs = range(self.games.start // 2, self.games.stop // 2)
            scores = np.array(
                [outcomes.pair(n).score if raw else outcomes.pair_score(n) for n in pairs]
            )
            return scores if setting < opponent else 1 - scores

        return sum(map(against, self._opponents), np.zeros(1)) / len(self._opponents)


class Trials:
    """A format: one trial after another, each chosen when the last has ended."""

    def __init__(self, trials: Iterator[Trial]) -> None:
        self._trials = trials
        self._trial = Trial([], [], range(0))

    def wanted(self, results: Results, caught_up: bool) -> Mapping[Pairing, int]:
        while not lacking(self._trial.wanted, results) and (trial := next(self._trials, None)):
            self._trial = trial
        return self._trial.wanted
