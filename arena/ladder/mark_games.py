"""The games behind a ladder's marks. Provisional, final and late marks each have a store."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from arena.files import STORE_FILE
from arena.ladder import finals, mark_sheet
from arena.tournament.results.marks import MarkRow
from arena.tournament.results.renaming import RenamedStore, Renaming
from arena.tournament.results.selection import Selection, games_behind


def inner_folders(ladder: Path) -> list[Path]:
    """The results folders of a ladder's marks and finals, with the finals that were put aside."""
    patterns = mark_sheet.FOLDER, f"{finals.FOLDER}*", f"{finals.FOLDER}*/{finals.LATE}"
    return sorted(file.parent for each in patterns for file in ladder.glob(f"{each}/{STORE_FILE}"))


@contextmanager
def opened_games(rows: Sequence[MarkRow], audited: bool = False) -> Iterator[Selection]:
    """The games that these rows of `ladder_sheet` count, under today's names and unique ids."""
    found: Selection = []
    with ExitStack() as stack:
        for folder in sorted({row.folder for row in rows if row.folder}):
            marked = [(r, r.person.player) for r in rows if r.folder == folder and r.person.player]
            renaming = Renaming({player.name: row.person.entrant for row, player in marked})
            store = stack.enter_context(closing(RenamedStore(folder, renaming, audited)))
            renamed = (
                replace(row, person=replace(row.person, player=renaming.player(player)))
                for row, player in marked
            )
            found += (games.with_unique_ids() for games in games_behind(store, renamed))
        yield found
