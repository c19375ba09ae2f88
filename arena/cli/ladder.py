"""Commands that run a ladder."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from arena.cli.entrants import challenge, submit, versions
from arena.cli.folders import opened_registry
from arena.cli.inviting import LadderFolder, invite, need_the_extra
from arena.cli.options import Cluster, Out
from arena.errors import ConfigError, suggest
from arena.text import file_name, printable

if TYPE_CHECKING:
    from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot


def serve(
    file: Annotated[
        Path | None, Argument(metavar="[CONFIG]", help="The ladder's YAML file, if it has one.")
    ] = None,
    out: Out = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Listen on this one.")] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="0 takes any free one.")
    ] = 8000,
    cluster: Cluster = None,
) -> None:
    """Run a ladder: a site where people upload bots, and see them ranked."""
    need_the_extra()
    from arena.ladder import serving
    from arena.report.progress import Progress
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


def extend(
    folder: LadderFolder,
    name: Annotated[str, Argument(metavar="NAME", help="The entrant, as the ranking calls it.")],
    until: Annotated[
        str | None, Option(metavar="MOMENT", help='Such as "2027-03-08 18:00 Europe/Paris".')
    ] = None,
    clear: Annotated[bool, Option("--clear", help="Take the extension back.")] = False,
) -> None:
    """Give one entrant a later deadline for their mark, also while the ladder runs."""
    need_the_extra()
    from arena.ladder import mark_sheet
    from arena.ladder.status import changed_uploads, when_marked
    from arena.tournament.config.dates import moment, spelled_moment

    if clear == (until is not None):
        raise ConfigError("give either --until MOMENT or --clear.")
    try:
        deadline = None if until is None else moment(until)
    except ValueError as error:
        raise ConfigError(f"--until: {error}") from None
    with opened_registry(folder) as registry, registry.transaction() as before:
        entrant = _entrant_called(before, name)
        registry.entrants.extend(entrant, deadline)
    own = f"may upload until {spelled_moment(deadline)}" if deadline else "has no extension"
    print(printable(f"{entrant.name} {own}."))
    changed = changed_uploads(before, deadline or before.closes, of=entrant)
    if changed:
        print(printable(changed))
    if deadline and (folder / mark_sheet.FOLDER).exists():
        print(when_marked(before, deadline))
    elif deadline:
        print('The config has no "marks:", so a later upload changes no result.')


def _entrant_called(snapshot: "RegistrySnapshot", text: str) -> "Entrant":
    """The entrant with just this name. A member's name is refused: it would extend the team."""
    from arena.ladder.registry.names import tidy

    name = tidy(text)
    if name in snapshot.by_name:
        return snapshot.by_name[name]
    entrants = snapshot.by_name.values()
    theirs = [one.name for one in entrants if any(p.name == name for p in snapshot.members(one))]
    hint = suggest(name, [one.name for one in entrants if not one.house])
    if theirs:
        hint = f"""That person belongs to "{'" or "'.join(theirs)}". Give that name."""
    raise ConfigError(f'the ladder has no entrant called "{name}". {hint}'.strip())


def backup(
    folder: LadderFolder,
    to: Annotated[Path, Argument(metavar="TO", help="A new or empty folder.")],
) -> None:
    """Copy a whole ladder, also while it runs."""
    from arena.ladder.backup import back_up

    back_up(folder, to)
    restore = f"arena serve CONFIG --out {shlex.quote(str(to))}"
    print(printable(f"Copied {folder} to {to}. To go on from the copy: {restore}"))


COMMANDS = {
    serve: "arena serve contest.yaml",
    invite: "arena invite results/contest --roster class.csv",
    extend: 'arena extend results/contest "Team Red" --until "2027-03-08 18:00"',
    backup: "arena backup results/contest /mnt/backups/monday",
    submit: "arena submit my_bot.py --to https://example.org/ecarte",
    challenge: "arena challenge hoyle",
    versions: "arena versions",
}
