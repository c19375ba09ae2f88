"""Arguments and flags that several commands share."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Exit, Option

if TYPE_CHECKING:
    from arena.tournament.loading import ResolvedConfig
    from arena.tournament.results.renaming import Renaming
    from arena.tournament.results.store import Store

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


def flagged(context: Context, *bots: str, **more: str) -> "ResolvedConfig":
    """The config that a command's flags describe."""
    from arena.tournament.loading import config_from_flags

    keys = "rules", "seed", "workers", "move", "startup", "memory", "sandbox", "luck"
    return config_from_flags(bots, {key: context.params.get(key) for key in keys} | more)


def interrupted(fresh: bool) -> Exit:
    again = "the same command again without --fresh" if fresh else "the same command again"
    print(f"Interrupted. To go on, run {again}.", file=sys.stderr)
    return Exit(130)


@contextmanager
def opened(folder: Path) -> Iterator["Store"]:
    from arena.tournament.results.folder import explained
    from arena.tournament.results.renaming import RenamedStore
    from arena.tournament.results.store import Store

    with explained(folder):
        renaming = renaming_in(folder)
        with closing(RenamedStore(folder, renaming) if renaming.names else Store(folder)) as store:
            yield store


def renaming_in(folder: Path) -> "Renaming":
    """In a ladder's folder, and in those of its finals, marks and challenges, names are today's."""
    from arena.tournament.results.database import LADDER_FILE
    from arena.tournament.results.renaming import Renaming

    places = folder, *folder.resolve().parents[:2]
    ladder = next((place for place in places if (place / LADDER_FILE).is_file()), None)
    if ladder:
        from arena.ladder.finals import FOLDER, read_names
        from arena.ladder.registry.database import RegistryDamaged
        from arena.ladder.registry.registry import changed_names
        from arena.ladder.status import CHALLENGES, names_in_challenge

        stored = read_names(folder)
        if ladder != folder and folder.resolve().name.startswith(FOLDER) and not stored:
            return Renaming({})  # an older final has the names of its day
        try:
            names = changed_names(ladder, stored)
            is_challenge = folder.resolve().parent == ladder / CHALLENGES
            return Renaming(names_in_challenge(folder, names) if is_challenge else names)
        except RegistryDamaged as damage:
            print(
                f"{damage} Entrants are shown by the names that they began with.", file=sys.stderr
            )
    return Renaming({})
