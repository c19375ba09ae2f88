"""The ladder's site: a process of its own, which reads games and never writes one."""

from dataclasses import dataclass
from pathlib import Path

from arena.config.ladder import Ladder
from arena.hosting.setup import Setup


@dataclass(frozen=True)
class SiteConfig:
    """All that the site is told of the config."""

    name: str
    folder: Path
    ladder: Ladder
    setup: Setup
    packages: frozenset[str] | None
