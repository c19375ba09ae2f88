"""The ladder's site: a process of its own, which reads games and never writes one."""

from dataclasses import dataclass
from pathlib import Path

from arena.game.match.pairing import Player
from arena.players.entry import Setup
from arena.tournament.config.ladder import Ladder
from arena.tournament.loading import ResolvedConfig
from arena.tournament.results.settings import Threshold


@dataclass(frozen=True)
class SiteConfig:
    """The part of the config that the site needs."""

    name: str
    folder: Path
    ladder: Ladder
    setup: Setup
    packages: frozenset[str] | None
    thresholds: tuple[Threshold, ...]  # of the marks

    @staticmethod
    def of(config: ResolvedConfig, folder: Path, setup: Setup) -> "SiteConfig":
        thresholds = tuple(
            Threshold(mark.mark, Player(mark.yardstick.name), mark.wins) for mark in config.marks
        )
        return SiteConfig(
            config.name, folder.resolve(), config.ladder, setup, config.packages, thresholds
        )
