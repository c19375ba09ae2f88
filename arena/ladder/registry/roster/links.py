"""The table of personal links, with the roster's other columns for a mail merge."""

import io
from itertools import compress

from arena.ladder.registry import tokens
from arena.ladder.registry.roster.planning import Invitations
from arena.report.tables import spreadsheet

_OWN_HEADINGS = "name", "token", "link", "member"


def links_table(
    invitations: Invitations, url: str | None, with_columns: bool = True
) -> list[list[str]]:
    """The headings, and a row for each link. With no `url`, tokens and links are left out."""
    invited = invitations.invited
    cells = [cell for one in invited for cell in one.listed.columns.items()] if with_columns else []
    filled = {heading for heading, text in cells if text}
    others = [heading for heading in dict(cells) if heading in filled]
    is_shown = True, url is not None, url is not None, invitations.has_members
    renamed = [f"{text} (roster)" if text.lower() in _OWN_HEADINGS else text for text in others]
    table = [[*compress(_OWN_HEADINGS, is_shown), *renamed]]
    for one in invited:
        own = one.entrant, one.token, tokens.link(url or "", one.token), one.listed.name
        table.append([*compress(own, is_shown), *(one.listed.columns.get(h, "") for h in others)])
    return table


def as_csv_file(table: list[list[str]]) -> bytes:
    """The table as CSV, with the byte order mark that Excel needs to read it as UTF-8."""
    return (spreadsheet(table) + "\n").replace("\n", "\r\n").encode("utf-8-sig", "replace")


def as_workbook(table: list[list[str]]) -> bytes:
    """The table as .xlsx. Every cell is text, so ids keep their zeros and none is a formula."""
    from openpyxl import Workbook

    book = Workbook()
    sheet = book.worksheets[0]
    for number, row in enumerate(table, 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, text)
            cell.data_type, cell.number_format = "s", "@"
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
