"""The command with which a person plays against a bot."""

from importlib.util import find_spec
from typing import Annotated

from typer import Context, Option

from arena.cli.options import BotPath, Memory, Move, Rules, Sandbox, Seed, Startup, flagged
from arena.errors import ArenaError, ConfigError


def play(
    context: Context,
    bot: BotPath,
    browser: Annotated[
        bool, Option("--browser", help="Play at a card table in a browser.")
    ] = False,
    port: Annotated[
        int | None,
        Option(min=0, max=65535, metavar="N", help="The table's. [default: 8032, if it is free]"),
    ] = None,
    no_open: Annotated[bool, Option("--no-open", help="Only print the table's address.")] = False,
    position: Annotated[
        str | None,
        Option("--from", metavar="POSITION", help='As a replay\'s "Play on from here" gives it.'),
    ] = None,
    rules: Rules = None,
    seed: Seed = None,
    move: Move = None,
    startup: Startup = None,
    memory: Memory = None,
    sandbox: Sandbox = None,
) -> None:
    """Play a game yourself, against a bot."""
    from arena.report.progress import Progress
    from arena.tournament.opening import check_sandbox

    if not browser and (port is not None or no_open or position):
        raise ConfigError("--port, --no-open and --from go with --browser.")
    if browser and not (find_spec("fastapi") and find_spec("uvicorn")):
        raise ArenaError('--browser needs an extra: in the checkout, `pip install ".[ladder]"`.')
    config = flagged(context, bot)
    check_sandbox(config.bots, config.sandbox, Progress())
    if browser:
        from arena.tools.cardtable.local import serve

        serve(config, port, position, open_browser=not no_open)
    else:
        from arena.tools.play import play

        play(config)
