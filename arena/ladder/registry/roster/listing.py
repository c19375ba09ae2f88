"""The people of a roster. Each of its rows is one of them, or is skipped for a stated reason."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from statistics import median
from typing import NamedTuple

from arena.errors import ConfigError
from arena.ladder.registry.names import MAX_NAME
from arena.ladder.registry.roster import headings
from arena.ladder.registry.roster.columns import Columns, has_value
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
        text = f'"{one_line(self.text, 60)}"'
        return f"{f'Row {self.row} ({text})' if self.row else text} is skipped: {self.reason}."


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
    people = []
    first_rows: dict[str, int] = {}
    found = [_person_in(row, columns) for row in columns.rows]
    ids_are_usual = 3 * sum(bool(one.roster_id or one.email) for one in found) > len(found)
    for row, one in zip(columns.rows, found, strict=True):
        reason = _reason_to_skip(row, one, columns, ids_are_usual)
        identity = one.roster_id or one.email
        repeated = "is also in row"
        if columns.shared_teams is not None and one.team:
            one = replace(one, name=one.team, roster_id="", email="")
            identity, repeated = one.team, "has one link, in row"
        if identity and not reason:
            first = first_rows.setdefault(f"{identity.casefold()} {repeated}", row.number)
            reason = f"{identity} {repeated} {first}" if first < row.number else ""
        if reason:
            skipped.append(_skip(row, reason))
        else:
            people.append(one)
    if not people:
        why = f" {skipped[-1]}" if skipped else ""
        raise ConfigError(
            f'{columns.label} has no names. Put one on each line, or in a column "name".{why}'
        )
    notes = [*_warnings(people, columns, ids_are_usual), *_team_warnings(people, columns)]
    id_heading = "" if columns.id is None else columns.headings[columns.id]
    return Listing(people, skipped, notes, id_heading, has_members=columns.teams is not None)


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
    email = value(columns.email) if headings.is_email(value(columns.email)) else ""
    team = value(columns.teams) or value(columns.shared_teams)
    team = "" if headings.is_no_team(team) else team
    cells = {text: row.cell(n) for n, text in enumerate(columns.headings) if [n] != columns.name}
    bot_name = value(columns.bot_name)
    one = ListedPerson(name, row.number, roster_id, email, team, bot_name, cells)
    one = with_address_apart(one)
    names = one.name, bot_name, *map(value, columns.logins), value(columns.shared_teams)
    return replace(one, name=next((x for x in names if x and not headings.is_email(x)), name))


def _reason_to_skip(row: Row, one: ListedPerson, columns: Columns, ids_are_usual: bool) -> str:
    name = one.name
    if columns.header and row.filled == columns.header.filled:
        return "it repeats the headings"
    if any(row.cells[len(columns.headings) :]):
        return "it has more cells than there are headings. Put a name with a comma in quotes"
    if not name:
        return "it has no name"
    if any(map(headings.is_email, (name, one.team, one.bot_name))):
        return "an address stands in the place of a name, and would become public"
    if headings.is_test_student(name):
        return "it is the platform's test student"
    if one.email:
        return ""
    is_login = name == one.roster_id and name.isalnum() and len(name) > 3
    is_only_cell = ids_are_usual and len(row.filled) == 1 and not is_login
    is_heading = headings.role_of(name) in (headings.Role.NAME, headings.Role.FULL_NAME)
    if headings.is_label(name) or is_heading or (is_only_cell and re.search(r":|\d\d", name)):
        return "it is a title, a total or a label, and not a person"
    if one.roster_id:
        return ""
    if is_only_cell and len(columns.name) > 1:
        return "it has only part of a name, and no id or address"
    return f"a name has at most {MAX_NAME} characters" if len(name) > MAX_NAME else ""


def _skip(row: Row, reason: str) -> Skipped:
    return Skipped(row.number, ", ".join(row.filled), reason)


def _warnings(people: list[ListedPerson], columns: Columns, ids_are_usual: bool) -> Iterator[str]:
    """Warnings about what was accepted, but may not be what the organiser meant."""
    if columns.other_sheets:
        others = ", ".join(f'"{title}"' for title in columns.other_sheets)
        yield f'Only the sheet "{columns.sheet.title}" was read, and not {others}.'
    roles = [headings.role_of(columns.headings[n]) for n in columns.name]
    if roles in ([headings.Role.FIRST_NAME], [headings.Role.LAST_NAME]):
        yield f'The names are from "{columns.headings[columns.name[0]]}" alone.'
    if ids_are_usual and columns.shared_teams is None:
        for one in people:
            if not (one.roster_id or one.email):
                yield f'Row {one.row} has no id or address. See that "{one.name}" is a person.'
    with_digits = [one for one in people if re.search(r"\d{3}", one.name)]
    if not ids_are_usual and 3 * len(with_digits) < len(people):
        for one in with_digits:
            yield f'Row {one.row} may be a title. See that "{one.name}" is a person.'


def _team_warnings(people: list[ListedPerson], columns: Columns) -> Iterator[str]:
    if columns.teams is None:
        return
    for text in dict.fromkeys(row.cell(columns.teams) for row in columns.rows):
        if headings.is_no_team(text) or (headings.normalise(text) and not has_value(text)):
            yield f'"{text}" is not taken for a team, so its people enter alone.'
    sizes = Counter(one.team.casefold() for one in people if one.team)
    if 1 < len(sizes) == sizes.total() <= len(people) / 2:
        yield "No team has a second member. Write a team's name in the row of each of its members."
    # Words for "no team" that are not known make one large team.
    spellings = {one.team.casefold(): one.team for one in people}
    for team, size in sizes.most_common(1):
        if size > 2 * median(sizes.values()):
            yield f'"{spellings[team]}" has {size} members, more than most. See that it is a team.'
