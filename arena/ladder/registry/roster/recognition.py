"""Which of a roster's people the ladder knows already, and what their rows add to them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from arena.ladder.registry.roster.headings import Role, has_value, role_of
from arena.ladder.registry.roster.listing import ListedPerson
from arena.ladder.registry.snapshot import Entrant, Person, RegistrySnapshot
from arena.spreadsheets import words

_ID_ROLES = Role.ID, Role.LOGIN
_SHORT_NUMBER = re.compile(r"\d{1,3}([.,]\d+)?")  # may be only a row's number, or a mark


class KnownPeople:
    """The ladder's people, to be looked up by the rows of a roster."""

    def __init__(self, snapshot: RegistrySnapshot) -> None:
        self._entrants = snapshot.entrants
        self._by_key: dict[str, list[Person]] = defaultdict(list)
        for person in snapshot.people.values():
            for key in self._ids(person) | set(map(_name_key, self._names(person))):
                self._by_key[key].append(person)

    def recognise(self, rows: Sequence[ListedPerson]) -> dict[int, Person]:
        """Who each known row is, by its position. A person goes to the row that fits best."""
        pairs = [(n, person) for n, row in enumerate(rows) for person in self.similar(row)]
        pairs = [(n, person) for n, person in pairs if self._is_same(rows[n], person)]
        pairs.sort(key=lambda pair: self._fit(rows[pair[0]], pair[1]))
        known: dict[int, Person] = {}
        for position, person in reversed(pairs):
            if position not in known and person not in known.values():
                known[position] = person
        return known

    def similar(self, row: ListedPerson) -> list[Person]:
        """The people whose name the row has, or whose id or address it has in any column."""
        keys = [*sorted(_possible_ids(row)), _name_key(row.name)]
        return list(dict.fromkeys(person for key in keys for person in self._by_key.get(key, [])))

    def _is_same(self, row: ListedPerson, person: Person) -> bool:
        """Whether the row is this person. It is, if it has any of these:

        - two of their name, their address and an id of theirs, in any column;
        - an id of theirs and a part of their name. An id of up to three digits is not enough;
        - their address, and no other id;
        - their exact name, and no other id or address.
        """
        ids = self._ids(person)
        has_part_of_name = set(words(row.name)) & set(words(person.listed_as))
        had_no_name = id_key(person.listed_as) in ids  # and so went by their login
        has_id = ids & _long_keys(identifiers(row))
        if self._agreements(row, person) >= 2 or (has_id and (has_part_of_name or had_no_name)):
            return True
        has_name_alone = row.name in self._names(person) and not (row.email and person.email)
        return (id_key(row.email) in ids or has_name_alone) and not ids_differ(row, person)

    def _agreements(self, row: ListedPerson, person: Person) -> int:
        """How many of these three the row has: their name, their address, and an id of theirs."""
        ids, address = self._ids(person), id_key(row.email)
        has_name = _name_key(row.name) in map(_name_key, self._names(person))
        return has_name + (address in ids) + bool(ids & (_possible_ids(row) - {address}))

    def _fit(self, row: ListedPerson, person: Person) -> tuple[int, ...]:
        """A sort key that is higher for a likelier pair."""
        entrant = self._entrants[person.entrant]
        has_address = id_key(row.email) in self._ids(person)
        has_entrant = (row.team or row.name) in (entrant.key, entrant.name)
        has_exact_name = row.name in self._names(person)
        tie_breaks = has_address, not person.removed, has_entrant, has_exact_name, -row.row
        return self._agreements(row, person), *tie_breaks

    def _ids(self, person: Person) -> set[str]:
        """The keys of their ids and addresses. A whole team's cells are only one member's."""
        is_team = is_whole_team(person, self._entrants[person.entrant])
        return _keys([person.roster_id, person.email] if is_team else identifiers(person))

    def _names(self, person: Person) -> list[str]:
        entrant = self._entrants[person.entrant]
        return [person.listed_as, person.name, *([] if entrant.team else [entrant.name])]


def is_whole_team(person: Person, entrant: Entrant) -> bool:
    """Whether the person stands for a team whose members share one link."""
    return entrant.team and person.listed_as == entrant.key


def identifiers(person: Person | ListedPerson) -> list[str]:
    """All the ids and addresses that rosters have given for a person, as they were written."""
    roles = *_ID_ROLES, Role.EMAIL
    cells = [cell for heading, cell in person.columns.items() if role_of(heading) in roles]
    return list(dict.fromkeys(filter(has_value, [person.roster_id, person.email, *cells])))


def updated(person: Person, row: ListedPerson, replace_id: bool) -> Person:
    """The person with what their row adds. An id is kept: a spreadsheet may drop its zeros."""
    is_replaced = replace_id and ids_differ(row, person)
    columns = dict(person.columns)
    for heading, cell in row.columns.items():
        # Two platforms' ids may have one heading. A gradebook may go by either, so both are kept.
        replaceable = "", id_key(cell), id_key(person.roster_id) if is_replaced else ""
        while role_of(heading) in _ID_ROLES and id_key(columns.get(heading, "")) not in replaceable:
            heading += "*"
        if cell or not heading.endswith("*"):
            columns[heading] = cell
    roster_id = row.roster_id if is_replaced else person.roster_id or row.roster_id
    return replace(person, roster_id=roster_id, email=row.email or person.email, columns=columns)


def ids_differ(row: ListedPerson, person: Person) -> bool:
    return len(_keys([row.roster_id, person.roster_id])) > 1


def id_key(text: str) -> str:
    """An id or address for comparing, without the zeros and `.0` that a spreadsheet may change."""
    return text.casefold().removesuffix(".0").lstrip("0")


def _name_key(name: str) -> str:
    """A name for comparing, in which "Roy, Zoë" is "Zoe Roy"."""
    return " ".join(sorted(words(name)))


def _possible_ids(row: ListedPerson) -> set[str]:
    return _keys(identifiers(row)) | _long_keys(row.columns.values())


def _long_keys(cells: Iterable[str]) -> set[str]:
    return _keys(cell for cell in cells if not _SHORT_NUMBER.fullmatch(cell))


def _keys(cells: Iterable[str]) -> set[str]:
    return set(map(id_key, cells)) - {""}
