"""Which of a roster's people the ladder knows already: by id, by address, or else by name."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from arena.ladder.registry.roster.headings import Role, normalise, role_of
from arena.ladder.registry.roster.listing import ListedPerson, id_key
from arena.ladder.registry.roster.updates import ids_differ
from arena.ladder.registry.snapshot import Person, RegistrySnapshot


def recognise(listed: Sequence[ListedPerson], snapshot: RegistrySnapshot) -> dict[int, Person]:
    """The known people, by their positions in the list. Nobody is found twice."""
    found: dict[int, Person] = {}
    unmatched = dict(snapshot.people)

    def match(
        key: Callable[[ListedPerson], str],
        keys: Callable[[Person], Iterable[str]],
        confirms: Callable[[ListedPerson, Person], bool],
    ) -> None:
        """Pair up unmatched people where `key` is among `keys`, and `confirms` agrees."""
        index = defaultdict(list)
        for person in sorted(unmatched.values(), key=lambda person: person.removed):
            for text in filter(None, set(keys(person))):
                index[text].append(person)
        for position, one in enumerate(listed):
            for person in index.get(key(one), []):
                if position not in found and person.id in unmatched and confirms(one, person):
                    found[position] = unmatched.pop(person.id)

    def names_of(person: Person) -> list[str]:
        entrant = snapshot.entrants[person.entrant]
        return [person.listed_as, person.name, "" if entrant.team else entrant.name]

    def is_in_same_team(one: ListedPerson, person: Person) -> bool:
        entrant = snapshot.entrants[person.entrant]
        return one.team in (entrant.key, entrant.name) and _nothing_differs(one, person)

    match(
        lambda one: id_key(one.roster_id), lambda person: [id_key(person.roster_id)], _confirms_id
    )
    match(lambda one: one.email.lower(), lambda person: [person.email.lower()], _confirms_email)
    match(
        lambda one: name_key(one.name), lambda person: [name_key(person.listed_as)], _has_their_id
    )
    match(lambda one: one.name, names_of, is_in_same_team)
    match(lambda one: one.name, names_of, _nothing_differs)
    return found


def unlisted_people(snapshot: RegistrySnapshot, listed: Iterable[Person]) -> dict[str, Person]:
    """The people whom a roster does not have, by their addresses and by their names."""
    listed_ids = {person.id for person in listed}
    found = {}
    for person in snapshot.people.values():
        if not person.removed and person.id not in listed_ids:
            for key in filter(None, [person.email.lower(), name_key(person.listed_as)]):
                found[key] = person
    return found


def removed_people_called(name: str, snapshot: RegistrySnapshot) -> list[Person]:
    """Those who had this name and an id or address, and have not come back.

    Namesakes who entered alone are told apart by their entrants' names.
    """
    present = {identity(person) for person in snapshot.people.values() if not person.removed}
    by_entrant = {}
    by_own_name = {}
    for person in snapshot.people.values():
        if not identity(person) or identity(person) in present:
            continue
        entrant = snapshot.entrants[person.entrant]
        if entrant.name == name and not entrant.team:
            by_entrant[identity(person)] = person
        elif person.name == name:
            by_own_name[identity(person)] = person
    return list((by_entrant or by_own_name).values())


def identity(person: Person) -> str:
    return person.roster_id or person.email


def name_key(name: str) -> str:
    """A name for comparing, in which "Roy, Zoë" is "Zoe Roy"."""
    return " ".join(sorted(normalise(name).split()))


def _confirms_id(one: ListedPerson, person: Person) -> bool:
    """Whether two with the same id are one person. A short id may be only a row's number."""
    if one.email and one.email.lower() == person.email.lower():
        return True
    return name_key(one.name) == name_key(person.listed_as) or not _may_be_row_number(one.roster_id)


def _confirms_email(one: ListedPerson, person: Person) -> bool:
    """Whether two with the same email are one person."""
    has_same_name = name_key(one.name) == name_key(person.listed_as)
    return has_same_name or not ids_differ(one, person) or _has_their_id(one, person)


def _has_their_id(one: ListedPerson, person: Person) -> bool:
    """Whether any cell of the row has the person's id, as Canvas's "SIS User ID" does."""
    if not person.roster_id or _may_be_row_number(person.roster_id):
        return False
    return id_key(person.roster_id) in map(id_key, one.columns.values())


def _nothing_differs(one: ListedPerson, person: Person) -> bool:
    emails_differ = one.email and person.email and one.email.lower() != person.email.lower()
    return not (emails_differ or ids_differ(one, person))


def _may_be_row_number(roster_id: str) -> bool:
    return roster_id.isdigit() and len(roster_id) < 4


def identifiers(person: Person) -> list[str]:
    """All the ids and addresses that rosters have given for a person, as they were written."""
    roles = Role.ID, Role.LOGIN, Role.EMAIL
    cells = [cell for heading, cell in person.columns.items() if role_of(heading) in roles]
    return list(dict.fromkeys(filter(None, [person.roster_id, person.email, *cells])))
