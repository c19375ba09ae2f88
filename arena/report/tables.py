"""One table of text and figures, laid out for a terminal, Markdown or a spreadsheet."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tabulate import DataRow, TableFormat, tabulate
from wcwidth import wcswidth

from arena.text import one_line

WIDTH = 80


@dataclass(frozen=True)
class TextTable:
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: Sequence[int] = (0,)  # the columns that hold text and not figures

    @property
    def _alignment(self) -> list[str]:
        return ["left" if column in self.words else "right" for column in range(len(self.headers))]

    def text(self) -> str:
        """Within 80 columns: first the gaps narrow, and then names wrap."""
        rows = [[one_line(cell) for cell in row] for row in (self.headers, *self.rows)]
        widths = [max(map(wcswidth, column)) for column in zip(*rows, strict=True)]
        gap = 2 if sum(widths) + 2 * (len(widths) - 1) <= WIDTH else 1
        excess = sum(widths) + gap * (len(widths) - 1) - WIDTH
        if excess > 0:
            widest = max(self.words, key=widths.__getitem__)
            widths[widest] = max(widths[widest] - excess, 6)
            rows = [line for row in rows for line in _wrapped(row, widest, widths[widest])]
        # The headers go in as a row, because tabulate would pad each by two columns.
        rows.insert(1, ["-" * width for width in widths])
        layout = TableFormat(None, None, None, None, None, DataRow("", " " * gap, ""), 0, None)
        return tabulate(rows, tablefmt=layout, disable_numparse=True, colalign=self._alignment)

    def markdown(self) -> str:
        headers, *rows = ([markdown(cell) for cell in row] for row in (self.headers, *self.rows))
        alignment = self._alignment if rows else None
        return tabulate(rows, headers, "pipe", disable_numparse=True, colalign=alignment)


def _wrapped(row: list[str], column: int, width: int) -> list[list[str]]:
    pieces = [""]
    for word in re.findall(r"[^ _-]*[ _-]?", row[column]):
        for part in [word] if wcswidth(word) <= width else word:
            if wcswidth(pieces[-1] + part) > width:
                pieces.append("")
            pieces[-1] += part
    blank = [""] * len(row)
    return [
        [*cells[:column], piece, *cells[column + 1 :]]
        for cells, piece in zip([row] + [blank] * len(pieces), pieces, strict=False)
    ]


def markdown(text: str) -> str:
    """Text that stays text: no emphasis, link, cell border, formula or HTML."""
    text = one_line(text, 1000).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*_\[\]|~$@#]|:(?=\S)|(?<=www)\.|^[-+](?= )", r"\\\g<0>", text)


def spreadsheet_cell(value: object) -> object:
    if not isinstance(value, str):
        return round(value, 6) if isinstance(value, float) else value
    text = one_line(value)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def spreadsheet(rows: Sequence[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(spreadsheet_cell, row) for row in rows)
    return buffer.getvalue().rstrip("\n")


def percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f}"


def span(low: object, high: object) -> str:
    return f"{low}" if low == high else f"{low}–{high}"


def percent_span(interval: tuple[float, float]) -> str:
    return span(*(percent(end).replace("100.0", "100") for end in interval))
