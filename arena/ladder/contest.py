"""The process that plays: the ladder until the deadline, then the final, whatever goes wrong."""

import logging
import time
from collections import deque
from typing import NoReturn

from arena.errors import ArenaError
from arena.ladder import final, uploads
from arena.ladder.children import Child
from arena.ladder.climbing import Climbing
from arena.ladder.crew import Crew
from arena.ladder.news import Activity, Board, Phase
from arena.ladder.registry import Registry
from arena.ladder.roll import Roll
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
        crew: Crew,
        terminal: Watcher,
    ) -> None:
        self._config = config
        self._store = store
        self._registry = registry
        self._crew = crew
        self._terminal = terminal
        self._site: Child | None = None
        self._climbing = Climbing(config, store, registry, crew, self._publish)
        self._climbing.follow()
        self._runner = Runner(store, crew, self)
        self._phase, self._trouble = Phase.RESTING, ""
        self._told: Activity | None = None
        self._told_at = 0.0
        self._lately: deque[tuple[float, int]] = deque()  # when games were stored, and how many
        self._final: tuple[Roll, Board, ResolvedConfig, str] | None = None
        self._under_way = ""  # the line-up of the final that is being played
        self._climbing.rate(self._runner.results)

    def run(self, site: Child) -> NoReturn:
        self._site = site
        while True:
            try:
                with explained(self._store.folder):
                    if self._phase is Phase.STOPPED:  # it may have come in the middle of a write
                        self._store.reload()
                    self._step()
                self._trouble = ""
            except _Halted:
                self._crew.close()
            except Damaged:
                raise
            except ArenaError as error:
                self._crew.close()
                if str(error) != self._trouble:
                    self.note(f"Play has stopped, and will be tried again: {error}")
                self._trouble = str(error)
                self._wait(Phase.STOPPED, _RETRY)

    def note(self, text: str) -> None:
        log.info("%s", text)
        self._terminal.note(text)

    def stored(self, played: list[Series]) -> None:
        self._trouble = ""
        self._lately.append((time.monotonic(), sum(len(series.games) for series in played)))
        if self._phase is not Phase.FINAL:
            self._climbing.stored(played)

    def progress(self, done: int, total: int) -> None:
        roll = self._registry.roll()
        recent = (version for version in roll.queue if version.uploaded > time.time() - _ROOM_FOR)
        self._crew.checks = len({version.entrant for version in recent})
        self._tell((done, total) if self._phase is Phase.FINAL else (0, 0))
        if self._phase is Phase.FINAL and (
            roll.paused or not roll.is_closed or self._lineup(roll)[1] != self._under_way
        ):
            raise _Halted

    def _step(self) -> None:
        if Dispatcher(self._crew).run(self._runner.adjusting()):
            self._climbing.rate(self._runner.results)
        wanted = self._climbing.wanted(self._runner.results, caught_up=True)
        roll = self._registry.roll()
        if not roll.is_closed:
            self._put_away_the_final(roll)
        elif self._climbing.is_over(roll) and roll.final == self._lineup(roll)[1]:
            self._crew.close()
            return self._wait(Phase.FINISHED, _TICK)
        if not uploads.has_room(self._store.folder):
            raise ArenaError(_NO_ROOM)
        if roll.paused:
            self._wait(Phase.PAUSED, _TICK)
        elif self._climbing.is_over(roll):
            self._play_final(roll)
        elif wanted:
            self._phase = Phase.PLAYING
            self._runner.play(self._climbing)
        else:
            self._wait(Phase.RESTING, _TICK)

    def _play_final(self, roll: Roll) -> None:
        config, self._under_way = self._lineup(roll)
        self._registry.note_final("")
        self._phase = Phase.FINAL
        final.play_final(config, self._store.folder, self._crew, self)
        self._registry.note_final(self._under_way)
        self.note(f"The final has ended: {roll.url}/final")

    def _put_away_the_final(self, roll: Roll) -> None:
        """After the deadline has been moved on. People may have seen its decks."""
        if roll.final:
            self._registry.note_final("")
        if old := move_aside(self._store.folder / final.FOLDER):
            self.note(f"The ladder is open again. The earlier final is now in {old}.")

    def _lineup(self, roll: Roll) -> tuple[ResolvedConfig, str]:
        if not self._final or self._final[:2] != (roll, self.board):
            config = final.final_config(self._config, roll, self.board)
            self._final = roll, self.board, config, final.lineup(config)
        return self._final[2:]

    def _wait(self, phase: Phase, seconds: float) -> None:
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
        self._told = Activity(self._phase, pace, self._crew.doings(), final_games, self._trouble)
        self._told_at = now
        self._site.tell(self._told)
