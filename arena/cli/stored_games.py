"""Opening the games that a command asks for, in a results folder or among a ladder's stores."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from arena.cli.grading import ladder_of, no_marks, read_ladders_sheet
from arena.cli.options import opened
from arena.errors import ConfigError

if TYPE_CHECKING:
    from arena.game.match.records import Record
    from arena.tournament.results.selection import Selection
    from arena.tournament.results.store import Store

Marks = Annotated[bool, Option("--marks", help="Instead, the games behind the marks.")]
AllVersions = Annotated[
    bool, Option("--all-versions", help="Also the games of earlier versions and removed bots.")
]


@contextmanager
def selected(
    folder: Path, marks: bool, all_versions: bool
) -> Iterator[tuple["Store", "Selection"]]:
    """The folder's own store, and the games that the two flags choose."""
    from arena.tournament.results import selection
    from arena.tournament.results.marks import mark_sheet

    if marks and all_versions:
        raise ConfigError("choose one of --marks and --all-versions.")
    with opened(folder) as store:
        if all_versions:
            yield store, selection.games_of_all_versions(store)
        elif not marks:
            yield store, selection.ranked_games(store)
        elif ladder := ladder_of(folder):
            from arena.ladder.mark_games import opened_games

            sheet = read_ladders_sheet(ladder)
            if not sheet.thresholds:
                raise no_marks(folder)
            with opened_games(sheet.rows) as found:
                yield store, found
        elif store.settings.marks.thresholds:
            yield store, selection.games_behind(store, mark_sheet(store).rows)
        else:
            raise no_marks(folder)


@contextmanager
def opened_game(folder: Path, game_id: str) -> Iterator[tuple["Store", "Record"]]:
    """The game with this id, and the store that holds it."""
    from arena.tournament.results.lookup import find_game, others_with_its_id

    ladder = ladder_of(folder)
    with opened(_folder_with(game_id, folder, ladder) if ladder else folder) as store:
        record = find_game(store, game_id)
        others = ", ".join(other.id for other in others_with_its_id(store, record))
        if others:
            print(
                f"An earlier version's game had this id too. It is now {others}.", file=sys.stderr
            )
        yield store, record


def _folder_with(game_id: str, given: Path, ladder: Path) -> Path:
    """The given folder, unless the game is only in another of the ladder's marks or finals."""
    from arena.ladder.mark_games import inner_folders
    from arena.tournament.results.lookup import stored_with_id

    def has_it(folder: Path) -> bool:
        with opened(folder) as store:
            return bool(stored_with_id(store, game_id))

    found = [] if has_it(given) else list(filter(has_it, inner_folders(ladder)))
    if len(found) > 1:
        folders = " and ".join(map(str, found))
        raise ConfigError(f'"{game_id}" fits games in {folders}. Give one of those as DIR.')
    return found[0] if found else given
