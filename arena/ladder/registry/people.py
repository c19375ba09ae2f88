"""People: their links, and which entrant each belongs to."""

import json
from collections.abc import Iterable, Mapping
from http import HTTPStatus

from arena.ladder.registry import names, tokens
from arena.ladder.registry.database import Database
from arena.ladder.registry.entrants import Entrants
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, Person


class People:
    def __init__(self, database: Database, entrants: Entrants) -> None:
        self._database = database
        self._entrants = entrants

    def join(self, text: str) -> str:
        """Enter alone under a name of one's choice, and return the token."""
        with self._database.changing() as snapshot:
            name = names.allowed(text, snapshot.by_name)
            (entrant,) = self._entrants.add([name])
            return self.give_token(self.add(entrant, name))

    def invite(self, wanted: Iterable[str]) -> dict[str, str]:
        """A token for each name. If one name is refused, nobody is invited."""
        with self._database.changing():
            return {names.tidy(text): self.join(text) for text in wanted}

    def add(
        self,
        entrant: int,
        name: str,
        roster_id: str = "",
        email: str = "",
        columns: Mapping[str, str] | None = None,
    ) -> int:
        """Add a member without a link, within a transaction, and return their id."""
        return self._database.insert(
            "people",
            entrant=entrant,
            name=name,
            listed_as=name,
            roster_id=roster_id,
            email=email,
            columns=json.dumps(columns or {}),
        )

    def give_token(self, person: int) -> str:
        """Make a token the person's only one, within a transaction."""
        token = tokens.new_token()
        self._database.update("people", person, token=tokens.hashed(token))
        return token

    def reissue(self, person: Person) -> str:
        with self._database.changing() as snapshot:
            _check_present(snapshot.people[person.id])
            return self.give_token(person.id)

    def revoke(self, person: Person) -> None:
        with self._database.changing():
            self._database.update("people", person.id, token=None)

    def move(self, person: Person, to: Entrant | None) -> None:
        """To another entrant, or with None to enter alone. Their link stays, and the bots do."""
        with self._database.changing() as snapshot:
            person = snapshot.people[person.id]
            _check_present(person)
            old = snapshot.entrants[person.entrant]
            if (to and to.id == old.id) or not (to or old.team):
                return
            if not to:
                (new,) = self._entrants.add([names.distinct(person.name, snapshot.by_name)])
            elif to.house or snapshot.entrants[to.id].removed:
                raise Refused(HTTPStatus.CONFLICT, f"{to.name} cannot have members.")
            else:
                new = to.id
                self._database.update("entrants", new, team=True)
            self._database.update("people", person.id, entrant=new)
            self._remove_if_empty(old)

    def remove(self, person: Person) -> None:
        """One member, for good."""
        with self._database.changing() as snapshot:
            self._database.update("people", person.id, removed=True, token=None)
            self._remove_if_empty(snapshot.entrants[person.entrant])

    def _remove_if_empty(self, entrant: Entrant) -> None:
        snapshot = self._database.snapshot()
        if not (snapshot.members(entrant) or snapshot.versions_of(entrant)):
            self._entrants.remove(entrant)


def _check_present(person: Person) -> None:
    if person.removed:
        raise Refused(HTTPStatus.CONFLICT, f"{person.name} has been removed.")
