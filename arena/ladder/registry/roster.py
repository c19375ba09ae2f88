"""Invitations: names from a roster as a spreadsheet saves it, and the links that go back."""

import csv
import io
import re
from collections.abc import Sequence
from http import HTTPStatus
from typing import NamedTuple

from arena.decoding import decode
from arena.ladder.registry import names
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.registry import Registry
from arena.ladder.registry.tokens import link
from arena.report.tables import spreadsheet

MAX_BYTES = 1 << 20
# The headings that give a name, the likeliest first. Two of them give its parts.
_HEADINGS = (
    ["(team|bot|entrant|display) ?(name)?"],
    ["(full ?|student ?)?names?|nom complet"],
    ["(first|given) ?names?|forename|prénom|vorname", "(last|family|sur) ?name|nom|nachname"],
    ["students?|participants?|players?|nom|user ?name|login"],
)
_NOBODY = "Points Possible", "Student, Test"  # rows of Canvas's gradebook


class Invitation(NamedTuple):
    name: str
    token: str
    link: str


def read_roster(data: bytes, label: str) -> list[str]:
    if len(data) > MAX_BYTES:
        raise _wrong(f"{label} is over the limit of 1 MB for a roster.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise _wrong(f"{label} is a workbook. Save it as CSV.")
    try:
        rows = _rows(decode(data).lstrip("\ufeff"))
    except csv.Error as error:
        raise _wrong(f"{label} cannot be read as CSV: {error}.") from None
    found = _names(rows) if rows else []
    if not found:
        raise _wrong(f'{label} has no names. Put one on each line, or in a column headed "name".')
    return found


def invite(
    registry: Registry, wanted: Sequence[str], url: str, reissue: bool = False
) -> tuple[list[Invitation], list[str]]:
    """Also returns those who keep the link that they have, so that a roster may grow."""
    present = {name: one for name, one in registry.snapshot().by_name.items() if not one.house}
    tidied = [names.tidy(name) for name in wanted]
    if twice := next((name for name in tidied if tidied.count(name) > 1), None):
        raise _wrong(f'"{twice}" is listed twice. Tell the two apart, or leave one out.')
    tokens = registry.people.invite(name for name in tidied if name not in present)
    if reissue:
        tokens |= {
            name: registry.people.reissue(registry.snapshot().members(present[name])[0])
            for name in tidied
            if name in present
        }
    invited = [Invitation(n, tokens[n], link(url, tokens[n])) for n in tidied if n in tokens]
    return invited, [name for name in tidied if name not in tokens]


def as_csv(invitations: Sequence[Invitation]) -> str:
    return spreadsheet([Invitation._fields, *invitations])


def _rows(text: str) -> list[list[str]]:
    text = re.sub(r"\r\n?", "\n", text).lstrip("\n")
    if said := re.match(r"(?i)sep=(.)\n", text):  # as Excel writes it
        text = text[said.end() :]
    unquoted = re.sub(r'"[^"]*"', "", text.partition("\n")[0])
    delimiter = said[1] if said else max("\t;,", key=unquoted.count)
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return [cells for row in rows if any(cells := [names.tidy(cell) for cell in row])]


def _names(rows: list[list[str]]) -> list[str]:
    headings = [re.sub(r"[\s_-]+", " ", cell.casefold()) for cell in rows[0]]

    def column(pattern: str) -> int:
        return next((n for n, text in enumerate(headings) if re.fullmatch(pattern, text)), -1)

    for patterns in _HEADINGS:
        if min(columns := list(map(column, patterns))) >= 0:
            rows = rows[1:]
            break
    else:
        if len(headings) > 1 and all(len(list(filter(None, row))) > 1 for row in rows):
            raise _wrong('The roster has several columns. Head the one with the names "name".')
        columns = [0]
    found = [" ".join(row[n] for n in columns if n < len(row)).strip() for row in rows]
    found = [name for name in found if name not in _NOBODY]
    is_teams = bool(columns == [column("team ?(name)?")])  # which has a row for each member
    return list(filter(None, dict.fromkeys(found) if is_teams else found))


def _wrong(words: str) -> Refused:
    return Refused(HTTPStatus.BAD_REQUEST, words)
