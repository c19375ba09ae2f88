"""A roster's columns. One is taken by a known heading, or because the organiser picks it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from arena.errors import ConfigError, suggest
from arena.ladder.registry.names import tidy
from arena.ladder.registry.roster.headings import Role, has_value, is_email, normalise, role_of
from arena.spreadsheets import Row, Sheet, find_column

_HEADER_SEARCH_ROWS = 30
_NAME_ROLES = Role.FULL_NAME, Role.NAME, Role.FIRST_NAME, Role.LAST_NAME
_PARTICIPANT = r"(?i)(part[ie]cipante?|teilnehmer([/:*]in)?|deelnemer|uczestnik) ?\d+"
_NUMBER = r"\w?[\d.,]+"
_MARK = r"\d+[.,]0+|(?i:pass|fail|(in)?complete)"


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
