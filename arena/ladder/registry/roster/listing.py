"""Reading a roster: which column holds what, and for each row a person or why it is skipped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from arena.errors import ConfigError, suggest
from arena.ladder.registry.names import MAX_NAME, tidy
from arena.ladder.registry.roster import headings
from arena.ladder.registry.roster.headings import Role, has_value, is_email, normalise, role_of
from arena.spreadsheets import Row, Sheet, find_column
from arena.text import one_line

_HEADER_SEARCH_ROWS = 30
_NAME_ROLES = Role.FULL_NAME, Role.NAME, Role.FIRST_NAME, Role.LAST_NAME
_PARTICIPANT = r"(?i)(part[ie]cipante?|teilnehmer([/:*]in)?|deelnemer|uczestnik) ?\d+"
_NUMBER = r"\w?[\d.,]+"
_MARK = r"\d+[.,]0+|(?i:pass|fail|(in)?complete)"
_NAME_AND_EMAIL = re.compile(r"([^@]+?)[ ,]*[ <(]([^\s<(@]+@[^\s>)]+)[>)]?[,;]?")


class ColumnChoice(NamedTuple):
    """The columns that the organiser has picked, by heading or by number."""

    names: Sequence[str] = ()
    teams: str | None = None  # None to go by the headings, or empty for no column
    id: str | None = None  # likewise
    has_headings: bool = False  # even if none of them is known


class Columns:
    """Which of a roster's columns holds what. Each is an index from 0, or None if there is none."""

    def __init__(self, sheets: Sequence[Sheet], label: str, choice: ColumnChoice) -> None:
        self.label = label
        self.sheet = max(sheets, key=lambda sheet: bool(_find_header(sheet.rows, choice)))
        self.other_sheets = [sheet.title for sheet in sheets if sheet is not self.sheet]
        rows = _tidy_rows(self.sheet)
        self.header = _find_header(rows, choice)
        start = self.header.number if self.header else 0
        self.titles = [row for row in rows if row.number < start]
        self.rows = [row for row in rows if row.number > start]
        width = max((len(row.cells) for row in rows), default=0)
        self.headings: list[str] = []  # made unique
        for number, cell in enumerate(self.header.cells if self.header else [""] * width, 1):
            heading = cell or f"column {number}"
            self.headings.append(f"{heading} ({number})" if heading in self.headings else heading)
        self._roles = list(map(role_of, self.header.cells if self.header else self.headings))
        self._filled = [n for n in range(len(self.headings)) if self.values(n)]

        self.logins = self._headed(Role.LOGIN)  # they stand in for a name that is missing
        self.email = self._find_email()
        self.name = list(map(self._pick, choice.names)) or self._find_name()
        own_id = self._find_id() if choice.id is None else None
        self.id = self._pick(choice.id) if choice.id else own_id
        self.teams = self._pick(choice.teams) if choice.teams else None
        self.bot_name = None if choice.names else min(self._with_names(Role.BOT_NAME), default=None)
        self.bots_or_marks = [] if choice.names else self._with_names(Role.BOT)
        teams = [] if choice.names or choice.teams is not None else self._headed(Role.TEAM)
        # Unless the teams' column is picked, a team's members share one link.
        self.shared_teams = next((n for n in teams if not self._holds(n, _MARK)), None)

    def values(self, column: int) -> list[str]:
        return [row.cell(column) for row in self.rows if has_value(row.cell(column))]

    def _find_name(self) -> list[int]:
        """The columns of a person's name, in order, or none if they are not certain."""
        if not self.header:
            rest = [n for n in self._filled if n != self.email] or self._filled
            return rest if len(rest) == 1 else []
        full, name, first, last = found = [self._with_names(role) for role in _NAME_ROLES]
        if any(len(columns) > 1 for columns in ([full] if full else found)):
            return []
        surname = self._headed(Role.INFIX) + last + self._headed(Role.SECOND_LAST_NAME)
        if full or (first and last):
            return full or first + surname
        if name and self._lacks(name[0], first + last):  # as in "Name;Vorname"
            return first + surname + name if first else name + surname
        whole = name or [n for n in self._with_names(Role.PERSON) if n != self.email]
        if whole:
            return whole if len(whole) == 1 else []
        # A column with an unknown heading may have the other part of the name.
        return first + surname if all(self._roles[n] for n in self._filled) else []

    def _lacks(self, whole: int, parts: list[int]) -> bool:
        """Whether a column headed "name" mostly lacks the part that another column has."""
        pairs = [(row.cell(whole), row.cell(part)) for row in self.rows for part in parts]
        lacking = [normalise(part) not in normalise(name) for name, part in pairs if part]
        return 2 * sum(lacking) > len(lacking)

    def _find_email(self) -> int | None:
        """The column headed as addresses, or else the only one with a different one in each row."""
        own = [n for n in self._filled if len(set(self.values(n))) == len(self.values(n))]
        unheaded = [n for n in {*own, *self.logins} if all(map(is_email, self.values(n)))]
        found = self._headed(Role.EMAIL)[:1] or unheaded
        return found[0] if len(found) == 1 else None

    def _find_id(self) -> int | None:
        """The fullest column of ids. A Moodle worksheet's numbers hold for one assignment only."""
        numbered = [n for n in self._headed(Role.PERSON) if self._holds(n, _NUMBER)]
        known = self._headed(Role.ID) + numbered + self.logins
        lasting = [n for n in known if not self._holds(n, _PARTICIPANT)]
        return max(lasting, key=lambda n: len(self.values(n)), default=None)

    def _headed(self, role: Role) -> list[int]:
        return [n for n in self._filled if self._roles[n] is role]

    def _with_names(self, role: Role) -> list[int]:
        """The columns of this role, but for those of numbers or marks."""
        return [n for n in self._headed(role) if not self._holds(n, f"{_MARK}|{_NUMBER}")]

    def _holds(self, column: int, pattern: str) -> bool:
        """Whether most of a column's values match."""
        matches = [bool(re.fullmatch(pattern, value)) for value in self.values(column)]
        return 2 * sum(matches) > len(matches)

    def _pick(self, text: str) -> int:
        if (column := find_column(self.headings, text)) is not None:
            return column
        raise ConfigError(f'{self.label} has no column "{text}". {suggest(text, self.headings)}')


def _tidy_rows(sheet: Sheet) -> list[Row]:
    """The rows that are not empty. In a plain list, "Sample, Ada" is one name."""
    rows = [row for row in sheet.rows if any(map(tidy, row.cells))]
    after_commas = [cell for row in rows for cell in row.cells[1:]]
    if rows and sheet.separator == "," and all(cell.startswith(" ") for cell in after_commas):
        header = _find_header(rows, ColumnChoice())
        few_are_split = 3 * sum(len(row.cells) > 1 for row in rows) <= len(rows)
        if len(header.cells) == 1 if header else few_are_split:
            rows = [Row(row.number, [",".join(row.cells)]) for row in rows]
    return [Row(row.number, list(map(tidy, row.cells))) for row in rows]


def _find_header(rows: list[Row], choice: ColumnChoice) -> Row | None:
    """The row near the top with the most headings that are picked or known."""
    top = [row for row in rows[:_HEADER_SEARCH_ROWS] if row.filled]
    picked = {normalise(text) for text in (*choice.names, choice.teams, choice.id) if text}
    picked = {text for text in picked if not text.isdigit()}
    widest = max(top, key=lambda row: len(row.filled), default=None)

    def score(row: Row) -> tuple[int, int, bool, int]:
        found = len(picked.intersection(map(normalise, row.filled)))
        roles = set(map(role_of, row.filled)) - {None}
        # One known word may be somebody's name, or their team's.
        known = len(roles) if len(roles) > 1 or row is widest or roles & {*_NAME_ROLES} else 0
        return found, known, not row.filled[0].endswith(":"), len(row.filled)

    found = [row for row in top if any(score(row)[:2]) and not any(map(is_email, row.filled))]
    return max(found, key=score, default=widest if choice.has_headings else None)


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
    name = " ".join(filter(normalise, map(row.cell, columns.name)))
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
    if any(map(headings.is_private, (one.name, one.team, one.bot_name))):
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
        if headings.is_no_team(text) or (normalise(text) and not has_value(text)):
            notes.append(f'"{text}" is not taken for a team, so its people enter alone.')
    return notes
