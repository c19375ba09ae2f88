"""Arguments and flags that several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Exit, Option

if TYPE_CHECKING:
    from arena.tournament.loading import ResolvedConfig

Folder = Annotated[Path, Argument(metavar="DIR", help="A results folder.")]
GameId = Annotated[str, Argument(metavar="GAME", help="A game's id, as `arena games` lists it.")]
BotPath = Annotated[str, Argument(metavar="BOT", help="A file, a folder or builtin:NAME.")]

Format = Annotated[
    Literal["table", "markdown", "csv", "json"],
    Option("--format", case_sensitive=False, help="How to print it."),
]
TextOrJson = Annotated[
    Literal["table", "json"], Option("--format", case_sensitive=False, help="How to print it.")
]
Elo = Annotated[bool, Option("--elo", help="Add an Elo column.")]
Luck = Annotated[
    Literal["raw", "adjusted"] | None,
    Option(case_sensitive=False, help="adjusted takes the luck of the cards out of the figures."),
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The results folder. [default: results/NAME]")
]
Fresh = Annotated[bool, Option("--fresh", help="Move old results aside, and start anew.")]
Workers = Annotated[
    str | None, Option(metavar="N", help="Games at once, or inline. [default: the cores]")
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
]
Marks = Annotated[bool, Option("--marks", help="Instead, the games behind the marks.")]
AllVersions = Annotated[
    bool, Option("--all-versions", help="Also the games of earlier versions and removed bots.")
]

Rules = Annotated[
    str | None,
    Option(metavar="PRESET", help='standard, casual, additive, or "{preset: casual, target: 7}".'),
]
Seed = Annotated[str | None, Option(metavar="TEXT", help="Fixes the deals.")]
Move = Annotated[str | None, Option(metavar="TIME", help="The limit for a move. [default: 1s]")]
Startup = Annotated[
    str | None, Option(metavar="TIME", help="The limit for starting. [default: 10s]")
]
Memory = Annotated[str | None, Option(metavar="SIZE", help="The limit on memory. [default: 1GB]")]
Sandbox = Annotated[
    str | None, Option(metavar="MODE", help="auto, required or off. [default: auto]")
]


def config_from(context: Context, *bots: str, **more: str) -> "ResolvedConfig":
    """The config of a command's flags. It reads them from the context, so they look unused."""
    from arena.tournament.loading import config_from_flags

    keys = "rules", "seed", "workers", "move", "startup", "memory", "sandbox", "luck"
    return config_from_flags(bots, {key: context.params.get(key) for key in keys} | more)


def interrupted(fresh: bool) -> Exit:
    """Say how to go on after Ctrl-C, and return the exit to raise."""
    again = "the same command again without --fresh" if fresh else "the same command again"
    print(f"Interrupted. To go on, run {again}.", file=sys.stderr)
    return Exit(130)
