"""Commands that take records out, and check them."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from arena.cli.options import Folder, opened, renaming_in
from arena.errors import ArenaError, ConfigError


def export(
    folder: Folder,
    decisions: Annotated[
        bool, Option("--decisions", help="A row for each request that a bot got.")
    ] = False,
    bot: Annotated[str | None, Option(metavar="NAME", help="Only this bot's.")] = None,
    form: Annotated[
        Literal["jsonl", "csv"], Option("--format", case_sensitive=False, help="For --decisions.")
    ] = "jsonl",
) -> None:
    """Print the game records, one a line, in a fixed order."""
    from msgspec.json import encode

    from arena.report.decisions import decision_rows, write_csv
    from arena.tournament.results.lookup import find_bot
    from arena.tournament.results.salvage import readable_records

    if not sys.stdout:
        raise ArenaError("standard output is closed, so there is nowhere to print the records.")
    if form == "csv" and not decisions:
        raise ConfigError("a game record does not fit in a row. Add --decisions for CSV.")
    if bot is not None:
        with opened(folder) as store:
            bot = find_bot(store, bot)
    everyones = map(renaming_in(folder).record, readable_records(folder))
    records = (record for record in everyones if bot in (None, *record.bots))
    rows = (row for record in records for row in decision_rows(record, bot))
    if form == "csv":
        write_csv(rows, sys.stdout)
    else:
        for line in rows if decisions else (record.as_json() for record in records):
            sys.stdout.buffer.write(encode(line) + b"\n")
    sys.stdout.flush()


def verify(
    file: Annotated[Path, Argument(metavar="FILE", help="Game records, or - for standard input.")],
) -> None:
    """Referee records again, and name the first step that is wrong."""
    from arena.game.match import verify as referee
    from arena.text import count, one_line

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
