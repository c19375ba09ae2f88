"""`arena invite`."""

import os
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from arena.cli.folders import opened_registry
from arena.errors import ArenaError, ConfigError
from arena.text import count, one_line, printable

if TYPE_CHECKING:
    from arena.ladder.registry.roster.invitations import Invitations
    from arena.ladder.registry.roster.listing import ColumnChoice, Columns, Listing

LadderFolder = Annotated[Path, Argument(metavar="DIR", help="The ladder's folder.")]


def invite(
    folder: LadderFolder,
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="Whom.")] = None,
    roster: Annotated[
        Path | None, Option(metavar="FILE", help="CSV, .xlsx, or a name on each line.")
    ] = None,
    name_column: Annotated[
        list[str] | None,
        Option(metavar="C", help="The heading or number of the names. Repeat it for their parts."),
    ] = None,
    id_column: Annotated[
        str | None, Option(metavar="C", help="The ids for your gradebook. They replace others.")
    ] = None,
    teams: Annotated[
        str | None, Option(metavar="C", help="Their teams. Each member gets a link.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Of a roster that is not Unicode, such as cp1250.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print who would be invited, and change nothing.")
    ] = False,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the links for Excel, as CSV or .xlsx.")
    ] = None,
    reissue: Annotated[
        bool, Option("--reissue", help="Replace the links of those who have one.")
    ] = False,
    organiser: Annotated[
        bool, Option("--organiser", help="Replace all the organiser's links with a new one.")
    ] = False,
) -> None:
    """Print a personal link to a ladder for each name, as CSV."""
    need_the_extra()
    from arena.ladder.registry.roster import invitations
    from arena.ladder.registry.roster.invitations import links_table
    from arena.ladder.registry.roster.listing import ColumnChoice, ListedPerson, Listing

    if not (names or roster or organiser):
        raise ConfigError("give some names, or --roster FILE.")
    choice = ColumnChoice(name_column or (), teams, id_column)
    if not roster and (encoding or choice != ColumnChoice()):
        raise ConfigError("the flags for columns and --encoding go with --roster FILE.")
    if out and not dry_run:
        _check_out(out)
    listing = _read_roster(roster, choice, encoding) if roster else Listing([])

    with opened_registry(folder) as registry:
        if dry_run:
            made = invitations.plan(registry.snapshot(), listing, names or (), reissue)
            url = None
        else:
            with registry.transaction() as snapshot:
                made = invitations.invite(registry, listing, names or (), reissue)
                if organiser:
                    token = registry.settings.new_organiser_token(revoke_others=True)
                    own = invitations.Invitation(ListedPerson(""), "organiser", token=token)
                    made = replace(made, invited=[*made.invited, own])
                url = snapshot.url
                if out and made.invited:
                    _write(out, links_table(made, url))  # if that fails, nobody is invited

    if dry_run or (made.invited and not out):
        _print(made, url)
    _report(made, listing, dry_run)
    if out and made.invited and not dry_run:
        print(printable(f"Wrote {count(len(made.invited), 'link')} to {out}."), file=sys.stderr)


def need_the_extra() -> None:
    needed = "fastapi", "uvicorn", "python_multipart", "confusable_homoglyphs", "openpyxl"
    if not all(map(find_spec, needed)):
        raise ArenaError('a ladder needs an extra: in the checkout, `pip install ".[ladder]"`.')


def _read_roster(file: Path, choice: "ColumnChoice", encoding: str | None) -> "Listing":
    from arena.ladder.registry.roster.listing import Columns, list_people
    from arena.spreadsheets import MAX_BYTES, read_sheets

    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"{file} cannot be read: {error.strerror}.") from None
    sheets = read_sheets(data, str(file), encoding)
    if sheets[0].letters_in_doubt:
        raise _which_encoding(file, data, sheets[0].encoding)
    columns = Columns(sheets, str(file), choice)
    listing = list_people(columns, "give its heading or number with --name-column")
    _check_certain(columns)
    listing = replace(listing, replaces_ids=bool(choice.id))
    if columns.shared_teams is None:
        return listing
    heading = columns.headings[columns.shared_teams]
    hint = f'Each team has one link. With --teams "{heading}", each member has their own.'
    return replace(listing, notes=[*listing.notes, hint])


def _check_certain(columns: "Columns") -> None:
    """Refuse a roster with a doubt that only the site's preview would let the organiser see."""
    if columns.bots_or_marks:
        raise ConfigError(
            f'{columns.label}: the column "Bot" may hold marks. If it holds names for the ranking, '
            'head it "Bot name". If not, name the column of people with --name-column.'
        )
    first = columns.rows[0]
    has_data = any(cell.isdigit() or "@" in cell for cell in first.cells)
    if len(first.filled) > 1 and not (columns.header or has_data):
        cells = one_line(", ".join(first.filled), 80)
        raise ConfigError(
            f'{columns.label}: row {first.number} ("{cells}") may be headings. '
            "If so, give --name-column a heading. If not, add a row of headings."
        )


def _which_encoding(file: Path, data: bytes, likeliest: str) -> ConfigError:
    """An error that shows the file's accented words as each code page reads them."""
    from arena.spreadsheets import CODE_PAGES, accented_words

    lines = [
        f"  --encoding {name:9}  {one_line(accented_words(data).decode(name, 'replace'), 60)}"
        for name in sorted(CODE_PAGES, key=lambda name: name != likeliest)
    ]
    question = f"{file} is not Unicode, and its letters are in doubt. Add the flag that reads right"
    return ConfigError("\n".join([f'{question}, or save it as "CSV UTF-8":', *lines]))


def _check_out(out: Path) -> None:
    if out.suffix.lower() in (".xls", ".ods"):
        raise ConfigError(f"{out} cannot be written. Call it {out.stem}.csv or {out.stem}.xlsx.")
    if out.is_file() and out.stat().st_size:
        raise ConfigError(
            f"{out} exists, and may hold links that are kept nowhere else. Name another."
        )


def _write(out: Path, table: list[list[str]]) -> None:
    from arena.ladder.registry.roster.invitations import as_csv_file, as_workbook

    data = as_workbook(table) if out.suffix.lower() == ".xlsx" else as_csv_file(table)
    try:
        with open(os.open(out, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:  # noqa: PTH123
            file.write(data)
    except OSError as error:
        raise ArenaError(
            f"{out} cannot be written: {error.strerror}. Nobody was invited."
        ) from None


def _print(made: "Invitations", url: str | None) -> None:
    """Print the links. Scripts count on three columns, so more come only if names are unclear."""
    from arena.ladder.registry.names import sort_key
    from arena.ladder.registry.roster.invitations import links_table
    from arena.report.tables import spreadsheet

    everyone = [sort_key(one.listed.name)[0] for one in (*made.invited, *made.kept)]
    with_columns = made.has_members or len(set(everyone)) < len(everyone)
    print(spreadsheet(links_table(made, url, with_columns)), flush=True)
    if not with_columns and any(one.listed.email for one in made.invited):
        print("For a mail merge, --out FILE adds the roster's other columns.", file=sys.stderr)


def _report(made: "Invitations", listing: "Listing", dry_run: bool) -> None:
    """Say what became of everyone who has no row."""
    for line in *map(str, made.skipped), *made.notes:
        print(printable(line), file=sys.stderr)
    if made.has_other_ids and not listing.replaces_ids:
        print("To replace the ladder's ids, name a column with --id-column.", file=sys.stderr)
    names = ", ".join(one.listed.name for one in made.kept)
    kept = (
        f"These keep the links that they have, unless you add --reissue: {names}." if names else ""
    )
    has_new_ids = made.updated and listing.replaces_ids
    if not (made.invited or made.moved or has_new_ids or dry_run):
        stored = "What the roster adds to them is stored. " if made.updated else ""
        raise ArenaError(f"nobody is new. {stored}{kept}".strip())
    if kept:
        print(printable(kept), file=sys.stderr)
    if dry_run:
        links = count(len(made.invited), "link")
        print(f"Nothing has changed. Without --dry-run, this makes {links}.", file=sys.stderr)
