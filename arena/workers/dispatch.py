"""Hands work to a pool's workers as they fall idle, and takes it back from those that are lost."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping

from arena.errors import ArenaError
from arena.hosting.entry import Entry
from arena.match.pairing import Block
from arena.workers.jobs import Job, Result
from arena.workers.pool import Pool

MAX_LOSSES = 3
log = logging.getLogger("arena")


class Trials:
    """A job for each bot, to see whether it starts."""

    def __init__(self, bots: Iterable[Entry]) -> None:
        self._waiting = deque(Job({entry.name: entry}) for entry in bots)

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def take(self, worker: Hashable, workers: int) -> Job:
        return self._waiting.popleft()

    def settle(self, worker: Hashable, job: Job, result: Result | None) -> None:
        if result is None:
            self._waiting.appendleft(job)


class Games:
    """Blocks, in jobs as large as each worker has shown that it can finish in time.

    A worker keeps a batch to itself, and what it leaves unfinished, since it has those bots
    running. When no batch is left, the idle take from the others.
    """

    def __init__(
        self,
        batches: Iterator[list[Block]],
        games: int,
        bots: Mapping[str, Entry],
        seed: str,
        seconds: float,
    ) -> None:
        self._batches, self._left = batches, games
        self._bots, self._seed, self._seconds = bots, seed, seconds
        self._kept: dict[Hashable, deque[Block]] = defaultdict(deque)
        self._appetite: dict[Hashable, float] = {}  # games for each job

    def __bool__(self) -> bool:
        return self._left > 0

    def take(self, worker: Hashable, workers: int) -> Job:
        # Jobs shrink towards the end, so that the workers finish together.
        wanted, blocks = min(self._appetite.get(worker, 1), self._left / 2 / workers), []
        own = self._kept[worker]
        while self and wanted > 0:
            if not own:
                batch = next(self._batches, None)
                own.extend(batch or [max(self._kept.values(), key=len).pop()])
            blocks.append(block := own.popleft())
            wanted -= block.stop - block.start
            self._left -= block.stop - block.start
        bots = {name: self._bots[name] for block in blocks for name in block.pairing}
        return Job(bots, blocks, self._seed, self._seconds)

    def settle(self, worker: Hashable, job: Job, result: Result | None) -> None:
        unplayed = result.unplayed if result else job.blocks
        self._kept[worker].extendleft(reversed(unplayed))
        self._left += sum(block.stop - block.start for block in unplayed)
        if result:
            finished = result.count * self._seconds / max(result.seconds, 1e-3)
            self._appetite[worker] = min(finished, 4 * result.count)


def dispatch(pool: Pool, work: Trials | Games) -> Iterator[list[Result]]:
    """Yields several times a second, whether or not any job has ended."""
    running: dict[Hashable, Job] = {}
    losses: Counter[object] = Counter()
    results: list[Result] = []
    while True:
        workers = pool.workers()
        for worker in workers:
            if work and worker not in running:
                running[worker] = work.take(worker, len(workers))
                pool.submit(worker, running[worker])
        yield results
        if not (work or running):
            return
        results = []
        for worker, result in pool.collect():
            if job := running.pop(worker, None):
                work.settle(worker, job, result)
                if result:
                    results.append(result)
                else:
                    _note_loss(job, losses)


def wind_down(pool: Pool) -> Iterator[Result]:
    """Let the bots of idle workers exit, to collect the last of their logs."""
    waiting = set(pool.started())
    for worker in waiting:
        pool.submit(worker, Job({}))
    while waiting:
        for worker, result in pool.collect():
            waiting.discard(worker)
            if result:
                yield result


def _note_loss(job: Job, losses: Counter[object]) -> None:
    place = job.blocks[0] if job.blocks else tuple(job.bots)
    names = " and ".join(job.blocks[0].pairing if job.blocks else job.bots)
    losses[place] += 1
    log.warning("a worker was lost while it ran %s; its work is given out again", names)
    if losses[place] >= MAX_LOSSES:
        raise ArenaError(
            f"{MAX_LOSSES} workers were killed at the same point while they ran {names}. "
            "Without the sandbox a bot can do that; so can a lack of memory."
        )
