"""The people of a roster. Each of its rows is one of them, or is skipped for a stated reason."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from statistics import median
from typing import NamedTuple

from arena.ladder.registry.names import MAX_NAME
from arena.ladder.registry.roster import headings
from arena.ladder.registry.roster.columns import Columns, has_value
from arena.ladder.registry.roster.sheet import Row, roster_error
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
    has_members: bool = False  # a row is a member of a team, with a link of their own
    replaces_ids: bool = False  # its ids take the place of those that people have


def list_people(columns: Columns, how_to_pick: str) -> Listing:
    """The people in a roster's rows.

    `how_to_pick` is for an error message: it tells the organiser how to pick the column of names.
    """
    sheet = columns.sheet
    has_names = columns.name or columns.logins or columns.bot_name is not None
    if columns.rows and columns.width > 1 and not has_names and columns.shared_teams is None:
        raise roster_error(
            f"{sheet.label} has several columns, and it is not clear which has the names. "
            f'Head that one "name", or {how_to_pick}.'
        )
    start = columns.header.number if columns.header else 0
    skipped = [_skip(row, "it is above the headings") for row in sheet.rows if row.number < start]
    people = []
    first_row_of_team: dict[str, int] = {}
    first_row_of_person: dict[str, int] = {}
    rows_and_people = [(row, _person_in(row, columns)) for row in columns.rows]
    identified = sum(bool(person.roster_id or person.email) for _, person in rows_and_people)
    ids_are_usual = 3 * identified > len(rows_and_people)
    for row, person in rows_and_people:
        reason = _reason_to_skip(row, person, columns, ids_are_usual)
        if not reason and columns.shared_teams is not None and person.team:
            person = replace(person, name=person.team, roster_id="", email="")
            first = first_row_of_team.setdefault(person.team.casefold(), row.number)
            reason = f"{person.team} has one link, in row {first}" if first < row.number else ""
        elif not reason and (person.roster_id or person.email):
            identity = person.roster_id or person.email
            first = first_row_of_person.setdefault(identity.casefold(), row.number)
            reason = f"{identity} is also in row {first}" if first < row.number else ""
        if reason:
            skipped.append(_skip(row, reason))
        else:
            people.append(person)
    if not people:
        why = f" {skipped[-1]}" if skipped else ""
        raise roster_error(
            f'{sheet.label} has no names. Put one on each line, or in a column headed "name".{why}'
        )
    notes = [*sheet.notes, *_warnings(people, columns, ids_are_usual)]
    return Listing(people, skipped, notes, has_members=columns.teams is not None)


def _warnings(people: list[ListedPerson], columns: Columns, ids_are_usual: bool) -> Iterator[str]:
    """Warnings about rows that were accepted, but may not be what the organiser meant."""
    if len(columns.name) == 1:
        heading = columns.headings[columns.name[0]]
        if headings.role_of(heading) in (headings.Role.FIRST_NAME, headings.Role.LAST_NAME):
            yield f'The names are from "{heading}" alone, which seems to be only a part of them.'
    if ids_are_usual and columns.shared_teams is None:
        for one in people:
            if not (one.roster_id or one.email):
                yield f'Row {one.row} has no id or address. See that "{one.name}" is a person.'
    with_digits = [one for one in people if re.search(r"\d{3}", one.name)]
    if columns.width == 1 and not ids_are_usual and 3 * len(with_digits) < len(people):
        for one in with_digits:
            yield f'Row {one.row} may be a title. See that "{one.name}" is a person.'
    if columns.teams is not None:
        yield from _team_warnings(people, [row.cell(columns.teams) for row in columns.rows])


def _team_warnings(people: list[ListedPerson], cells: list[str]) -> Iterator[str]:
    for text in dict.fromkeys(filter(_has_letter_or_digit, cells)):
        if headings.is_no_team(text) or not has_value(text):
            yield f'"{text}" is not taken for a team, so its people enter alone.'
    sizes = Counter(one.team.casefold() for one in people if one.team)
    if 1 < len(sizes) == sizes.total() <= len(people) / 2:
        yield "No team has a second member. Write a team's name in the row of each of its members."
    # Words for "no team" that are not known make one large team.
    spellings = {one.team.casefold(): one.team for one in people}
    for team, size in sizes.most_common(1):
        if size > 2 * median(sizes.values()):
            yield f'"{spellings[team]}" has {size} members, more than most. See that it is a team.'


def id_key(roster_id: str) -> str:
    """An id for comparing, without the leading zeros and `.0` that a spreadsheet may change."""
    return roster_id.casefold().removesuffix(".0").lstrip("0")


def _person_in(row: Row, columns: Columns) -> ListedPerson:
    def value(column: int | None) -> str:
        return row.cell(column) if has_value(row.cell(column)) else ""

    name = " ".join(filter(_has_letter_or_digit, map(row.cell, columns.name)))
    email = value(columns.email) if headings.is_email(value(columns.email)) else ""
    name_and_email = _NAME_AND_EMAIL.fullmatch(name)  # as a mail program writes them
    cells = {heading: row.cell(n) for n, heading in enumerate(columns.headings)}
    if name_and_email:
        name = name_and_email[1].strip('"')
        email = name_and_email[2]
        cells["email"] = email
    if len(columns.name) == 1:
        del cells[columns.headings[columns.name[0]]]

    team = value(columns.teams) or value(columns.shared_teams)
    if headings.is_no_team(team):
        team = ""
    bot_name = value(columns.bot_name)
    if not name or headings.is_email(name):
        others = [bot_name, *map(value, columns.logins), value(columns.shared_teams)]
        name = next((text for text in others if text and not headings.is_email(text)), name)

    roster_id = headings.participant_number(value(columns.id)) or value(columns.id)
    if re.fullmatch(r"\d[.,]\d+E\+\d+", roster_id):
        raise roster_error(
            f"{columns.sheet.label}, row {row.number}: a spreadsheet has shortened the id to "
            f"{roster_id}. Export the roster again, and give it as it is, or save it as .xlsx."
        )
    return ListedPerson(name, row.number, roster_id, email, team, bot_name, cells)


def _has_letter_or_digit(text: str) -> bool:
    return any(map(str.isalnum, text))


def _reason_to_skip(row: Row, person: ListedPerson, columns: Columns, ids_are_usual: bool) -> str:
    """The reason to skip this row, if there is one."""
    name = person.name
    if columns.header and row.filled == columns.header.filled:
        return "it repeats the headings"
    if any(row.cells[columns.width :]):
        return "it has more cells than there are headings. Put a name with a comma in quotes"
    if not name:
        return "it has no name"
    if any(map(headings.is_email, (name, person.team, person.bot_name))):
        return "an address stands in the place of a name, and would become public"
    if headings.is_test_student(name):
        return "it is the platform's test student"
    if person.email:
        return ""
    is_login = name == person.roster_id and name.isalnum() and len(name) > 3
    is_only_cell = ids_are_usual and len(row.filled) == 1 and not is_login
    is_heading = headings.role_of(name) in (headings.Role.NAME, headings.Role.FULL_NAME)
    if headings.is_label(name) or is_heading or (is_only_cell and re.search(r":|\d\d", name)):
        return "it is a title, a total or a label, and not a person"
    if person.roster_id:
        return ""
    has_one_part = len(columns.name) > 1 and sum(bool(row.cell(n)) for n in columns.name) == 1
    if ids_are_usual and has_one_part:
        return "it has only part of a name, and no id or address"
    if len(name) > MAX_NAME:
        return f"a name has at most {MAX_NAME} characters"
    return ""


def _skip(row: Row, reason: str) -> Skipped:
    return Skipped(row.number, ", ".join(row.filled), reason)
