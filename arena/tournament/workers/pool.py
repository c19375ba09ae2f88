"""What a pool of workers is, and the inline pool, which has no process of its own."""

import time
from collections.abc import Hashable
from typing import Any, Protocol

from arena.players.entry import Setup
from arena.players.hosting.host import Host
from arena.tournament.workers.jobs import Job, Result, perform

_WORKER = 0  # the inline pool's only one
TICK = 0.2  # seconds for which `collect` waits
Ended = list[tuple[Hashable, Result[Any] | None]]  # by worker; None if the worker was lost


class Pool(Protocol):
    """Workers that each do one job at a time."""

    seconds: float  # how long a job should take: that much play is lost when the arena is killed

    def workers(self) -> list[Hashable]: ...

    def started(self) -> list[Hashable]:
        """The workers that may have bots running."""

    def submit(self, worker: Hashable, job: Job[Any]) -> None: ...

    def collect(self) -> Ended:
        """Wait a moment for jobs to end."""

    def close(self) -> None: ...


class InlinePool:
    """A pool of one worker, which does its job within `collect`. Bots still have processes."""

    seconds = 0.5

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._host: Host | None = None
        self._job: Job[Any] | None = None

    def workers(self) -> list[Hashable]:
        return [_WORKER]

    def started(self) -> list[Hashable]:
        return [_WORKER] if self._host else []

    def submit(self, worker: Hashable, job: Job[Any]) -> None:
        self._job = job

    def collect(self) -> Ended:
        job = self._job
        if job is None:
            time.sleep(TICK)
            return []
        self._job = None
        self._host = self._host or Host(self._setup, hosts=1)
        return [(_WORKER, perform(job, self._host))]

    def close(self) -> None:
        if self._host:
            self._host.close()
        self._host = None
        self._job = None
