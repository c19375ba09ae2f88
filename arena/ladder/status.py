"""What the process that plays tells the site. It needs no room on a disk."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from arena.ladder.registry.snapshot import Version
from arena.match.pairing import Player
from arena.results.standings import Skill, Standings


@dataclass(frozen=True, eq=False)
class Board:
    standings: Standings  # with entrants' keys for names
    skills: dict[Player, Skill]  # of every version that has played or does

    def player(self, version: Version | None) -> Player | None:
        entry = version.entry if version else None
        return self._players.get((entry.name, entry.version)) if entry else None

    @cached_property
    def _players(self) -> dict[tuple[str, str], Player]:
        return {(player.name, player.version): player for player in self.skills}


class State(StrEnum):
    PLAYING = "playing"
    RESTING = "resting"
    PAUSED = "paused"
    STOPPED = "stopped"  # by trouble, until that is over
    FINAL = "final"
    FINISHED = "finished"


@dataclass(frozen=True)
class Activity:
    phase: State
    pace: float = 0  # games a second
    workers: list[list[tuple[str, str]]] = field(default_factory=list)  # each one's pairings
    final: tuple[int, int] = (0, 0)  # its games so far, and those asked for
    trouble: str = ""  # for the organiser
