"""What all the parts of the service share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from arena.ladder.registry.registry import Registry
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.service.timing import Timing
from arena.tournament.loading import ResolvedConfig
from arena.tournament.workers.pool import Pool


@dataclass
class ServiceContext:
    """The ladder as it is now. The loop renews `snapshot` and `missing` in each turn."""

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
