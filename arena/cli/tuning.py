"""`arena tune`."""

from contextlib import closing
from dataclasses import replace
from os.path import lexists
from typing import Annotated, Literal

from typer import Argument, Context, Option

from arena.cli.options import (
    BotPath,
    Cluster,
    Fresh,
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


def tune(
    context: Context,
    bot: BotPath,
    against: Annotated[list[str], Option(metavar="BOT...", help="One opponent or more.")],
    param: Annotated[
        list[str],
        Option(metavar="NAME=LOW..HIGH...", help="0..5 is whole numbers, and 0.0..1.0 is any."),
    ],
    more: Annotated[list[str] | None, Argument(metavar="", hidden=True)] = None,
    games: Annotated[str, Option(metavar="N", help="All that may be played.")] = "100,000",
    luck: Annotated[
        Literal["raw", "adjusted"] | None,
        Option(
            case_sensitive=False, help="[default: search by adjusted scores, and report real wins]"
        ),
    ] = None,
    form: TextOrJson = "table",
    out: Out = None,
    fresh: Fresh = False,
    workers: Workers = None,
    cluster: Cluster = None,
    rules: Rules = None,
    seed: Seed = None,
    move: Move = None,
    startup: Startup = None,
    memory: Memory = None,
    sandbox: Sandbox = None,
) -> None:
    """Search for the numbers in a bot's options that win the most.

    To start from options of your own, write BOT as "{path: mybot, options: {trumps: 2}}".
    """

    from arena.report.publish import publish
    from arena.report.ranking import trouble
    from arena.tools.duel import default_folder
    from arena.tools.tuning.parameters import read_parameters
    from arena.tools.tuning.report import TuningProgress, introduction, keys_of
    from arena.tools.tuning.trial import divide_games
    from arena.tools.tuning.tuner import Tuner
    from arena.tournament.opening import running

    for word in more or []:  # several values after one flag
        if _is_range(word):
            param.append(word)
        else:
            against.append(word)
    config = config_from(context, bot, *against, games=games, deals="shared")
    entry = config.bots[0]
    parameters = read_parameters(param, entry.options)
    budget = divide_games(config.games, len(parameters), len(against))
    config = replace(
        config,
        name=f"tune-{entry.name}",
        games=budget.confirming,
        challengers=(entry.name,),
        luck=luck or "adjusted",
    )
    folder = out or default_folder(config)
    with (
        closing(TuningProgress()) as progress,
        running(config, folder, progress, fresh, cluster) as tournament,
    ):
        progress.note(introduction(parameters, budget, len(against)))
        tuner = Tuner(tournament, parameters, budget, luck or "raw", progress.on_trial)
        with tournament.until_interrupted():
            tuner.tune()
        if tournament.interrupted:
            progress.close()
            raise interrupted(fresh)
        standings = publish(tournament.store, tournament.results)
        lines = [*tuner.trouble(), *trouble(tournament.store, standings)]
        progress.note("\n".join([*lines, f"The games are in {folder}."]))
    print(tuner.report.render(form, keys_of(bot)), flush=True)


def _is_range(word: str) -> bool:
    return "=" in word and not word.startswith("{") and not lexists(word)
