"""Formats: each looks at the results, and says which games it wants."""

from collections.abc import Callable, Collection, Mapping
from itertools import combinations
from typing import Protocol

from arena.game.match.pairing import Pairing, Player
from arena.text import count
from arena.tournament.results.standings import among, tally_of
from arena.tournament.results.store import Results, Store
from arena.tournament.stats import settling
from arena.tournament.stats.adjusted import AdjustedOutcomes, Evidence, Margins
from arena.tournament.stats.intervals import certainty
from arena.tournament.stats.outcomes import Outcomes, Pairs
from arena.tournament.stats.sprt import Test, Verdict, fixed_verdict

Wanted = Mapping[Pairing, int]  # how many games each pairing should have in all


class Format(Protocol):
    """A rule for which games to play."""

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        """How many games each pairing should have in all, given the results so far.

        It is asked whenever games have been stored, and once more with `caught_up` when none is
        missing. If it then wants no more, the run ends.

        The runner plans anew only when it gets another object than last time, so return a new
        mapping for a change, and never edit the old one. The new one may have other players.
        """


class RoundRobin:
    """Every player meets every other for the same number of games."""

    def __init__(self, field: Collection[Player], games: int) -> None:
        self.sizes = {Pairing(*two): games for two in combinations(sorted(field), 2)}

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        return self.sizes


class Gauntlet(RoundRobin):
    """A round robin of only those pairings that have a challenger in them."""

    def __init__(self, field: Collection[Player], games: int, challengers: Collection[str]) -> None:
        entered = [player for player in field if player.name in challengers]
        self.sizes = {Pairing.of(a, b): games for a in entered for b in field if a != b}


def contenders(store: Store, results: Results, top: int) -> set[Player]:
    """The players who keep the top places in doubt, as strictly as the store's next look asks."""
    field = store.field
    tally = tally_of(field, among(field, results))
    ranges = certainty(tally).rank_ranges(settling.alpha_at(store.settings.look or 1))
    return {field[bot] for bot in settling.contenders(ranges, top)}


class Settling:
    """Plays a schedule, and then more games in the pairings that can change the top places."""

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
            self._extend_uncertain_pairings(results)
        return self._sizes

    def _extend_uncertain_pairings(self, results: Results) -> None:
        """Look at the standings, and ask for more games if a top place is in doubt."""
        look = self._store.settings.look or 1
        in_doubt = contenders(self._store, results, self._top)
        played = {pairing: len(results[pairing]) for pairing in self._sizes}
        more = settling.next_sizes(played, in_doubt, self._max_games)
        next_look = look + 1 if more else look
        self._store.extend(more, next_look)
        if more:
            self._note(f"Look {look}: {count(len(in_doubt), 'bot')} still in doubt.")
            self._sizes = {**self._sizes, **more}
        elif in_doubt:
            self._note(f"Settling stops at its limit of {count(self._max_games, 'game')}.")


class Duel:
    """Plays pairs until `test` decides whether `new` is better, or there are `games` games.

    Without a test it plays all the games, and decides by their interval.
    """

    def __init__(self, new: Player, old: Player, games: int, test: Test | None) -> None:
        self.new = new
        self.old = old
        self.test = test
        self.pairs = Pairs()  # as `new` sees them
        self.margins: Margins | None = None  # the same pairs, if their scores are adjusted
        self._pairing = Pairing.of(new, old)
        self._max_games = games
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
        return fixed_verdict(self.evidence) if self.games == self._max_games else Verdict.UNDECIDED

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        # Pairs are counted one at a time and in order, so that timing cannot sway the verdict.
        outcomes = results.get(self._pairing)
        while self.verdict is Verdict.UNDECIDED and self.games < self._max_games:
            if not (outcomes and self._count_next_pair(outcomes)):
                return self._sizes
        return {}

    def _count_next_pair(self, outcomes: Outcomes) -> bool:
        """Count the next pair if both of its games have been played, and say whether they have."""
        number = self.games // 2
        pair = outcomes.pair(number)
        if not any(pair):
            return False
        new_is_first = self.new < self.old
        self.pairs = self.pairs.plus(pair if new_is_first else pair.reversed())
        if isinstance(outcomes, AdjustedOutcomes):
            margin = outcomes.margin(number)
            so_far = self.margins or Margins()
            self.margins = so_far.plus(margin if new_is_first else margin.reversed())
        return True
