"""Holding jobs back, while this machine's memory cannot hold the bots of every worker."""

import math
from collections.abc import Hashable
from statistics import fmean
from time import monotonic
from typing import Any, NamedTuple

from arena.players.hosting import machine
from arena.players.hosting.host import Usage
from arena.tournament.workers.jobs import Job

_USABLE = 0.8  # the share of the free memory that jobs may reserve
_PATIENCE = 30.0  # seconds after which no other job may overtake one that waits


class _Waiting(NamedTuple):
    job: Job[Any]
    since: float
    alone: bool


class MemoryGate:
    """Decides which workers' jobs may begin. A worker has one job at most.

    `first_guess` is the size of a bot's process, until one has been measured.
    """

    def __init__(self, first_guess: int) -> None:
        self.waiting: dict[Hashable, _Waiting] = {}
        self._first_guess = first_guess
        self._sizes: dict[str, int] = {}  # bytes for each process, by version
        self._held: dict[Hashable, int] = {}  # bytes that a worker's bots had after its last job
        self._growth: dict[Hashable, float] = {}  # bytes that a running job may add to those

    def add(self, worker: Hashable, job: Job[Any], alone: bool = False) -> None:
        """Let a job wait. With `alone`, it is next, and no other runs beside it."""
        self.waiting[worker] = _Waiting(job, -math.inf if alone else monotonic(), alone)

    def has_room_for(self, worker: Hashable) -> bool:
        """Whether a worker's waiting job can begin beside the jobs that run."""
        if monotonic() - min(one.since for one in self.waiting.values()) > _PATIENCE:
            return False
        growth = self._growth_of(worker)
        all_growth = growth + sum(self._growth.values())
        return not all_growth or all_growth <= _USABLE * machine.free_memory()

    def next_alone(self) -> Hashable | None:
        """The worker whose job has waited longest, once no job runs."""
        if self._growth:
            return None
        return min(self.waiting, key=lambda worker: self.waiting[worker].since, default=None)

    def begin(self, worker: Hashable) -> Job[Any]:
        """Take a worker's waiting job, and reserve the memory that it may need."""
        self._growth[worker] = self._growth_of(worker)
        return self.waiting.pop(worker).job

    def finish(self, worker: Hashable, usage: Usage) -> None:
        """Note that a worker's job has ended, or that its process has."""
        self._growth.pop(worker, None)
        self._held[worker] = usage.memory
        self._sizes |= usage.sizes

    def _growth_of(self, worker: Hashable) -> float:
        """Bytes that a worker's waiting job needs, beyond those that its bots hold already."""
        job, _, alone = self.waiting[worker]
        if alone:
            return math.inf
        return max(self._needed_by(job) - self._held.get(worker, 0), 0)

    def _needed_by(self, job: Job[Any]) -> float:
        """Bytes for the processes of the job's two largest bots."""
        guess = fmean(self._sizes.values()) if self._sizes else self._first_guess
        sizes = sorted(self._sizes.get(entry.version, guess) for entry in job.entries)
        return job.processes_per_bot * sum(sizes[-2:])
