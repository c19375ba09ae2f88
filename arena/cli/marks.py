"""`arena marks`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from arena.cli.options import Folder, opened
from arena.errors import ConfigError

if TYPE_CHECKING:
    from arena.results.marks import MarkSheet

_FORMS_BY_SUFFIX = {".json": "json", ".md": "markdown", ".txt": "table"}


def marks(
    folder: Folder,
    form: Annotated[
        Literal["table", "markdown", "csv", "json", "moodle", "canvas"] | None,
        Option(
            "--format",
            case_sensitive=False,
            help="moodle and canvas are for their gradebooks. [default: table; for a file, csv]",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write a file, which Excel opens as it is.")
    ] = None,
) -> None:
    """Print everyone's mark, with the evidence."""
    from arena.report.marks import marks_file, render_marks, warnings

    if out and out.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise ConfigError(f"{out} would be a workbook. Call it {out.stem}.csv, which Excel opens.")
    if out and out.is_dir():
        raise ConfigError(f"{out} is a folder. Name a file, such as {out / 'marks.csv'}.")
    chosen = form or (_FORMS_BY_SUFFIX.get(out.suffix.lower(), "csv") if out else "table")
    sheet = _read_sheet(folder, chosen)
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(marks_file(sheet, chosen))
        print(f"Wrote {out}.", file=sys.stderr)
    else:
        print(render_marks(sheet, chosen), flush=True)
    for warning in warnings(sheet, chosen):
        print(warning, file=sys.stderr)


def _read_sheet(folder: Path, form: str) -> "MarkSheet":
    from arena.report.progress import Progress
    from arena.results.database import LADDER_FILE
    from arena.results.marks import mark_sheet
    from arena.similarity.folder import find_similar, with_resemblances

    if (folder / LADDER_FILE).exists():
        return _read_ladders_sheet(folder, form)
    with opened(folder) as store, closing(Progress("positions")) as progress:
        if not store.settings.marks.thresholds:
            raise ConfigError(f'{folder} has no marks. Add "marks:" to its config, and run it.')
        return with_resemblances(mark_sheet(store), find_similar(store, progress))


def _read_ladders_sheet(folder: Path, form: str) -> "MarkSheet":
    from arena.ladder.marks import ladder_sheet
    from arena.ladder.registry.registry import Registry
    from arena.results.folder import explained

    with explained(folder), closing(Registry(folder)) as registry:
        snapshot = registry.snapshot()
        sheet = ladder_sheet(folder, snapshot, form)
    if not snapshot.has_final:
        print("These marks are provisional: the final has not ended.", file=sys.stderr)
    return sheet
