"""Which row of a roster has the headings, and which columns have the names, ids and teams."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from arena.errors import suggest
from arena.ladder.registry.roster.headings import Role, is_email, normalise, role_of
from arena.ladder.registry.roster.sheet import (
    HEADER_SEARCH_ROWS,
    Row,
    Sheet,
    count_headings,
    roster_error,
)

_UNMISTAKABLE_ROLES = Role.FULL_NAME, Role.NAME, Role.FIRST_NAME, Role.LAST_NAME
_SPREADSHEET_ERROR = r"#n/?[a-z]|#\S+[!?]"  # such as #N/A, #NV and #REF!
_NO_VALUE = re.compile(rf"(?i)\W*(n/?a|none|null|0+|)\W*|{_SPREADSHEET_ERROR}")


@dataclass(frozen=True)
class ColumnChoice:
    """The columns that the organiser has picked, by heading or by number. The rest are guessed."""

    names: Sequence[str] = ()
    teams: str | None = None  # None to guess, or empty for no column
    id: str | None = None  # None to guess, or empty for no column
    has_headings: bool = False  # even if none of them is known


class Columns:
    """Which of a roster's columns holds what. Each is an index from 0, or None if there is none."""

    def __init__(self, sheet: Sheet, choice: ColumnChoice) -> None:
        self.sheet = sheet
        self._choice = choice
        self.header = _find_header(sheet.rows, choice)
        start = self.header.number if self.header else 0
        self.rows = [row for row in sheet.rows if row.number > start]
        self.width = max((len(row.cells) for row in sheet.rows), default=0)
        if self.header:
            self.width = len(self.header.cells)

    @cached_property
    def headings(self) -> list[str]:
        """The heading of each column, made unique."""
        found: list[str] = []
        for column in range(self.width):
            heading = (self.header and self.header.cell(column)) or f"column {column + 1}"
            found.append(f"{heading} ({column + 1})" if heading in found else heading)
        return found

    @cached_property
    def name(self) -> list[int]:
        """The columns of a person's name, in order. The list is empty if they are not clear."""
        if self._choice.names:
            return [self._resolve(text) for text in self._choice.names]
        if not self.header:
            filled = [n for n in range(self.width) if self.values(n)]
            rest = [n for n in filled if n != self.email] or filled
            return rest if len(rest) == 1 else []
        return self._name_from_headings()

    @cached_property
    def logins(self) -> list[int]:
        """Columns that stand in for a name that is missing."""
        return self._with_role(Role.LOGIN)

    @cached_property
    def bot_name(self) -> int | None:
        return None if self._choice.names else self._first_with_role(Role.BOT_NAME)

    @cached_property
    def teams(self) -> int | None:
        """The column of teams whose members each have a link."""
        return self._resolve(self._choice.teams) if self._choice.teams else None

    @cached_property
    def shared_teams(self) -> int | None:
        """The column of teams that share one link each. It is used only if nothing is picked."""
        is_unpicked = self._choice.teams is None and not self._choice.names
        return self._first_with_role(Role.TEAM) if is_unpicked else None

    @cached_property
    def email(self) -> int | None:
        """The column of emails. Cells count before headings, since a login is often an email."""
        counts = {n: len(set(filter(is_email, self.values(n)))) for n in range(self.width)}
        likely = [n for n in counts if 2 * counts[n] > len(self.values(n))]
        if not likely:
            return self._first_with_role(Role.EMAIL)
        return max(likely, key=lambda n: (counts[n], n in self._with_role(Role.EMAIL)))

    @cached_property
    def id(self) -> int | None:
        """The column of ids. Of several it is the fullest, since platforms leave some empty."""
        if self._choice.id is not None:
            return self._resolve(self._choice.id) if self._choice.id else None
        numbered = [n for n in self._with_role(Role.PERSON) if self._is_numbers(n)]
        likely = self._with_role(Role.ID) + numbered + self.logins
        return max(likely, key=lambda n: len(self.values(n)), default=None)

    def values(self, column: int) -> list[str]:
        return [row.cell(column) for row in self.rows if has_value(row.cell(column))]

    def _name_from_headings(self) -> list[int]:
        def column_of(role: Role) -> list[int]:
            return self._with_role(role)[:1]

        if column_of(Role.FULL_NAME):
            return column_of(Role.FULL_NAME)
        first = column_of(Role.FIRST_NAME)
        last = column_of(Role.INFIX) + column_of(Role.LAST_NAME) + column_of(Role.SECOND_LAST_NAME)
        name = column_of(Role.NAME)
        if len(self._with_role(Role.NAME)) > 1 and not (first or last):
            return []
        if name and not self._mostly_lacks(name[0], first or last[-1:]):
            return name
        if first and column_of(Role.LAST_NAME):
            return first + last
        if name:  # it has the part that no other column has
            return first + last + name if first else name + last
        for column in self._with_role(Role.PERSON):
            if not self._is_numbers(column) and column != self.email:
                return [column]
        return first + last

    def _mostly_lacks(self, whole: int, parts: list[int]) -> bool:
        """Whether a column headed "name" mostly lacks the part that another column has."""
        pairs = [(row.cell(whole), row.cell(part)) for row in self.rows for part in parts]
        lacking = [normalise(part) not in normalise(name) for name, part in pairs if part]
        return 2 * sum(lacking) > len(lacking)

    def _is_numbers(self, column: int) -> bool:
        values = self.values(column)
        return 2 * sum(bool(re.fullmatch(r"\w?\d+", value)) for value in values) > len(values)

    def _with_role(self, role: Role) -> list[int]:
        cells = self.header.cells if self.header else []
        return [n for n, cell in enumerate(cells) if role_of(cell) is role and self.values(n)]

    def _first_with_role(self, role: Role) -> int | None:
        return next(iter(self._with_role(role)), None)

    def _resolve(self, text: str) -> int:
        """The column that the organiser means by a heading or a number."""
        positions = [f"#{column + 1}" for column in range(self.width)]  # as the site picks them
        if text in positions:
            return positions.index(text)
        if text in self.headings:
            return self.headings.index(text)
        for column, heading in enumerate(self.headings):
            if normalise(text) in (normalise(heading), str(column + 1)):
                return column
        message = f'{self.sheet.label} has no column "{text}". {suggest(text, self.headings)}'
        raise roster_error(message)


def has_value(cell: str) -> bool:
    return not _NO_VALUE.fullmatch(cell)


def _find_header(rows: list[Row], choice: ColumnChoice) -> Row | None:
    """The row near the top with the most headings. Titles stand above it."""
    picked = {normalise(text) for text in (*choice.names, choice.teams, choice.id) if text}
    picked = {text for text in picked if not text.isdigit()}

    def count_picked(row: Row) -> int:
        return len(picked.intersection(map(normalise, row.filled)))

    def could_be_header(row: Row) -> bool:
        if count_picked(row) or count_headings(row) > 1:
            return True
        if not count_headings(row) or any(map(is_email, row.filled)):
            return False
        # One word alone may be somebody's name, or their team's.
        is_unmistakable = any(role_of(cell) in _UNMISTAKABLE_ROLES for cell in row.filled)
        above = rows[: rows.index(row)]
        return is_unmistakable or all(len(other.filled) < len(row.filled) for other in above)

    def score(row: Row) -> tuple[int, int, bool, int]:
        is_caption = row.filled[0].endswith(":")
        return count_picked(row), count_headings(row), not is_caption, len(row.filled)

    found = max(filter(could_be_header, rows[:HEADER_SEARCH_ROWS]), key=score, default=None)
    if found and len(found.filled) == 1 and not count_picked(found):
        below = [row for row in rows if row.number > found.number]
        if len(found.cells) == 1 and any(len(row.cells) > 1 for row in below):
            found = None  # a title, over headings that are not known
    if not found and choice.has_headings:
        return max(rows[:HEADER_SEARCH_ROWS], key=lambda row: len(row.filled), default=None)
    return found
