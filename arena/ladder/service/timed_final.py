"""How long a final takes, and the format of one that must end in time."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from arena.tournament.config.ladder import Final
from arena.tournament.formats import RoundRobin, Wanted, contenders
from arena.tournament.results.standings import among
from arena.tournament.results.store import Results, Store
from arena.tournament.stats import settling


class FinalLimits(NamedTuple):
    """The games and the time that a final may spend."""

    first_games: int  # for each pairing, before the standings are looked at
    most_games: int
    seconds: float


def next_size(size: int, seconds_spent: float, limits: FinalLimits) -> int:
    """How many games each pairing has after the next round. It is `size` if no more fit.

    A round takes at most half the time that is left, so a bot that slows down does little harm.
    """
    if size < limits.first_games:
        wished = min(2 * size, limits.first_games)
    else:
        wished = min(max(int(size * settling.GROWTH), size + 2), limits.most_games)
    seconds_a_pair = max(seconds_spent, 1e-6) / (size / 2)
    pairs_that_fit = int((limits.seconds - seconds_spent) / seconds_a_pair)
    if pairs_that_fit < 1:
        return size
    return size + 2 * max(min((wished - size) // 2, (pairs_that_fit + 1) // 2), 0)


class TimedRoundRobin:
    """Rounds until the top places are settled, or the games or the time are spent."""

    def __init__(
        self,
        store: Store,
        results: Results,
        top: int,
        limits: FinalLimits,
        seconds_spent: Callable[[], float],
    ) -> None:
        self._store = store
        self._top = top
        self._limits = limits
        self._seconds_spent = seconds_spent
        begun = max(map(len, among(store.field, results).values()), default=2)
        self._grow_to(begun + begun % 2)

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        if caught_up:
            size = next_size(self.size, self._seconds_spent(), self._limits)
            is_early = self.size < self._limits.first_games
            if size > self.size and (is_early or self._top_is_uncertain(results)):
                self._grow_to(size)
        return self._sizes

    def _grow_to(self, size: int) -> None:
        self.size = size
        self._sizes = RoundRobin(self._store.field, size).sizes

    def _top_is_uncertain(self, results: Results) -> bool:
        """Whether the top places are in doubt. Each look that says so makes the next stricter."""
        look = self._store.settings.look or 1
        in_doubt = bool(contenders(self._store, results, self._top))
        self._store.extend({}, look + 1 if in_doubt else look)
        return in_doubt


def duration(
    game_seconds: Sequence[float], games: int, terms: Final, workers: int
) -> tuple[float, float]:
    """The least and the most seconds for the round robin, from each finalist's time in a game."""
    one_game_each = sum(game_seconds) * (len(game_seconds) - 1) / workers
    bound = max(terms.within or math.inf, 2 * one_game_each)  # a pair is always played
    return min(games * one_game_each, bound), min(terms.games * one_game_each, bound)
