"""The process that plays: the ladder until the deadline, then the final, whatever goes wrong."""

import logging
import time
from collections import deque
from typing import NoReturn

from arena.errors import ArenaError
from arena.ladder.registry import uploads
from arena.ladder.registry.registry import Registry
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.service import final
from arena.ladder.service.children import Child
from arena.ladder.service.format import LadderFormat
from arena.ladder.service.pool import ReopeningPool
from arena.ladder.status import Activity, Board, State
from arena.match.played import Series
from arena.results.database import Damaged
from arena.results.folder import explained, move_aside
from arena.results.store import Store
from arena.tournament.loading import ResolvedConfig
from arena.tournament.runner import Runner, Watcher
from arena.workers.dispatch import Dispatcher

_TICK, _RETRY = 0.2, 5.0  # seconds
_ROOM_FOR = 15.0  # seconds from an upload, in which its check takes a worker's place
_NO_ROOM = "The disk is full. Play and uploads go on when there is room again."
log = logging.getLogger("arena")


class SiteEnded(Exception):
    """Nobody could upload or see anything, so there is no point in playing on."""


class _Halted(Exception):
    """The final is paused, or is not the one that should be played any more."""


class Contest(Watcher):
    """The runner calls `progress` several times a second, and so does every wait here."""

    def __init__(
        self,
        config: ResolvedConfig,
        store: Store,
        registry: Registry,
        pool: ReopeningPool,
        terminal: Watcher,
    ) -> None:
        self._config = config
        self._store = store
        self._registry = registry
        self._pool = pool
        self._terminal = terminal
        self._site: Child | None = None
        self._format = LadderFormat(config, store, registry, pool, self._publish)
        self._format.follow()
        self._runner = Runner(store, pool, self)
        self._phase, self._trouble = State.RESTING, ""
        self._told: Activity | None = None
        self._told_at = 0.0
        self._lately: deque[tuple[float, int]] = deque()  # when games were stored, and how many
        self._final: tuple[RegistrySnapshot, Board, ResolvedConfig, str] | None = None
        self._under_way = ""  # the line-up of the final that is being played
        self._format.rate(self._runner.results)

    def run(self, site: Child) -> NoReturn:
        self._site = site
        while True:
            try:
                with explained(self._store.folder):
                    if self._phase is State.STOPPED:  # it may have come in the middle of a write
                        self._store.reload()
                    self._step()
                self._trouble = ""
            except _Halted:
                self._pool.close()
            except Damaged:
                raise
            except ArenaError as error:
                self._pool.close()
                if str(error) != self._trouble:
                    self.note(f"Play has stopped, and will be tried again: {error}")
                self._trouble = str(error)
                self._wait(State.STOPPED, _RETRY)

    def note(self, text: str) -> None:
        log.info("%s", text)
        self._terminal.note(text)

    def stored(self, played: list[Series]) -> None:
        self._trouble = ""
        self._lately.append((time.monotonic(), sum(len(series.games) for series in played)))
        if self._phase is not State.FINAL:
            self._format.stored(played)

    def progress(self, done: int, total: int) -> None:
        snapshot = self._registry.snapshot()
        recent = (
            version for version in snapshot.queue if version.uploaded > time.time() - _ROOM_FOR
        )
        self._pool.checks = len({version.entrant for version in recent})
        self._tell((done, total) if self._phase is State.FINAL else (0, 0))
        if self._phase is State.FINAL and (
            snapshot.paused
            or not snapshot.is_closed
            or self._lineup(snapshot)[1] != self._under_way
        ):
            raise _Halted

    def _step(self) -> None:
        if Dispatcher(self._pool).run(self._runner.adjusting()):
            self._format.rate(self._runner.results)
        wanted = self._format.wanted(self._runner.results, caught_up=True)
        snapshot = self._registry.snapshot()
        if not snapshot.is_closed:
            self._put_away_the_final(snapshot)
        elif self._format.is_over(snapshot) and snapshot.final == self._lineup(snapshot)[1]:
            self._pool.close()
            return self._wait(State.FINISHED, _TICK)
        if not uploads.has_room(self._store.folder):
            raise ArenaError(_NO_ROOM)
        if snapshot.paused:
            self._wait(State.PAUSED, _TICK)
        elif self._format.is_over(snapshot):
            self._play_final(snapshot)
        elif wanted:
            self._phase = State.PLAYING
            self._runner.play(self._format)
        else:
            self._wait(State.RESTING, _TICK)

    def _play_final(self, snapshot: RegistrySnapshot) -> None:
        config, self._under_way = self._lineup(snapshot)
        self._registry.settings.note_final("")
        self._phase = State.FINAL
        final.play_final(config, self._store.folder, self._pool, self)
        self._registry.settings.note_final(self._under_way)
        self.note(f"The final has ended: {snapshot.url}/final")

    def _put_away_the_final(self, snapshot: RegistrySnapshot) -> None:
        """After the deadline has been moved on. People may have seen its decks."""
        if old := move_aside(self._store.folder / final.FOLDER):
            self.note(f"The ladder is open again. The earlier final is now in {old}.")

    def _lineup(self, snapshot: RegistrySnapshot) -> tuple[ResolvedConfig, str]:
        if not self._final or self._final[:2] != (snapshot, self.board):
            config = final.final_config(self._config, snapshot, self.board)
            self._final = snapshot, self.board, config, final.lineup(config)
        return self._final[2:]

    def _wait(self, phase: State, seconds: float) -> None:
        self._phase = phase
        for _ in range(round(seconds / _TICK)):
            self._tell((0, 0))
            time.sleep(_TICK)

    def _publish(self, board: Board) -> None:
        self.board = board
        if self._site:
            self._site.tell(board)

    def _tell(self, final_games: tuple[int, int]) -> None:
        assert self._site
        if self._site.status is not None:
            raise SiteEnded(self._site.status)
        now = time.monotonic()
        if self._told and self._told.phase is self._phase and now < self._told_at + 1:
            return
        while self._lately and self._lately[0][0] < now - 10:
            self._lately.popleft()
        pace = sum(games for _, games in self._lately) / 10
        self._told = Activity(self._phase, pace, self._pool.doings(), final_games, self._trouble)
        self._told_at = now
        self._site.tell(self._told)
