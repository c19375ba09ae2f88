"""How the ladder stands, for the service, the site and the commands.

The service sends the site a `Board` and an `Activity` through a pipe, which needs no room on a
disk. The functions put the registry into sentences, and find a challenge's games.
"""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from arena.game.match.pairing import Pairing, Player
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot, Version
from arena.tournament.results.marks import Assessment
from arena.tournament.results.standings import Skill, Standing, Standings, rate
from arena.tournament.results.store import Results, Store

CHALLENGES = "challenges"
VERSION = ", version "  # in a challenge, a bot's name has this between its key and its number
BENCHED = "benched, because it kept faulting"


class Goal(NamedTuple):
    """A rating is known well enough at this sigma, or after so many games whatever its sigma."""

    sigma: float
    games: int

    def games_needed(self, sigma: float, games: int) -> float:
        """About how many games are still needed."""
        needed = max(games, 1) * ((sigma / self.sigma) ** 2 - 1)
        return max(min(needed, self.games - games), 0)


FIRM = Goal(sigma=0.5, games=600)  # until then a rating is provisional


def is_provisional(skill: Skill | Standing) -> bool:
    return FIRM.games_needed(skill.sigma, skill.games) > 0


@dataclass(frozen=True, eq=False)
class Board:
    """The ratings at one moment."""

    standings: Standings  # with entrants' keys for names
    skills: dict[Player, Skill]  # of every version that has played or does
    wins: dict[Pairing, tuple[int, int]]  # the first player's, and the second's

    @staticmethod
    def of(store: Store, results: Results) -> "Board":
        standings, skills = rate(store, results)
        return Board(standings, skills, {pairing: games.wins for pairing, games in results.items()})

    def player(self, version: Version | None) -> Player | None:
        entry = version.entry if version else None
        return self._players.get((entry.name, entry.version)) if entry else None

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Each playing bot's rank, by the entrant's key."""
        return {row.bot: row.rank for row in self.standings.ranking}

    @cached_property
    def _players(self) -> dict[tuple[str, str], Player]:
        return {(player.name, player.version): player for player in self.skills}


class State(StrEnum):
    """What the ladder is doing, as its pages say it."""

    PLAYING = "playing"
    RESTING = "resting"
    PAUSED = "paused"
    STOPPED = "stopped"  # by trouble, until that is over
    FINAL = "final"
    FINISHED = "finished"


class TimeUse(NamedTuple):
    """How much of the workers' time one entrant's bot takes."""

    share: float  # of all the bots' recent thinking time
    seconds: float  # for its moves in one game


@dataclass(frozen=True)
class Activity:
    """What the service is doing at one moment."""

    state: State
    pace: float = 0  # games a second
    workers: list[list[tuple[str, str]]] = field(default_factory=list)  # each one's pairings
    final: tuple[int, int] = (0, 0)  # its games so far, and those asked for
    final_is_marking: bool = False  # those games are the marks', which come first
    trouble: str = ""  # for the organiser
    checking: frozenset[int] = frozenset()  # versions' ids
    postponed: dict[int, str] = field(default_factory=dict)  # why a check will be tried again
    time_use: dict[str, TimeUse] = field(default_factory=dict)  # by the entrant's key
    final_seconds: tuple[float, float] | None = None  # the least and the most that it would take
    # The challenges that are being played, by id: what `arena duel --format json` would print.
    challenges: dict[int, dict[str, Any]] = field(default_factory=dict)
    marks: dict[str, Assessment] = field(default_factory=dict)  # provisional, by the entrant's key


def why_not_playing(snapshot: RegistrySnapshot, entrant: Entrant) -> str:
    """Why an entrant has no active version."""
    if entrant.withdrawn:
        return "withdrawn"
    if snapshot.is_benched(entrant):
        return BENCHED
    # A practice upload after the deadline must not change the final's line-up.
    practice = (one for one in snapshot.versions_of(entrant) if one.practice and one.entry)
    if any(snapshot.is_in_time(one.uploaded) for one in practice):
        return "uploaded for practice only, and no version was chosen to play"
    return "no accepted upload"


def changed_uploads(
    snapshot: RegistrySnapshot, deadline: datetime | None, of: Entrant | None = None
) -> str:
    """A sentence that names the uploads which start or stop counting with a new deadline, if any.

    The deadline is everyone's, or else the own one `of` an entrant.
    """
    old = snapshot.deadline_of(of)
    is_earlier = bool(deadline and (not old or deadline.timestamp() < old.timestamp()))
    span = (deadline, old) if is_earlier else (old, deadline)
    listed = []
    for entrant in [of] if of else snapshot.by_name.values():
        changed = snapshot.uploads_between(entrant, *span)
        if changed:
            numbers = ", ".join(f"version {version.number}" for version in changed)
            kept = snapshot.version_at(entrant, deadline)
            instead = f"version {kept.number} counts instead" if kept else "it then has no bot"
            listed.append(f"{entrant.name}, {numbers}" + (f" ({instead})" if is_earlier else ""))
    change = "came later, and stop counting" if is_earlier else "are then in time, and count"
    return f"These uploads {change}: {'; '.join(listed)}." if listed else ""


def deadline_effects(snapshot: RegistrySnapshot, closes: datetime | None) -> str:
    """What moving everyone's deadline does to uploads and extensions, if anything."""
    sentences = [changed_uploads(snapshot, closes)]
    moved = replace(snapshot, closes=closes)
    for entrant in snapshot.by_name.values():
        if snapshot.is_extended(entrant) and not moved.is_extended(entrant):
            sentences.append(
                f'The extension of "{entrant.name}" lapses, so its latest choice plays in public.'
            )
        elif moved.is_extended(entrant) and not snapshot.is_extended(entrant):
            sentences.append(f'The extension of "{entrant.name}" is in force again.')
    return " ".join(filter(None, sentences))


def when_marked(snapshot: RegistrySnapshot, until: datetime) -> str:
    """A sentence on when the mark is played, with an extension that ends at `until`."""
    if until.timestamp() <= snapshot.clock():
        return "That has passed, so its uploads stop, and its mark is played now and flagged late."
    return "Its mark is played then, and is flagged late."


def challenge_folder(ladder: Path, challenge: int) -> Path:
    """The results folder of one challenge."""
    return ladder / CHALLENGES / str(challenge)


def names_in_challenge(folder: Path, by_key: Mapping[str, str]) -> dict[str, str]:
    """New names for a challenge's bots, by their stored ones. `by_key` has the entrants'."""
    with closing(Store(folder)) as store:
        parts = {player.name: player.name.rpartition(VERSION) for player in store.entries}
    renamed = ((name, key, number) for name, (key, _, number) in parts.items() if key in by_key)
    return {name: f"{by_key[key]}{VERSION}{number}" for name, key, number in renamed}
