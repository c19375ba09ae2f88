"""Commands that run a ladder."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli.entrants import challenge, submit, versions
from arena.cli.inviting import LadderFolder, invite, need_the_extra
from arena.cli.options import Out


def serve(
    file: Annotated[
        Path | None, Argument(metavar="[CONFIG]", help="The ladder's YAML file, if it has one.")
    ] = None,
    out: Out = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Listen on this one.")] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="0 takes any free one.")
    ] = 8000,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
    ] = None,
) -> None:
    """Run a ladder: a site where people upload bots, and see them ranked."""
    need_the_extra()
    from arena.ladder import serving
    from arena.report.progress import Progress
    from arena.text import file_name, printable
    from arena.tournament.loading import load_ladder

    config = load_ladder(file)
    folder = out or Path("results", file_name(config.name))
    serving.serve(
        config,
        folder,
        (host, port),
        cluster,
        Progress(),
        lambda line: print(printable(line), flush=True),
    )


def backup(
    folder: LadderFolder,
    to: Annotated[Path, Argument(metavar="TO", help="A new or empty folder.")],
) -> None:
    """Copy a whole ladder, also while it runs."""
    import shlex

    from arena.ladder.backup import back_up
    from arena.text import printable

    back_up(folder, to)
    restore = f"arena serve CONFIG --out {shlex.quote(str(to))}"
    print(printable(f"Copied {folder} to {to}. To go on from the copy: {restore}"))


COMMANDS = {
    serve: "arena serve contest.yaml",
    invite: "arena invite results/contest --roster class.csv",
    backup: "arena backup results/contest /mnt/backups/monday",
    submit: "arena submit my_bot.py --to https://example.org/ecarte",
    challenge: "arena challenge hoyle",
    versions: "arena versions",
}
