"""What all the parts of the service share: the ladder's present state, and its workers."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from arena.ladder.registry.registry import Registry
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.service.timing import Timing
from arena.players.entry import Setup
from arena.tournament.loading import ResolvedConfig
from arena.tournament.workers.jobs import Job
from arena.tournament.workers.pool import Ended, Pool


@dataclass
class ServiceContext:
    """The ladder as it is now. The loop renews `snapshot` and `missing` in each turn."""

    config: ResolvedConfig
    folder: Path
    setup: Setup
    registry: Registry
    pool: Pool
    timing: Timing
    clock: Callable[[], float]  # for durations. The deadline goes by the registry's own
    note: Callable[[str], None]  # for the organiser's terminal and the log
    snapshot: RegistrySnapshot
    missing: frozenset[int] = frozenset()  # versions in use whose files must first be made again

    def with_new_decks(self) -> ResolvedConfig:
        """The config for any store but the ladder's own. Without a seed, a store draws its own."""
        return replace(self.config, seed=None, unfit={})

    def is_ready(self, entrant: int) -> bool:
        """Whether the entrant has a version that is ranked and can be started."""
        snapshot = self.snapshot
        return entrant in snapshot.playing and snapshot.entrants[entrant].active not in self.missing


class ReopeningPool:
    """A pool that opens again when it is used after `close`, such as after a cluster's outage."""

    def __init__(self, open_pool: Callable[[], Pool]) -> None:
        self._open_pool = open_pool
        self._open: Pool | None = open_pool()
        self.seconds = self._open.seconds

    @property
    def _pool(self) -> Pool:
        self._open = self._open or self._open_pool()
        return self._open

    def workers(self) -> list[Hashable]:
        return self._pool.workers()

    def started(self) -> list[Hashable]:
        return self._open.started() if self._open else []

    def submit(self, worker: Hashable, job: Job[Any]) -> None:
        self._pool.submit(worker, job)

    def collect(self) -> Ended:
        return self._pool.collect()

    def close(self) -> None:
        pool = self._open
        self._open = None
        if pool:
            pool.close()
