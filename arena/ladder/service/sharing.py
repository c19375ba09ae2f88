"""Sharing the workers' time among everything that the ladder plays at once."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from arena.hosting.entry import Entry
from arena.workers.dispatch import Queue, Task
from arena.workers.jobs import Job, Result


class Purpose(Enum):
    RATING = auto()
    MARKS = auto()
    CHALLENGES = auto()
    COPIES = auto()
    FINAL = auto()


_WEIGHTS = {
    Purpose.RATING: 6.0,
    Purpose.MARKS: 1.0,
    Purpose.CHALLENGES: 1.0,
    Purpose.COPIES: 0.5,
    Purpose.FINAL: 1.0,
}
_LEAST_PART = 0.001


class Account(NamedTuple):
    """What time is charged to. Slow work has its own, so that quick work never pays for it."""

    purpose: Purpose
    is_slow: bool


def weight_of(account: Account, slow_part: float) -> float:
    """The time for rating is divided between the slow bots and the others by `slow_part`."""
    weight = _WEIGHTS[account.purpose]
    if account.purpose is Purpose.RATING:
        weight *= max(slow_part if account.is_slow else 1 - slow_part, _LEAST_PART)
    return weight


def slow_limit(workers: int, keep_one_free: bool) -> int:
    """How many workers slow work may hold."""
    return max(workers - 1, 1) if keep_one_free else workers


@dataclass(eq=False)
class Work:
    """A task that the loop serves."""

    purpose: Purpose
    task: Task[None]
    is_slow: bool = False  # one of its jobs may hold a worker for many seconds
    entries: Collection[Entry] = ()  # its bots, if its source has a use for them
    queue: Queue | None = None
    has_ended: bool = False
    seconds: float = 0  # of workers' time so far

    @property
    def account(self) -> Account:
        return Account(self.purpose, self.is_slow)

    def advance(self) -> None:
        """Let the task take in its results and make new jobs."""
        self.queue = next(self.task, None)
        self.has_ended = self.queue is None


class Terms(NamedTuple):
    """What the sharing goes by at one moment."""

    slow_part: float = 0.5  # of the time for rating
    keep_one_free: bool = True  # from slow work, even while no quick work waits
    lent: int = 0  # workers whose cores are checking uploads
    surprises: int = 0  # workers that quick work holds with a bot that has turned out slow


class FairQueue:
    """One queue over the queues of all the work, by start-time fair queueing.

    The next job comes from the account that has had the least time for its weight. One that was
    idle starts level with the others, so it cannot save time up.
    """

    def __init__(self) -> None:
        self._works: Sequence[Work] = ()
        self._terms = Terms()
        self._used: dict[Account, float] = defaultdict(float)  # seconds, over the weight
        self._level = 0.0
        self._held: dict[Hashable, tuple[Work, Queue]] = {}  # by worker

    def offer(self, works: Sequence[Work], terms: Terms) -> None:
        """From now on, jobs come from these."""
        self._works = works
        self._terms = terms

    def quick_workers(self) -> list[Hashable]:
        """Those that have a job of quick work."""
        return [worker for worker, (work, _) in self._held.items() if not work.is_slow]

    def take(self, worker: Hashable, workers: int) -> Job[Any] | None:
        if len(self._held) >= max(workers - self._terms.lent, 1):
            return None
        may_be_slow = self._has_room_for_slow(workers)
        for work in sorted(self._works, key=lambda work: (self._used[work.account], work.seconds)):
            if not work.queue or (work.is_slow and not may_be_slow):
                continue
            job = work.queue.take(worker, workers)
            if job:
                self._level = max(self._level, self._used[work.account])
                self._used[work.account] = self._level
                self._held[worker] = work, work.queue
                return job
            # Quick work will have more jobs in a moment, so slow work may not take its turn.
            may_be_slow = may_be_slow and work.is_slow
        return None

    def finish(self, worker: Hashable, job: Job[Any], result: Result[Any]) -> None:
        work, queue = self._held.pop(worker)
        work.seconds += result.seconds
        self._used[work.account] += result.seconds / weight_of(work.account, self._terms.slow_part)
        queue.finish(worker, job, result)

    def put_back(self, worker: Hashable, job: Job[Any]) -> None:
        _, queue = self._held.pop(worker)
        queue.put_back(worker, job)

    def _has_room_for_slow(self, workers: int) -> bool:
        has_quick_work = any(not work.is_slow for work in self._works)
        limit = slow_limit(workers, self._terms.keep_one_free or has_quick_work)
        held = sum(work.is_slow for work, _ in self._held.values())
        return held + self._terms.surprises < limit
