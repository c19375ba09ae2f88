"""The ladder's workers, which outlive their pool, and make room for checks."""

from collections.abc import Callable, Hashable

from arena.workers.jobs import Job, Result
from arena.workers.pool import LocalPool, Pool


class Crew:
    """A pool that opens again when it is used after `close`, and knows what each worker does."""

    def __init__(self, open_pool: Callable[[], Pool]) -> None:
        self.checks = 0  # on this machine. Each takes a worker's place, but one always plays
        self._open_pool = open_pool
        self._open: Pool | None = open_pool()
        self._jobs: dict[Hashable, Job] = {}
        self.seconds = self._open.seconds

    @property
    def _pool(self) -> Pool:
        self._open = self._open or self._open_pool()
        return self._open

    def doings(self) -> list[list[tuple[str, str]]]:
        """For each worker, the pairings of its job."""
        jobs = (self._jobs.get(w, Job({})) for w in (self._open.workers() if self._open else []))
        return [list(dict.fromkeys(block.pairing.names for block in job.blocks)) for job in jobs]

    def workers(self) -> list[Hashable]:
        workers = self._pool.workers()
        if isinstance(self._pool, LocalPool):
            return workers[: max(len(workers) - self.checks, 1)]
        return workers

    def started(self) -> list[Hashable]:
        return self._pool.started()

    def submit(self, worker: Hashable, job: Job) -> None:
        self._jobs[worker] = job
        self._pool.submit(worker, job)

    def collect(self) -> list[tuple[Hashable, Result | None]]:
        ended = self._pool.collect()
        for worker, _ in ended:
            self._jobs.pop(worker, None)
        return ended

    def close(self) -> None:
        pool, self._open = self._open, None
        self._jobs.clear()
        if pool:
            pool.close()
