"""A platform's own gradebook file, with the marks filled into one column."""

import re
from collections import Counter
from dataclasses import dataclass, field

from arena.errors import ConfigError
from arena.report.gradebook_rows import RowFinder, is_worksheet
from arena.report.mark_table import name_and_entrant
from arena.spreadsheets import BINARY, Row, find_column, read_sheets
from arena.text import count, one_line
from arena.tournament.results.marks import MarkSheet

# The lists for the organiser.
NO_ROW = "No row was found, so enter these by hand"
SEVERAL = "More than one match, so enter these by hand"
TO_CHECK = "Matched by only a name, an id or an address, so check these"
CHANGED = "Changed"
NO_MARK = "No mark, so left alone"
OTHER_ROWS = "Other rows, left alone"
_TITLES = NO_ROW, SEVERAL, TO_CHECK, CHANGED, NO_MARK, OTHER_ROWS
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

    def column(self, choice: str) -> int | None:
        return find_column(self.headings, choice)

    def certain_column(self, assignment: str) -> int | None:
        """The one column that the file itself shows to be for these marks, if there is one."""
        headings = [heading.casefold() for heading in self.headings]
        is_moodles = is_worksheet(self.rows)

        def is_for_marks(column: int, heading: str) -> bool:
            # In any language, Moodle's "Grade" comes before "Last modified (grade)".
            if is_moodles and any(later.endswith(f"({heading})") for later in headings[column:]):
                return True
            if re.fullmatch(rf"{re.escape(assignment.casefold())} \(\d+\)", heading):  # Canvas's
                return True
            return heading in ("grade", "mark") and not any(row.cell(column) for row in self.rows)

        found = [n for n, heading in enumerate(headings) if is_for_marks(n, heading)]
        return found[0] if len(found) == 1 else None

    def decimal_sign(self) -> str:
        """The file's own. An English Moodle would read 1,3 as 1."""
        decimals = (_DECIMAL.fullmatch(cell) for row in self.rows for cell in row.cells)
        return "," if {found[1] for found in decimals if found} == {","} else "."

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


@dataclass
class Filling:
    """What filling in one column does."""

    cells: dict[int, str] = field(default_factory=dict)  # to be written, by the row's number
    lists: dict[str, list[str]] = field(default_factory=lambda: {title: [] for title in _TITLES})

    @property
    def is_complete(self) -> bool:
        """Whether every mark has found its row."""
        return not (self.lists[NO_ROW] or self.lists[SEVERAL])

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
    if finder.identifies(column):
        heading = gradebook.headings[column]
        raise ConfigError(f'The column "{heading}" says who is who. Choose the one for the marks.')
    definite = [match.rows for _, match in matches if len(match.rows) == 1 or match.is_group]
    claims = Counter(row for rows in definite for row in rows)
    sign = gradebook.decimal_sign()
    filling = Filling()
    lists = filling.lists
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
            mark = re.sub("[.,]", sign, mark) if _DECIMAL.fullmatch(mark) else mark
            marks |= dict.fromkeys(match.rows, mark)
    matched = {row for _, match in matches for row in match.rows}
    for row in gradebook.rows:
        old = row.cell(column).strip()
        if row not in matched:
            lists[OTHER_ROWS].append(_label(row))
        elif row in marks and _value(old) != _value(marks[row]):
            filling.cells[row.number] = marks[row]
            if old not in ("", "-", "Needs Grading"):  # no mark, in Moodle and in Blackboard
                lists[CHANGED].append(f"{_label(row)}: from {one_line(old, 40)} to {marks[row]}")
    return filling


def _value(mark: str) -> str | float:
    """A mark in a form in which 50 and 50,00 are equal."""
    is_number = re.fullmatch(r"-?\d+([.,]\d+)?", mark)
    return float(mark.replace(",", ".")) if is_number else mark


def _label(row: Row) -> str:
    return f"Row {row.number} ({one_line(', '.join(row.filled[:3]).strip(), 80)})"


def _quoted(text: str, separator: str) -> str:
    return '"' + text.replace('"', '""') + '"' if separator in text or '"' in text else text
