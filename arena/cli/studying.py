"""Commands that find out from stored games why a bot lost."""

import sys
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from arena.cli.folders import opened, opened_game, selected
from arena.cli.options import AllVersions, Folder, GameId, Marks, TextOrJson
from arena.errors import ConfigError
from arena.files import write_whole
from arena.text import printable

FaultKind = Literal["any", "timeout", "crash", "illegal", "protocol", "skipped"]
_EARLIER_VERSION = "This asks the earlier version that played. To ask today's, add --bot PATH."


def games(
    folder: Folder,
    bot: Annotated[str | None, Option(metavar="NAME", help="Only this bot's games.")] = None,
    opponent: Annotated[str | None, Option(metavar="NAME", help="Only against this one.")] = None,
    result: Annotated[
        Literal["won", "lost"] | None, Option(case_sensitive=False, help="For --bot.")
    ] = None,
    lost_both: Annotated[
        bool, Option("--lost-both", help="Pairs that --bot lost from both seats.")
    ] = False,
    fault: Annotated[
        FaultKind | None, Option(case_sensitive=False, help="Only forfeits, by --bot if given.")
    ] = None,
    marks: Marks = False,
    all_versions: AllVersions = False,
    limit: Annotated[int | None, Option(min=1, metavar="N", help="List no more than this.")] = None,
    form: TextOrJson = "table",
) -> None:
    """List games, such as the pairs that a bot lost from both seats."""
    from arena.report.replay import listing
    from arena.tournament.results.lookup import find_games
    from arena.tournament.results.selection import earlier_versions

    result_wanted = "lost-both" if lost_both else result
    with selected(folder, marks, all_versions) as (store, selection):
        found = find_games(store, bot, opponent, result_wanted, fault, selection)
        labels = {player: player.name for games in selection for player in games.pairing}
        if all_versions:
            labels |= earlier_versions(store)
        for line in listing(islice(found, limit), labels, form):
            print(line)


def replay(
    folder: Folder,
    game: GameId,
    html: Annotated[bool, Option("--html", help="Write it as a page in DIR instead.")] = False,
    log: Annotated[
        str | None, Option(metavar="NAME", help="Add what this bot printed at each step.")
    ] = None,
) -> None:
    """Show a game hand by hand, and why each point was scored."""
    from arena.report.replay import replay

    if html and log is not None:
        raise ConfigError("choose one of --html and --log.")
    with opened_game(folder, game) as (store, record):
        if html:
            from arena.report.page import replay_page

            page = Path(folder, f"game-{record.id}.html")
            write_whole(page, replay_page(store, record))
            print(page)
        elif log is not None:
            from arena.tools.debug import find_step_logs

            step_logs, note = find_step_logs(store, record, log)
            print(*replay(record, step_logs), sep="\n", flush=True)
            if note:
                print(printable(note), file=sys.stderr)
        else:
            print(*replay(record), sep="\n")


def debug(
    folder: Folder,
    game: GameId,
    step: Annotated[
        int | None, Option(min=1, metavar="N", help="As `replay` numbers it. [default: the fault]")
    ] = None,
    bot: Annotated[str | None, Option(metavar="PATH", help="Ask this version instead.")] = None,
    request: Annotated[bool, Option("--request", help="Only print the JSON lines.")] = False,
) -> None:
    """Put one request to a bot again, where breakpoint() works."""
    from arena.tools.debug import ask_again, find_decision, introduction, request_lines
    from arena.tournament.results.selection import earlier_versions

    with opened_game(folder, game) as (store, record):
        decision = find_decision(record, step)
        if request:
            print(*request_lines(store, decision), sep="\n")
            return
        print(*introduction(record, decision), sep="\n", flush=True)
        if bot is None and decision.player in earlier_versions(store):
            print(_EARLIER_VERSION, file=sys.stderr)
        legal, (answer, *log) = ask_again(store, decision, bot)
    print(f"Now:         {answer}", *log, sep="\n")
    raise Exit(int(not legal))


def review(
    folder: Folder,
    bot: Annotated[str, Option(metavar="NAME", help="The bot to review.")],
    games: Annotated[int, Option(min=1, metavar="N", help="How many games to sample.")] = 400,
    worst: Annotated[int, Option(min=0, metavar="N", help="How many decisions to show.")] = 5,
    form: TextOrJson = "table",
) -> None:
    """Estimate which decisions cost a bot the most."""
    from arena.report.progress import Progress
    from arena.tools.review import render_review, review

    with opened(folder) as store, closing(Progress("games reviewed")) as progress:
        found = review(store, bot, games, worst, progress)
    print(render_review(found, folder, form))
