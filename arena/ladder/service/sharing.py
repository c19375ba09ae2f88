"""Sharing the workers' time among everything that the ladder plays at once."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

from arena.game.match.played import Series
from arena.players.entry import Entry
from arena.tournament.runner import Watcher
from arena.tournament.workers.dispatch import Queue, Task
from arena.tournament.workers.jobs import Job, Result

SLOW_GAME = 1.0  # seconds that a bot thinks in one game, from which it counts as slow
_MOVES = 14  # of one bot in a game
_REFEREE = 0.0003  # seconds a game, for each bot
_UNKNOWN_MOVE = 0.02  # seconds
_RECENT_MOVES = 100
_RECENT_USE = 3600.0  # seconds of thinking by all bots, at which every count is halved
_PACE_WINDOW = 10.0  # seconds


def game_seconds(move_seconds: float | None) -> float:
    """One bot's part of the time that a game takes."""
    return _REFEREE + _MOVES * (move_seconds or _UNKNOWN_MOVE)


class Timing(Watcher):
    """Measures the bots' thinking time, from the games of all the ladder's stores."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.used: dict[str, float] = defaultdict(float)  # recent seconds, by the player's name
        self._clock = clock
        self._moves: dict[str, tuple[float, int]] = {}  # the mean, and of how many; by version
        self._stored: deque[tuple[float, int]] = deque()  # when, and how many games

    def move_seconds(self, version: str) -> float | None:
        return self._moves[version][0] if version in self._moves else None

    def game_seconds(self, version: str) -> float:
        return game_seconds(self.move_seconds(version))

    def is_slow(self, *versions: str) -> bool:
        return any(self.game_seconds(version) >= SLOW_GAME for version in versions)

    def guess(self, version: str, move_seconds: float | None) -> None:
        """Set a version's seconds a move, unless they are known already."""
        if move_seconds:
            self._moves.setdefault(version, (move_seconds, 1))

    def stored(self, played: Iterable[Series]) -> None:
        for series in played:
            self._stored.append((self._clock(), len(series.games)))
            for player, clock in zip(series.pairing, series.clocks, strict=True):
                self.used[player.name] += clock.total
                self._note_moves(player.version, clock.total, clock.moves)
        if sum(self.used.values()) > _RECENT_USE:
            for name in self.used:
                self.used[name] /= 2
        self._forget_old_games()

    def games_a_second(self) -> float:
        self._forget_old_games()
        return sum(games for _, games in self._stored) / _PACE_WINDOW

    def _note_moves(self, version: str, seconds: float, moves: int) -> None:
        if moves:
            mean, earlier = self._moves.get(version, (0, 0))
            mean = (mean * earlier + seconds) / (earlier + moves)
            self._moves[version] = mean, min(earlier + moves, _RECENT_MOVES)

    def _forget_old_games(self) -> None:
        while self._stored and self._stored[0][0] < self._clock() - _PACE_WINDOW:
            self._stored.popleft()


class Purpose(Enum):
    """What the workers' time is spent on."""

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


class WorkKind(NamedTuple):
    """What time is charged to. Slow work has its own, so that quick work never pays for it."""

    purpose: Purpose
    is_slow: bool


def weight_of(kind: WorkKind, slow_part: float) -> float:
    """How much time this kind gets. That for rating is split between slow and quick bots."""
    weight = _WEIGHTS[kind.purpose]
    if kind.purpose is Purpose.RATING:
        weight *= max(slow_part if kind.is_slow else 1 - slow_part, _LEAST_PART)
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
    def kind(self) -> WorkKind:
        return WorkKind(self.purpose, self.is_slow)

    def advance(self) -> None:
        """Let the task take in its results and make new jobs."""
        self.queue = next(self.task, None)
        self.has_ended = self.queue is None


class WorkSource(Protocol):
    """A part of the service that has work for the workers."""

    def work(self) -> list[Work]:
        """Begin what is due, and return all that has not ended."""

    def stop(self) -> None:
        """Forget all work. A later call of `work` goes on from what is stored."""


class Conditions(NamedTuple):
    """What the sharing goes by at one moment."""

    slow_part: float = 0.5  # of the time for rating
    keep_one_free: bool = True  # from slow work, even while no quick work waits
    cores_used_by_checks: int = 0  # each takes a worker's place
    turned_slow: int = 0  # workers that quick work holds with a bot that has turned out slow


class FairQueue:
    """One queue over the queues of all the work, by start-time fair queueing.

    The next job comes from the kind of work that has had the least time for its weight. One that
    was idle starts level with the others, so it cannot save time up.
    """

    def __init__(self) -> None:
        self._works: Sequence[Work] = ()
        self._conditions = Conditions()
        self._used: dict[WorkKind, float] = defaultdict(float)  # seconds, over the weight
        self._level = 0.0  # the most that any kind had used when it was given a job
        self._held: dict[Hashable, tuple[Work, Queue]] = {}  # by worker

    def offer(self, works: Sequence[Work], conditions: Conditions) -> None:
        """From now on, jobs come from these."""
        self._works = works
        self._conditions = conditions

    def quick_workers(self) -> list[Hashable]:
        """The workers that have a job of quick work."""
        return [worker for worker, (work, _) in self._held.items() if not work.is_slow]

    def take(self, worker: Hashable, workers: int) -> Job[Any] | None:
        if len(self._held) >= max(workers - self._conditions.cores_used_by_checks, 1):
            return None
        may_be_slow = self._has_room_for_slow(workers)
        for work in sorted(self._works, key=lambda work: (self._used[work.kind], work.seconds)):
            if not work.queue or (work.is_slow and not may_be_slow):
                continue
            job = work.queue.take(worker, workers)
            if job:
                self._level = max(self._level, self._used[work.kind])
                self._used[work.kind] = self._level
                self._held[worker] = work, work.queue
                return job
            # Quick work will have more jobs in a moment, so slow work may not take its turn.
            may_be_slow = may_be_slow and work.is_slow
        return None

    def finish(self, worker: Hashable, job: Job[Any], result: Result[Any]) -> None:
        work, queue = self._held.pop(worker)
        work.seconds += result.seconds
        self._used[work.kind] += result.seconds / weight_of(work.kind, self._conditions.slow_part)
        queue.finish(worker, job, result)
        if not work.is_slow and result.seconds >= SLOW_GAME:
            # A bot may have turned out slow. Its task must hear that before it gives another job.
            self._works = ()

    def put_back(self, worker: Hashable, job: Job[Any]) -> None:
        _, queue = self._held.pop(worker)
        queue.put_back(worker, job)

    def _has_room_for_slow(self, workers: int) -> bool:
        has_quick_work = any(not work.is_slow for work in self._works)
        limit = slow_limit(workers, self._conditions.keep_one_free or has_quick_work)
        held = sum(work.is_slow for work, _ in self._held.values())
        return held + self._conditions.turned_slow < limit
