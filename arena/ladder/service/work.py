"""Work: a task that needs workers, with what the loop must know to share out their time."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic, NamedTuple, TypeVar

from arena.ladder.service.context import ServiceContext
from arena.tournament.formats import Format, Wanted
from arena.tournament.results.store import Results
from arena.tournament.workers.dispatch import Queue, Task

NOTHING: Wanted = {}
Key = TypeVar("Key")


class Purpose(Enum):
    """What the workers' time is spent on."""

    RATING = auto()
    MARKS = auto()
    CHALLENGES = auto()
    COPIES = auto()
    FINAL = auto()


class WorkKind(NamedTuple):
    """What time is charged to. Slow work has its own, so that quick work never pays for it."""

    purpose: Purpose
    is_slow: bool


@dataclass(eq=False)
class Work:
    """A task that the loop advances in each turn."""

    purpose: Purpose
    task: Task[None]
    is_slow: bool = False  # one of its jobs may hold a worker for many seconds
    queue: Queue | None = None
    has_ended: bool = False
    seconds: float = 0  # of workers' time so far

    @property
    def kind(self) -> WorkKind:
        return WorkKind(self.purpose, self.is_slow)

    def advance(self) -> None:
        """Let the task take in its results and make new jobs."""
        self.queue = next(self.task, None)
        self.has_ended = self.queue is None


class WorkSource(ABC, Generic[Key]):
    """A part of the service that has tasks for the workers. It knows each task by a key."""

    purpose: Purpose

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._works: dict[Key, Work] = {}

    def work(self) -> list[Work]:
        """Drop what has ended or is no longer wanted, begin what is due, and return all."""
        for key, work in list(self._works.items()):
            if work.has_ended or not self._is_wanted(key):
                self._works.pop(key).task.close()
            else:
                work.is_slow = self._is_slow(key)
        self._begin_what_is_due()
        return list(self._works.values())

    def stop(self) -> None:
        """Drop all work. A later call of `work` goes on from what is stored."""
        for key in list(self._works):
            self._works.pop(key).task.close()

    @abstractmethod
    def _begin_what_is_due(self) -> None:
        """Call `_begin` for each task that should run, and is not in `_works`."""

    def _begin(self, key: Key, task: Task[None]) -> None:
        self._works[key] = Work(self.purpose, task, self._is_slow(key))

    def _is_wanted(self, key: Key) -> bool:
        """Whether a task may go on. If not it is closed, and its games under way are lost."""
        return True

    def _is_slow(self, key: Key) -> bool:
        return False


class OnlyWhile:
    """A format that wants nothing more once a condition fails. Games under way are still stored."""

    def __init__(self, condition: Callable[[], bool], format: Format) -> None:
        self._condition = condition
        self._format = format

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        wanted = self._format.wanted(results, caught_up)
        return wanted if self._condition() else NOTHING
