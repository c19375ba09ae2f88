"""`arena marks`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from arena.cli.folders import ladder_of, no_marks, opened, read_ladders_sheet
from arena.cli.options import Folder
from arena.errors import ConfigError, suggest
from arena.text import one_line

if TYPE_CHECKING:
    from arena.tournament.results.marks import MarkSheet

_FORMS = "table", "markdown", "csv", "json"
_WORKBOOKS = ".xlsx", ".xls", ".ods"
_FORMS_BY_SUFFIX = {".json": "json", ".md": "markdown", ".txt": "table"}


def marks(
    folder: Folder,
    form: Annotated[
        str | None,
        Option(
            "--format",
            metavar=f"<{'|'.join(_FORMS)}>",
            help="How to print it. [default: table; for a file, csv]",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write a file, which Excel opens as it is.")
    ] = None,
    into: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your platform's gradebook. --out gets it with the marks."),
    ] = None,
    column: Annotated[
        str | None, Option(metavar="C", help="The gradebook's column, by heading or number.")
    ] = None,
) -> None:
    """Print everyone's mark with the evidence, or fill in a gradebook."""
    form = form and form.lower()
    if form in ("moodle", "canvas"):
        raise ConfigError(
            f"--format {form} is gone. Export the gradebook or the grading worksheet from "
            f"{form.title()}, and add --into THAT.csv --out filled.csv in its place."
        )
    if form and form not in _FORMS:
        raise ConfigError(f'--format: "{form}" is not a format. {suggest(form, _FORMS)}')
    if out and out.is_dir():
        raise ConfigError(f"{out} is a folder. Name a file, such as {out / 'marks.csv'}.")
    if into:
        if form:
            raise ConfigError("--into keeps the gradebook's format, and takes no --format.")
        if not out:
            raise ConfigError("--into needs --out FILE, for the filled copy.")
        _fill_in(folder, into, out, column)
    elif column:
        raise ConfigError("--column is a column of a gradebook. Name that with --into.")
    else:
        _show(folder, form, out)


def _show(folder: Path, form: str | None, out: Path | None) -> None:
    from arena.report.mark_table import marks_file, render_marks, warnings

    if out and out.suffix.lower() in _WORKBOOKS:
        raise ConfigError(f"{out} would be a workbook. Call it {out.stem}.csv, which Excel opens.")
    chosen = form or (_FORMS_BY_SUFFIX.get(out.suffix.lower(), "csv") if out else "table")
    sheet = _read_sheet(folder)
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(marks_file(sheet, chosen))
        print(f"Wrote {out}.", file=sys.stderr)
    else:
        print(render_marks(sheet, chosen), flush=True)
    for warning in warnings(sheet):
        print(warning, file=sys.stderr)


def _fill_in(folder: Path, into: Path, out: Path, choice: str | None) -> None:
    from arena.report.gradebook import Gradebook, fill
    from arena.report.mark_table import warnings
    from arena.spreadsheets import find_column

    if not into.is_file():
        raise ConfigError(f"--into: there is no file {into}.")
    if out.exists() and out.samefile(into):
        raise ConfigError(f"--out would write over {into}. Give it another name.")
    gradebook = Gradebook(into.read_bytes(), str(into))
    if out.suffix.lower() in _WORKBOOKS and out.suffix != into.suffix:
        raise ConfigError(f"{out} would be a workbook. Call it {out.stem}{into.suffix}.")
    sheet = _read_sheet(folder)
    if not sheet.thresholds:
        raise no_marks(folder)
    headings = gradebook.headings
    column = find_column(headings, choice) if choice else gradebook.certain_column(sheet.name)
    if column is None:
        problem = f"It is not certain which column of {into} to fill."
        if choice:
            problem = f'"{choice}" is not one column\'s whole heading in {into}.'
        lines = [f"{problem} Give its heading or number with --column:"]
        lines += [f"{n:4}  {one_line(text, 70)}" for n, text in enumerate(headings, 1)]
        raise ConfigError("\n".join(lines))
    filling = fill(gradebook, sheet, column)
    if all(row.mark is None for row in sheet.rows):
        raise ConfigError(" ".join(["nobody has a mark, so nothing is written.", *warnings(sheet)]))
    data = gradebook.with_cells(column, filling.cells)
    print(f'The column is "{one_line(headings[column])}". {filling.counts}')
    for title, lines in filling.lists.items():
        if lines:
            print(f"{title}:", *map(one_line, lines), sep="\n  ")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(data)
    print(*warnings(sheet), f"Wrote {out}.", sep="\n", file=sys.stderr)
    if not filling.is_complete:
        raise Exit(1)


def _read_sheet(folder: Path) -> "MarkSheet":
    from arena.report.progress import Progress
    from arena.tools.similarity.folder import find_similar, with_resemblances
    from arena.tournament.results.marks import mark_sheet

    ladder = ladder_of(folder)
    if ladder:
        return read_ladders_sheet(ladder)
    with opened(folder) as store, closing(Progress("answers to compare")) as progress:
        if not store.settings.marks.thresholds:
            raise no_marks(folder)
        return with_resemblances(mark_sheet(store), find_similar(store, progress))
