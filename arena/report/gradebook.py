"""A platform's own gradebook file, with the marks filled into one column."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from arena.errors import ConfigError
from arena.report.gradebook_rows import RowFinder, is_worksheet
from arena.report.mark_table import name_and_entrant
from arena.spreadsheets import Row, read_sheets
from arena.text import count, one_line
from arena.tournament.results.marks import MarkSheet

_DECIMAL = re.compile(r"-?\d+([.,])\d\d?")


class Gradebook:
    """A CSV file with a line of headings, as a platform has exported it."""

    def __init__(self, data: bytes, label: str) -> None:
        self.label = label
        self._data = data
        self._sheet = read_sheets(data, label)[0]
        if not self._sheet.separator:
            raise ConfigError(f"{label} is a workbook. Export the gradebook as CSV, or as text.")
        rows = [row for row in self._sheet.rows if row.filled]
        start = next((n for n, row in enumerate(rows) if len(row.filled) > 1), len(rows))
        if len(rows) < start + 2:
            raise ConfigError(f"{label} is not a gradebook: it needs headings, and rows of people.")
        self.header, *self.rows = rows[start:]
        self.headings = [cell.strip() for cell in self.header.cells]

    def column(self, choice: str) -> int | None:
        """The column with this heading, or this number from 1, which may be written as #3."""
        wanted = choice.strip().casefold()
        found = [n for n, heading in enumerate(self.headings) if heading.casefold() == wanted]
        found = found or [n for n in range(len(self.headings)) if wanted.lstrip("#") == str(n + 1)]
        return found[0] if len(found) == 1 else None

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
        separator = sheet.separator
        text = self._data.removeprefix(sheet.bom).decode(sheet.encoding)
        # A CSV writer would change the quotes of other cells, so each cell is copied as it is.
        cell_and_end = rf'((?: *"(?:[^"]|"")*")?[^{re.escape(separator)}\r\n]*)(\r\n|.|\n|$)'
        cells = iter(re.findall(cell_and_end, text.removeprefix(sheet.preamble)))
        pieces = [sheet.preamble]
        wanted = []
        for row in sheet.rows:
            written = [next(cells, ("", "")) for _ in row.cells or [""]]
            line = [cell for cell, _ in written]
            values = row.cells
            if row.number in texts:
                line = _replaced(line, column, _quoted(texts[row.number], separator))
                values = _replaced(values, column, texts[row.number])
            pieces += [separator.join(line), written[-1][1]]
            wanted.append(Row(row.number, values))
        data = sheet.bom + "".join(pieces).encode(sheet.encoding, "replace")
        if read_sheets(data, self.label, sheet.encoding)[0].rows != wanted:
            problem = "cannot take the marks, for its encoding or a stray quote"
            raise ConfigError(f'{self.label} {problem}. Save it as "CSV UTF-8".')
        return data


@dataclass
class Filling:
    """What filling in one column does. The lists of people and rows are for the organiser."""

    column: int
    cells: dict[int, str] = field(default_factory=dict)  # to be written, by the row's number
    already_right: int = 0
    changed: list[str] = field(default_factory=list)
    by_name: list[str] = field(default_factory=list)
    no_row: list[str] = field(default_factory=list)
    several: list[str] = field(default_factory=list)
    no_mark: list[str] = field(default_factory=list)
    other_rows: list[str] = field(default_factory=list)

    @property
    def is_complete(self) -> bool:
        """Whether every mark has found its row."""
        return not (self.no_row or self.several)

    @property
    def counts(self) -> str:
        changed = count(len(self.changed), "existing mark")
        already = f" {count(self.already_right, 'cell')} had the mark already."
        counts = f"It fills {count(len(self.cells), 'cell')}, and so changes {changed}."
        return counts + already if self.already_right else counts

    def lists(self) -> Iterator[tuple[str, list[str]]]:
        titled = {
            "No row was found, so enter these by hand": self.no_row,
            "More than one match, so enter these by hand": self.several,
            "Changed": self.changed,
            "Matched by name alone": self.by_name,
            "No mark, so left alone": self.no_mark,
            "Other rows, left alone": self.other_rows,
        }
        return ((title, lines) for title, lines in titled.items() if lines)


def fill(gradebook: Gradebook, sheet: MarkSheet, column: int) -> Filling:
    """Work out which cell gets which mark. Nothing is written."""
    finder = RowFinder(gradebook.header, gradebook.rows, [marked.person for marked in sheet.rows])
    matches = [(marked, finder.find(marked.person)) for marked in sheet.rows]
    if not any(match.rows for _, match in matches):
        raise ConfigError(
            f"No row of {gradebook.label} matches anyone by id, address or group. "
            "Is it the export of this class, from the platform that the ids came from?"
        )
    if finder.identifies(column):
        heading = gradebook.headings[column]
        raise ConfigError(f'The column "{heading}" says who is who. Choose the one for the marks.')
    definite = [match for _, match in matches if len(match.rows) == 1 or match.by == "group"]
    claims = Counter(number for match in definite for number in match.rows)
    rows = {row.number: row for row in gradebook.rows}
    sign = gradebook.decimal_sign()
    filling = Filling(column)
    for marked, match in matches:
        person = marked.person
        who = name_and_entrant(person.name, person.entrant)
        who += f", id {person.id}" if person.id else ""
        if marked.mark is None:
            filling.no_mark.append(who)
        elif not match.rows:
            filling.no_row.append(f"{who}: {marked.mark}")
        elif match not in definite or any(claims[number] > 1 for number in match.rows):
            numbers = " and ".join(f"row {number}" for number in sorted(match.rows))
            filling.several.append(f"{who}: {marked.mark} ({numbers})")
        else:
            filling.by_name += [who] if match.by == "name" else []
            for number in sorted(match.rows):
                _enter(filling, rows[number], _with_sign(str(marked.mark), sign))
    matched = {number for _, match in matches for number in match.rows}
    filling.other_rows = [_label(row) for row in gradebook.rows if row.number not in matched]
    return filling


def _enter(filling: Filling, row: Row, mark: str) -> None:
    old = row.cell(filling.column).strip()
    if _value(old) == _value(mark):
        filling.already_right += 1
        return
    filling.cells[row.number] = mark
    if old not in ("", "-"):  # Moodle writes a dash for no mark
        filling.changed.append(f"{_label(row)}: from {one_line(old, 40)} to {mark}")


def _with_sign(mark: str, sign: str) -> str:
    return re.sub("[.,]", sign, mark) if _DECIMAL.fullmatch(mark) else mark


def _value(mark: str) -> str | float:
    """A mark in a form in which 50 and 50,00 are equal."""
    is_number = re.fullmatch(r"-?\d+([.,]\d+)?", mark)
    return float(mark.replace(",", ".")) if is_number else mark


def _label(row: Row) -> str:
    return f"Row {row.number} ({one_line(', '.join(row.filled[:2]).strip(), 80)})"


def _replaced(cells: list[str], column: int, text: str) -> list[str]:
    return [*cells[:column], *[""] * (column - len(cells)), text, *cells[column + 1 :]]


def _quoted(text: str, separator: str) -> str:
    return '"' + text.replace('"', '""') + '"' if separator in text or '"' in text else text
