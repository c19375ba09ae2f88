"""A roster's file as rows of text: a workbook, CSV with any separator, or a name on each line."""

import csv
import io
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from datetime import datetime
from http import HTTPStatus
from itertools import islice
from typing import Any, NamedTuple

from arena.decoding import decode, encoding_of
from arena.ladder.registry import names
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.roster.headings import role_of

MAX_BYTES = 1 << 20
MAX_ROWS = 10_000
HEADER_SEARCH_ROWS = 30  # rows among which the headings are looked for
_MAX_UNPACKED = 20 << 20
_MAX_COLUMNS = 500
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "mac_roman"]
_CENTRAL_EUROPEAN = re.compile(rb"(?i)nazwisko|jm\xe9no|vezet\xe9kn\xe9v|prenume")
_MERGED = re.compile(r'mergeCell ref="([A-Z]+\d+):([A-Z]+\d+)"')
_SENTINEL = "the end of the roster"  # added as a last row, which an unclosed quote swallows


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Sheet(NamedTuple):
    label: str  # the file's name
    rows: list[Row]  # without the empty ones
    notes: list[str]  # for the organiser, about guesses that were made in reading it


def read_sheet(data: bytes, label: str) -> Sheet:
    if len(data) > MAX_BYTES:
        raise roster_error(f"{label} is over the limit of 1 MB for a roster.")
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise _not_a_roster(label)
    sheet = _read_workbook(data, label) if data.startswith(b"PK\3\4") else _read_text(data, label)
    if len(sheet.rows) > MAX_ROWS:
        raise _too_long(label)
    return sheet


def roster_error(message: str) -> Refused:
    return Refused(HTTPStatus.BAD_REQUEST, message)


def _not_a_roster(label: str) -> Refused:
    return roster_error(f"{label} cannot be read as a roster. Save it as CSV, or as .xlsx.")


def _too_long(label: str) -> Refused:
    return roster_error(f"{label} is over the limit of {MAX_ROWS:,} rows for a roster.")


def _read_text(data: bytes, label: str) -> Sheet:
    # A few names are too little to tell cp1250 from cp1252, so the headings decide.
    likely = ["cp1250"] if _CENTRAL_EUROPEAN.search(data[:2000]) else _CODE_PAGES
    text = re.sub(r"\r\n?", "\n", decode(data, likely)).lstrip("\ufeff")
    if "\0" in text.rstrip("\0"):
        raise _not_a_roster(label)
    if text.count("\n") > 10 * MAX_ROWS:
        raise _too_long(label)
    declared = re.match(r'(?i)\s*"?sep=([^\n"]).*\n', text)  # as Excel writes it
    if declared:
        text = text[declared.end() :]
    separator = declared[1] if declared else _separator(text)

    try:
        *rows, last = _split(f"{text}\n{_SENTINEL}", separator)
    except csv.Error as error:
        raise roster_error(f"{label} cannot be read as CSV: {error}.") from None
    if last.cells != [_SENTINEL]:
        raise roster_error(f'{label}, row {last.number}: a quote (") is never closed. Take it out.')

    notes = []
    if encoding_of(data, likely) in likely:
        notes.append(f'If accents look wrong, save {label} as "CSV UTF-8": it is not Unicode.')
    return Sheet(label, rows, notes)


def _split(text: str, separator: str) -> list[Row]:
    lines = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = (Row(number, list(map(names.tidy, cells))) for number, cells in enumerate(lines, 1))
    return [row for row in rows if row.filled]


def _separator(text: str) -> str:
    """The separator that yields the most headings, or else the one that most rows have."""
    start = text[:50_000]

    def score(separator: str) -> tuple[int, float]:
        rows = _split(start, separator) or [Row(0, [])]
        top = max(rows[:HEADER_SEARCH_ROWS], key=count_headings)
        share = sum(len(row.cells) > 1 for row in rows) / len(rows)
        is_one_column = len(top.cells) == 1 if count_headings(top) else share <= 1 / 3
        if separator == "," and is_one_column and not re.search(r",\S", start):
            return count_headings(top), -1  # as in "Sample, Ada"
        return count_headings(top), share

    return max("\t;,|", key=score)


def count_headings(row: Row) -> int:
    return len({role_of(cell) for cell in row.filled} - {None})


def _read_workbook(data: bytes, label: str) -> Sheet:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED:
                raise roster_error(f"{label} unpacks to more than the limit of 20 MB for a roster.")
        with warnings.catch_warnings(action="ignore"):  # of styles and the like that it drops
            sheets = _worksheets(data, label)
    except Refused:
        raise
    except Exception:  # the library lets every error of zip and XML through
        raise _not_a_roster(label) from None
    if not sheets:
        return Sheet(label, [], [])
    title = max(
        sheets, key=lambda title: max(map(count_headings, sheets[title][:HEADER_SEARCH_ROWS]))
    )
    others = ", ".join(f'"{other}"' for other in sheets if other != title)
    notes = [f'Only the sheet "{title}" was read, and not {others}.'] if others else []
    return Sheet(label, sheets[title], notes)


def _worksheets(data: bytes, label: str) -> dict[str, list[Row]]:
    """The rows of each visible sheet that has any, by title. The active sheet comes first."""
    from openpyxl import load_workbook

    book: Any = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    found = {}
    for sheet in sorted(book.worksheets, key=lambda sheet: sheet is not book.active):
        sheet.reset_dimensions()  # some programs state them wrongly
        rows = []
        for number, cells in enumerate(islice(sheet.iter_rows(), 1 << 20), 1):
            row = Row(number, [_cell_text(cell) for cell in cells[:_MAX_COLUMNS]])
            if row.filled:
                rows.append(row)
            if len(rows) > MAX_ROWS:
                raise _too_long(label)
        if rows and sheet.sheet_state == "visible":
            width = max(len(row.cells) for row in rows)
            padded = [Row(row.number, [row.cell(n) for n in range(width)]) for row in rows]
            _fill_merged(padded, sheet)
            found[names.tidy(sheet.title)] = padded
    return found


def _fill_merged(rows: list[Row], sheet: Any) -> None:
    """Give each row the text of a cell that is merged down into it, as a team's name often is."""
    from openpyxl.utils.cell import coordinate_to_tuple

    # The library reads merged ranges only by making every cell of them, which has no bound.
    with sheet._get_source() as source:
        ranges = _MERGED.findall(source.read().decode(errors="replace"))
    numbers = [row.number for row in rows]
    for first, last in ranges:
        top, column = coordinate_to_tuple(first)
        bottom, _ = coordinate_to_tuple(last)
        spanned = rows[bisect_left(numbers, top) : bisect_right(numbers, bottom)]
        text = spanned[0].cell(column - 1) if spanned else ""
        if text and not role_of(text):
            for row in spanned:
                row.cells[column - 1] = text


def _cell_text(cell: Any) -> str:
    """A cell's text as the spreadsheet shows it, so that an id keeps its zeros."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if type(value) in (int, float) and value % 1 == 0:
        digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0
        return str(int(value)).zfill(digits)
    return names.tidy(str(value))
