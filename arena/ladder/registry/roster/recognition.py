"""Which of a roster's people the ladder knows already, and what their rows add to them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from arena.ladder.registry.roster.columns import has_value
from arena.ladder.registry.roster.headings import Role, normalise, role_of
from arena.ladder.registry.roster.listing import ListedPerson, Listing
from arena.ladder.registry.snapshot import Person, RegistrySnapshot

_ID_ROLES = Role.ID, Role.LOGIN


class Recognition:
    """The ladder's people, as the rows of a roster are compared with them."""

    def __init__(self, snapshot: RegistrySnapshot, listed: Sequence[ListedPerson]) -> None:
        self._entrants = snapshot.entrants
        self._index: dict[str, list[Person]] = defaultdict(list)
        for person in snapshot.people.values():
            for key in self._ids(person) | set(map(name_key, self._names(person))):
                self._index[key].append(person)

        pairs = [
            (evidence, position, person)
            for position, one in enumerate(listed)
            for person in self._similar(one)
            if (evidence := self._evidence(one, person))
        ]
        self.known: dict[int, Person] = {}  # by position in the list
        self._found: set[int] = set()
        for _, position, person in sorted(pairs, key=lambda pair: pair[0], reverse=True):
            if position not in self.known and person.id not in self._found:
                self.known[position] = person
                self._found.add(person.id)

    def possible_double(self, one: ListedPerson) -> Person | None:
        """Someone whose id or address a new row has. Less will do if the roster lacks them."""
        own_ids = _keys(filter(_is_telling, identifiers(one)))
        for person in self._similar(one):
            is_lacking = not (person.removed or person.id in self._found)
            if is_lacking or own_ids & self._ids(person):
                return person
        return None

    def _evidence(self, one: ListedPerson, person: Person) -> tuple[int, ...]:
        """How surely the row is this person, for sorting. It is empty if they may be two."""
        ids = self._ids(person)
        entrant = self._entrants[person.entrant]
        has_name = name_key(one.name) in map(name_key, self._names(person))
        has_exact_name = one.name in self._names(person)
        has_address = bool(one.email) and id_key(one.email) in ids
        has_id = bool(ids & _keys(_cells(one)) - {id_key(one.email)})
        has_telling_id = bool(ids & _keys(filter(_is_telling, identifiers(one))))
        shares_a_word = set(name_key(one.name).split()) & set(name_key(person.listed_as).split())
        goes_by_login = one.name in identifiers(one) or id_key(person.listed_as) in ids
        addresses_differ = one.email and person.email and not has_address
        facts = has_name + has_address + has_id
        if not (
            facts > 1
            or (has_telling_id and (shares_a_word or goes_by_login))
            or (has_address and not ids_differ(one, person))
            or (has_exact_name and not (addresses_differ or ids_differ(one, person)))
        ):
            return ()
        is_in_team = one.team in (entrant.key, entrant.name)
        return facts, has_address, has_name, has_id, is_in_team, has_exact_name, not person.removed

    def _similar(self, one: ListedPerson) -> list[Person]:
        keys = _keys(_cells(one)) | {name_key(one.name)}
        found = {person for key in keys for person in self._index.get(key, [])}
        return sorted(found, key=lambda person: person.id)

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


def heading_of_ids(listing: Listing, known: dict[int, Person], people: Iterable[Person]) -> str:
    """The heading under which a roster has the kind of id that the ladder has, if it does."""
    with_ids = [(person.columns, person) for person in people if person.roster_id]
    if listing.replaces_ids or not with_ids:
        return listing.id_heading
    listed = [(listing.people[n].columns, one) for n, one in known.items() if one.roster_id]
    rows = listed or with_ids
    agreeing = Counter(
        heading
        for cells, person in rows
        for heading, cell in cells.items()
        if id_key(cell) == id_key(person.roster_id)
    )
    headings = [listing.id_heading, *(text for one in listing.people[:1] for text in one.columns)]
    return next((text for text in headings if 2 * agreeing[text] >= len(rows)), "")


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


def name_key(name: str) -> str:
    """A name for comparing, in which "Roy, Zoë" is "Zoe Roy"."""
    return " ".join(sorted(normalise(name).split()))


def _cells(one: ListedPerson) -> list[str]:
    """The cells that may be an id. Outside the columns of ids, a short number is only a mark."""
    return [*identifiers(one), *filter(_is_telling, one.columns.values())]


def _is_telling(cell: str) -> bool:
    """Whether it is too long to be a row's number or a mark."""
    return not re.fullmatch(r"\d{1,3}([.,]\d+)?", cell)


def _keys(cells: Iterable[str]) -> set[str]:
    return set(map(id_key, cells)) - {""}
