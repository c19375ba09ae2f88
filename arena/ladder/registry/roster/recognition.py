"""Which of a roster's people the ladder knows already, and what their rows add to them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from arena.ladder.registry.roster.headings import Role, has_value, role_of
from arena.ladder.registry.roster.listing import ListedPerson
from arena.ladder.registry.snapshot import Person, RegistrySnapshot
from arena.spreadsheets import words

_ID_ROLES = Role.ID, Role.LOGIN
_SHORT_NUMBER = re.compile(r"\d{1,3}([.,]\d+)?")  # may be only a row's number, or a mark


class Recognition:
    """The ladder's people, as the rows of a roster are compared with them."""

    def __init__(self, snapshot: RegistrySnapshot, listed: Sequence[ListedPerson]) -> None:
        self._entrants = snapshot.entrants
        self._index: dict[str, list[Person]] = defaultdict(list)
        for person in snapshot.people.values():
            for key in self._ids(person) | set(map(_name_key, self._names(person))):
                self._index[key].append(person)
        pairs = [(n, person) for n, one in enumerate(listed) for person in self.similar(one)]
        evidence = {(n, person): self._evidence(listed[n], person) for n, person in pairs}
        surest_first = sorted(filter(evidence.get, pairs), key=evidence.__getitem__)[::-1]
        self.known: dict[int, Person] = {}  # by position in the list
        for position, person in surest_first:
            if position not in self.known and person not in self.known.values():
                self.known[position] = person

    def _evidence(self, one: ListedPerson, person: Person) -> tuple[int, ...]:
        """How surely the row is this person, as a sort key. It is empty if that is in doubt."""
        ids, names = self._ids(person), self._names(person)
        has_name = _name_key(one.name) in map(_name_key, names)
        has_address = id_key(one.email) in ids
        has_id = bool(ids & _row_keys(one) - {id_key(one.email)})
        agreeing = has_name + has_address + has_id
        shared_words = set(words(one.name)) & set(words(person.listed_as))
        has_like_name = shared_words or id_key(person.listed_as) in ids
        is_known_by_id = has_like_name and ids & _long_keys(identifiers(one))
        is_undisputed = has_address or (one.name in names and not (one.email and person.email))
        if agreeing < 2 and not is_known_by_id and (ids_differ(one, person) or not is_undisputed):
            return ()
        entrant = self._entrants[person.entrant]
        has_entrant = (one.team or one.name) in (entrant.key, entrant.name)
        return agreeing, has_address, not person.removed, has_entrant, one.name in names, -one.row

    def similar(self, one: ListedPerson) -> list[Person]:
        """The people whose name the row has, or whose id or address it has in any column."""
        keys = [*sorted(_row_keys(one)), _name_key(one.name)]
        return list(dict.fromkeys(person for key in keys for person in self._index.get(key, [])))

    def _ids(self, person: Person) -> set[str]:
        entrant = self._entrants[person.entrant]
        is_a_team = entrant.team and person.listed_as == entrant.key  # with one member's cells
        return _keys([person.roster_id, person.email] if is_a_team else identifiers(person))

    def _names(self, person: Person) -> list[str]:
        entrant = self._entrants[person.entrant]
        return [person.listed_as, person.name, *([] if entrant.team else [entrant.name])]


def identifiers(person: Person | ListedPerson) -> list[str]:
    """All the ids and addresses that rosters have given for a person, as they were written."""
    roles = *_ID_ROLES, Role.EMAIL
    cells = [cell for heading, cell in person.columns.items() if role_of(heading) in roles]
    return list(dict.fromkeys(filter(has_value, [person.roster_id, person.email, *cells])))


def updated(person: Person, one: ListedPerson, replace_id: bool) -> Person:
    """The person with what their row adds. An id is kept: a spreadsheet may drop its zeros."""
    is_replaced = replace_id and ids_differ(one, person)
    columns = dict(person.columns)
    for heading, cell in one.columns.items():
        outdated = "", id_key(cell), id_key(person.roster_id) if is_replaced else ""
        # Two platforms' ids may have one heading, and a gradebook may go by either.
        while role_of(heading) in _ID_ROLES and id_key(columns.get(heading, "")) not in outdated:
            heading += "*"
        if cell or not heading.endswith("*"):
            columns[heading] = cell
    roster_id = one.roster_id if is_replaced else person.roster_id or one.roster_id
    return replace(person, roster_id=roster_id, email=one.email or person.email, columns=columns)


def ids_differ(one: ListedPerson, person: Person) -> bool:
    return len(_keys([one.roster_id, person.roster_id])) > 1


def id_key(text: str) -> str:
    """An id or address for comparing, without the zeros and `.0` that a spreadsheet may change."""
    return text.casefold().removesuffix(".0").lstrip("0")


def _name_key(name: str) -> str:
    """A name for comparing, in which "Roy, Zoë" is "Zoe Roy"."""
    return " ".join(sorted(words(name)))


def _row_keys(one: ListedPerson) -> set[str]:
    return _keys(identifiers(one)) | _long_keys(one.columns.values())


def _long_keys(cells: Iterable[str]) -> set[str]:
    return _keys(cell for cell in cells if not _SHORT_NUMBER.fullmatch(cell))


def _keys(cells: Iterable[str]) -> set[str]:
    return set(map(id_key, cells)) - {""}
