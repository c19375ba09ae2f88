"""What a later roster changes in a person whom the ladder knows."""

from dataclasses import replace

from arena.ladder.registry.roster.gradebooks import gradebook_id
from arena.ladder.registry.roster.listing import ListedPerson, id_key
from arena.ladder.registry.snapshot import Person


def updated(person: Person, listed: ListedPerson, replace_id: bool) -> Person:
    """The person with what their row says. An id is kept: a spreadsheet may drop its zeros."""
    roster_id = person.roster_id or listed.roster_id
    if replace_id and ids_differ(listed, person):
        roster_id = listed.roster_id
    columns = person.columns | listed.columns
    # Another platform's roster may also have a column "ID", which must not pass for Canvas's.
    canvas_id = gradebook_id(listed.columns, "canvas") or gradebook_id(person.columns, "canvas")
    if canvas_id and "ID" in columns:
        columns["ID"] = canvas_id
    return replace(person, roster_id=roster_id, email=listed.email or person.email, columns=columns)


def identifiers(person: Person) -> list[str]:
    """All that a gradebook may know the person by."""
    in_gradebooks = [gradebook_id(person.columns, gradebook) for gradebook in ("moodle", "canvas")]
    return [person.roster_id, person.email, *in_gradebooks]


def ids_differ(listed: ListedPerson, person: Person) -> bool:
    both_have_one = bool(listed.roster_id and person.roster_id)
    return both_have_one and id_key(listed.roster_id) != id_key(person.roster_id)
