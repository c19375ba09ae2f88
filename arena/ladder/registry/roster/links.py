"""The table of personal links, with the roster's other columns for a mail merge."""

import io

from arena.ladder.registry import tokens
from arena.ladder.registry.roster.planning import Invitations
from arena.report.tables import spreadsheet

_OWN_HEADINGS = "name", "token", "link", "member"


def links_table(
    invitations: Invitations, url: str | None, with_columns: bool = True
) -> list[list[str]]:
    """The headings, and a row for each link. With no `url`, tokens and links are left out."""
    invited = invitations.invited
    filled = {heading for one in invited for heading, cell in one.listed.columns.items() if cell}
    in_order = dict.fromkeys(heading for one in invited for heading in one.listed.columns)
    others = [heading for heading in in_order if with_columns and heading in filled]

    headings = ["name"]
    if url is not None:
        headings += ["token", "link"]
    if invitations.has_members:
        headings.append("member")
    table = [headings + [f"{h} (roster)" if h.lower() in _OWN_HEADINGS else h for h in others]]
    for one in invited:
        own = {
            "name": one.entrant,
            "token": one.token,
            "link": tokens.link(url or "", one.token),
            "member": one.listed.name,
        }
        cells = [one.listed.columns.get(heading, "") for heading in others]
        table.append([own[heading] for heading in headings] + cells)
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
            cell.data_type = "s"
            cell.number_format = "@"
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
