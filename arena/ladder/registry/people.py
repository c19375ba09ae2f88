"""Entrants and their members: names, links, extensions, and who belongs to whom."""

import json
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from http import HTTPStatus

from arena.ladder.registry import admission, names, tokens
from arena.ladder.registry.database import Database
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, Person, stored_moment
from arena.ladder.registry.versions import Versions


class Entrants:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, new_names: Sequence[str], teams: Container[str] = ()) -> list[int]:
        """Add entrants without members, and return their ids. The names must be free."""
        with self._database.transaction() as snapshot:
            admission.check_entrant_limit(snapshot, len(new_names))
            keys = set(snapshot.by_key)
            added = []
            for name in new_names:
                key = names.unused_key(name, keys)
                keys.add(key)
                entrant_id = self._database.insert(
                    "entrants", key=key, name=name, house=False, team=name in teams
                )
                added.append(entrant_id)
            return added

    def rename(self, entrant: Entrant, text: str) -> None:
        """Rename an entrant, and its member too if they enter alone and have no id or email."""
        with self._database.transaction() as snapshot:
            entrant = snapshot.entrants[entrant.id]
            if names.tidy(text) == entrant.name:
                return
            name = names.validate(text, snapshot.by_name.keys() - {entrant.name})
            self._database.update("entrants", entrant.id, name=name)
            for person in snapshot.members(entrant):
                if not (entrant.team or person.roster_id or person.email):
                    self._database.update("people", person.id, name=name)

    def extend(self, entrant: Entrant, until: datetime | None) -> None:
        """Give an entrant a later deadline for its mark, or with None take that back."""
        with self._database.transaction() as snapshot:
            if until:
                admission.check_extension(snapshot, entrant, until)
            self._database.update("entrants", entrant.id, extension=stored_moment(until))

    def hide(self, entrant: Entrant, hidden: bool) -> None:
        self._database.update("entrants", entrant.id, hidden=hidden)

    def remove(self, entrant: Entrant) -> None:
        """Remove an entrant and its members. This cannot be undone."""
        with self._database.transaction() as snapshot:
            self._database.update("entrants", entrant.id, removed=True)
            for person in snapshot.members(entrant):
                self._database.update("people", person.id, removed=True, token=None)


class People:
    def __init__(self, database: Database, entrants: Entrants, versions: Versions) -> None:
        self._database = database
        self._entrants = entrants
        self._versions = versions

    def join(self, text: str) -> str:
        """Add a person who enters alone under this name, and return their token."""
        with self._database.transaction() as snapshot:
            name = names.validate(text, snapshot.by_name)
            (entrant,) = self._entrants.add([name])
            return self.give_token(self.add(entrant, name))

    def add(
        self,
        entrant: int,
        name: str,
        roster_id: str = "",
        email: str = "",
        columns: Mapping[str, str] | None = None,
    ) -> int:
        """Add a member without a link, and return their id."""
        return self._database.insert(
            "people",
            entrant=entrant,
            name=name,
            listed_as=name,
            roster_id=roster_id,
            email=email,
            columns=json.dumps(columns or {}),
        )

    def rename(self, person: Person, text: str) -> None:
        """Correct a person's name. An entry of their own that bears it follows, if it can."""
        with self._database.transaction() as snapshot:
            person = snapshot.people[person.id]
            name = names.well_formed(text, names.MAX_PERSONS_NAME)
            self._database.update("people", person.id, name=name)
            entrant = snapshot.entrants[person.entrant]
            if not entrant.team and entrant.name == person.name:
                with suppress(Refused):  # people may share a name, and entrants may not
                    self._entrants.rename(entrant, name)

    def give_token(self, person: int) -> str:
        """Replace the person's token with a new one, and return it."""
        token = tokens.new_token()
        self._database.update("people", person, token=tokens.hashed(token))
        return token

    def reissue(self, person: Person) -> str:
        with self._database.transaction() as snapshot:
            _check_not_removed(snapshot.people[person.id])
            return self.give_token(person.id)

    def revoke(self, person: Person) -> None:
        self._database.update("people", person.id, token=None)

    def move(self, person: Person, to: Entrant | None) -> None:
        """Move a person to another entrant, or with None to a new one of their own.

        They keep their link. The versions stay with the old entrant. If that is left without
        members before the deadline, its bot is withdrawn.
        """
        with self._database.transaction() as snapshot:
            person = snapshot.people[person.id]
            _check_not_removed(person)
            old = snapshot.entrants[person.entrant]
            is_there_already = to.id == old.id if to else not old.team
            if is_there_already:
                return
            if not to:
                (new,) = self._entrants.add([names.make_unique(person.name, snapshot.by_name)])
            elif to.house or snapshot.entrants[to.id].removed:
                raise Refused(HTTPStatus.CONFLICT, f"{to.name} cannot have members.")
            else:
                new = to.id
                self._database.update("entrants", new, team=True)
            self._database.update("people", person.id, entrant=new)
            was_last_member = len(snapshot.members(old)) == 1
            if was_last_member and snapshot.versions_of(old) and not snapshot.is_closed:
                self._versions.withdraw(old)
            self._remove_if_empty(old)

    def remove(self, person: Person) -> None:
        """Remove one member. This cannot be undone."""
        with self._database.transaction() as snapshot:
            self._database.update("people", person.id, removed=True, token=None)
            self._remove_if_empty(snapshot.entrants[person.entrant])

    def _remove_if_empty(self, entrant: Entrant) -> None:
        snapshot = self._database.snapshot()
        if not (snapshot.members(entrant) or snapshot.versions_of(entrant)):
            self._entrants.remove(entrant)


def _check_not_removed(person: Person) -> None:
    if person.removed:
        raise Refused(HTTPStatus.CONFLICT, f"{person.name} has been removed.")
