"""Hands work to a pool's workers as they fall idle, and takes it back from those that are lost."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping
from itertools import islice

from arena.errors import ArenaError
from arena.hosting.entry import Entry
from arena.match.deals import DealSource
from arena.match.pairing import Block, Pairing, Player
from arena.match.records import Record
from arena.workers.jobs import Job, Result
from arena.workers.pool import Pool

MAX_LOSSES = 3
log = logging.getLogger("arena")


class Trials:
    """A job for each bot, to see whether it starts."""

    def __init__(self, bots: Mapping[Player, Entry]) -> None:
        self._waiting = deque(Job({player: entry}) for player, entry in bots.items())

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def take(self, worker: Hashable, workers: int) -> Job:
        return self._waiting.popleft()

    def settle(self, worker: Hashable, job: Job, result: Result | None) -> None:
        if result is None:
            self._waiting.appendleft(job)


class Adjustments:
    """A job for each page of stored games that lack their adjusted scores."""

    def __init__(self, pages: Iterator[list[Record]]) -> None:
        self._pages = pages
        self._waiting = deque(islice(pages, 1))

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def take(self, worker: Hashable, workers: int) -> Job:
        self._waiting.extend(islice(self._pages, 1))
        return Job({}, stored=self._waiting.popleft())

    def settle(self, worker: Hashable, job: Job, result: Result | None) -> None:
        if result is None:
            self._waiting.appendleft(job.stored)


class Games:
    """Blocks, in jobs as large as each worker has shown that it can finish in time.

    A worker keeps a batch to itself, and what it leaves unfinished, since it has those bots
    running. When no batch is left, the idle take from the others.
    """

    def __init__(
        self,
        bots: Mapping[Player, Entry],
        deal_source: DealSource,
        seconds: float,
        adjust: bool = False,
    ) -> None:
        self._adjust = adjust
        self._bots = bots
        self._deal_source = deal_source
        self._seconds = seconds
        self._appetite: dict[Hashable, float] = {}  # games for each job
        self._running: dict[Hashable, list[Block]] = {}
        self.plan({}, iter(()), 0)

    def plan(
        self, wanted: Mapping[Pairing, int], batches: Iterator[list[Block]], games: int
    ) -> None:
        """Replace all that waits. The batches leave out `running`, and have so many `games`."""
        self._wanted = wanted
        self._batches = batches
        self._next = next(batches, None)
        self._waiting = games
        self._kept: dict[Hashable, deque[Block]] = defaultdict(deque)

    def __bool__(self) -> bool:
        return bool(self._next) or any(self._kept.values())

    @property
    def running(self) -> list[Block]:
        return [block for blocks in self._running.values() for block in blocks]

    @property
    def left(self) -> int:
        return self._waiting + sum(block.games for block in self.running)

    def take(self, worker: Hashable, workers: int) -> Job:
        # Jobs shrink towards the end, so that the workers finish together.
        size = min(self._appetite.get(worker, 1), max(self._waiting, 1) / 2 / workers)
        own, blocks = self._kept[worker], []
        while size > 0 and self:
            if not own and self._next:
                own.extend(self._next)
                self._next = next(self._batches, None)
            blocks.append(
                block := own.popleft() if own else max(self._kept.values(), key=len).pop()
            )
            size -= block.games
            self._waiting -= block.games
        self._running[worker] = blocks
        bots = {player: self._bots[player] for block in blocks for player in block.pairing}
        return Job(bots, blocks, self._deal_source, self._seconds, self._adjust)

    def settle(self, worker: Hashable, job: Job, result: Result | None) -> None:
        del self._running[worker]
        for block in reversed(result.unplayed if result else job.blocks):
            if block.stop <= self._wanted.get(block.pairing, 0):
                self._kept[worker].appendleft(block)
                self._waiting += block.games
        if result:
            finished = result.count * self._seconds / max(result.seconds, 1e-3)
            self._appetite[worker] = min(finished, 4 * result.count)


def dispatch(pool: Pool, work: Trials | Adjustments | Games) -> Iterator[list[Result]]:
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
    place: object = job.blocks[0] if job.blocks else tuple(job.bots)
    names = " and ".join(bot.name for bot in (job.blocks[0].pairing if job.blocks else job.bots))
    if job.stored:
        place, names = job.stored[0].id, f"the adjusting of game {job.stored[0].id}"
    losses[place] += 1
    log.warning("a worker was lost while it ran %s; its work is given out again", names)
    if losses[place] >= MAX_LOSSES:
        raise ArenaError(
            f"{MAX_LOSSES} workers were killed at the same point while they ran {names}. "
            "Without the sandbox a bot can do that; so can a lack of memory."
        )
