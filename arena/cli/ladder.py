"""Commands that run a ladder, and that take part in one."""

import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from arena.cli.options import Out
from arena.errors import ArenaError, ConfigError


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
    _need_the_extra()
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


def invite(
    folder: Annotated[Path, Argument(metavar="DIR", help="The ladder's folder.")],
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="Whom.")] = None,
    roster_file: Annotated[
        Path | None, Option("--roster", metavar="FILE", help="A CSV file, or a name on each line.")
    ] = None,
    reissue: Annotated[
        bool, Option("--reissue", help="Replace the links of those who have one.")
    ] = False,
    organiser: Annotated[
        bool, Option("--organiser", help="Replace all the organiser's links with a new one.")
    ] = False,
) -> None:
    """Print a personal link to a ladder for each name, as CSV."""
    _need_the_extra()
    from arena.ladder.registry import roster, tokens
    from arena.ladder.registry.registry import Registry
    from arena.results.folder import explained

    wanted = names or []
    if roster_file:
        try:
            with roster_file.open("rb") as data:
                wanted += roster.read_roster(data.read(roster.MAX_BYTES + 1), str(roster_file))
        except OSError as error:
            raise ConfigError(f"{roster_file} cannot be read: {error.strerror}.") from None
    if not (wanted or organiser):
        raise ConfigError("give some names, or --roster FILE.")
    with explained(folder), closing(Registry(folder)) as registry:
        url = registry.snapshot().url
        invited, present = roster.invite(registry, wanted, url, reissue)
        if organiser:
            token = registry.settings.new_organiser_token(revoke_others=True)
            invited.append(roster.Invitation("organiser", token, tokens.link(url, token)))
    kept = f"These keep the links that they have, unless you add --reissue: {', '.join(present)}."
    if not invited:
        raise ArenaError(f"nobody is new. {kept}")
    print(roster.as_csv(invited), flush=True)
    if present:
        print(kept, file=sys.stderr)


def submit(
    bot: Annotated[Path, Argument(metavar="BOT", help="A file, an archive or a folder.")],
    to: Annotated[
        str | None,
        Option(envvar="ARENA_URL", metavar="URL", help="The ladder's address, or your link."),
    ] = None,
    token: Annotated[
        str | None, Option("--token", envvar="ARENA_TOKEN", metavar="TOKEN", help="From your page.")
    ] = None,
) -> None:
    """Upload a bot to a ladder. Exits 1 if it is rejected."""
    from arena.ladder.client import Client
    from arena.text import printable

    client = Client(to, token)
    found = client.submit(bot, lambda line: print(printable(line), file=sys.stderr))
    accepted = found["status"] == "accepted"
    ending = "accepted, and plays now" if accepted else "rejected, and nothing else has changed"
    print(printable(f"{found['reason']}\nVersion {found['version']} is {ending}: {client.url}/me"))
    raise Exit(int(not accepted))


def _need_the_extra() -> None:
    if not all(map(find_spec, ["fastapi", "uvicorn", "python_multipart", "confusable_homoglyphs"])):
        raise ArenaError('a ladder needs an extra: in the checkout, `pip install ".[ladder]"`.')


COMMANDS = {
    serve: "arena serve contest.yaml",
    invite: "arena invite results/contest --roster class.csv",
    submit: "arena submit my_bot.py --to https://example.org/ecarte",
}
