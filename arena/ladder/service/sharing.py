"""Sharing the workers' time among everything that the ladder plays at once.

Time is divided by purpose, in the ratio of `_WEIGHTS`. Jobs of slow bots are limited too, since
each holds a worker for many seconds, and a newcomer's first games should not wait for them.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from arena.ladder.service import timing
from arena.ladder.service.work import Purpose, Work, WorkKind
from arena.tournament.workers.dispatch import Queue
from arena.tournament.workers.jobs import Job, Result

_WEIGHTS = {
    Purpose.RATING: 6.0,
    Purpose.MARKS: 1.0,
    Purpose.CHALLENGES: 1.0,
    Purpose.COPIES: 0.5,
    Purpose.FINAL: 1.0,
}
_LEAST_PART = 0.001  # keeps a weight above zero, since time is divided by it


def weight_of(kind: WorkKind, slow_part: float) -> float:
    """The weight of a kind of work. Slow bots get `slow_part` of that for rating."""
    weight = _WEIGHTS[kind.purpose]
    if kind.purpose is Purpose.RATING:
        weight *= max(slow_part if kind.is_slow else 1 - slow_part, _LEAST_PART)
    return weight


def slow_limit(workers: int, keep_one_free: bool) -> int:
    """How many workers slow work may hold."""
    return max(workers - 1, 1) if keep_one_free else workers


class Conditions(NamedTuple):
    """What `FairQueue` must know of the ladder at one moment, beside the work itself."""

    slow_part: float = 0.5  # the slow bots' part of the time for rating
    keep_one_free: bool = True  # slow work must leave one worker, even while no quick work waits
    cores_used_by_checks: int = 0  # each takes a worker's place
    turned_slow: int = 0  # running jobs of quick work whose bot has turned out to be slow


class FairQueue:
    """A queue that takes its jobs from the queues of all the work, by start-time fair queueing.

    The next job comes from the kind of work that has had the least time for its weight. One that
    was idle starts level with the others, so it cannot save time up.
    """

    def __init__(self) -> None:
        self._works: Sequence[Work] = ()
        self._conditions = Conditions()
        # Each kind's virtual time: the seconds that it has had, divided by its weight.
        self._virtual_time: dict[WorkKind, float] = defaultdict(float)
        self._virtual_now = 0.0  # the highest at which a job was given out
        self._running: dict[Hashable, tuple[Work, Queue]] = {}  # by worker

    def offer(self, works: Sequence[Work], conditions: Conditions) -> None:
        """Take jobs from this work from now on."""
        self._works = works
        self._conditions = conditions

    def quick_workers(self) -> list[Hashable]:
        """The workers that have a job of quick work."""
        return [worker for worker, (work, _) in self._running.items() if not work.is_slow]

    def take(self, worker: Hashable, workers: int) -> Job[Any] | None:
        if len(self._running) >= max(workers - self._conditions.cores_used_by_checks, 1):
            return None
        may_be_slow = self._has_room_for_slow(workers)
        in_turn = sorted(self._works, key=lambda one: (self._virtual_time[one.kind], one.seconds))
        for work in in_turn:
            if not work.queue or (work.is_slow and not may_be_slow):
                continue
            job = work.queue.take(worker, workers)
            if job:
                self._virtual_now = max(self._virtual_now, self._virtual_time[work.kind])
                self._virtual_time[work.kind] = self._virtual_now
                self._running[worker] = work, work.queue
                return job
            # Quick work will have more jobs in a moment, so slow work may not take its turn.
            may_be_slow = may_be_slow and work.is_slow
        return None

    def finish(self, worker: Hashable, job: Job[Any], result: Result[Any]) -> None:
        work, queue = self._running.pop(worker)
        work.seconds += result.seconds
        weight = weight_of(work.kind, self._conditions.slow_part)
        self._virtual_time[work.kind] += result.seconds / weight
        queue.finish(worker, job, result)
        if not work.is_slow and result.seconds >= timing.SLOW_GAME:
            # A bot may have turned out slow. Its task must hear that before it gives another job.
            self._works = ()

    def put_back(self, worker: Hashable, job: Job[Any]) -> None:
        _, queue = self._running.pop(worker)
        queue.put_back(worker, job)

    def _has_room_for_slow(self, workers: int) -> bool:
        has_quick_work = any(not work.is_slow for work in self._works)
        limit = slow_limit(workers, self._conditions.keep_one_free or has_quick_work)
        held = sum(work.is_slow for work, _ in self._running.values())
        return held + self._conditions.turned_slow < limit
