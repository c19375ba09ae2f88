"""The people of a roster. Each of its rows is one of them, or is skipped for a stated reason."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from arena.errors import ConfigError
from arena.ladder.registry.names import MAX_NAME
from arena.ladder.registry.roster import headings
from arena.ladder.registry.roster.columns import Columns
from arena.ladder.registry.roster.headings import has_value, is_email, is_private
from arena.spreadsheets import Row
from arena.text import one_line

_NAME_AND_EMAIL = re.compile(r"([^@]+?)[ ,]*[ <(]([^\s<(@]+@[^\s>)]+)[>)]?[,;]?")


@dataclass(frozen=True)
class ListedPerson:
    """Someone to invite."""

    name: str
    row: int = 0  # 0 for a name that was typed
    roster_id: str = ""
    email: str = ""
    team: str = ""
    bot_name: str = ""  # for the ranking, if not their own
    columns: dict[str, str] = field(default_factory=dict)


class Skipped(NamedTuple):
    row: int
    text: str
    reason: str

    def __str__(self) -> str:
        return f'Row {self.row} ("{one_line(self.text, 60)}") is skipped: {self.reason}.'


@dataclass(frozen=True)
class Listing:
    people: list[ListedPerson]
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    id_heading: str = ""
    has_members: bool = False  # a row is a member of a team, with a link of their own
    replaces_ids: bool = False  # its ids take the place of those that people have


def list_people(columns: Columns, how_to_pick: str) -> Listing:
    """The people in a roster's rows. `how_to_pick` tells how to pick the column of names."""
    stand_ins = {*columns.logins, columns.bot_name, columns.shared_teams} - {None}
    if columns.rows and len(columns.headings) > 1 and not (columns.name or stand_ins):
        first_row = (columns.header or columns.rows[0]).cells
        shown = ", ".join(f'{n} "{cell}"' for n, cell in enumerate(first_row, 1))
        raise ConfigError(
            f"{columns.label} has several columns, and it is not clear which has the names: "
            f'{one_line(shown)}. Head that one "name", or {how_to_pick}.'
        )
    skipped = [_skip(row, "it is above the headings") for row in columns.titles]
    people: dict[str | int, ListedPerson] = {}
    for row in columns.rows:
        one = _person_in(row, columns)
        reason = _reason_to_skip(row, one, columns)
        identity, repeated = one.roster_id or one.email, "is also in row"
        if columns.shared_teams is not None and one.team:
            one = replace(one, name=one.team, roster_id="", email="")
            identity, repeated = one.team, "has one link, in row"
        key = f"{identity.casefold()} {repeated}" if identity else row.number
        if reason or key in people:
            skipped.append(_skip(row, reason or f"{identity} {repeated} {people[key].row}"))
        else:
            people[key] = one
    if not people:
        why = str(skipped[-1]) if skipped else 'Put one on each line, or in a column "name".'
        raise ConfigError(f"{columns.label} has no names. {why}")
    found = list(people.values())
    id_heading = "" if columns.id is None else columns.headings[columns.id]
    return Listing(found, skipped, _notes(found, columns), id_heading, columns.teams is not None)


def with_address_apart(one: ListedPerson) -> ListedPerson:
    """The person, with a name such as "Sam Roe <sam@example.org>" split in two."""
    found = _NAME_AND_EMAIL.fullmatch(one.name[:500])
    if not found:
        return one
    columns = one.columns | {"email": found[2]}
    return replace(one, name=found[1].strip('"'), email=found[2], columns=columns)


def _person_in(row: Row, columns: Columns) -> ListedPerson:
    def value(column: int | None) -> str:
        return row.cell(column) if has_value(row.cell(column)) else ""

    roster_id = value(columns.id)
    if re.fullmatch(r"\d[.,]\d+E\+\d+", roster_id):
        raise ConfigError(
            f"{columns.label}, row {row.number}: a spreadsheet has shortened the id to "
            f"{roster_id}. Export the roster again, and give it as it is, or save it as .xlsx."
        )
    name = " ".join(filter(headings.normalise, map(row.cell, columns.name)))
    if roster_id and [columns.headings[n] for n in columns.name] == ["Student"]:  # as in Canvas
        name = " ".join(name.split(", ", 1)[::-1])
    email = value(columns.email) if is_email(value(columns.email)) else ""
    team = value(columns.teams) or value(columns.shared_teams)
    team = "" if headings.is_no_team(team) else team
    cells = {text: row.cell(n) for n, text in enumerate(columns.headings) if [n] != columns.name}
    one = ListedPerson(name, row.number, roster_id, email, team, value(columns.bot_name), cells)
    one = with_address_apart(one)
    logins = [login for login in map(value, columns.logins) if not re.search(r"\d{3}", login)]
    names = one.name, one.bot_name, *logins, value(columns.shared_teams)
    return replace(one, name=next((x for x in names if x and not is_email(x)), name))


def _reason_to_skip(row: Row, one: ListedPerson, columns: Columns) -> str:
    if columns.header and all(row.cell(n) == columns.header.cell(n) for n in columns.name or [0]):
        return "it repeats the headings"
    if any(row.cells[len(columns.headings) :]):
        return "it has more cells than there are headings. Put a name with a comma in quotes"
    if not one.name:
        return "it has no name that could be public"
    if not one.email and headings.is_label(one.name):
        return "it is a title, a total or the platform's own row"
    if any(map(is_private, (one.name, one.team, one.bot_name))):
        return "an address or an id in a name would become public. Give it a column of its own"
    if len(row.filled) == 1 and len(columns.name) > 1 and not (one.roster_id or one.email):
        return "it has only part of a name, and no id or address"
    is_title = len(one.name) > MAX_NAME and not (one.roster_id or one.email)
    return f"a name has at most {MAX_NAME} characters" if is_title else ""


def _skip(row: Row, reason: str) -> Skipped:
    return Skipped(row.number, ", ".join(row.filled), reason)


def _notes(people: list[ListedPerson], columns: Columns) -> list[str]:
    """What was accepted, but may not be what the organiser meant."""
    notes = [f'The sheet "{title}" was not read.' for title in columns.other_sheets]
    bare = [one for one in people if not (one.roster_id or one.email)]
    if len(bare) < len(people) and columns.shared_teams is None:
        notes += [f'Row {one.row} has no id or address. Is "{one.name}" a person?' for one in bare]
    for text in dict.fromkeys(row.cell(columns.teams) for row in columns.rows):
        if headings.is_no_team(text) or (headings.normalise(text) and not has_value(text)):
            notes.append(f'"{text}" is not taken for a team, so its people enter alone.')
    return notes
