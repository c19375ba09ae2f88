"""The marks as a table, and as JSON or CSV with their evidence."""

import json
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any

from arena.report.tables import WIDTH, TextTable, markdown, percent, spreadsheet
from arena.text import count, one_line
from arena.tournament.results.marks import Assessment, MarkRow, MarkSheet
from arena.tournament.results.settings import Threshold

_CLOSE = (
    "A close mark is one where the games could not tell the bot from a threshold, "
    "so its win rate decided."
)


def render_marks(sheet: MarkSheet, form: str) -> str:
    if form == "json":
        return json.dumps([row_as_json(row) for row in sheet.rows], indent=2)
    if form == "csv":
        return spreadsheet(_with_evidence(sheet))
    table = _table(sheet)
    notes = list(_named_notes(sheet))
    if form == "markdown":
        return "\n\n".join([table.markdown(), *map(markdown, [_caption(sheet), *notes])])
    caption = textwrap.fill(_caption(sheet), WIDTH)
    return "\n".join([table.text(), "", caption, *map(one_line, notes)])


def marks_file(sheet: MarkSheet, form: str) -> bytes:
    """The marks as a file. Excel takes CSV for UTF-8 only after a byte order mark."""
    encoding = "utf-8-sig" if form == "csv" else "utf-8"
    return (render_marks(sheet, form) + "\n").encode(encoding, "replace")


def warnings(sheet: MarkSheet) -> Iterator[str]:
    """What an organiser must know before these marks are handed on."""
    unfinished = sum(not row.assessment.finished for row in sheet.rows if row.assessment)
    if unfinished:
        yield f"The games are not over for {count(unfinished, 'row')}, left without a mark."
    awaited = sum(row.awaited for row in sheet.rows)
    if awaited:
        yield f"The mark of {count(awaited, 'row')} is still awaited, because of an extension."
    assessments = (row.assessment for row in sheet.rows if row.assessment)
    withheld = [assessment for assessment in assessments if assessment.is_withheld]
    for yardstick in _one_for_each_yardstick(sheet):
        rows = sum(bool(assessment.of(yardstick).wins_by_forfeit) for assessment in withheld)
        if rows:
            yield (
                f"The yardstick {yardstick.against} forfeited games, so the mark of "
                f"{count(rows, 'row')} is withheld. Mend it, and run or serve the config again."
            )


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
        "mark": row.mark,
        "close": bool(assessment and assessment.close),
        "late": row.person.late,
        "resembles": list(row.resembles),
        "finished": assessment.finished if assessment else not row.awaited,
        "note": " ".join(_notes(row)),
        "evidence": list(_evidence(assessment)) if assessment else [],
        **row.ranking,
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
    """Each note after its person's name. Namesakes are told apart by id, or else by bot."""
    names = Counter(row.person.name for row in sheet.rows)
    for row in sheet.rows:
        person = row.person
        who = person.name
        if names[person.name] > 1:
            who += f" ({person.id or person.entrant})"
        for note in _notes(row):
            yield f"{who}: {note}"


def _notes(row: MarkRow) -> Iterator[str]:
    assessment = row.assessment
    if row.person.reason:
        verdict = "Not ranked" if row.ranking else "Awaited" if row.awaited else "Not marked"
        yield f"{verdict}: {row.person.reason.removesuffix('.')}."
    if assessment and not assessment.finished:
        yield "Its games are not over."
    if assessment and assessment.next and assessment.mark is None:
        lowest = assessment.next
        wins = percent(assessment.of(lowest).win_rate)
        yield f"It wins {wins}%, below the lowest threshold of {requirement(lowest)}."
    if assessment and assessment.is_withheld:
        yield "Its mark is withheld, since it would rest on a yardstick's forfeits."
    if row.chosen_file:
        yield f"The file that played is {row.chosen_file}."
    if row.forfeits:
        games = count(row.forfeits, "game")
        yield f"It forfeited {games} against the yardsticks: {row.fault.removesuffix('.')}."
    if row.skipped:
        yield f"Of those, {row.skipped:,} were skipped after faults in a row."
    if row.yardstick_forfeits:
        yield f"A yardstick forfeited {count(row.yardstick_forfeits, 'game')} to it."
    if row.resembles:
        yield f"It plays like {'; '.join(row.resembles)}."


def _one_for_each_yardstick(sheet: MarkSheet) -> list[Threshold]:
    return list({threshold.yardstick: threshold for threshold in sheet.thresholds}.values())


def _table(sheet: MarkSheet) -> TextTable:
    columns = _one_for_each_yardstick(sheet)
    texts = {
        "Name": [row.person.name for row in sheet.rows],
        "Id": [row.person.id or "" for row in sheet.rows],
        "Mark": [_shown_mark(row.assessment) for row in sheet.rows if sheet.thresholds],
        "Rank": [str(row.ranking["rank"] or "–") for row in sheet.rows if row.ranking],
        "Late": ["yes" if row.person.late else "" for row in sheet.rows],
    }
    texts = {label: cells for label, cells in texts.items() if any(cells) or label == "Name"}
    wins = [[_shown_wins(row.assessment, column) for row in sheet.rows] for column in columns]
    headers = [*texts, *(f"Against {column.against}" for column in columns)]
    rows = list(zip(*texts.values(), *wins, strict=True))
    return TextTable(headers, rows, words=list(range(len(texts))))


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
    if not sheet.thresholds:
        return 'The config has no "marks:", so these are the ranks in the final.'
    terms = "; ".join(f"{each.mark} takes {requirement(each)}" for each in sheet.thresholds)
    if any(row.assessment and row.assessment.close for row in sheet.rows):
        return f"Marks: {terms}. {_CLOSE}"
    return f"Marks: {terms}."


def _with_evidence(sheet: MarkSheet) -> list[list[object]]:
    columns = _one_for_each_yardstick(sheet)
    keys = ["name", "id", "entrant", "mark", "close", "resembles", "note"]
    figures = "games", "wins", "win_rate"
    evidence = [f"{figure} ({each.against})" for each in columns for figure in figures]
    ranking = list(sheet.rows[0].ranking) if sheet.rows else []
    lines: list[list[object]] = [[*keys, *evidence, *ranking, "late"]]
    for row in sheet.rows:
        facts = row_as_json(row)
        facts["close"] = "yes" if facts["close"] else "no"
        facts["resembles"] = "; ".join(row.resembles)
        measured: list[object] = [None] * len(evidence)
        if row.assessment:
            measurements = map(row.assessment.of, columns)
            measured = [getattr(each, figure) for each in measurements for figure in figures]
        late = "yes" if row.person.late else "no"
        lines.append([*(facts[key] for key in keys), *measured, *row.ranking.values(), late])
    return lines
