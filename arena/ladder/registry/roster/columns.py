"""A roster's columns. One is taken by a known heading, or because the organiser picks it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from arena.errors import ConfigError, suggest
from arena.ladder.registry.names import tidy
from arena.ladder.registry.roster.headings import Role, is_email, normalise, role_of
from arena.spreadsheets import Row, Sheet

_HEADER_SEARCH_ROWS = 30
_NAME_ROLES = Role.FULL_NAME, Role.NAME, Role.FIRST_NAME, Role.LAST_NAME
_PARTICIPANT = r"(?i)(part[ie]cipante?|teilnehmer([/:*]in)?|deelnemer|uczestnik) ?\d+"
_NUMBER = r"\w?[\d.,]+"
_MARK = r"\d+[.,]0+"
_SPREADSHEET_ERROR = r"#n/?[a-z]|#\S+[!?]"  # such as #N/A, #NV and #REF!
_NO_VALUE = re.compile(rf"(?i)\W*(n/?a|none|null|0+|)\W*|{_SPREADSHEET_ERROR}")


@dataclass(frozen=True)
class ColumnChoice:
    """The columns that the organiser has picked, by heading or by number."""

    names: Sequence[str] = ()
    teams: str | None = None  # None to go by the headings, or empty for no column
    id: str | None = None  # likewise
    has_headings: bool = False  # even if none of them is known


class Columns:
    """Which of a roster's columns holds what. Each is an index from 0, or None if there is none."""

    def __init__(self, sheets: Sequence[Sheet], label: str, choice: ColumnChoice) -> None:
        self.label = label
        self.sheet = max(sheets, key=_most_headings)
        self.other_sheets = [sheet.title for sheet in sheets if sheet is not self.sheet]
        rows = _tidy_rows(self.sheet)
        self.header = _find_header(rows, choice)
        start = self.header.number if self.header else 0
        self.titles = [row for row in rows if row.number < start]
        self.rows = [row for row in rows if row.number > start]
        width = max((len(row.cells) for row in rows), default=0)
        self.headings: list[str] = []  # made unique
        self._roles: list[Role | None] = []
        for number, cell in enumerate(self.header.cells if self.header else [""] * width, 1):
            heading = cell or f"column {number}"
            self.headings.append(f"{heading} ({number})" if heading in self.headings else heading)
            self._roles.append(role_of(cell))
        self._filled = [n for n in range(len(self.headings)) if self.values(n)]

        self.logins = self._headed(Role.LOGIN)  # they stand in for a name that is missing
        self.email = self._find_email()
        self.name = [self._resolve(text) for text in choice.names] or self._find_name()
        self.id = self._find_id() if choice.id is None else None
        if choice.id:
            self.id = self._resolve(choice.id)
        self.teams = self._resolve(choice.teams) if choice.teams else None
        self.bot_name = self.shared_teams = None
        if not choice.names:
            self.bot_name = next(iter(self._with_names(Role.BOT_NAME)), None)
        if not choice.names and choice.teams is None:  # then a team's members share one link
            teams = (n for n in self._headed(Role.TEAM) if not self._holds(n, _MARK))
            self.shared_teams = next(teams, None)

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

    def _has_own_addresses(self, column: int) -> bool:
        values = self.values(column)
        is_own = column in self.logins or len(set(values)) == len(values)
        return is_own and all(map(is_email, values))

    def _find_email(self) -> int | None:
        """The column headed as addresses, or else the only one with a different one in each row."""
        found = self._headed(Role.EMAIL)[:1] or list(filter(self._has_own_addresses, self._filled))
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
        """The columns of this role, but for those of numbers, such as an assignment "Bot"."""
        return [n for n in self._headed(role) if not self._holds(n, _NUMBER)]

    def _holds(self, column: int, pattern: str) -> bool:
        """Whether most of a column's values match."""
        matches = [bool(re.fullmatch(pattern, value)) for value in self.values(column)]
        return 2 * sum(matches) > len(matches)

    def _resolve(self, text: str) -> int:
        """The column that the organiser means by a heading or a number. The site sends "#1"."""
        numbers = [str(n + 1) for n in range(len(self.headings))]
        for spelling, spellings in (
            (text, [f"#{number}" for number in numbers]),
            (text, self.headings),
            (normalise(text), list(map(normalise, self.headings))),
            (text, numbers),
        ):
            if spelling in spellings:
                return spellings.index(spelling)
        raise ConfigError(f'{self.label} has no column "{text}". {suggest(text, self.headings)}')


def has_value(cell: str) -> bool:
    return not _NO_VALUE.fullmatch(cell)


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


def _count_headings(row: Row) -> int:
    return len({role_of(cell) for cell in row.filled} - {None})


def _most_headings(sheet: Sheet) -> int:
    return max(map(_count_headings, sheet.rows[:_HEADER_SEARCH_ROWS]), default=0)


def _find_header(rows: list[Row], choice: ColumnChoice) -> Row | None:
    """The row near the top with the most headings that are picked or known."""
    top = rows[:_HEADER_SEARCH_ROWS]
    picked = {normalise(text) for text in (*choice.names, choice.teams, choice.id) if text}
    picked = {text for text in picked if not text.isdigit()}

    def score(row: Row) -> tuple[int, int, bool, int]:
        found = len(picked.intersection(map(normalise, row.filled)))
        return found, _count_headings(row), not row.filled[0].endswith(":"), len(row.filled)

    def could_be_header(row: Row) -> bool:
        found, known, *_ = score(row)
        if found or known != 1:
            return bool(found or known)
        # One known word alone may be somebody's name, or their team's, or a title.
        if any(role_of(cell) in _NAME_ROLES for cell in row.filled):
            return not any(map(is_email, row.filled))
        return row is max(top, key=lambda other: len(other.filled))

    header = max(filter(could_be_header, top), key=score, default=None)
    if not header and choice.has_headings:
        return max(top, key=lambda row: len(row.filled), default=None)
    return header
