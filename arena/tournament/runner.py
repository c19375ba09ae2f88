"""The runner: it plays the games that a format wants and the store does not have yet."""

import math
from collections.abc import Collection, Mapping
from time import monotonic
from typing import Any

from arena.game.match.pairing import BLOCK, Player
from arena.game.match.played import FaultKind, Series
from arena.players.entry import Entry
from arena.players.hosting.about import warnings_in
from arena.sdk.loader import REFUSALS
from arena.text import count
from arena.tournament import schedule
from arena.tournament.formats import Format, Wanted
from arena.tournament.results import logs
from arena.tournament.results.store import Store
from arena.tournament.workers.blocks import Block, culprit_of
from arena.tournament.workers.dispatch import Dispatcher, Task
from arena.tournament.workers.jobs import (
    AdjustJob,
    PlayedBlocks,
    PlayJob,
    Result,
    StartFailure,
    StartJob,
)
from arena.tournament.workers.pool import Pool
from arena.tournament.workers.queues import GameQueue, JobQueue, StopQueue

_SAVE_EVERY = 0.25  # seconds
_SLOW_START = 3.0  # seconds after which the user is told that bots are being started
_ASSUMED_CAPACITY = 32  # processes that a worker can keep alive, until a result says


class Watcher:
    """Hears how a run is going. This base class ignores it all."""

    counted = "games"  # what `progress` counts

    def note(self, text: str) -> None: ...

    def progress(self, done: int, total: int) -> None:
        """Hear that `done` games are played, of the `total` that is wanted so far."""

    def stored(self, played: list[Series]) -> None: ...


class Runner:
    """Plays formats into one store. A format may want games of any player that the store knows.

    The methods that end in -ing give tasks, which do nothing until a dispatcher serves them.
    """

    def __init__(self, store: Store, pool: Pool, watcher: Watcher) -> None:
        self._store = store
        self._pool = pool
        self._watcher = watcher
        self._capacity = _ASSUMED_CAPACITY
        self.reload()

    def reload(self) -> None:
        """Read `results` from the store: those of every version, ranked or not."""
        self.results = self._store.outcomes(self._store.entries)
        self._luck_of_results = self._store.settings.luck
        self._all_are_adjusted = False

    def play(self, format: Format) -> None:
        """Play a format to its end, and let the bots exit."""
        dispatcher = Dispatcher(self._pool)
        dispatcher.run(self.playing(format))
        dispatcher.run(self.stopping())

    def starting(
        self, bots: Mapping[Player, Entry], new: Collection[Player] = ()
    ) -> Task[dict[Player, StartFailure]]:
        """Start each bot once, and return those that fail. They need not be in the store.

        A `new` one also fails for a misspelt method, or for a test that is never true.
        """
        failures: dict[Player, StartFailure] = {}

        def on_result(job: StartJob, result: Result[StartFailure | None]) -> None:
            self._keep_logs_and_capacity(result)
            if result.value:
                failures[job.player] = result.value
            for warning in warnings_in(result.logs.get((job.entry.name, job.entry.version), b"")):
                if warning.startswith(REFUSALS) and job.player in new:
                    failures.setdefault(job.player, StartFailure(FaultKind.CRASH, warning, ""))
                else:
                    self._watcher.note(f"{job.entry.name}: {warning}")

        queue = JobQueue((StartJob(bot, bots[bot], bot in new) for bot in bots), on_result)
        tell_at = monotonic() + _SLOW_START
        while queue.busy:
            yield queue
            if monotonic() > tell_at:
                self._watcher.note(f"Building and starting {count(len(bots), 'bot')}.")
                tell_at = math.inf
        return failures

    def playing(self, format: Format) -> Task[None]:
        """Play until the format has all its games and wants no more."""
        yield from self.adjusting()
        queue = GameQueue(self._play_job)
        caught_up = False
        while True:
            wanted = format.wanted(self.results, caught_up)
            self._plan(queue, wanted)
            if queue.busy:
                yield from self._serving(format, queue, wanted)
                caught_up = False
            elif caught_up:
                return
            else:
                caught_up = True

    def adjusting(self) -> Task[bool]:
        """Bring `results` in line with the setting for luck, and return whether they changed.

        With adjusted luck, stored games that have no adjusted score get one.
        """
        luck = self._store.settings.luck
        changed = luck != self._luck_of_results
        if luck == "adjusted" and not self._all_are_adjusted:
            changed |= yield from self._adjusting_stored_games()
        if changed:
            self.reload()
        self._all_are_adjusted = luck == "adjusted"
        return changed

    def stopping(self) -> Task[None]:
        """Let every worker's bots exit, to collect the last of their logs."""
        queue = StopQueue(self._pool, self._keep_logs_and_capacity)
        while queue.busy:
            yield queue

    def _adjusting_stored_games(self) -> Task[bool]:
        total, pages = self._store.unadjusted(self._store.entries)
        if not total:
            return False
        self._watcher.note(f"Taking the luck out of {count(total, 'stored game')}.")
        done = 0

        def on_result(job: AdjustJob, result: Result[Series]) -> None:
            nonlocal done
            self._store.add_scores([result.value])
            done += len(job.records)

        queue = JobQueue(map(AdjustJob, pages), on_result)
        while queue.busy:
            self._watcher.progress(done, total)
            yield queue
        self._watcher.progress(done, total)
        return True

    def _serving(self, format: Format, queue: GameQueue, wanted: Wanted) -> Task[None]:
        """Store games as they come, and follow the format, until the queue is empty."""
        saved = 0
        save_at = 0.0
        while queue.busy:
            self._report_progress(queue, saved)
            yield queue
            if queue.finished and (not queue.running or monotonic() > save_at):
                saved += self._save(queue.finished)
                queue.finished.clear()
                save_at = monotonic() + _SAVE_EVERY
            if queue.finished:  # a new plan would ask for the unsaved games again
                continue
            latest = format.wanted(self.results, False)
            # An empty queue may have dropped games, which belong to this count of progress.
            if latest is not wanted or not queue.busy:
                wanted = latest
                self._plan(queue, wanted)
        self._report_progress(queue, saved)

    def _report_progress(self, queue: GameQueue, saved: int) -> None:
        done = saved + sum(result.value.games for result in queue.finished)
        self._watcher.progress(done, done + queue.games_left)

    def _plan(self, queue: GameQueue, wanted: Wanted) -> None:
        """Queue the wanted games that are neither stored nor being played."""
        lacking = schedule.lacking(wanted, self.results)
        running = queue.running
        unfinished = {pairing: wanted[pairing] for pairing in lacking}
        if isinstance(wanted, schedule.InOrder):
            unfinished = schedule.InOrder(unfinished)
            unfinished.start = wanted.start
        taken = {block.place for block in running}
        workers = max(len(self._pool.workers()), 1)
        batches = schedule.batches(
            unfinished, self.results, taken, workers, self._capacity, self._with_culprits
        )
        being_played = sum(block.games for block in running if block.pairing in lacking)
        queue.plan(unfinished, batches, max(sum(lacking.values()) - being_played, 0))

    def _with_culprits(self, block: Block) -> Block:
        """A block that was begun earlier, with who forfeited its stored games."""
        stored = self._store.records(block.pairing, block.block_start, block.block_start + BLOCK)
        return block._replace(culprits={r.played.number: culprit_of(r.played) for r in stored})

    def _play_job(self, blocks: list[Block]) -> PlayJob:
        settings = self._store.settings
        bots = {player: self._store.entries[player] for block in blocks for player in block.pairing}
        then_adjust = settings.luck == "adjusted"
        return PlayJob(blocks, bots, settings.deal_source, self._pool.seconds, then_adjust)

    def _save(self, results: list[Result[PlayedBlocks]]) -> int:
        """Store played games and their logs, and say how many games they were."""
        played = [series for result in results for series in result.value.played]
        self._store.add(played, (result.sandboxed for result in results))
        for series in played:
            outcomes = self.results.setdefault(series.pairing, self._store.no_outcomes())
            for game in series.games:
                outcomes.add(game.number, game.winner, game.adjusted, bool(game.forfeit))
        self._watcher.stored(played)
        for result in results:
            self._keep_logs_and_capacity(result)
        for series in played:
            logs.keep_step_logs(self._store.folder, series)
        return sum(len(series.games) for series in played)

    def _keep_logs_and_capacity(self, result: Result[Any]) -> None:
        """Store the bots' logs that came with a result, and note its worker's capacity."""
        self._capacity = result.usage.capacity or self._capacity
        for (name, version), data in result.logs.items():
            logs.append_bot_log(self._store.folder, name, version, data)
