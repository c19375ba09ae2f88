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

    def add(self, wanted: Sequence[str], teams: Container[str] = ()) -> list[int]:
        """Add entrants without members, and return their ids. The names must be free."""
        with self._database.changing() as snapshot:
            admission.check_size(snapshot, len(wanted))
            keys = set(snapshot.by_key)
            added = []
            for name in wanted:
                key = _unused_key(name, keys)
                keys.add(key)
                facts = {"key": key, "name": name, "house": False, "team": name in teams}
                added.append(self._database.insert("entrants", **facts))
            return added

    def rename(self, entrant: Entrant, text: str) -> None:
        """Someone who enters alone is renamed too, unless a roster says who they are."""
        with self._database.changing() as snapshot:
            entrant = snapshot.entrants[entrant.id]
            if names.tidy(text) == entrant.name:
                return
            admission.check_renaming(snapshot, entrant)
            name = names.allowed(text, snapshot.by_name.keys() - {entrant.name})
            self._database.update("entrants", entrant.id, name=name)
            for person in snapshot.members(entrant):
                if not (entrant.team or person.roster_id or person.email):
                    self._database.update("people", person.id, name=name)

    def hide(self, entrant: Entrant, hidden: bool) -> None:
        """A final that has ended is withdrawn at once, until it has been worked out again."""
        with self._database.changing() as snapshot:
            if hidden != snapshot.entrants[entrant.id].hidden:
                self._database.update("entrants", entrant.id, hidden=hidden)
                self._settings.note_final("")

    def remove(self, entrant: Entrant) -> None:
        """For good, and its members with it."""
        with self._database.changing() as snapshot:
            self._database.update("entrants", entrant.id, removed=True)
            self._settings.note_final("")
            for person in snapshot.members(entrant):
                self._database.update("people", person.id, removed=True, token=None)


def _unused_key(name: str, used: set[str]) -> str:
    key = name
    number = 1
    while key in used:
        number += 1
        key = f"{name} #{number}"
    return key
