"""A spreadsheet's file as rows of text: CSV with any separator, or an .xlsx workbook."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections import Counter
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from arena.decoding import encoding_of
from arena.errors import ConfigError

MAX_BYTES = 1 << 20
MAX_ROWS = 10_000
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1254": "Turkish",
    "mac-roman": "Old Mac",
}
_MAX_UNPACKED = 20 << 20
_MAX_COLUMNS = 500
_BOMS = {
    "\ufeff".encode(name): name
    for name in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
}
# What other code pages' letters become in cp1252, such as Turkish ones.
_NOT_WESTERN = re.compile("[ÐÝÞðýþŽ]")
# Spanish and Italian letters in their usual places, which the library often takes for Slavic ones.
_SOUTHERN = re.compile(r"[ÁÉÍÓÚáéíóúü]|ñ(?=[aeiouáéíó])|[àèìòù]\b")
_MERGED = re.compile(r'mergeCell ref="([A-Z]+\d+):([A-Z]+\d+)"')
_SENTINEL = "the end of the file"  # added as a last row, which an unclosed quote swallows


class Row(NamedTuple):
    number: int  # from 1, as a spreadsheet shows it
    cells: list[str]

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
    newline: str = ""
    preamble: str = ""  # Excel's line "sep=;", if the file starts with it
    encoding: str = ""  # one that writes no byte order mark by itself
    bom: bytes = b""
    letters_in_doubt: bool = False  # it is neither Unicode nor plainly Western Windows


def read_sheets(data: bytes, label: str, encoding: str | None = None) -> list[Sheet]:
    """The one sheet of a CSV file, or a workbook's visible sheets, with the active one first.

    `label` names the file in errors.
    """
    if len(data) > MAX_BYTES:
        raise ConfigError(f"{label} is over the limit of 1 MB.")
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise _unreadable(label)
    if data.startswith(b"PK\3\4"):
        return _read_workbook(data, label) or [Sheet([])]
    return [_read_csv(data, label, encoding)]


def accented_words(data: bytes) -> bytes:
    """The words that tell code pages apart, which a file's other words would outweigh."""
    return b" ".join(word for word in re.split(rb"[\s,;]", data) if not word.isascii())


def _unreadable(label: str) -> ConfigError:
    return ConfigError(f"{label} cannot be read as a table. Save it as CSV, or as .xlsx.")


def _too_long(label: str) -> ConfigError:
    return ConfigError(f"{label} is over the limit of {MAX_ROWS:,} rows.")


def _read_csv(data: bytes, label: str, given: str | None) -> Sheet:
    bom = next(filter(data.startswith, _BOMS), b"")
    encoding = _BOMS.get(bom) or given or _likeliest_encoding(data)
    try:
        encoding = codecs.lookup(encoding).name.removesuffix("-sig")
        text = data.removeprefix(bom).decode(encoding)
    except LookupError:
        known = ", ".join(CODE_PAGES)
        raise ConfigError(f'"{given}" is not an encoding. Try utf-8, {known}.') from None
    except ValueError:
        raise ConfigError(f'{label} is not text in {encoding}. Save it as "CSV UTF-8".') from None
    if "\0" in text.rstrip("\0"):
        raise _unreadable(label)
    is_western = text == data.decode("cp1252", "replace") and not _NOT_WESTERN.search(text)
    in_doubt = not (given or encoding.startswith("utf") or is_western)

    declared = re.match(r'(?i)\s*"?sep=([^\r\n"])[^\r\n]*(\r\n?|\n)', text)
    preamble = declared[0] if declared else ""
    text = text.removeprefix(preamble)
    line_end = re.search(r"\r\n?|\n", text)
    newline = line_end[0] if line_end else "\r\n"
    separator = declared[1] if declared else _separator(text)
    ended = text if text.endswith(("\r", "\n")) else text + newline
    try:
        *rows, last = _split(ended + _SENTINEL, separator)
    except csv.Error as error:
        raise ConfigError(f"{label} cannot be read as CSV: {error}.") from None
    if last.cells != [_SENTINEL]:
        raise ConfigError(f'{label}, row {last.number}: a quote (") is never closed. Take it out.')
    if sum(bool(row.filled) for row in rows) > MAX_ROWS:
        raise _too_long(label)
    return Sheet(rows, "", separator, newline, preamble, encoding, bom, in_doubt)


def _likeliest_encoding(data: bytes) -> str:
    encoding = encoding_of(data)
    if encoding != "cp1252" or _SOUTHERN.sub("", data.decode(encoding, "replace")).isascii():
        return encoding
    return encoding_of(accented_words(data), CODE_PAGES)


def _split(text: str, separator: str) -> list[Row]:
    is_spaced = bool(re.search(re.escape(separator) + r' "\w', text))  # as in: 7, "Sample, Ada"
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=is_spaced)
    return [Row(number, cells) for number, cells in enumerate(reader, 1)]


def _separator(text: str) -> str:
    """The separator that splits the most rows into the same number of cells."""

    def rows_alike(separator: str) -> int:
        widths = Counter(len(row.cells) for row in _split(text[:50_000], separator))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    return max("\t;,|", key=rows_alike)


def _read_workbook(data: bytes, label: str) -> list[Sheet]:
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise ConfigError(f"{label} is a workbook: `pip install openpyxl`, or use CSV.") from None

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED:
                raise ConfigError(f"{label} unpacks to more than the limit of 20 MB.")
        with warnings.catch_warnings(action="ignore"):  # of styles and the like that it drops
            book: Any = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            visible.sort(key=lambda sheet: sheet is not book.active)
            sheets = [Sheet(_worksheet_rows(sheet, label), sheet.title) for sheet in visible]
    except ConfigError:
        raise
    except Exception:  # the library lets every error of zip and XML through
        raise _unreadable(label) from None
    return [sheet for sheet in sheets if sheet.rows]


def _worksheet_rows(sheet: Any, label: str) -> list[Row]:
    sheet.reset_dimensions()  # some programs state them wrongly
    rows = []
    for number, cells in enumerate(islice(sheet.iter_rows(), 1 << 20), 1):
        row = Row(number, [_cell_text(cell) for cell in cells[:_MAX_COLUMNS]])
        if row.filled:
            rows.append(row)
        if len(rows) > MAX_ROWS:
            raise _too_long(label)
    width = max((len(row.cells) for row in rows), default=0)
    padded = [Row(row.number, [row.cell(n) for n in range(width)]) for row in rows]
    _fill_merged(padded, sheet)
    return padded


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
        if spanned and spanned[0].cell(column - 1):
            for row in spanned:
                row.cells[column - 1] = spanned[0].cells[column - 1]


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
    return str(value)
