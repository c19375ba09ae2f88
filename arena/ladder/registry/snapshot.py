"""A snapshot of the registry: who is on the ladder and what they have uploaded, at one moment."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

import msgspec

from arena.players.entry import Entry

T = TypeVar("T")


class Status(StrEnum):
    QUEUED = "queued"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Entrant:
    """A place in the ranking: of one person, of a team, or of one of the config's bots."""

    id: int
    key: str  # its id in the stores. It is its first name and never changes: decks follow from it
    name: str  # a label, which is looked up when it is shown
    house: bool  # one of the config's own bots
    team: bool  # its members have names of their own
    hidden: bool
    removed: bool
    withdrawn: bool  # it has chosen that no version plays
    active: int | None  # the id of the version that plays. No choice after the deadline changes it
    extension: datetime | None  # see `RegistrySnapshot.is_extended`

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


class Choice(NamedTuple):
    """An entrant's choice of what plays: by an upload, by activating one, or by withdrawing."""

    made: float  # when. For an upload, that is when it arrived
    version: int | None  # None withdraws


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
    choices: dict[int, list[Choice]]  # by the entrant's id, the oldest first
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
        return self.is_closed_for(None)

    def is_in_time(self, made: float) -> bool:
        """Whether an upload or another choice of this time counts for the ranking."""
        return made <= _timestamp(self.closes)

    def is_extended(self, entrant: Entrant) -> bool:
        """Whether it has a deadline of its own for its mark, which is later than the ladder's."""
        return bool(entrant.extension and _timestamp(entrant.extension) > _timestamp(self.closes))

    def deadline_of(self, entrant: Entrant | None) -> datetime | None:
        return entrant.extension if entrant and self.is_extended(entrant) else self.closes

    def is_closed_for(self, entrant: Entrant | None, when: float | None = None) -> bool:
        """Whether the entrant's own deadline had passed at `when`, which is now by default."""
        return (self.clock() if when is None else when) >= _timestamp(self.deadline_of(entrant))

    def choice_at(self, entrant: Entrant, deadline: datetime | None) -> Choice | None:
        """The choice that would count with this deadline, or None if no version would play.

        A version that cannot play any more gives way to the one that was chosen before it.
        """
        choices = self.choices.get(entrant.id, [])
        in_time = [choice for choice in choices if choice.made <= _timestamp(deadline)]
        if in_time and not in_time[-1].version:
            return in_time[-1]
        for choice in reversed(in_time):
            version = self.versions[choice.version] if choice.version else None
            if version and not (version.benched or version.discarded):
                return choice
        return None

    def has_chosen_between(self, entrant: Entrant, *deadlines: datetime | None) -> bool:
        """Whether it has made a choice that is in time for only one of two deadlines."""
        earlier, later = sorted(map(_timestamp, deadlines))
        return any(earlier < choice.made <= later for choice in self.choices.get(entrant.id, []))

    def version_at(self, entrant: Entrant, deadline: datetime | None) -> Version | None:
        """The version that would count if the entrant had this deadline."""
        if not self.has_chosen_between(entrant, self.closes, deadline):
            return self.active(entrant)
        choice = self.choice_at(entrant, deadline)
        return self.versions[choice.version] if choice and choice.version else None

    def uploads_between(
        self, entrant: Entrant, earlier: datetime | None, later: datetime | None
    ) -> list[Version]:
        """The uploads that would count with the later deadline, and not with the earlier."""
        chosen = {choice.version for choice in self.choices.get(entrant.id, [])}
        return [
            version
            for version in self.versions_of(entrant)
            if (version.will_play or version.id in chosen)
            and _timestamp(earlier) < version.uploaded <= _timestamp(later)
        ]

    def is_in_history(self, version: Version) -> bool:
        """Whether the public may see that it has played. A choice after the deadline is private."""
        entrant = self.entrants[version.entrant]
        choices = self.choices.get(entrant.id, [])
        made = [choice.made for choice in choices if choice.version == version.id]
        is_late = made and not self.is_in_time(made[0]) and entrant.active != version.id
        return bool(version.activated) and not is_late

    def marked_version(self, entrant: Entrant) -> Version | None:
        """The version that its mark goes by. It is the active one, but for an extension."""
        if self.is_extended(entrant):
            return self.version_at(entrant, entrant.extension)
        return self.active(entrant)

    @cached_property
    def extended(self) -> list[Entrant]:
        """The entrants with an extension who get a mark."""
        return [one for one in self.entrants.values() if one.is_public and self.is_extended(one)]

    def is_awaited(self, entrant: Entrant) -> bool:
        """Whether it is still open which version its mark goes by."""
        is_unchecked = any(version.will_play for version in self.versions_of(entrant))
        return is_unchecked or not self.is_closed_for(entrant)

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
        """The ids of the versions that are active, marked, queued or in an open challenge."""
        found = {entrant.active for entrant in self.entrants.values() if entrant.active}
        extended = filter(self.is_extended, self.entrants.values())
        late = filter(None, map(self.marked_version, extended))
        found.update(version.id for version in (*self.queue, *late))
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


def read_snapshot(connection: sqlite3.Connection, clock: Callable[[], float]) -> RegistrySnapshot:
    def by_id(source: str, read: Callable[[sqlite3.Row], T]) -> dict[int, T]:
        rows = connection.execute(f"SELECT * FROM {source} ORDER BY id")
        return {row["id"]: read(row) for row in rows}

    choices = defaultdict(list)
    query = "SELECT entrant, made, version FROM choices ORDER BY made, id"
    for entrant, made, version in connection.execute(query):
        choices[entrant].append(Choice(made, version))
    settings = dict(connection.execute("SELECT key, value FROM settings"))
    return RegistrySnapshot(
        entrants=by_id("entrants", _entrant),
        people=by_id("people", _person),
        versions=by_id("versions", _version),
        choices=dict(choices),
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
    return f"{when.isoformat(' ')} {getattr(when.tzinfo, 'key', '')}".strip()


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


def _timestamp(deadline: datetime | None) -> float:
    return deadline.timestamp() if deadline else math.inf


def _entrant(row: sqlite3.Row) -> Entrant:
    return _converted(row, Entrant, extension=read_moment(row["extension"]))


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
