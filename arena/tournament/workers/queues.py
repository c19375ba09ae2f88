"""The queues from which the dispatcher takes jobs."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Generic, TypeVar

from arena.game.match.pairing import Pairing
from arena.tournament.workers.blocks import Block
from arena.tournament.workers.jobs import Job, PlayedBlocks, PlayJob, Result, StopJob
from arena.tournament.workers.pool import Pool

J = TypeVar("J", bound=Job[Any])
_MAX_GROWTH = 4  # of a worker's job, from one to the next


class JobQueue(Generic[J]):
    """Jobs that any worker may do, in order. They are drawn from `jobs` only as they are needed."""

    def __init__(self, jobs: Iterable[J], on_result: Callable[[J, Result[Any]], None]) -> None:
        self._jobs = iter(jobs)
        self._on_result = on_result
        self._waiting = deque(islice(self._jobs, 1))
        self._running = 0

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._running)

    def take(self, worker: Hashable, workers: int) -> J | None:
        if not self._waiting:
            return None
        self._waiting.extend(islice(self._jobs, 1))
        self._running += 1
        return self._waiting.popleft()

    def finish(self, worker: Hashable, job: J, result: Result[Any]) -> None:
        self._running -= 1
        self._on_result(job, result)

    def put_back(self, worker: Hashable, job: J) -> None:
        self._running -= 1
        self._waiting.appendleft(job)


class StopQueue:
    """A `StopJob` for each worker that may have bots running."""

    def __init__(self, pool: Pool, on_result: Callable[[Result[None]], None]) -> None:
        self._pool = pool
        self._on_result = on_result
        self._unstopped = set(pool.started())

    @property
    def busy(self) -> bool:
        return not self._unstopped.isdisjoint(self._pool.started())

    def take(self, worker: Hashable, workers: int) -> StopJob | None:
        return StopJob() if worker in self._unstopped else None

    def finish(self, worker: Hashable, job: StopJob, result: Result[None]) -> None:
        self._unstopped.remove(worker)
        self._on_result(result)

    def put_back(self, worker: Hashable, job: StopJob) -> None:
        self._unstopped.remove(worker)  # its bots have gone with it


class GameQueue:
    """Blocks of games, in jobs as large as each worker has shown that it can finish in time.

    The blocks come in batches that need the same bots. A worker keeps a whole batch to itself,
    since it has those bots running. When no batch is left, an idle worker takes the last quarter
    of the most that another has left. With half it would finish last, since it must start bots.
    """

    def __init__(self, make_job: Callable[[list[Block]], PlayJob]) -> None:
        self.finished: list[Result[PlayedBlocks]] = []  # until the owner takes them away
        self._make_job = make_job
        self._job_size: dict[Hashable, float] = {}  # in games, by worker
        self._running: dict[Hashable, list[Block]] = {}
        self.plan({}, iter(()), 0)

    def plan(
        self, wanted: Mapping[Pairing, int], batches: Iterator[list[Block]], games: int
    ) -> None:
        """Replace all that waits with these batches, which hold so many `games` in all."""
        self._wanted = wanted
        self._batches = batches
        self._next_batch = next(batches, None)
        self._games_waiting = games
        self._kept: dict[Hashable, deque[Block]] = defaultdict(deque)  # by worker

    @property
    def busy(self) -> bool:
        return self._has_waiting or bool(self._running)

    @property
    def running(self) -> list[Block]:
        return [block for blocks in self._running.values() for block in blocks]

    @property
    def pairings(self) -> set[Pairing]:
        """The pairings whose games are planned, being played, or still in `finished`."""
        played = (series.pairing for result in self.finished for series in result.value.played)
        return {*self._wanted, *(block.pairing for block in self.running), *played}

    @property
    def games_left(self) -> int:
        return self._games_waiting + _games_in(self.running)

    def take(self, worker: Hashable, workers: int) -> PlayJob | None:
        if not self._has_waiting:
            return None
        # Jobs shrink towards the end, so that the workers finish together.
        room = min(self._job_size.get(worker, 1), max(self._games_waiting, 1) / 2 / workers)
        blocks = []
        while room > 0 and self._has_waiting:
            block = self._next_block(worker)
            blocks.append(block)
            room -= block.games
            self._games_waiting -= block.games
        self._running[worker] = blocks
        return self._make_job(blocks)

    def finish(self, worker: Hashable, job: PlayJob, result: Result[PlayedBlocks]) -> None:
        games = result.value.games
        unplayed = result.value.unplayed
        self._take_back(worker, unplayed)
        dropped = _games_in(job.blocks) - games - _games_in(unplayed)
        self._games_waiting += dropped  # they need their other half, and the next plan finds them
        self.finished.append(result)
        games_that_fit = games * job.seconds / max(result.seconds, 1e-3)
        self._job_size[worker] = min(games_that_fit, _MAX_GROWTH * games)

    def put_back(self, worker: Hashable, job: PlayJob) -> None:
        self._take_back(worker, job.blocks)

    @property
    def _has_waiting(self) -> bool:
        return bool(self._next_batch) or any(self._kept.values())

    def _next_block(self, worker: Hashable) -> Block:
        own = self._kept[worker]
        if not own and self._next_batch:
            own.extend(self._next_batch)
            self._next_batch = next(self._batches, None)
        elif not own:
            most = max(self._kept.values(), key=len)
            own.extendleft([most.pop() for _ in range(math.ceil(len(most) / 4))])
        return own.popleft()

    def _take_back(self, worker: Hashable, unplayed: list[Block]) -> None:
        """End a worker's job, and queue those of its unplayed blocks that are still wanted."""
        del self._running[worker]
        for block in reversed(unplayed):
            if block.numbers[-1] < self._wanted.get(block.pairing, 0):
                self._kept[worker].appendleft(block)
                self._games_waiting += block.games


def _games_in(blocks: Iterable[Block]) -> int:
    return sum(block.games for block in blocks)
