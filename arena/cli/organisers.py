"""Commands that run a tournament and publish it."""

import shlex
import sys
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from arena.cli.folders import opened
from arena.cli.grading import marks
from arena.cli.options import Cluster, Elo, Folder, Format, Fresh, Luck, Out, Workers, interrupted
from arena.errors import ConfigError
from arena.files import write_whole
from arena.text import one_line, printable

if TYPE_CHECKING:
    from arena.tournament.results.standings import Standings
    from arena.tournament.results.store import Store

WithLeftOut = Annotated[
    bool, Option("--with-left-out", help="In CSV, add the bots that were left out, and why.")
]


def init(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to write them.")] = Path(),
) -> None:
    """Write a config and a first bot that run as they are."""
    from arena.tools.scaffold import new_tournament

    config, bot = new_tournament(folder)
    print(f"Wrote {config} and {bot}. Next: arena run {shlex.quote(str(config))}")


def run(
    file: Annotated[Path, Argument(metavar="CONFIG", help="The tournament's YAML file.")],
    out: Out = None,
    workers: Workers = None,
    form: Format = "table",
    elo: Elo = False,
    with_left_out: WithLeftOut = False,
    fresh: Fresh = False,
    strict: Annotated[
        bool, Option("--strict", help="Exit 1 if a bot faults or is left out.")
    ] = False,
    until_settled: Annotated[
        bool, Option("--until-settled", help="Play on until the top places are sure.")
    ] = False,
    top: Annotated[
        int | None, Option(min=1, metavar="K", help="The places to settle. [default: 1]")
    ] = None,
    max_games: Annotated[
        int | None,
        Option(
            min=2,
            metavar="N",
            help="Stop settling at this many games in all. [default: 100 times the tournament]",
        ),
    ] = None,
    cluster: Cluster = None,
) -> None:
    """Play the games that are missing, and print the ranking."""
    from arena.report.progress import Progress
    from arena.report.publish import PAGE, publish
    from arena.report.ranking import trouble
    from arena.tools.api.tournaments import prepare
    from arena.tournament.opening import running

    if (top or max_games) and not until_settled:
        raise ConfigError("--top and --max-games go with --until-settled.")
    config, folder = prepare(file, out, workers, fresh)
    with (
        closing(Progress()) as progress,
        running(config, folder, progress, fresh, cluster) as tournament,
    ):
        with tournament.until_interrupted():
            if until_settled:
                tournament.play_until_settled(top or 1, max_games)
            else:
                tournament.play()
        progress.close()
        standings = publish(tournament.store, tournament.results, page=not tournament.interrupted)
        _print_ranking(standings, form, elo, with_left_out)
        if config.marks:
            _print_marks(tournament.store, form)
        lines = list(trouble(tournament.store, standings))
        if config.seed:
            _note_new_decks(tournament.store)
    if lines:
        print(
            printable("\n".join(["", *lines])),
            file=sys.stdout if form == "table" else sys.stderr,
            flush=True,
        )
    if tournament.interrupted:
        raise interrupted(fresh)
    progress.note(f"The report, with replays: {folder / PAGE}")
    raise Exit(int(strict and bool(lines)))


def rank(
    folder: Folder,
    form: Format = "table",
    elo: Elo = False,
    with_left_out: WithLeftOut = False,
    cross: Annotated[bool, Option("--cross", help="Print the head-to-head table.")] = False,
    bot: Annotated[str | None, Option(metavar="NAME", help="Print this bot's profile.")] = None,
    luck: Luck = None,
) -> None:
    """Print the ranking, also while a run goes on."""
    from arena.report.profile import profiles, render_profile
    from arena.report.ranking import render_cross, trouble
    from arena.tournament.results.lookup import find_bot
    from arena.tournament.results.standings import rate, stored_results, stored_standings

    if cross and bot is not None:
        raise ConfigError("choose one of --cross and --bot.")
    if with_left_out and (cross or bot is not None):
        raise ConfigError("--with-left-out goes with the ranking, not with --cross or --bot.")
    with opened(folder) as store:
        store.settings = replace(store.settings, luck=luck or store.settings.luck)
        note = partial(print, file=sys.stderr)
        if bot is not None:
            found = profiles(store, *stored_standings(store, note))
            print(render_profile(found[find_bot(store, bot)], form))
        elif cross:
            print(render_cross(*stored_standings(store, note), form))
        else:
            standings, _ = rate(store, stored_results(store, note))
            _print_ranking(standings, form, elo, with_left_out)
            lines = list(trouble(store, standings)) if form == "table" else []
            if lines:
                print(printable("\n".join(["", *lines])))


def _print_ranking(standings: "Standings", form: str, elo: bool, with_left_out: bool) -> None:
    from arena.report.ranking import missing_rows, render_ranking

    print(render_ranking(standings, form, elo, with_left_out), flush=True)
    if form == "csv" and standings.left_out and not with_left_out:
        print(missing_rows(standings), file=sys.stderr)


def _note_new_decks(store: "Store") -> None:
    """Say so if the config, though it has a seed, would give other games in a new folder."""

    edited = [bot.name for bot in store.field if bot.edition != store.entries[bot].first_edition]
    if edited:
        print(
            f"A new version gets new decks, so in a new folder this seed deals other cards to "
            f"{one_line(', '.join(edited), 100)}. "
            f"To repeat these games: arena export {shlex.quote(str(store.folder))} --config",
            file=sys.stderr,
        )


def _print_marks(store: "Store", form: str) -> None:
    """Print the marks, and how to save them. CSV and JSON have no room for a second table."""
    from arena.report.mark_table import render_marks, warnings
    from arena.tournament.results.marks import mark_sheet

    sheet = mark_sheet(store)
    if form in ("table", "markdown"):
        print(f"\n{render_marks(sheet, form)}", flush=True)
    command = f"arena marks {shlex.quote(str(store.folder))} --out marks.csv"
    for line in *warnings(sheet), f"To save the marks: {command}":
        print(line, file=sys.stderr)


def similar(
    folder: Folder,
    form: Format = "table",
    minimum: Annotated[
        str, Option("--min", metavar="SHARE", help="The least agreement to list.")
    ] = "90%",
) -> None:
    """List bots that play alike, as a hint of copying."""
    from arena.report.progress import Progress
    from arena.tools.similarity.folder import find_similar
    from arena.tools.similarity.matches import HINT
    from arena.tools.similarity.text import render_similar
    from arena.tournament.config.values import share

    least = share(minimum)
    if least is None:
        raise ConfigError(f'--min: "{minimum}" is not from 0% to 100%. Write it as 90% or 0.9.')
    with opened(folder) as store, closing(Progress("answers to compare")) as progress:
        print(render_similar(find_similar(store, progress, least), least, form), flush=True)
    if form in ("csv", "json"):
        print(HINT, file=sys.stderr)


def report(
    folder: Folder,
    with_seed: Annotated[
        bool, Option("--with-seed", help="Include the seed, which gives away every deck.")
    ] = False,
    with_logs: Annotated[
        bool, Option("--with-logs", help="Include every bot's errors, and the logs of its faults.")
    ] = False,
    owners: Annotated[
        list[str] | None,
        Option("--for", metavar="NAME", help="Write this entrant's private page. Repeatable."),
    ] = None,
) -> None:
    """Write the results as one HTML page, with replays."""
    from arena.report.page import report_page
    from arena.report.publish import PAGE, private_page
    from arena.tournament.results.lookup import find_bot
    from arena.tournament.results.standings import stored_standings

    if owners and (with_seed or with_logs):
        raise ConfigError(
            "an entrant's page has their own log, and never the seed or another's log: "
            "use --for without --with-seed and --with-logs."
        )
    with opened(folder) as store:
        names = [find_bot(store, owner, or_left_out=True) for owner in owners or []]
        standings, outcomes = stored_standings(store)
        for owner in names or [""]:
            path = private_page(folder, owner) if owner else folder / PAGE
            path.parent.mkdir(exist_ok=True)
            write_whole(path, report_page(store, standings, outcomes, with_seed, with_logs, owner))
            print(path)


COMMANDS = {
    init: "arena init my-cup",
    run: "arena run config.yaml",
    rank: "arena rank results/config --cross",
    marks: "arena marks results/config --out marks.csv",
    similar: "arena similar results/config",
    report: "arena report results/config",
}
