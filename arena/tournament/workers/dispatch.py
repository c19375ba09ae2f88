"""The dispatcher: it gives idle workers jobs from queues, and the queues their results."""

import logging
from collections import Counter
from collections.abc import Generator, Hashable
from typing import Any, NamedTuple, Protocol, TypeVar

from arena.errors import ArenaError
from arena.tournament.workers.jobs import Job, Result
from arena.tournament.workers.pool import Pool

MAX_LOSSES = 3  # of workers during one job, after which the run fails
T = TypeVar("T")
log = logging.getLogger("arena")


class Queue(Protocol):
    """A source of jobs, which hears how each has ended."""

    def take(self, worker: Hashable, workers: int) -> Job[Any] | None:
        """A job for this idle worker, if there is one. `workers` counts the whole pool."""

    def finish(self, worker: Hashable, job: Any, result: Result[Any]) -> None: ...

    def put_back(self, worker: Hashable, job: Any) -> None:
        """Take back a job whose worker was lost."""


# Work that needs workers, written as a generator. Whenever it must wait, it yields the queue that
# holds its jobs. `Dispatcher.run` serves one task to its end; a ladder serves several in turn.
Task = Generator[Queue, None, T]


class Assignment(NamedTuple):
    queue: Queue
    job: Job[Any]


class Dispatcher:
    """Gives a pool's idle workers jobs from queues, and returns the results to those queues."""

    def __init__(self, pool: Pool) -> None:
        self.running: dict[Hashable, Assignment] = {}  # by worker
        self._pool = pool
        self._losses = Counter[Hashable]()  # by the job's key

    def run(self, task: Task[T]) -> T:
        """Serve a task until it ends, and return its value."""
        while True:
            try:
                queue = next(task)
            except StopIteration as end:
                value: T = end.value
                return value
            self.step(queue)

    def step(self, queue: Queue) -> None:
        """Keep the workers busy with this queue's jobs, and wait a moment for results."""
        self._hand_out(queue)
        for worker, result in self._pool.collect():
            source, job = self.running.pop(worker)
            if result:
                source.finish(worker, job, result)
            else:
                source.put_back(worker, job)
                self._note_loss(job)
        self._hand_out(queue)

    def _hand_out(self, queue: Queue) -> None:
        workers = self._pool.workers()
        for worker in workers:
            job = None if worker in self.running else queue.take(worker, len(workers))
            if job:
                self.running[worker] = Assignment(queue, job)
                self._pool.submit(worker, job)

    def _note_loss(self, job: Job[Any]) -> None:
        log.warning("a worker was lost while it ran %s; its work is given out again", job.title)
        self._losses[job.key] += 1
        if self._losses[job.key] >= MAX_LOSSES:
            raise ArenaError(
                f"{MAX_LOSSES} workers were killed at the same point while they ran {job.title}. "
                "Without the sandbox a bot can do that; so can a lack of memory."
            )
