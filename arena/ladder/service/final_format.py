"""The terms of a final: who is in it, how long it takes, and its format if time is limited."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple

from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot
from arena.ladder.status import why_not_playing
from arena.players.entry import Entry
from arena.tournament.config.ladder import Final
from arena.tournament.formats import RoundRobin, Wanted, contenders
from arena.tournament.loading import ResolvedConfig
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


@dataclass(frozen=True)
class Lineup:
    """The final's bots, and the public entrants who are left out, all under their stored names."""

    bots: tuple[Entry, ...]
    left_out: dict[str, str]  # the reason, by name
    marked: dict[int, Entry]  # every entrant's bot, finalist or not, by the entrant's id


def finalists(
    snapshot: RegistrySnapshot, ranks: Mapping[str, int], most: int | None
) -> list[Entrant]:
    """The house's bots, and the `most` entrants who rank best. `ranks` is by key."""
    playing = [snapshot.entrants[entrant] for entrant in snapshot.playing]
    entrants = [entrant for entrant in playing if not entrant.house]
    best = set(sorted(entrants, key=lambda entrant: ranks.get(entrant.key, math.inf))[:most])
    return [entrant for entrant in playing if entrant.house or entrant in best]


def lineup_of(
    snapshot: RegistrySnapshot, ranks: Mapping[str, int], most: int | None, names: Mapping[str, str]
) -> Lineup:
    """`ranks` and the stored `names` are by key."""
    admitted = set(finalists(snapshot, ranks, most))
    playing = {id: replace(bot, name=names[bot.name]) for id, bot in snapshot.playing.items()}
    left_out = {}
    for entrant in snapshot.entrants.values():
        if entrant.id in playing and entrant not in admitted:
            left_out[names[entrant.key]] = f"not among the ladder's best {most} entrants"
        elif entrant.id not in playing and entrant.is_public and not entrant.house:
            left_out[names[entrant.key]] = why_not_playing(snapshot, entrant)
    bots = (bot for id, bot in playing.items() if snapshot.entrants[id] in admitted)
    marked = {id: bot for id, bot in playing.items() if not snapshot.entrants[id].house}
    return Lineup(tuple(bots), left_out, marked)


def first_games(config: ResolvedConfig) -> int:
    """How many games each pairing has before the standings are first looked at."""
    return min(config.games, config.ladder.final.games // 2 * 2)


def fingerprints(lineup: Lineup, config: ResolvedConfig) -> tuple[str, str]:
    """A hash of all that can change the final's result, and the one that registry format 2 had.

    The registry keeps that of a final which has ended, so the hashed text may never change.
    Format 2 also went by those without a bot, so that an invitation made it another final.
    """
    left_out = lineup.left_out
    others = {bot.name: bot.version for bot in lineup.marked.values() if bot.name in left_out}
    return _hashed(lineup, others, config), _hashed(lineup, left_out, config)


def _hashed(lineup: Lineup, others: dict[str, str], config: ResolvedConfig) -> str:
    terms = config.ladder.final
    bots = [(entry.name, entry.version) for entry in lineup.bots]
    final = f"Final(games={terms.games}, top={terms.top}, finalists={terms.finalists})"
    text = f"({bots!r}, {others!r}, {first_games(config)}, {final})"
    if terms.within:
        text += f" within {terms.within}"
    for mark in config.marks:
        text += f" {mark.mark!r} for {mark.wins} against {mark.yardstick.version}"
    return sha256(text.encode()).hexdigest()


def duration(
    game_seconds: Sequence[float], games: int, terms: Final, workers: int
) -> tuple[float, float]:
    """The least and the most seconds for the round robin, from each finalist's time in a game."""
    one_game_each = sum(game_seconds) * (len(game_seconds) - 1) / workers
    bound = max(terms.within or math.inf, 2 * one_game_each)  # a pair is always played
    return min(games * one_game_each, bound), min(terms.games * one_game_each, bound)
