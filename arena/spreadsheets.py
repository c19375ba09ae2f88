"""A spreadsheet's file as rows of text: CSV with any separator, or an .xlsx workbook."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from arena.decoding import encoding_of
from arena.errors import ConfigError
from arena.text import fold

MAX_BYTES = 1 << 20
MAX_ROWS = 10_000
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1254": "Turkish",
    "mac-roman": "Old Mac",
}
BINARY = b"PK\3\4", b"\xd0\xcf\x11\xe0", b"%PDF"  # how .xlsx, .xls and .pdf start
_MAX_UNPACKED = 20 << 20
_MAX_COLUMNS = 500
_UNICODE = "utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"
_UNREADABLE = "cannot be read as a table. Save it as CSV, or as .xlsx."
_MERGED = re.compile(r'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_SENTINEL = "the end of the file"  # added as a last row, which an unclosed quote swallows


class Row(NamedTuple):
    number: int  # from 1, as a spreadsheet shows it
    cells: list[str]

    def __hash__(self) -> int:
        return self.number

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Sheet(NamedTuple):
    """A CSV file with all its rows, or one sheet of a workbook without its empty rows."""

    rows: list[Row]
    title: str = ""  # only a workbook's sheet has one, and only CSV has the rest
    separator: str = ""
    preamble: str = ""  # a byte order mark and Excel's line "sep=;", if the file has them
    encoding: str = ""
    letters_in_doubt: bool = False  # it seems to be neither Unicode nor Western Windows


def read_sheets(data: bytes, label: str, encoding: str | None = None) -> list[Sheet]:
    """A CSV file's one sheet, or a workbook's visible ones. `label` names the file in errors."""
    if len(data) > MAX_BYTES:
        raise ConfigError(f"{label} is over the limit of 1 MB.")
    is_binary = data.startswith(BINARY)
    sheets = _read_workbook(data, label) if is_binary else [_read_csv(data, label, encoding)]
    if any(sum(bool(row.filled) for row in sheet.rows) > MAX_ROWS for sheet in sheets):
        raise ConfigError(f"{label} is over the limit of {MAX_ROWS:,} rows.")
    return sheets or [Sheet([])]


def words(cell: str) -> list[str]:
    """A cell's words, without case, accents or punctuation."""
    return re.findall(r"[^\W_]+", fold(cell))


def find_column(headings: Sequence[str], text: str) -> int | None:
    """The one column with this heading, or else this number from 1. "#3" is always a number."""
    named = [n for n, heading in enumerate(headings) if words(heading) == words(text)]
    numbered = [n for n in range(len(headings)) if text.removeprefix("#") == str(n + 1)]
    found = numbered if text.startswith("#") and numbered else named or numbered
    return found[0] if len(found) == 1 else None


def accented_words(data: bytes) -> bytes:
    """The words that tell code pages apart, which a file's other words would outweigh."""
    return b" ".join(word for word in re.split(rb"[\s,;]", data) if not word.isascii())


def _read_csv(data: bytes, label: str, given: str | None) -> Sheet:
    marked = (name for name in _UNICODE if data.startswith("\ufeff".encode(name)))
    encoding = next(marked, given) or encoding_of(accented_words(data), CODE_PAGES)
    try:
        text = data.decode(encoding)
    except LookupError:
        known = ", ".join(CODE_PAGES)
        raise ConfigError(f'"{given}" is not an encoding. Try utf-8, {known}.') from None
    except ValueError:
        raise ConfigError(f'{label} is not text in {encoding}. Save it as "CSV UTF-8".') from None
    if "\0" in text.rstrip("\0"):
        raise ConfigError(f"{label} {_UNREADABLE}")
    is_sure = given or encoding.startswith("utf") or text == data.decode("cp1252", "replace")

    start = re.match(r'(?i)\ufeff?\s*"?sep=([^\r\n"])[^\r\n]*(\r\n?|\n)|\ufeff', text)
    preamble, declared = start.group(0, 1) if start else ("", None)
    text = text.removeprefix(preamble)
    separator = declared or _separator(text)
    ended = text if text.endswith(("\r", "\n")) else text + "\n"
    try:
        *rows, last = _split(ended + _SENTINEL, separator)
    except csv.Error as error:
        raise ConfigError(f"{label} cannot be read as CSV: {error}.") from None
    if last.cells != [_SENTINEL]:
        raise ConfigError(f'{label}, row {last.number}: a quote (") is never closed. Take it out.')
    return Sheet(rows, "", separator, preamble, encoding, letters_in_doubt=not is_sure)


def _split(text: str, separator: str) -> list[Row]:
    spaced = bool(re.search(re.escape(separator) + r' "\w', text))  # as in: 7, "Sample, Ada"
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=spaced)
    return [Row(number, cells) for number, cells in enumerate(rows, 1)]


def _separator(text: str) -> str:
    """The separator that splits the most rows into the same number of cells."""

    def rows_alike(separator: str) -> int:
        widths = Counter(len(row.cells) for row in _split(text[:50_000], separator))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    return max("\t;,|", key=rows_alike)


def _read_workbook(data: bytes, label: str) -> list[Sheet]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED:
                raise ConfigError(f"{label} unpacks to more than the limit of 20 MB.")
        with warnings.catch_warnings(action="ignore"):  # of styles and the like that it drops
            book: Any = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            visible.sort(key=lambda sheet: sheet is not book.active)
            sheets = [Sheet(_worksheet_rows(sheet), sheet.title) for sheet in visible]
    except ConfigError:
        raise
    except Exception:  # the library lets every error of zip and XML through
        raise ConfigError(f"{label} {_UNREADABLE}") from None
    return [sheet for sheet in sheets if sheet.rows]


def _worksheet_rows(sheet: Any) -> list[Row]:
    """The rows that are not empty. A cell that is merged down, as a team's often is, is in each."""
    from openpyxl.utils.cell import range_boundaries

    sheet.reset_dimensions()  # some programs state them wrongly
    lines = enumerate(islice(sheet.iter_rows(), 1 << 20), 1)
    every = (Row(number, list(map(_cell_text, cells[:_MAX_COLUMNS]))) for number, cells in lines)
    rows = list(islice((row for row in every if row.filled), MAX_ROWS + 1))
    width = max((len(row.cells) for row in rows), default=0)
    cells = {row.number: [row.cell(n) for n in range(width)] for row in rows}
    # The library reads merged ranges only by making every cell of them, which has no bound.
    with sheet._get_source() as source:
        merged: Any = map(range_boundaries, _MERGED.findall(source.read().decode(errors="replace")))
    for column, top, _, bottom in merged:
        if top in cells and column <= width:
            for number in cells.keys() & range(top, min(bottom, rows[-1].number) + 1):
                cells[number][column - 1] = cells[top][column - 1]
    return [Row(*row) for row in cells.items()]


def _cell_text(cell: Any) -> str:
    """A cell's text as the spreadsheet shows it, so that an id keeps its zeros."""
    if type(cell.value) in (int, float) and cell.value % 1 == 0:
        digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0
        return str(int(cell.value)).zfill(digits)
    return "" if cell.value is None else str(cell.value).removesuffix(" 00:00:00")
