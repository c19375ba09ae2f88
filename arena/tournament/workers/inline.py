"""The inline pool: the arena's own process as the only worker, where a debugger can follow it."""

import time
from collections.abc import Hashable
from typing import Any

from arena.players.hosting.host import Host
from arena.players.hosting.setup import Setup
from arena.tournament.workers.jobs import Job, perform
from arena.tournament.workers.pool import TICK, Ended

_WORKER = 0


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
        self._host = self._host or Host(self._setup)
        return [(_WORKER, perform(job, self._host))]

    def close(self) -> None:
        if self._host:
            self._host.close()
        self._host = None
        self._job = None
