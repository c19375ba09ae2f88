"""Who is on the ladder and what they have uploaded, at one moment."""

import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property

from arena.hosting.entry import Entry


class Status(StrEnum):
    QUEUED = "queued"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Entrant:
    id: int
    key: str  # its name in the store, which never changes, since decks follow from it
    name: str
    token: str | None  # a hash
    house: bool  # one of the config's own bots
    hidden: bool
    removed: bool
    active: int | None  # a version's id

    @property
    def is_public(self) -> bool:
        return not (self.hidden or self.removed)


@dataclass(frozen=True)
class Version:
    """One upload."""

    id: int
    entrant: int
    number: int  # among its entrant's
    uploaded: float
    file: str
    status: Status
    reason: str  # what the check said
    benched: str  # why, if it is
    activated: float | None  # when it was last made the active one
    entry: Entry | None  # if it was accepted


@dataclass(frozen=True, eq=False)
class RegistrySnapshot:
    entrants: dict[int, Entrant]
    versions: dict[int, Version]  # in the order of upload
    organisers: frozenset[str]  # their tokens' hashes
    url: str
    paused: bool
    closes: datetime | None
    final: str  # stands for the line-up of the final, once that has ended

    @property
    def is_closed(self) -> bool:
        return self.closes is not None and time.time() >= self.closes.timestamp()

    @cached_property
    def queue(self) -> list[Version]:
        return [version for version in self.versions.values() if version.status is Status.QUEUED]

    @cached_property
    def playing(self) -> dict[int, Entry]:
        """The active version of each entrant who is ranked, by the entrant's id."""
        active = (self.active(one) for one in self.entrants.values() if one.is_public)
        return {version.entrant: version.entry for version in active if version and version.entry}

    @cached_property
    def by_key(self) -> dict[str, Entrant]:
        return {entrant.key: entrant for entrant in self.entrants.values()}

    @cached_property
    def by_name(self) -> dict[str, Entrant]:
        return {entrant.name: entrant for entrant in self.entrants.values() if not entrant.removed}

    @cached_property
    def by_token(self) -> dict[str, Entrant]:
        return {entrant.token: entrant for entrant in self.entrants.values() if entrant.token}

    def active(self, entrant: Entrant) -> Version | None:
        return self.versions[entrant.active] if entrant.active else None

    def versions_of(self, entrant: Entrant) -> list[Version]:
        return self._by_entrant.get(entrant.id, [])

    def is_benched(self, entrant: Entrant) -> bool:
        """With no other version to play in its place."""
        return not entrant.active and any(version.benched for version in self.versions_of(entrant))

    def public_name(self, key: str) -> str:
        entrant = self.by_key[key]
        if entrant.is_public:
            return entrant.name
        return f"({'removed' if entrant.removed else 'hidden'} entrant {entrant.id})"

    @cached_property
    def _by_entrant(self) -> dict[int, list[Version]]:
        found = defaultdict(list)
        for version in self.versions.values():
            found[version.entrant].append(version)
        return found
