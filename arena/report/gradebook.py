"""A platform's own gradebook file, with the marks filled into one column."""

import math
import re
from collections import Counter
from typing import NamedTuple

from arena.errors import ConfigError
from arena.report.gradebook_rows import RowFinder, is_worksheet
from arena.report.mark_table import name_and_entrant
from arena.spreadsheets import BINARY, Row, read_sheets, words
from arena.text import count, one_line
from arena.tournament.results.marks import MarkSheet

# The lists for the organiser.
NO_ROW = "No row was found, so enter these by hand"
SEVERAL = "More than one match, so enter these by hand"
TOO_HIGH = "Above the row's maximum, so left alone"
TO_CHECK = "Matched by only a name, an id or an address, so check these"
CHANGED = "Changed"
NO_MARK = "No mark, so left alone"
OTHER_ROWS = "Other rows, left alone"
_TITLES = NO_ROW, SEVERAL, TOO_HIGH, TO_CHECK, CHANGED, NO_MARK, OTHER_ROWS
_DECIMAL = re.compile(r"-?\d+([.,])\d\d?")


class Gradebook:
    """A CSV file with a line of headings, as a platform has exported it."""

    def __init__(self, data: bytes, label: str) -> None:
        if data.startswith(BINARY):
            raise ConfigError(f"{label} is not text. Export the gradebook as CSV, or as text.")
        self.label = label
        self._data = data
        (self._sheet,) = read_sheets(data, label)
        rows = [row for row in self._sheet.rows if row.filled]
        start = next((n for n, row in enumerate(rows) if len(row.filled) > 1), len(rows))
        if len(rows) < start + 2:
            raise ConfigError(f"{label} is not a gradebook: it needs headings, and rows of people.")
        self.header, *self.rows = rows[start:]
        self.headings = [cell.strip() for cell in self.header.cells]
        # Marks get the file's own sign. An English Moodle would read 1,3 as 1.
        decimals = (_DECIMAL.fullmatch(cell) for row in self.rows for cell in row.cells)
        self.decimal_sign = "," if {found[1] for found in decimals if found} == {","} else "."

    def certain_column(self, assignment: str) -> int | None:
        """The one column that the file itself shows to be for these marks, if there is one."""
        headings = [heading.casefold() for heading in self.headings]

        def is_for_marks(column: int, heading: str) -> bool:
            # In any language, Moodle's "Grade" comes before "Last modified (grade)".
            is_dated = any(later.endswith(f"({heading})") for later in headings[column:])
            in_canvas = re.fullmatch(rf"{re.escape(assignment.casefold())} \(\d+\)", heading)
            is_free = heading in ("grade", "mark") and not any(r.cell(column) for r in self.rows)
            return bool((is_dated and is_worksheet(self.rows)) or in_canvas or is_free)

        found = [n for n, heading in enumerate(headings) if is_for_marks(n, heading)]
        return found[0] if len(found) == 1 else None

    def maximum_column(self, column: int) -> int | None:
        """The next column, if it has each row's highest mark, as in a Moodle worksheet."""
        is_moodles = is_worksheet(self.rows) and column == self.certain_column("")
        return column + 1 if is_moodles or "max" in self.header.cell(column + 1).lower() else None

    def with_cells(self, column: int, texts: dict[int, str]) -> bytes:
        """The file with these texts in a column, by the row's number. All other bytes stay."""
        sheet = self._sheet
        text = self._data.decode(sheet.encoding).removeprefix(sheet.preamble)
        # A CSV writer would change the quotes of other cells, so the text is only cut and joined.
        between = re.escape(sheet.separator)
        cell = rf'(?>(?: *"(?:[^"]|"")*")?[^{between}\r\n]*)'
        line = rf"((?:{cell}{between}){{,{column}}})({cell})((?:{between}{cell})*(?:\r\n?|\n|$))"
        pieces = [sheet.preamble]
        for row, (before, own, after) in zip(sheet.rows, re.findall(line, text), strict=False):
            if row.number in texts:
                padding = sheet.separator * (column + 1 - len(row.cells))
                own = (padding and own + padding) + _quoted(texts[row.number], sheet.separator)
            pieces += before, own, after
        data = "".join(pieces).encode(sheet.encoding, "replace")
        again = read_sheets(data, self.label, sheet.encoding)[0].rows
        wanted = [texts.get(row.number, row.cell(column)) for row in sheet.rows]
        if [row.cell(column) for row in again] != wanted:
            problem = "cannot take the marks, for its encoding or a stray quote"
            raise ConfigError(f'{self.label} {problem}. Save it as "CSV UTF-8".')
        return data


class Filling(NamedTuple):
    """What filling in one column does."""

    cells: dict[int, str]  # to be written, by the row's number
    lists: dict[str, list[str]]  # for the organiser, by title

    @property
    def is_complete(self) -> bool:
        """Whether every mark has found its cell."""
        return not (self.lists[NO_ROW] or self.lists[SEVERAL] or self.lists[TOO_HIGH])

    @property
    def counts(self) -> str:
        changed = count(len(self.lists[CHANGED]), "existing mark")
        return f"It fills {count(len(self.cells), 'cell')}, and so changes {changed}."


def fill(gradebook: Gradebook, sheet: MarkSheet, column: int) -> Filling:
    """Work out which cell gets which mark. Nothing is written."""
    finder = RowFinder(gradebook.header, gradebook.rows, [marked.person for marked in sheet.rows])
    matches = [(marked, finder.find(marked.person)) for marked in sheet.rows]
    if not any(match.rows for _, match in matches):
        raise ConfigError(
            f"No row of {gradebook.label} matches anyone by id, address or group. "
            "Is it this class's, with names, from the platform that the ids came from?"
        )
    is_read_only = any(words(row.cell(column)) == ["read", "only"] for row in gradebook.rows)
    if is_read_only or finder.identifies(column):
        problem = "is read only" if is_read_only else "says who is who"
        raise ConfigError(f'The column "{gradebook.headings[column]}" {problem}. Choose another.')
    definite = [match.rows for _, match in matches if len(match.rows) == 1 or match.is_group]
    claims = Counter(row for rows in definite for row in rows)
    cells, lists = filling = Filling({}, {title: [] for title in _TITLES})
    marks: dict[Row, str] = {}
    for marked, match in matches:
        person, mark = marked.person, str(marked.mark)
        who = name_and_entrant(person.name, person.entrant)
        who += f", id {person.id}" if person.id else ""
        if marked.mark is None:
            lists[NO_MARK].append(who)
        elif not match.rows:
            lists[NO_ROW].append(f"{who}: {mark}")
        elif match.rows not in definite or any(claims[row] > 1 for row in match.rows):
            numbers = " and ".join(f"row {row.number}" for row in sorted(match.rows))
            lists[SEVERAL].append(f"{who}: {mark} ({numbers})")
        else:
            lists[TO_CHECK] += [f"{who}: {_label(row)}" for row in match.rows if not match.is_sure]
            if _DECIMAL.fullmatch(mark):
                mark = re.sub("[.,]", gradebook.decimal_sign, mark)
            marks |= dict.fromkeys(match.rows, mark)
    matched = {row for _, match in matches for row in match.rows}
    maximum = gradebook.maximum_column(column)
    for row in gradebook.rows:
        old = row.cell(column).strip()
        new = marks.get(row, old)
        if row not in matched:
            lists[SEVERAL if finder.lists_a_group(row) else OTHER_ROWS].append(_label(row))
        elif row in marks and _number(new) > _number(row.cell(maximum)):
            lists[TOO_HIGH].append(f"{_label(row)}: {new} of {row.cell(maximum)}")
        elif old != new and _number(old) != _number(new):
            cells[row.number] = new
            if old not in ("", "-", "Needs Grading"):  # no mark, in Moodle and in Blackboard
                lists[CHANGED].append(f"{_label(row)}: from {one_line(old, 40)} to {new}")
    return filling


def _number(text: str) -> float:
    """The value of 50 or 50,00. Other text is NaN, which no number equals or exceeds."""
    return float(text.replace(",", ".")) if re.fullmatch(r"-?\d+([.,]\d+)?", text) else math.nan


def _label(row: Row) -> str:
    return f"Row {row.number} ({one_line(', '.join(row.filled[:3]).strip(), 80)})"


def _quoted(text: str, separator: str) -> str:
    return '"' + text.replace('"', '""') + '"' if separator in text or '"' in text else text
