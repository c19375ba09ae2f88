"""The ladder as a format: it follows the snapshot, rates the versions, and asks the matchmaker."""

import secrets
import time
from collections.abc import Callable
from dataclasses import replace
from random import Random

from arena.ladder.registry import uploads
from arena.ladder.registry.registry import Registry
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.service.benching import Benching
from arena.ladder.service.matchmaking import Form, Matchmaker
from arena.ladder.service.pool import ReopeningPool
from arena.ladder.status import Board
from arena.match.played import Series
from arena.results.store import Results, Store
from arena.tournament.formats import Wanted
from arena.tournament.loading import ResolvedConfig
from arena.tournament.tournament import settings_for

BENCHED = "benched, because it kept faulting"
# Workers wait while the ratings are worked out. So the time between two ratings is at least
# this many times what the last one took: the first when someone waits for it.
_HURRIED, _CALM = 2, 12


class LadderFormat:
    def __init__(
        self,
        config: ResolvedConfig,
        store: Store,
        registry: Registry,
        pool: ReopeningPool,
        publish: Callable[[Board], None],
    ) -> None:
        self._store = store
        self._registry = registry
        self._pool = pool
        self._publish = publish
        self._matchmaker = Matchmaker(Random(secrets.token_bytes()))
        self._benching = Benching()
        self._settings = replace(
            settings_for(config, store.settings, {}), count_retired=True, games=0
        )
        self._has_a_cut = config.ladder.final.finalists is not None
        self._followed: RegistrySnapshot | None = None
        self._is_stale = self._field_is_stale = True
        self._rated_at = self._rating_took = 0.0

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        snapshot = self.follow()
        self._matchmaker.finish(results)
        self._rate_if_due(results, at_once=caught_up)
        if snapshot.paused or self.is_over(snapshot) or not uploads.has_room(self._store.folder):
            return {}
        return self._matchmaker.wanted(results, max(len(self._pool.workers()), 1))

    def is_over(self, snapshot: RegistrySnapshot) -> bool:
        """Uploads from just before the deadline get a verdict, and a place if that counts."""
        needs_places = self._has_a_cut and self._matchmaker.is_placing
        return snapshot.is_closed and not (snapshot.queue or needs_places)

    def stored(self, played: list[Series]) -> None:
        self._is_stale = True
        for player, why in self._benching.offenders(played):
            if player in self._store.field:
                self._registry.versions.bench(self._store.entries[player], why)

    def follow(self) -> RegistrySnapshot:
        """Rank the versions that are active now."""
        snapshot, store = self._registry.snapshot(), self._store
        if snapshot is not self._followed:
            active = sorted(snapshot.playing, key=lambda id: snapshot.entrants[id].active or 0)
            entries = [snapshot.playing[entrant] for entrant in active]
            public = (entrant for entrant in snapshot.entrants.values() if entrant.is_public)
            benched = {entrant.key: BENCHED for entrant in public if snapshot.is_benched(entrant)}
            settings = replace(self._settings, left_out=benched, sandboxed=store.settings.sandboxed)
            if (
                set(map(store.player_for, entries)) != set(store.field)
                or settings != store.settings
            ):
                store.rank(entries, settings)
                self._is_stale = self._field_is_stale = True
            self._matchmaker.seat(list(map(store.player_for, entries)))
            self._followed = snapshot
        return snapshot

    def rate(self, results: Results) -> None:
        began = time.monotonic()
        board = Board.of(self._store, results)
        rows = {row.bot: row for row in board.standings.ranking}
        forms = {player: Form.of(rows[player.name]) for player in self._store.field}
        self._matchmaker.learn(forms, results)
        self._publish(board)
        self._is_stale = self._field_is_stale = False
        self._rated_at = time.monotonic()
        self._rating_took = self._rated_at - began

    def _rate_if_due(self, results: Results, at_once: bool) -> None:
        is_awaited = self._field_is_stale or self._matchmaker.unrated
        pause = self._rating_took * _HURRIED if is_awaited else max(self._rating_took * _CALM, 1)
        is_due = at_once or time.monotonic() > self._rated_at + pause
        if is_due and (self._is_stale or is_awaited):
            self.rate(results)
