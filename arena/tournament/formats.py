"""Formats: each looks at the results, and says which games it wants."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import combinations
from typing import Protocol

from arena.match.pairing import Pairing, Player
from arena.results.standings import among, tally_of
from arena.results.store import Results, Store
from arena.stats import settling
from arena.stats.adjusted import AdjustedOutcomes, Evidence, Margins
from arena.stats.intervals import certainty
from arena.stats.outcomes import Pairs
from arena.stats.sprt import Test, Verdict, fixed_verdict
from arena.text import count

Wanted = Mapping[Pairing, int]  # how many games each pairing should have in all


class Format(Protocol):
    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        """Asked whenever games have been stored, and once more when none is missing.

        Returning the same object again costs nothing. Another one replaces it, and may have
        other players. The run ends when the format is caught up and wants no more.
        """


class RoundRobin:
    def __init__(self, field: Collection[Player], games: int) -> None:
        self.sizes = {Pairing(*two): games for two in combinations(sorted(field), 2)}

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        return self.sizes


class Gauntlet(RoundRobin):
    """Only the challengers' pairings."""

    def __init__(self, field: Collection[Player], games: int, challengers: Collection[str]) -> None:
        entered = [player for player in field if player.name in challengers]
        self.sizes = {Pairing.of(a, b): games for a in entered for b in field if a != b}


class Settling:
    """After a schedule, more games for the pairings that can change the top places."""

    def __init__(
        self, schedule: Wanted, store: Store, top: int, max_games: int, note: Callable[[str], None]
    ) -> None:
        self._sizes = schedule
        self._store = store
        self._top = top
        self._max_games = max_games
        self._note = note

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        if caught_up:
            self._look(self._store.field, results)
        return self._sizes

    def _look(self, field: Sequence[Player], results: Results) -> None:
        look = self._store.settings.look or 1
        tally = tally_of(field, among(field, results))
        ranges = certainty(tally).rank_ranges(settling.alpha_at(look))
        contenders = {field[bot] for bot in settling.contenders(ranges, self._top)}
        played = {pairing: len(results[pairing]) for pairing in self._sizes}
        more = settling.next_sizes(played, contenders, self._max_games)
        self._store.extend(more, look + bool(more))
        if more:
            self._note(f"Look {look}: {count(len(contenders), 'bot')} still in doubt.")
            self._sizes = {**self._sizes, **more}


class Duel:
    """Pairs until `test` decides whether `new` is better. Without one, just `games` of them."""

    def __init__(self, new: Player, old: Player, games: int, test: Test | None) -> None:
        self.new = new
        self.old = old
        self.test = test
        self.pairs = Pairs()  # as `new` sees them
        self.margins: Margins | None = None  # the same pairs, if their scores are adjusted
        self._pairing = Pairing.of(new, old)
        self._most = games
        self._sizes = {self._pairing: games}

    @property
    def games(self) -> int:
        return 2 * sum(self.pairs)

    @property
    def evidence(self) -> Evidence:
        return self.margins or self.pairs

    @property
    def verdict(self) -> Verdict:
        if self.test:
            return self.test.verdict(self.evidence)
        return fixed_verdict(self.evidence) if self.games == self._most else Verdict.UNDECIDED

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        """Pairs are counted one at a time and in order, so that workers cannot sway the verdict."""
        outcomes = results.get(self._pairing)
        while self.verdict is Verdict.UNDECIDED and self.games < self._most:
            pair = outcomes.pair(self.games // 2) if outcomes else Pairs()
            if not any(pair):
                return self._sizes
            new_is_first = self.new < self.old
            if isinstance(outcomes, AdjustedOutcomes):
                margin = outcomes.margin(self.games // 2)
                self.margins = (margin if new_is_first else margin.reversed()).plus(
                    self.margins or Margins()
                )
            self.pairs = self.pairs.plus(pair if new_is_first else pair.reversed())
        return {}
