"""The ladder's own games: it ranks the versions that are active, plays them and rates them."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from random import Random

from arena.game.match.pairing import Pairing, Player
from arena.game.match.played import FaultKind, Forfeit, Series
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.service import matchmaking
from arena.ladder.service.context import ServiceContext
from arena.ladder.service.matchmaking import BotEstimate, Matchmaker
from arena.ladder.service.sharing import slow_limit
from arena.ladder.service.work import NOTHING, OnlyWhile, Purpose, Work, WorkSource
from arena.ladder.status import BENCHED, Board
from arena.text import count
from arena.tournament.formats import RoundRobin, Wanted
from arena.tournament.results.store import Results, Store
from arena.tournament.runner import Runner, Watcher
from arena.tournament.tournament import settings_for
from arena.tournament.workers.dispatch import Task
from arena.tournament.workers.queues import GameQueue

_FAULTS = 10  # among a version's recent games, from which it may be benched
_SHARE = 0.1  # of those games, above which it then is
_RECENT = 300  # games, after which the count begins again
_NAMED_CAUSES = 3


def deserves_benching(faults: int, games: int) -> bool:
    return faults >= _FAULTS and faults > _SHARE * games


@dataclass
class _RecentGames:
    games: int = 0
    faults: int = 0
    causes: Counter[str] = field(default_factory=Counter)

    def add_fault(self, forfeit: Forfeit) -> None:
        if forfeit.kind is not FaultKind.SKIPPED:
            self.causes[f"({forfeit.kind}): {forfeit.detail}"] += 1
        if self.causes:  # or it was skipped for faults that an earlier count has dealt with
            self.faults += 1

    def in_words(self) -> str:
        lines = [f"It forfeited {self.faults} of its last {self.games} games."]
        for cause, games in self.causes.most_common(_NAMED_CAUSES):
            lines.append(f"{count(games, 'game')} {cause}")
        if len(self.causes) > _NAMED_CAUSES:
            lines.append(f"And {count(len(self.causes) - _NAMED_CAUSES, 'other cause')}.")
        return "\n".join(lines)


class Benching:
    """Counts each version's recent faults."""

    def __init__(self) -> None:
        self._recent: dict[Player, _RecentGames] = defaultdict(_RecentGames)

    def offenders(self, played: Iterable[Series]) -> Iterator[tuple[Player, str]]:
        """The versions that these games bring to the limit, each with a reason for its owner."""
        for series in played:
            for game in series.games:
                for seat, player in enumerate(series.pairing.seated(game.number)):
                    recent = self._recent[player]
                    recent.games += 1
                    if game.forfeit and game.forfeit.seat == seat:
                        recent.add_fault(game.forfeit)
                    if deserves_benching(recent.faults, recent.games):
                        del self._recent[player]
                        yield player, recent.in_words()
                    elif recent.games >= _RECENT:
                        del self._recent[player]


def pause_between_ratings(last_took: float, is_awaited: bool) -> float:
    """Seconds until the next rating. Workers wait while it is worked out, so it must be rare.

    It `is_awaited` if play cannot go on without it.
    """
    return 2 * last_took if is_awaited else max(12 * last_took, 1)


class Rating(WorkSource[Pairing], Watcher):
    """Plays the rated games, and keeps `board` up to date.

    The quick bots play the matchmaker's rounds in one task, whose format is `wanted`. Each pair of
    games of a slow bot is a task of its own, with the pairing as its key.
    """

    purpose = Purpose.RATING
    board: Board

    def __init__(self, context: ServiceContext, store: Store) -> None:
        super().__init__(context)
        self._store = store
        self._rng = Random(secrets.token_bytes())
        self._matchmaker = Matchmaker(self._rng)
        self._benching = Benching()
        settings = settings_for(context.config, store.settings, {})
        self._settings = replace(settings, count_retired=True, games=0)

        self._last_seen: tuple[RegistrySnapshot, frozenset[int]] | None = None
        # Of those who can play, with the newest last.
        self._estimates: dict[Player, BotEstimate] = {}
        self._in_rounds: list[Player] = []
        self._slow: list[Player] = []  # and a quick bot that has no quick opponent
        self._rounds: Work | None = None
        self._is_adjusted = False  # the luck is out of the stored games, so that play may begin

        self._has_new_games = False
        self._has_new_field = False
        self._rated_at = 0.0
        self._rating_took = 0.0
        self._update_field()
        self._runner = Runner(store, context.pool, self)
        self._rate()

    @property
    def is_stale(self) -> bool:
        """Whether the games or the players have changed since `board` was made."""
        return self._has_new_games or self._has_new_field

    @property
    def has_provisional(self) -> bool:
        """Whether a bot that has an opponent has no firm rating yet."""
        return len(self._estimates) > 1 and not all(
            estimate.is_firm for estimate in self._estimates.values()
        )

    @property
    def slow_part(self) -> float:
        """The slow bots' part of the time for rated games."""
        return matchmaking.slow_part(self._estimates, self._slow)

    @property
    def keeps_a_worker_free(self) -> bool:
        """Whether a quick newcomer is likely enough that slow games should leave it a worker."""
        return not self._context.snapshot.is_closed and len(self._in_rounds) >= len(self._slow)

    def update(self) -> None:
        """Take in what has changed in the registry, and rate if that is due."""
        context = self._context
        if self._last_seen != (context.snapshot, context.missing):
            self._update_field()
            self._last_seen = context.snapshot, context.missing
        self._rate_if_due(is_idle=not self._rounds or self._rounds.has_ended)

    def rate_if_stale(self) -> None:
        if self.is_stale:
            self._rate()

    def work(self) -> list[Work]:
        slow_pairs = super().work()
        if not self._rounds or self._rounds.has_ended:
            self._rounds = Work(self.purpose, self._playing_rounds())
        return [self._rounds, *slow_pairs]

    def stop(self) -> None:
        super().stop()
        self._rounds = None

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        self._divide_players()
        self._matchmaker.finish(results)
        self._rate_if_due(is_idle=caught_up)
        if self._context.snapshot.is_closed and not self._still_playing(self._in_rounds):
            return NOTHING
        return self._matchmaker.wanted(results, max(len(self._context.pool.workers()), 1))

    def note(self, text: str) -> None:
        self._context.note(text)

    def stored(self, played: list[Series]) -> None:
        self._has_new_games = True
        self._context.timing.stored(played)
        for player, why in self._benching.offenders(played):
            if player in self._store.field:
                self._context.registry.versions.bench(self._store.entries[player], why)

    def _begin_what_is_due(self) -> None:
        self._divide_players()
        if self._is_adjusted:
            self._begin_slow_pairs()

    def _is_slow(self, pairing: Pairing) -> bool:
        return True

    def _playing_rounds(self) -> Task[None]:
        if (yield from self._runner.adjusting()):
            self._has_new_games = True
        self._is_adjusted = True
        yield from self._runner.playing(self)

    def _still_playing(self, players: list[Player]) -> list[Player]:
        """Those who get games. After the deadline, that is only to settle who is in the final."""
        if not self._context.snapshot.is_closed:
            return players
        if self._context.config.ladder.final.finalists is None:
            return []
        return [player for player in players if not self._estimates[player].is_firm]

    def _update_field(self) -> None:
        """Make the playing versions the store's field, and let those that are ready play."""
        snapshot = self._context.snapshot
        store = self._store
        public = (entrant for entrant in snapshot.entrants.values() if entrant.is_public)
        benched = {entrant.key: BENCHED for entrant in public if snapshot.is_benched(entrant)}
        settings = replace(self._settings, left_out=benched, sandboxed=store.settings.sandboxed)
        entries = snapshot.playing.values()
        if set(map(store.player_for, entries)) != set(store.field) or settings != store.settings:
            store.rank(entries, settings)
            self._has_new_field = True
        ready = filter(self._context.is_ready, snapshot.playing)
        newest_last = sorted(ready, key=lambda entrant: snapshot.entrants[entrant].active or 0)
        players = [store.player_for(snapshot.playing[entrant]) for entrant in newest_last]
        self._has_new_field |= not self._estimates.keys() >= set(players)
        move_seconds = self._context.timing.move_seconds
        self._estimates = {
            player: self._estimates.get(player)
            or BotEstimate(move_seconds=move_seconds(player.version))
            for player in players
        }
        self._divide_players()

    def _divide_players(self) -> None:
        """Divide the players between the rounds and the slow pairs. No pairing may be in both."""
        is_slow = self._context.timing.is_slow
        quick = [player for player in self._estimates if not is_slow(player.version)]
        for pairing in self._works:
            if all(player in quick for player in pairing):  # one of them has become quick
                quick.remove(pairing.first)
        in_rounds = quick if len(quick) > 1 else []
        if in_rounds != self._in_rounds:
            self._in_rounds = in_rounds
            self._matchmaker.set_players({player: self._estimates[player] for player in in_rounds})
        seated = set(in_rounds)
        self._slow = [player for player in self._estimates if player not in seated]

    def _begin_slow_pairs(self) -> None:
        context = self._context
        players = self._still_playing(self._slow)
        most = slow_limit(len(context.pool.workers()), self.keeps_a_worker_free)
        if not players or len(self._works) >= most:
            return
        taken = set(self._works)
        if self._rounds and isinstance(self._rounds.queue, GameQueue):
            taken |= self._rounds.queue.pairings  # from before a bot was found to be slow
        while len(self._works) < most:
            used = context.timing.used
            pairing = matchmaking.slow_pairing(self._estimates, players, used, taken, self._rng)
            if not pairing:
                return
            taken.add(pairing)
            self._begin(pairing, self._playing_pair(pairing))

    def _playing_pair(self, pairing: Pairing) -> Task[None]:
        size = matchmaking.size_after(len(self._runner.results.get(pairing, ())), games=2)
        pair = RoundRobin(pairing, size)
        return self._runner.playing(OnlyWhile(lambda: self._estimates.keys() >= set(pairing), pair))

    def _rate_if_due(self, is_idle: bool) -> None:
        is_awaited = self._has_new_field or bool(self._matchmaker.unrated)
        pause = pause_between_ratings(self._rating_took, is_awaited or is_idle)
        if (self.is_stale or is_awaited) and self._context.clock() >= self._rated_at + pause:
            self._rate()

    def _rate(self) -> None:
        timing = self._context.timing
        began = self._context.clock()
        self.board = Board.of(self._store, self._runner.results)
        rows = {row.bot: row for row in self.board.standings.ranking}
        for player in self._estimates:
            timing.guess(player.version, rows[player.name].move_seconds)
            self._estimates[player] = BotEstimate.of(
                rows[player.name], timing.move_seconds(player.version)
            )
        self._matchmaker.take_ratings(self._estimates, self._runner.results)
        self._has_new_games = False
        self._has_new_field = False
        self._rated_at = self._context.clock()
        self._rating_took = self._rated_at - began
