"""Entrants: adding them, and the organiser's changes to them."""

from collections.abc import Container, Sequence

from arena.ladder.registry import admission, names
from arena.ladder.registry.database import Database
from arena.ladder.registry.settings import Settings
from arena.ladder.registry.snapshot import Entrant


class Entrants:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings

    def add(self, new_names: Sequence[str], teams: Container[str] = ()) -> list[int]:
        """Add entrants without members, and return their ids. The names must be free."""
        with self._database.transaction() as snapshot:
            admission.check_entrant_limit(snapshot, len(new_names))
            keys = set(snapshot.by_key)
            added = []
            for name in new_names:
                key = _unused_key(name, keys)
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
            admission.check_renaming(snapshot, entrant)
            name = names.validate(text, snapshot.by_name.keys() - {entrant.name})
            self._database.update("entrants", entrant.id, name=name)
            for person in snapshot.members(entrant):
                if not (entrant.team or person.roster_id or person.email):
                    self._database.update("people", person.id, name=name)

    def hide(self, entrant: Entrant, hidden: bool) -> None:
        """Hide or show an entrant. A final that has ended must then be worked out again."""
        with self._database.transaction() as snapshot:
            if hidden != snapshot.entrants[entrant.id].hidden:
                self._database.update("entrants", entrant.id, hidden=hidden)
                self._settings.invalidate_final()

    def remove(self, entrant: Entrant) -> None:
        """Remove an entrant and its members. This cannot be undone."""
        with self._database.transaction() as snapshot:
            self._database.update("entrants", entrant.id, removed=True)
            self._settings.invalidate_final()
            for person in snapshot.members(entrant):
                self._database.update("people", person.id, removed=True, token=None)


def _unused_key(name: str, used: set[str]) -> str:
    key = name
    number = 1
    while key in used:
        number += 1
        key = f"{name} #{number}"
    return key
