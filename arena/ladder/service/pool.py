"""The ladder's workers, which outlive their pool, and make room for checks."""

from collections.abc import Callable, Hashable
from typing import Any

from arena.workers.jobs import Job, PlayJob
from arena.workers.local import LocalPool
from arena.workers.pool import Ended, Pool


class ReopeningPool:
    """A pool that opens again when it is used after `close`, and knows what each worker does."""

    def __init__(self, open_pool: Callable[[], Pool]) -> None:
        self.checks = 0  # on this machine. Each takes a worker's place, but one always plays
        self._open_pool = open_pool
        self._open: Pool | None = open_pool()
        self._jobs: dict[Hashable, Job[Any]] = {}
        self.seconds = self._open.seconds

    @property
    def _pool(self) -> Pool:
        self._open = self._open or self._open_pool()
        return self._open

    def doings(self) -> list[list[tuple[str, str]]]:
        """For each worker, the pairings of its job."""
        jobs = (self._jobs.get(w) for w in (self._open.workers() if self._open else []))
        each = (job.blocks if isinstance(job, PlayJob) else [] for job in jobs)
        return [list(dict.fromkeys(block.pairing.names for block in blocks)) for blocks in each]

    def workers(self) -> list[Hashable]:
        workers = self._pool.workers()
        if isinstance(self._pool, LocalPool):
            return workers[: max(len(workers) - self.checks, 1)]
        return workers

    def started(self) -> list[Hashable]:
        return self._pool.started()

    def submit(self, worker: Hashable, job: Job[Any]) -> None:
        self._jobs[worker] = job
        self._pool.submit(worker, job)

    def collect(self) -> Ended:
        ended = self._pool.collect()
        for worker, _ in ended:
            self._jobs.pop(worker, None)
        return ended

    def close(self) -> None:
        pool, self._open = self._open, None
        self._jobs.clear()
        if pool:
            pool.close()
