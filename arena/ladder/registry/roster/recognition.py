"""Which of a roster's people the ladder knows already: by id, by address, or else by name."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from arena.ladder.registry.roster.headings import normalise
from arena.ladder.registry.roster.listing import ListedPerson, id_key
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
    match(lambda one: one.name, names_of, is_in_same_team)
    match(lambda one: one.name, names_of, _nothing_differs)
    return found


def _confirms_id(one: ListedPerson, person: Person) -> bool:
    """Whether two with the same id are one person. A short id may be only a row's number."""
    if one.email and one.email.lower() == person.email.lower():
        return True
    new = set(normalise(one.name).split())
    old = set(normalise(person.listed_as).split())
    is_row_number = one.roster_id.isdigit() and len(one.roster_id) < 4
    return new == old or not is_row_number


def _confirms_email(one: ListedPerson, person: Person) -> bool:
    """Whether two with the same email are one person."""
    return normalise(one.name) == normalise(person.listed_as) or not _ids_differ(one, person)


def _nothing_differs(one: ListedPerson, person: Person) -> bool:
    emails_differ = one.email and person.email and one.email.lower() != person.email.lower()
    return not (emails_differ or _ids_differ(one, person))


def _ids_differ(one: ListedPerson, person: Person) -> bool:
    both = one.roster_id and person.roster_id
    return bool(both) and id_key(one.roster_id) != id_key(person.roster_id)
