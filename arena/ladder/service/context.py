"""What all the parts of the service share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from arena.ladder.registry.registry import Registry
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.service.sharing import Work
from arena.ladder.service.timing import Timing
from arena.results.store import Results
from arena.tournament.formats import Format, Wanted
from arena.tournament.loading import ResolvedConfig
from arena.workers.pool import Pool

NOTHING: Wanted = {}


@dataclass
class Context:
    """The loop renews `snapshot` and `missing` at the start of each turn."""

    config: ResolvedConfig
    folder: Path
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


class Source(Protocol):
    """A part of the service that has work for the workers."""

    def work(self) -> list[Work]:
        """Begin what is due, and return all that has not ended."""

    def stop(self) -> None:
        """Forget all work. What is stored of it is gone on from later."""


class While:
    """A format that wants nothing more once a condition fails. Games under way are still stored."""

    def __init__(self, condition: Callable[[], bool], format: Format) -> None:
        self._condition = condition
        self._format = format

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        wanted = self._format.wanted(results, caught_up)
        return wanted if self._condition() else NOTHING
