"""A bot author's commands: play, new, check, duel and diff, and the list of all of them."""

import shlex
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Exit, Option

from arena.cli import studying, tuning
from arena.cli.options import (
    BotPath,
    Fresh,
    Luck,
    Memory,
    Move,
    Out,
    Rules,
    Sandbox,
    Seed,
    Startup,
    TextOrJson,
    Workers,
    config_from,
    interrupted,
)
from arena.errors import ArenaError, ConfigError

DUEL_STATUS = {"better": 0, "not better": 3, "no difference": 3, "undecided": 4}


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
    config = config_from(context, bot)
    check_sandbox(config.bots, config.sandbox, Progress())
    if browser:
        from arena.tools.cardtable.local import serve

        serve(config, port, position, open_browser=not no_open)
    else:
        from arena.tools.play import play

        play(config)


def new(
    name: Annotated[Path, Argument(metavar="NAME", help="The bot's folder.")],
    lang: Annotated[
        Literal["python", "javascript", "cpp", "java", "rust"],
        Option(case_sensitive=False, help="Its language."),
    ] = "python",
) -> None:
    """Write a small working bot to start from."""
    from arena.tools.scaffold import new_bot

    written = " and ".join(map(str, new_bot(name, lang)))
    print(f"Wrote {written}. Next: arena check {shlex.quote(str(name))}")


def check(
    context: Context,
    bot: BotPath,
    rules: Rules = None,
    seed: Seed = None,
    move: Move = None,
    startup: Startup = None,
    memory: Memory = None,
    sandbox: Sandbox = None,
) -> None:
    """Tell whether a bot is fit to enter. Exits 1 if it is not."""
    from arena.report.progress import Progress
    from arena.tools.check import check
    from arena.tournament.opening import check_sandbox

    config_from(context)  # a wrong flag is told as such, and not as the bot's fault
    try:
        config = config_from(context, bot)
    except ConfigError as error:
        if Path(bot).exists():  # the flags were fine, so the submission is at fault
            raise ArenaError(str(error)) from None
        raise
    check_sandbox(config.bots, config.sandbox, Progress())
    findings = check(config)
    print(*findings.lines, sep="\n")
    print(f"{config.bots[0].name} is {'fit' if findings.passed else 'not fit'} to enter.")
    raise Exit(int(not findings.passed))


def duel(
    context: Context,
    new: Annotated[str, Argument(metavar="NEW", help="The bot to test.")],
    old: Annotated[str, Argument(metavar="OLD", help="The bot to beat.")],
    elo0: Annotated[
        float, Option(min=-1000, max=1000, metavar="ELO", help="A gain that counts as none.")
    ] = 0,
    elo1: Annotated[
        float, Option(min=-1000, max=1000, metavar="ELO", help="A gain that should be found.")
    ] = 10,
    alpha: Annotated[
        float, Option(min=1e-9, max=0.49, metavar="P", help='The risk of a false "better".')
    ] = 0.05,
    beta: Annotated[
        float, Option(min=1e-9, max=0.49, metavar="P", help='The risk of a false "not better".')
    ] = 0.05,
    max_games: Annotated[
        str | None, Option(metavar="N", help="Then it is undecided. [default: 50,000]")
    ] = None,
    games: Annotated[
        str | None, Option(metavar="N", help="Play just this many, with no sequential test.")
    ] = None,
    luck: Luck = None,
    form: TextOrJson = "table",
    out: Out = None,
    fresh: Fresh = False,
    workers: Workers = None,
    rules: Rules = None,
    seed: Seed = None,
    move: Move = None,
    startup: Startup = None,
    memory: Memory = None,
    sandbox: Sandbox = None,
) -> None:
    """Play until it is clear whether NEW is better than OLD.

    Exits 0 if it is better, 3 if it is not, and 4 if that is undecided.
    """
    from arena.report.progress import Progress
    from arena.report.publish import publish
    from arena.report.ranking import trouble
    from arena.tools.duel import DuelReport, advice_on_luck, default_folder, named_for_bots
    from arena.tournament.opening import running
    from arena.tournament.stats.sprt import Test

    if not elo0 < elo1:
        raise ConfigError("--elo1 must be greater than --elo0.")
    if games and max_games:
        raise ConfigError("choose one of --games and --max-games.")
    config = named_for_bots(config_from(context, new, old, games=games or max_games or "50,000"))
    test = None if games else Test(elo0, elo1, alpha, beta)
    folder = out or default_folder(config)
    with closing(Progress()) as progress, running(config, folder, progress, fresh) as tournament:
        match = DuelReport(tournament, test, progress, _diff_command(context))
        with tournament.until_interrupted():
            tournament.admit()
            tournament.runner.play(match)
        standings = publish(tournament.store, tournament.results, page=not tournament.interrupted)
        notes = [*trouble(tournament.store, standings), f"The games are in {folder}."]
        notes += match.advice_on_diff()
        if not luck:
            notes += advice_on_luck(standings)
        progress.note("\n".join(notes))
    print(match.render(form), flush=True)
    if tournament.interrupted:
        raise interrupted(fresh)
    raise Exit(DUEL_STATUS[match.verdict])


def _diff_command(context: Context) -> str:
    """The `arena diff` that goes with this duel, and finds its games."""
    given = context.params
    words = ["arena", "diff", given["new"], given["old"]]
    for flag in "out", "rules", "seed", "move", "startup", "memory", "sandbox":
        if given[flag] is not None:
            words += [f"--{flag}", str(given[flag])]
    return shlex.join(words)


def diff(
    context: Context,
    new: Annotated[str, Argument(metavar="NEW", help="The changed bot.")],
    old: Annotated[str, Argument(metavar="OLD", help="The bot to compare it with.")],
    games: Annotated[
        str | None,
        Option(metavar="N", help="Use just this many. [default: until it is clear, up to 10,000]"),
    ] = None,
    form: TextOrJson = "table",
    out: Out = None,
    fresh: Fresh = False,
    workers: Workers = None,
    rules: Rules = None,
    seed: Seed = None,
    move: Move = None,
    startup: Startup = None,
    memory: Memory = None,
    sandbox: Sandbox = None,
) -> None:
    """Show where NEW and OLD part, and estimate what that gains."""
    from arena.report.publish import publish
    from arena.report.ranking import trouble
    from arena.tools.diff.differences import DiffProgress, run_diff
    from arena.tools.diff.text import render_diff
    from arena.tools.duel import default_folder, named_for_bots
    from arena.tournament.opening import running

    config = named_for_bots(config_from(context, new, old, games=games or "10,000"))
    folder = out or default_folder(config)
    with (
        closing(DiffProgress(config.games)) as progress,
        running(config, folder, progress, fresh) as tournament,
    ):
        with tournament.until_interrupted():
            found = run_diff(tournament, until_clear=not games, progress=progress)
        if tournament.interrupted:
            raise interrupted(fresh)
        standings = publish(tournament.store, tournament.results, page=False)
        notes = [*trouble(tournament.store, standings), f"The games are in {folder}."]
        progress.note("\n".join(notes))
    print(render_diff(found, folder, form))


COMMANDS = {
    play: "arena play builtin:hoyle",
    new: "arena new mybot --lang python",
    check: "arena check mybot",
    duel: "arena duel mybot builtin:hoyle",
    diff: "arena diff mybot mybot@HEAD",
    tuning.tune: "arena tune mybot --against builtin:hoyle --param trumps=0..5",
    studying.games: "arena games results/config --bot my_bot --lost-both",
    studying.replay: "arena replay results/config 3f2a-17b",
    studying.debug: "arena debug results/config 3f2a-17b --step 12",
    studying.review: "arena review results/config --bot my_bot",
}
