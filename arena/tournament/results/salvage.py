"""The games that can still be read from a damaged store."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import combinations
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.files import STORE_FILE
from arena.game.match.pairing import Pairing
from arena.game.match.played import is_well_formed
from arena.game.match.records import Record
from arena.text import count
from arena.tournament.results import schema
from arena.tournament.results.database import Damaged
from arena.tournament.results.folder import explaining_disk_errors
from arena.tournament.results.store import NO_END, Store

_MAX_FAILURES = 2000  # unreadable games in a row, after which a pairing is taken to have ended


class Salvage(Store):
    """A store that passes over rows with a wrong checksum, and pages that SQLite refuses."""

    def intact_records(self) -> Iterator[Record]:
        for first, second in combinations(sorted(self.counted), 2):
            yield from self._intact_records(Pairing(first, second))

    def _intact_records(self, pairing: Pairing) -> Iterator[Record]:
        intact = f"{self._intact(schema.GAMES)} AND (kind IS NULL OR {self._intact(schema.FAULTS)})"
        number = 0
        failures = 0
        while failures < _MAX_FAILURES:
            try:
                found = self._page(pairing, number, NO_END, most=1, only=intact)
            except (sqlite3.DatabaseError, ValueError):
                number += 1
                failures += 1
                continue
            if not found or found[0].played.number < number:
                return
            if is_well_formed(found[0].played, self.settings.rules.target):
                yield found[0]
            number = found[0].played.number + 1
            failures = 0

    def _open(self, writing: bool) -> None:
        self._db.execute("PRAGMA writable_schema = ON")  # or SQLite refuses a truncated file
        if self._format == 1:
            schema.show_format_1(self._db)

    def _select(self, table: schema.SqlTable, only: str = "TRUE") -> list[Any]:
        return super()._select(table, self._intact(table))

    def _intact(self, table: schema.SqlTable) -> str:
        return table.intact if self._format > 1 else "TRUE"


def readable_records(folder: Path) -> Iterator[Record]:
    """Every ranked game. From a damaged store, all that are intact, and then an error."""
    given = 0
    last = None
    try:
        with explaining_disk_errors(folder), closing(Store(folder)) as store:
            for pairing in store.pairings(store.counted):
                for record in store.records(pairing):
                    yield record
                    given += 1
                    last = (pairing, record.played.number)
    except Damaged as damage:
        with suppress(ArenaError), closing(Salvage(folder)) as salvage:
            for record in salvage.intact_records():
                if not last or (record.pairing, record.played.number) > last:
                    yield record
                    given += 1
        raise ArenaError(
            f"{folder / STORE_FILE} is damaged: {damage.how}. "
            f"{count(given, 'game')} could be read, and others may be missing."
        ) from None
