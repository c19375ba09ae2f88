"""Who is on the ladder and what they have uploaded, at one moment."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import msgspec

from arena.players.entry import Entry


class Status(StrEnum):
    QUEUED = "queued"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Entrant:
    """A place in the ranking: of one person, of a team, or of one of the config's bots."""

    id: int
    key: str  # its name in the store, which never changes, since decks follow from it
    name: str
    house: bool  # one of the config's own bots
    team: bool  # its members have names of their own
    hidden: bool
    removed: bool
    withdrawn: bool  # it has chosen that no version plays
    active: int | None  # the id of the version that plays

    @property
    def is_public(self) -> bool:
        return not (self.hidden or self.removed)


@dataclass(frozen=True)
class Person:
    """A member of an entrant, with a link of their own. None of this is for a public page."""

    id: int
    entrant: int
    name: str
    listed_as: str  # the name that they were invited by
    roster_id: str  # empty if the roster had none
    email: str  # empty if the roster had none
    columns: dict[str, str] = field(hash=False)  # the roster's cells, by heading
    token: str | None  # a hash, or None if their link is revoked
    removed: bool


@dataclass(frozen=True)
class Version:
    """One upload."""

    id: int
    entrant: int
    number: int  # among its entrant's
    uploaded: float  # when it arrived
    uploader: int | None  # a person's id, or None for the organiser
    file: str
    size: int
    practice: bool  # it was uploaded to be tried, and plays only once it is activated
    will_play: bool  # it is queued, and becomes active if it is accepted
    counted: bool  # against the quota of uploads
    discarded: bool  # its file was deleted to free disk space, so it cannot play again
    status: Status
    reason: str  # what the check said
    benched: str  # why it is benched, or empty
    activated: float | None  # when it was last made the active one
    entry: Entry | None  # if it was accepted


@dataclass(frozen=True)
class Challenge:
    """A duel that an entrant has asked for."""

    id: int
    entrant: int
    version: int  # the id of the entrant's own version
    against: int  # the id of the opposing version
    games: int | None  # None plays until a duel's test decides
    asked: float  # when
    practice: bool  # it came with a practice upload, and does not count against the quota
    result: dict[str, Any] | None = field(hash=False)  # once it has been played


@dataclass(frozen=True, eq=False)
class RegistrySnapshot:
    entrants: dict[int, Entrant]
    people: dict[int, Person]
    versions: dict[int, Version]  # in the order of upload
    open_challenges: dict[int, Challenge]  # those without a result, the oldest first
    organisers: frozenset[str]  # their tokens' hashes
    url: str
    paused: bool
    closes: datetime | None
    final: str  # the fingerprint of the final that has ended, or empty
    published: bool  # the organiser's switch: see `marks_published`
    clock: Callable[[], float]

    @property
    def is_closed(self) -> bool:
        return self.is_closed_at(self.clock())

    def is_closed_at(self, when: float) -> bool:
        return self.closes is not None and when >= self.closes.timestamp()

    @property
    def has_final(self) -> bool:
        """Whether the final has ended, and still stands."""
        return self.is_closed and bool(self.final)

    @property
    def marks_published(self) -> bool:
        return self.published and self.has_final

    @cached_property
    def queue(self) -> list[Version]:
        return [version for version in self.versions.values() if version.status is Status.QUEUED]

    @cached_property
    def playing(self) -> dict[int, Entry]:
        """The active version of each entrant who is ranked, by the entrant's id."""
        active = (self.active(one) for one in self.entrants.values() if one.is_public)
        return {version.entrant: version.entry for version in active if version and version.entry}

    @cached_property
    def versions_in_use(self) -> set[int]:
        """The ids of the versions that are active, queued or in an open challenge."""
        found = {entrant.active for entrant in self.entrants.values() if entrant.active}
        found.update(version.id for version in self.queue)
        for challenge in self.open_challenges.values():
            found.update([challenge.version, challenge.against])
        return found

    @cached_property
    def by_key(self) -> dict[str, Entrant]:
        return {entrant.key: entrant for entrant in self.entrants.values()}

    @cached_property
    def by_name(self) -> dict[str, Entrant]:
        return {entrant.name: entrant for entrant in self.entrants.values() if not entrant.removed}

    @cached_property
    def person_by_token(self) -> dict[str, Person]:
        return {person.token: person for person in self.people.values() if person.token}

    @cached_property
    def entrant_by_token(self) -> dict[str, Entrant]:
        return {token: self.entrants[one.entrant] for token, one in self.person_by_token.items()}

    def active(self, entrant: Entrant) -> Version | None:
        return self.versions[entrant.active] if entrant.active else None

    def members(self, entrant: Entrant) -> list[Person]:
        return self._people_by_entrant.get(entrant.id, [])

    def versions_of(self, entrant: Entrant) -> list[Version]:
        return self._versions_by_entrant.get(entrant.id, [])

    def is_benched(self, entrant: Entrant) -> bool:
        """Whether it is benched with no other version to play in its place."""
        if entrant.active or entrant.withdrawn:
            return False
        return any(version.benched for version in self.versions_of(entrant))

    def public_name(self, key: str) -> str:
        entrant = self.by_key[key]
        if entrant.is_public:
            return entrant.name
        return f"({'removed' if entrant.removed else 'hidden'} entrant {entrant.id})"

    @cached_property
    def _people_by_entrant(self) -> dict[int, list[Person]]:
        found = defaultdict(list)
        for person in self.people.values():
            if not person.removed:
                found[person.entrant].append(person)
        return found

    @cached_property
    def _versions_by_entrant(self) -> dict[int, list[Version]]:
        found = defaultdict(list)
        for version in self.versions.values():
            found[version.entrant].append(version)
        return found


T = TypeVar("T")


def read_snapshot(connection: sqlite3.Connection, clock: Callable[[], float]) -> RegistrySnapshot:
    def by_id(source: str, read: Callable[[sqlite3.Row], T]) -> dict[int, T]:
        rows = connection.execute(f"SELECT * FROM {source} ORDER BY id")
        return {row["id"]: read(row) for row in rows}

    settings = dict(connection.execute("SELECT key, value FROM settings"))
    return RegistrySnapshot(
        entrants=by_id("entrants", _entrant),
        people=by_id("people", _person),
        versions=by_id("versions", _version),
        open_challenges=by_id("challenges WHERE result IS NULL", read_challenge),
        organisers=frozenset(row[0] for row in connection.execute("SELECT * FROM organisers")),
        url=settings.get("url", ""),
        paused=bool(settings.get("paused")),
        closes=read_moment(settings.get("closes", "")),
        final=settings.get("final", ""),
        published=bool(settings.get("published")),
        clock=clock,
    )


def read_challenge(row: sqlite3.Row) -> Challenge:
    return _converted(row, Challenge, result=json.loads(row["result"] or "null"))


def stored_moment(when: datetime | None) -> str:
    """A time as it is stored: with its UTC offset, and then its zone's name if it has one."""
    if not when:
        return ""
    return f"{when:%Y-%m-%d %H:%M:%S%z} {getattr(when.tzinfo, 'key', '')}".strip()


def read_moment(text: str) -> datetime | None:
    """Parse what `stored_moment` wrote. Format 1 had a zone's name or `UTC+01:00` instead."""
    if not text:
        return None
    day, time, *rest = text.split()
    zone = rest[0] if rest else ""
    if not zone or zone.startswith(("UTC+", "UTC-")):
        return datetime.fromisoformat(f"{day} {time}{zone.removeprefix('UTC')}")
    when = datetime.fromisoformat(f"{day} {time}")
    return when.astimezone(ZoneInfo(zone)) if when.tzinfo else when.replace(tzinfo=ZoneInfo(zone))


def _entrant(row: sqlite3.Row) -> Entrant:
    return _converted(row, Entrant)


@lru_cache(maxsize=5000)
def _person(row: sqlite3.Row) -> Person:
    return _converted(row, Person, columns=json.loads(row["columns"]))


@lru_cache(maxsize=50_000)
def _version(row: sqlite3.Row) -> Version:
    entry = Entry.from_json(row["entry"]) if row["entry"] else None
    return _converted(row, Version, entry=entry)


def _converted(row: sqlite3.Row, kind: type[T], **decoded: Any) -> T:
    """A row as a `kind`. The conversion is not strict, since SQLite stores booleans as numbers."""
    return msgspec.convert(dict(row) | decoded, kind, strict=False)
