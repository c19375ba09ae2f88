"""Commands that take records out, and check them."""

import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option

from arena.cli.folders import renaming_in, selected
from arena.cli.options import AllVersions, Folder, Marks
from arena.errors import ArenaError, ConfigError
from arena.text import count, one_line

if TYPE_CHECKING:
    from arena.game.match.records import Record


def export(
    folder: Folder,
    decisions: Annotated[
        bool, Option("--decisions", help="A row for each request that a bot got.")
    ] = False,
    bot: Annotated[str | None, Option(metavar="NAME", help="Only this bot's.")] = None,
    marks: Marks = False,
    all_versions: AllVersions = False,
    config: Annotated[
        bool, Option("--config", help="Instead, a config that plays these games again.")
    ] = False,
    form: Annotated[
        Literal["jsonl", "csv"], Option("--format", case_sensitive=False, help="For --decisions.")
    ] = "jsonl",
) -> None:
    """Print the game records, one a line, in a fixed order."""
    from arena.tournament.results.lookup import find_bot, find_games
    from arena.tournament.results.salvage import readable_records

    if not sys.stdout:
        raise ArenaError("standard output is closed, so there is nowhere to print the records.")
    if form == "csv" and not decisions:
        raise ConfigError("a game record does not fit in a row. Add --decisions for CSV.")
    if config:
        if decisions or marks or all_versions or bot is not None:
            raise ConfigError("--config is for all the current games, and takes no other flag.")
        _print_config(folder)
    elif marks or all_versions or bot is not None:
        with selected(folder, marks, all_versions) as (store, selection):
            name = None if bot is None else find_bot(store, bot, selection)
            _print_records(find_games(store, name, among=selection), name, decisions, form)
    else:  # only this gives what is left of a damaged store
        records = map(renaming_in(folder).record, readable_records(folder))
        _print_records(records, None, decisions, form)
    sys.stdout.flush()


def _print_records(
    records: Iterable["Record"], bot: str | None, decisions: bool, form: str
) -> None:
    from msgspec.json import encode

    from arena.report.decisions import decision_rows, write_csv

    rows = (row for record in records for row in decision_rows(record, bot))
    if form == "csv":
        write_csv(rows, sys.stdout)
    else:
        for line in rows if decisions else (record.as_json() for record in records):
            sys.stdout.buffer.write(encode(line) + b"\n")


def _print_config(folder: Path) -> None:
    from arena.tournament.repeating import config_to_repeat
    from arena.tournament.results.folder import explaining_disk_errors
    from arena.tournament.results.store import Store

    # Not renamed, since decks follow from the stored names.
    with explaining_disk_errors(folder), closing(Store(folder)) as store:
        sys.stdout.buffer.write(config_to_repeat(store).encode())


def verify(
    file: Annotated[Path, Argument(metavar="FILE", help="Game records, or - for standard input.")],
) -> None:
    """Referee records again, and name the first step that is wrong."""
    from arena.game.match import verify as referee

    name = "standard input" if file == Path("-") else str(file)
    checked = 0
    wrong = 0
    try:
        source = open(0 if file == Path("-") else file, "rb")  # noqa: SIM115, PTH123
    except OSError as error:
        raise ConfigError(f"{name} cannot be read: {error.strerror}.") from None
    with source:
        for checked, problem in enumerate(referee.verify(source), 1):  # noqa: B007
            if problem:
                wrong += 1
                print(one_line(f"{name}, {problem}", 1000))
    if not checked:
        raise ArenaError(f"{name} holds no records.")
    print(f"{count(checked, 'record')} checked: {f'{wrong:,} wrong' if wrong else 'all correct'}.")
    raise Exit(int(wrong > 0))


COMMANDS = {
    export: "arena export results/config > games.jsonl",
    verify: "arena verify games.jsonl",
}
