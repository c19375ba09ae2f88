"""The service's loop. Each turn reads the registry, finds the stage, and hands out its work.

stages.py says what the stages are, and sharing.py how the workers' time is divided.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from arena.errors import ArenaError, ConfigError
from arena.ladder import finals
from arena.ladder.registry import uploads
from arena.ladder.registry.database import RegistryDamaged
from arena.ladder.registry.registry import Registry
from arena.ladder.service.challenges import ChallengeRunner
from arena.ladder.service.checks import Checks
from arena.ladder.service.context import ReopeningPool, ServiceContext
from arena.ladder.service.copy_search import CopySearch
from arena.ladder.service.final import FinalRunner
from arena.ladder.service.late_marks import LateMarks
from arena.ladder.service.provisional_marks import ProvisionalMarks
from arena.ladder.service.rating import Rating
from arena.ladder.service.sharing import Conditions, FairQueue
from arena.ladder.service.stages import PLAYED_IN, Situation, Stage, stage_of, state_of
from arena.ladder.service.storage import Storage
from arena.ladder.service.timing import Timing
from arena.ladder.service.work import Purpose, Work, WorkSource
from arena.ladder.status import Activity, Board, State, TimeUse, deadline_effects
from arena.players.entry import Entry
from arena.tournament.loading import ResolvedConfig
from arena.tournament.opening import check_unchanged, open_pool, setup_for
from arena.tournament.results.database import Damaged
from arena.tournament.results.folder import claimed, explaining_disk_errors
from arena.tournament.results.store import Store
from arena.tournament.runner import Watcher
from arena.tournament.workers.dispatch import Dispatcher, Task
from arena.tournament.workers.jobs import PlayJob
from arena.tournament.workers.local import FORKS
from arena.tournament.workers.log_file import WORKERS_LOG, workers_log
from arena.tournament.workers.pool import TICK

RETRY = 5.0  # seconds after trouble
_SAME_TROUBLE = 60.0  # seconds after a retry, within which trouble is not told again
_NO_ROOM = "The disk is full. Play and uploads go on when there is room again."
log = logging.getLogger("arena")


class Service:
    """All of a ladder but its site. It does nothing between calls of `step`."""

    def __init__(self, context: ServiceContext, store: Store, is_local: bool) -> None:
        self.stage: Stage | None = None  # before the first turn, and while trouble stops the play
        self.state = State.RESTING
        self.setup = context.setup
        self.registry = context.registry
        self._context = context
        self._store = store
        self._is_local = is_local  # whether the games are played on the machine that checks
        self._trouble = ""
        self._retry_at = 0.0
        self._works: list[Work] = []  # those of the stage that have not ended
        self._played_for = 0.0  # seconds in which play was neither paused nor stopped
        self._turn_began = context.clock()
        self._fingerprint = ""  # of the final that was planned when the stage began

        self._checks = Checks(context)
        self._storage = Storage(context)
        self._read_registry()
        self._rating = Rating(context, store)
        copies = CopySearch(context, store)
        self._final = FinalRunner(context, self._rating, copies, lambda: self._played_for)
        self._challenges = ChallengeRunner(context)
        self._marks = ProvisionalMarks(context) if context.config.marks else None
        marks: list[WorkSource[Any]] = [self._marks, LateMarks(context)] if self._marks else []
        self._sources = [self._rating, *marks, self._challenges, copies, self._final]
        self._clear_work()
        self._workers = len(context.pool.workers())  # kept, since asking opens a closed pool

    @property
    def board(self) -> Board:
        return self._rating.board

    @property
    def is_idle(self) -> bool:
        """Whether turns would do nothing until the registry or the time changes. For tests."""
        context = self._context
        is_checking = context.snapshot.queue or context.missing or self._checks.running
        has_changed = context.snapshot is not self.registry.snapshot()
        return bool(self.stage) and not (self._is_busy() or is_checking or has_changed)

    def step(self) -> None:
        """One turn. It waits a moment at most, unless the ratings are worked out."""
        now = self._context.clock()
        if self.state in (State.PLAYING, State.FINAL):
            self._played_for += now - self._turn_began
        self._turn_began = now
        try:
            with explaining_disk_errors(self._context.folder):
                self._turn()
        except (Damaged, RegistryDamaged):
            raise
        except ArenaError as error:
            self._stop_for(str(error))
            time.sleep(TICK)

    def activity(self) -> Activity:
        return Activity(
            state=self.state,
            pace=self._context.timing.games_a_second(),
            workers=self._pairings_by_worker(),
            final=self._final.games,
            final_is_marking=self._final.is_marking,
            trouble="" if self.stage else self._trouble,
            checking=self._checks.running,
            postponed=self._checks.postponed,
            time_use=self._time_use(),
            final_seconds=self._final.duration(self._workers) if self._workers else None,
            challenges=self._challenges.so_far(),
            marks=self._marks.by_entrant() if self._marks else {},
        )

    def close(self) -> None:
        self._checks.close()
        self._stop_work()
        if self._marks:
            self._marks.store.close()

    def _turn(self) -> None:
        """Store the verdicts of checks, start new ones, and then play with what is active."""
        self._checks.collect()
        self._read_registry()
        if not self._checks.running:
            self._storage.sweep(self._entries_in_jobs(), self._checks.ended)
        if not uploads.has_disk_space(self._context.folder):
            raise ArenaError(_NO_ROOM)
        # A sweep needs a moment without checks, which a stream of uploads would never leave.
        if not (self._storage.is_overdue and self._checks.may_end_soon):
            self._checks.start()
        if self._context.clock() < self._retry_at:  # after trouble
            time.sleep(TICK)
            return
        if self.stage is None:
            self._store.reload()  # trouble may have come in the middle of a write
        self._rating.update()
        self._final.update_pages()
        self._play(self._update_stage())

    def _read_registry(self) -> None:
        context = self._context
        context.snapshot = self.registry.snapshot()
        being_made = self._checks.running.union(self._checks.postponed)
        context.missing = self._storage.missing(context.snapshot, being_made)

    def _update_stage(self) -> Stage:
        """Enter the stage that the ladder should be in.

        On any change all work stops and the workers end, so that no bot sees a deck twice.
        """
        plan = self._final.plan if self._context.snapshot.is_closed else None
        fingerprint = plan.fingerprint if plan else ""
        stage = stage_of(
            Situation(
                past_deadline=plan is not None,
                awaits_checks=self._awaits_checks(),
                awaits_ranks=self._awaits_ranks(),
                final_has_ended=plan is not None and self._final.has_ended(),
            )
        )
        is_another_final = plan and (plan.to_restore or fingerprint != self._fingerprint)
        if stage is not self.stage or (stage is Stage.FINAL and is_another_final):
            self._stop_work()
            if stage is Stage.OPEN:
                self._final.put_aside()
            elif stage is Stage.FINISHED:
                self._final.make_restorable()
            self.stage = stage
            self._fingerprint = fingerprint
        return stage

    def _awaits_checks(self) -> bool:
        """Whether a bot for the final awaits its verdict or its files. Practice does not count."""
        snapshot = self._context.snapshot
        in_time = (version for version in snapshot.queue if snapshot.is_in_time(version.uploaded))
        is_unchecked = any(version.will_play for version in in_time)
        return is_unchecked or not all(map(self._context.is_ready, snapshot.playing))

    def _awaits_ranks(self) -> bool:
        """Whether the ladder's ranks choose the finalists, and are not firm yet."""
        limits_finalists = self._context.config.ladder.final.finalists is not None
        return limits_finalists and (self._rating.has_provisional or self._rating.is_stale)

    def _play(self, stage: Stage) -> None:
        """Advance the stage's tasks, and hand out their jobs unless play is paused."""
        paused = self._context.snapshot.paused
        sources = (source for source in self._sources if source.purpose in PLAYED_IN[stage])
        works = [work for source in sources for work in source.work()]
        for work in works:
            work.advance()
        self._works = [work for work in works if not work.has_ended]
        if paused and not self._dispatcher.running:
            self._rating.rate_if_stale()
        self.state = state_of(stage, in_trouble=False, paused=paused, busy=self._is_busy())

        cores_used_by_checks = self._checks.cores_taken if self._is_local else 0
        conditions = Conditions(
            self._rating.slow_part,
            self._rating.keeps_a_worker_free,
            cores_used_by_checks,
            self._turned_slow(),
        )
        self._queue.offer([] if paused else self._works_to_offer(), conditions)
        self._dispatcher.step(self._queue)
        self._workers = len(self._context.pool.workers())

    def _works_to_offer(self) -> list[Work]:
        """The stage's work, once it is known which of the house bots are slow."""
        if not self._works:
            return []
        self._house_timing.advance()
        return self._works if self._house_timing.has_ended else [self._house_timing]

    def _turned_slow(self) -> int:
        """How many jobs were given out as quick, with a bot that is now known to be slow."""
        jobs = (self._dispatcher.running[worker].job for worker in self._queue.quick_workers())
        is_slow = self._context.timing.is_slow
        return sum(is_slow(*(entry.version for entry in job.entries)) for job in jobs)

    def _is_busy(self) -> bool:
        if self._context.snapshot.paused:
            return bool(self._dispatcher.running)
        return bool(self._works or self._dispatcher.running or self._rating.is_stale)

    def _stop_for(self, trouble: str) -> None:
        """Stop all play for `RETRY` seconds, and tell the organiser why."""
        now = self._context.clock()
        if trouble != self._trouble or now > self._retry_at + _SAME_TROUBLE:
            self._context.note(f"Play has stopped, and will be tried again: {trouble}")
        stage = Stage.FINISHED if self._context.snapshot.has_final else Stage.OPEN
        self.state = state_of(stage, in_trouble=True, paused=False, busy=False)
        self._trouble = trouble
        self._retry_at = now + RETRY
        self._stop_work()
        self.stage = None

    def _stop_work(self) -> None:
        self._context.pool.close()
        for source in self._sources:
            source.stop()
        self._clear_work()

    def _clear_work(self) -> None:
        self._works = []
        self._queue = FairQueue()
        self._dispatcher = Dispatcher(self._context.pool)
        self._house_timing = Work(Purpose.RATING, self._timing_house_bots())

    def _timing_house_bots(self) -> Task[None]:
        """Time the config's own bots before they play, as an upload is timed by its check.

        A slow bot that counted as quick would get a job on every worker, and hold them all.
        """
        context = self._context
        snapshot = context.snapshot
        house = [entry for id, entry in snapshot.playing.items() if snapshot.entrants[id].house]
        yardsticks = [mark.yardstick for mark in context.config.marks]
        yield from context.timing.measuring(house + yardsticks)

    def _entries_in_jobs(self) -> Iterator[Entry]:
        for _, job in self._dispatcher.running.values():
            yield from job.entries

    def _pairings_by_worker(self) -> list[list[tuple[str, str]]]:
        found = []
        for worker in self._context.pool.started():
            assignment = self._dispatcher.running.get(worker)
            job = assignment.job if assignment else None
            blocks = job.blocks if isinstance(job, PlayJob) else []
            found.append(list(dict.fromkeys(block.pairing.names for block in blocks)))
        return found

    def _time_use(self) -> dict[str, TimeUse]:
        timing = self._context.timing
        entries = self._context.snapshot.playing.values()
        total = sum(timing.used.values())
        return {
            entry.name: TimeUse(timing.used[entry.name] / total, timing.game_seconds(entry.version))
            for entry in entries
            if timing.used.get(entry.name)
        }


@contextmanager
def opened(
    config: ResolvedConfig,
    folder: Path,
    url: str = "",
    cluster: str | None = None,
    terminal: Watcher | None = None,
    clock: Callable[[], float] | None = None,
) -> Iterator[Service]:
    """The service of the ladder in `folder`, which is made if need be. `clock` is for tests."""
    watcher = terminal or Watcher()

    def note(text: str) -> None:
        log.info("%s", text)
        watcher.note(text)

    with explaining_disk_errors(folder), ExitStack() as stack:
        stack.enter_context(claimed(folder))
        store = stack.enter_context(closing(Store(folder, writing=True)))
        if store.has_games() and not store.settings.count_retired:
            raise ConfigError(f"{folder} holds a tournament. Choose another folder with --out.")
        check_unchanged(config, store)
        registry = Registry(folder, create=not store.has_games(), clock=clock or time.time)
        stack.callback(registry.close)
        setup = setup_for(config, folder)
        before = registry.snapshot()
        registry.configure(config.ladder.url or url, config.ladder.closes, config.bots)
        effects = deadline_effects(before, registry.snapshot().closes)
        if effects:
            note(f"The config's deadline has changed. {effects}")
        finals.migrate(folder, registry.snapshot())
        stack.enter_context(workers_log(folder / WORKERS_LOG, FORKS))
        pool = ReopeningPool(partial(open_pool, config, setup, folder, cluster, watcher))
        stack.callback(pool.close)
        clock = clock or time.monotonic
        context = ServiceContext(
            config, folder, setup, registry, pool, Timing(clock), clock, note, registry.snapshot()
        )
        yield stack.enter_context(closing(Service(context, store, is_local=not cluster)))
