"""The marks as a table, as JSON or CSV with their evidence, and as a gradebook imports them."""

import json
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from arena.report.tables import WIDTH, TextTable, markdown, percent, spreadsheet
from arena.results.mark_scheme import Threshold
from arena.results.marks import Assessment, MarkRow, MarkSheet
from arena.text import count, one_line

GRADEBOOKS = "moodle", "canvas"
SPREADSHEETS = "csv", *GRADEBOOKS
_CLOSE = (
    "A close mark is one where the games could not tell the bot from a threshold, "
    "so its win rate decided."
)


def render_marks(sheet: MarkSheet, form: str) -> str:
    if form == "json":
        return json.dumps([row_as_json(row) for row in sheet.rows], indent=2)
    if form == "csv":
        return spreadsheet(_with_evidence(sheet))
    if form in GRADEBOOKS:
        return spreadsheet(_for_gradebook(sheet, form))
    table = _table(sheet)
    notes = list(_named_notes(sheet))
    if form == "markdown":
        return "\n\n".join([table.markdown(), *map(markdown, [_caption(sheet), *notes])])
    caption = textwrap.fill(_caption(sheet), WIDTH)
    return "\n".join([table.text(), "", caption, *map(one_line, notes)])


def marks_file(sheet: MarkSheet, form: str) -> bytes:
    """Excel takes a CSV for UTF-8 only if it starts with a byte order mark."""
    encoding = "utf-8-sig" if form in SPREADSHEETS else "utf-8"
    return (render_marks(sheet, form) + "\n").encode(encoding, "replace")


def warnings(sheet: MarkSheet, form: str) -> Iterator[str]:
    """What an organiser must know before these marks are handed on."""
    unfinished = sum(not row.assessment.finished for row in sheet.rows if row.assessment)
    if unfinished:
        yield f"The games are not over for {count(unfinished, 'row')}, left without a mark."
    if any(row.yardstick_forfeits for row in sheet.rows):
        yield "A yardstick forfeited games, which count as wins. Mend it, and run again."
    without_id = [row.person for row in sheet.rows if not row.person.id]
    if form in GRADEBOOKS and without_id:
        names = "; ".join(name_and_entrant(one.name, one.entrant) for one in without_id)
        warning = f"Enter these by hand, since they have no id from {form.capitalize()}: {names}."
        yield one_line(warning, 5000)


def name_and_entrant(name: str, entrant: str) -> str:
    """A person's name, with their entrant's if that differs, to tell namesakes apart."""
    return name if entrant in ("", name) else f"{name} ({entrant})"


def requirement(threshold: Threshold) -> str:
    return f"{100 * threshold.wins:g}% against {threshold.against}"


def row_as_json(row: MarkRow) -> dict[str, Any]:
    assessment = row.assessment
    return {
        "name": row.person.name,
        "id": row.person.id,
        "entrant": row.person.entrant,
        "mark": assessment.mark if assessment else None,
        "close": bool(assessment and assessment.close),
        "resembles": list(row.resembles),
        "finished": not assessment or assessment.finished,
        "note": " ".join(_notes(row)),
        "evidence": list(_evidence(assessment)) if assessment else [],
    }


def _evidence(assessment: Assessment) -> Iterator[dict[str, Any]]:
    for threshold in assessment.thresholds:
        measurement = assessment.of(threshold)
        yield {
            "mark": threshold.mark,
            "against": threshold.against,
            "needs": threshold.wins,
            "games": measurement.games,
            "wins": measurement.wins,
            "win_rate": measurement.win_rate,
            "win_rate_interval": measurement.pairs.interval(),
            "reached": measurement.reaches(threshold) if measurement.finished else None,
            "close": measurement.is_close_to(threshold),
        }


def _named_notes(sheet: MarkSheet) -> Iterator[str]:
    """Namesakes are told apart by their ids, or else by their bots."""
    names = Counter(row.person.name for row in sheet.rows)
    for row in sheet.rows:
        person = row.person
        who = person.name
        if names[person.name] > 1:
            who += f" ({person.id or person.entrant})"
        for note in _notes(row):
            yield f"{who}: {note}"


def _notes(row: MarkRow) -> Iterator[str]:
    if not row.assessment:
        yield f"Not marked: {row.person.reason.removesuffix('.')}."
    elif not row.assessment.finished:
        yield "Its games are not over."
    if row.forfeits:
        yield f"It forfeited {count(row.forfeits, 'game')} against the yardsticks."
    if row.yardstick_forfeits:
        yield f"A yardstick forfeited {count(row.yardstick_forfeits, 'game')} to it."
    if row.resembles:
        yield f"It plays like {', '.join(row.resembles)}."


def _one_for_each_yardstick(sheet: MarkSheet) -> list[Threshold]:
    return list({threshold.yardstick: threshold for threshold in sheet.thresholds}.values())


def _table(sheet: MarkSheet) -> TextTable:
    columns = _one_for_each_yardstick(sheet)
    has_ids = any(row.person.id for row in sheet.rows)
    labels = ["Name", "Id", "Mark"] if has_ids else ["Name", "Mark"]

    def cells(row: MarkRow) -> list[str]:
        who = [row.person.name, row.person.id or ""] if has_ids else [row.person.name]
        wins = [_shown_wins(row.assessment, column) for column in columns]
        return [*who, _shown_mark(row.assessment), *wins]

    headers = [*labels, *(f"Against {column.against}" for column in columns)]
    return TextTable(headers, list(map(cells, sheet.rows)), words=list(range(len(labels))))


def _shown_mark(assessment: Assessment | None) -> str:
    if not assessment:
        return "–"
    mark = "–" if assessment.mark is None else str(assessment.mark)
    return f"{mark} (close)" if assessment.close else mark


def _shown_wins(assessment: Assessment | None, threshold: Threshold) -> str:
    if not assessment or not assessment.of(threshold).games:
        return "–"
    measurement = assessment.of(threshold)
    return f"{percent(measurement.win_rate)}% of {measurement.games:,}"


def _caption(sheet: MarkSheet) -> str:
    terms = "; ".join(f"{each.mark} takes {requirement(each)}" for each in sheet.thresholds)
    if any(row.assessment and row.assessment.close for row in sheet.rows):
        return f"Marks: {terms}. {_CLOSE}"
    return f"Marks: {terms}."


def _with_evidence(sheet: MarkSheet) -> list[list[object]]:
    columns = _one_for_each_yardstick(sheet)
    keys = ["name", "id", "entrant", "mark", "close", "resembles", "note"]
    figures = "games", "wins", "win_rate"
    headers = [*keys, *(f"{figure} ({each.against})" for each in columns for figure in figures)]
    lines: list[list[object]] = [list(headers)]
    for row in sheet.rows:
        facts = row_as_json(row)
        facts["close"] = "yes" if facts["close"] else "no"
        facts["resembles"] = "; ".join(row.resembles)
        line = [facts[key] for key in keys]
        if row.assessment:
            measurements = map(row.assessment.of, columns)
            line += [getattr(each, figure) for each in measurements for figure in figures]
        lines.append(line + [None] * (len(headers) - len(line)))
    return lines


def _for_gradebook(sheet: MarkSheet, platform: str) -> list[Sequence[object]]:
    """Just the columns that the platform asks for. Canvas would make an assignment of any other."""
    marks = [
        (row.person, row.assessment.mark if row.assessment else None)
        for row in sheet.rows
        if row.person.id
    ]
    if platform == "canvas":
        return [
            ["Student", "ID", "Section", sheet.name],
            *([person.name, person.id, None, mark] for person, mark in marks),
        ]
    return [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        *([f"Participant {person.id}", person.name, mark, None] for person, mark in marks),
    ]
