"""Opening what a command asks for in a results folder or a ladder: a store, marks or games."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from arena.errors import ConfigError

if TYPE_CHECKING:
    from arena.game.match.records import Record
    from arena.ladder.registry.registry import Registry
    from arena.tournament.results.marks import MarkSheet
    from arena.tournament.results.renaming import Renaming
    from arena.tournament.results.selection import Selection
    from arena.tournament.results.store import Store


@contextmanager
def opened(folder: Path) -> Iterator["Store"]:
    """The folder's store, for reading, with a ladder's entrants under today's names."""
    from arena.tournament.results.folder import explaining_disk_errors
    from arena.tournament.results.renaming import RenamedStore
    from arena.tournament.results.store import Store

    with explaining_disk_errors(folder):
        renaming = renaming_in(folder)
        with closing(RenamedStore(folder, renaming) if renaming.names else Store(folder)) as store:
            yield store


@contextmanager
def opened_registry(folder: Path) -> Iterator["Registry"]:
    from arena.ladder.registry.registry import Registry
    from arena.tournament.results.folder import explaining_disk_errors

    with explaining_disk_errors(folder), closing(Registry(folder)) as registry:
        yield registry


def renaming_in(folder: Path) -> "Renaming":
    """Today's names for the stored ones, in a ladder's folder or one inside it. Else none."""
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


def no_marks(folder: Path) -> ConfigError:
    return ConfigError(f'{folder} has no marks. Add "marks:" to its config, and run it.')


def ladder_of(folder: Path) -> Path | None:
    """The ladder whose folder this is, or whose final. Only the ladder knows of extensions."""
    from arena.tournament.results.database import LADDER_FILE

    ladder = folder.resolve().parent if folder.resolve().name == "final" else None
    return next((one for one in (folder, ladder) if one and (one / LADDER_FILE).exists()), None)


def read_ladders_sheet(folder: Path) -> "MarkSheet":
    from arena.ladder.mark_sheet import ladder_sheet

    with opened_registry(folder) as registry:
        snapshot = registry.snapshot()
        sheet = ladder_sheet(folder, snapshot)
    if not snapshot.has_final:
        print("These marks are provisional: the final has not ended.", file=sys.stderr)
    return sheet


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
