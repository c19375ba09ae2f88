"""The format of a final that must end in time: all its pairings grow together."""

from collections.abc import Callable
from typing import NamedTuple

from arena.tournament.formats import RoundRobin, Wanted
from arena.tournament.results.standings import among, tally_of
from arena.tournament.results.store import Results, Store
from arena.tournament.stats import settling
from arena.tournament.stats.intervals import certainty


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
            if size > self.size and (self.size < self._limits.first_games or self._look(results)):
                self._grow_to(size)
        return self._sizes

    def _grow_to(self, size: int) -> None:
        self.size = size
        self._sizes = RoundRobin(self._store.field, size).sizes

    def _look(self, results: Results) -> bool:
        """Whether the top places are in doubt. Each look that says so makes the next stricter."""
        field = self._store.field
        look = self._store.settings.look or 1
        ranges = certainty(tally_of(field, among(field, results))).rank_ranges(
            settling.alpha_at(look)
        )
        in_doubt = bool(settling.contenders(ranges, self._top))
        self._store.extend({}, look + 1 if in_doubt else look)
        return in_doubt
