"""The ladder's workers, which outlive their pool."""

from collections.abc import Callable, Hashable
from typing import Any

from arena.tournament.workers.jobs import Job
from arena.tournament.workers.pool import Ended, Pool


class ReopeningPool:
    """A pool that opens again when it is used after `close`, such as after a cluster's outage."""

    def __init__(self, open_pool: Callable[[], Pool]) -> None:
        self._open_pool = open_pool
        self._open: Pool | None = open_pool()
        self.seconds = self._open.seconds

    @property
    def _pool(self) -> Pool:
        self._open = self._open or self._open_pool()
        return self._open

    def workers(self) -> list[Hashable]:
        return self._pool.workers()

    def started(self) -> list[Hashable]:
        return self._open.started() if self._open else []

    def submit(self, worker: Hashable, job: Job[Any]) -> None:
        self._pool.submit(worker, job)

    def collect(self) -> Ended:
        return self._pool.collect()

    def close(self) -> None:
        pool = self._open
        self._open = None
        if pool:
            pool.close()
