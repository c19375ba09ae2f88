"""What the three pools have in common: the inline one, the local one and a Dask cluster."""

from collections.abc import Hashable
from typing import Any, Protocol

from arena.tournament.workers.jobs import Job, Result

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
