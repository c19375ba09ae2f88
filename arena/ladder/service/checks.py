"""Running the checks of uploads, on workers of their own so that no game holds one up."""

import logging
import os
from collections.abc import Collection, Container, Hashable, Iterable
from typing import NamedTuple

from arena.errors import ArenaError
from arena.ladder.registry import uploads
from arena.ladder.registry.snapshot import Version
from arena.ladder.service.check_jobs import (
    Accepted,
    CheckJob,
    Outcome,
    Postponed,
    Rejected,
    RestoreJob,
)
from arena.ladder.service.context import ServiceContext
from arena.players.entry import Limits
from arena.players.hosting.machine import cores
from arena.players.hosting.process_tree import memory_of
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.log_file import WORKERS_LOG

MEMORY = 2 << 30  # bytes by which a check's own process may grow. The bot has its own limits
_QUICK = 5.0  # seconds after which a check no longer keeps another from starting
_MOST_FOR_A_CORE = 4
_TAKES_A_CORE = 15.0  # seconds for which a check takes a worker's place
_PAUSES = 1.0, 4.0, 10.0, 30.0, 60.0, 120.0, 300.0  # seconds before each further try
_FEW_PAUSES = 3  # for trouble that waiting is unlikely to mend

_TOO_LONG = Rejected("FAIL  it could not be checked: that took too long.")
_TOO_LARGE = Rejected("FAIL  it could not be checked: that needed too much memory.")
_KILLED = Postponed("its check was killed", may_last=True)
log = logging.getLogger("arena")


def time_limit(limits: Limits) -> float:
    """The seconds that a check may take: for packages, a build, and some hundred moves."""
    return 3 * limits.build + 5 * limits.startup + 100 * limits.move + 120


def next_in_line(oldest_first: Iterable[Version], busy: Container[int]) -> list[Version]:
    """The versions to check next: each entrant's oldest, unless its id is in `busy`."""
    by_entrant: dict[int, Version] = {}
    for version in oldest_first:
        by_entrant.setdefault(version.entrant, version)
    return [version for version in by_entrant.values() if version.id not in busy]


def may_start_another(ages: Collection[float], cores: int) -> bool:
    """Whether one more check may start beside those that have run for so many seconds."""
    return sum(age < _QUICK for age in ages) < cores and len(ages) < _MOST_FOR_A_CORE * cores


def pause_after(failures: int, may_last: bool) -> float | None:
    """Seconds until the next try, or None to give up."""
    pauses = _PAUSES if may_last else _PAUSES[:_FEW_PAUSES]
    return pauses[failures - 1] if failures <= len(pauses) else None


class _Running(NamedTuple):
    version: Version
    since: float
    most_memory: int


class _Retry(NamedTuple):
    why: str
    failures: int
    at: float


class Checks:
    """Checks the queued uploads, and makes missing files again. Each job gets a new process."""

    def __init__(self, context: ServiceContext) -> None:
        self.ended = 0  # jobs so far, each of which may have left files behind
        self._context = context
        self._cores = max(cores(), 2)
        size = _MOST_FOR_A_CORE * self._cores
        self._pool = LocalPool(size, context.setup, context.folder / WORKERS_LOG, wait=0)
        self._running: dict[Hashable, _Running] = {}  # by worker
        self._retries: dict[int, _Retry] = {}  # by the version's id

    @property
    def running(self) -> frozenset[int]:
        """The ids of the versions that are being checked."""
        return frozenset(check.version.id for check in self._running.values())

    @property
    def postponed(self) -> dict[int, str]:
        """Why each postponed check waits for another try, by the version's id."""
        return {id: retry.why for id, retry in self._retries.items()}

    @property
    def may_end_soon(self) -> bool:
        """Whether every check under way may still be a quick one."""
        return all(age < _QUICK for age in self._ages())

    @property
    def cores_taken(self) -> int:
        return sum(age < _TAKES_A_CORE for age in self._ages())

    def collect(self) -> None:
        """Act on the jobs that have ended, and end those that have gone too far."""
        outcomes = self._outcomes()
        ended = [(self._running.pop(worker).version, outcomes[worker]) for worker in outcomes]
        for worker in outcomes:
            self._pool.end(worker)
        self.ended += len(ended)
        for version, outcome in ended:
            self._act_on(version, outcome)

    def start(self) -> None:
        """Start the jobs that are due."""
        context = self._context
        snapshot = context.snapshot
        now = context.clock()
        wanted = [*(snapshot.versions[id] for id in sorted(context.missing)), *snapshot.queue]
        busy = self.running | {id for id, retry in self._retries.items() if retry.at > now}
        for version in next_in_line(wanted, busy):
            if not may_start_another(self._ages(), self._cores):
                return
            worker = next(one for one in self._pool.workers() if one not in self._running)
            self._pool.submit(worker, self._job_for(version))
            self._running[worker] = _Running(version, now, memory_of(os.getpid()) + MEMORY)

    def close(self) -> None:
        self._pool.close()

    def _ages(self) -> list[float]:
        return [self._context.clock() - check.since for check in self._running.values()]

    def _job_for(self, version: Version) -> CheckJob:
        context = self._context
        file = uploads.path_of(context.folder, version)
        name = context.snapshot.entrants[version.entrant].key
        arguments = file, name, context.config.ladder.size, context.config.packages
        return RestoreJob(*arguments, version.entry) if version.entry else CheckJob(*arguments)

    def _outcomes(self) -> dict[Hashable, Outcome]:
        try:
            ended = self._pool.collect()
        except (ArenaError, OSError) as error:  # a worker could not even begin
            log.warning("The checks have failed: %s", error)
            return dict.fromkeys(self._running, Postponed("its check did not start", may_last=True))
        outcomes = {worker: result.value if result else _KILLED for worker, result in ended}
        most_seconds = time_limit(self._context.config.limits)
        for worker, check in self._running.items():
            if worker in outcomes:
                continue
            if self._context.clock() - check.since > most_seconds:
                outcomes[worker] = _TOO_LONG
            elif (pid := self._pool.pid(worker)) and memory_of(pid) > check.most_memory:
                outcomes[worker] = _TOO_LARGE
        return outcomes

    def _act_on(self, version: Version, outcome: Outcome) -> None:
        versions = self._context.registry.versions
        earlier = self._retries.pop(version.id, None)
        match outcome:
            case Postponed():
                self._postpone(version, outcome, earlier.failures + 1 if earlier else 1)
            case Accepted(reason, entry, move_seconds):
                self._context.timing.guess(entry.version, move_seconds)
                if not version.entry:
                    versions.judge(version, reason, entry)
                elif entry != version.entry:
                    versions.renew(version, reason, entry)
            case Rejected(reason) if version.entry:
                self._give_up_restoring(version, reason)
            case Rejected(reason):
                versions.judge(version, reason, None)

    def _postpone(self, version: Version, outcome: Postponed, failures: int) -> None:
        pause = pause_after(failures, outcome.may_last)
        if pause is not None:
            log.warning("Upload %d will be checked again: %s", version.id, outcome.why)
            self._retries[version.id] = _Retry(outcome.why, failures, self._context.clock() + pause)
        elif version.entry:
            self._give_up_restoring(version, outcome.why)
        else:
            self._context.note(f"Upload {version.id} could not be checked: {outcome.why}")
            reason = (
                f"FAIL  it could not be checked in {failures} tries: {outcome.why}\n"
                "      It does not count against your uploads. Try again, or tell the organiser."
            )
            self._context.registry.versions.judge(version, reason, None, counted=False)

    def _give_up_restoring(self, version: Version, why: str) -> None:
        """Take a version whose files cannot be made out of use, so that nothing waits for it."""
        assert version.entry
        registry = self._context.registry
        words = f"The files of this version could not be made again, so upload it anew: {why}"
        registry.versions.bench(version.entry, words)
        for challenge in registry.snapshot().open_challenges.values():
            if version.id in (challenge.version, challenge.against):
                error = "The files of one of the two versions could not be made again."
                registry.challenges.finish(challenge.id, {"error": error})
