"""The games that can still be read from a damaged store."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import combinations
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.match.pairing import Pairing
from arena.match.played import is_well_formed
from arena.match.records import Record
from arena.results import schema
from arena.results.database import Damaged
from arena.results.folder import explained
from arena.results.store import Store
from arena.submissions.files import STORE_FILE
from arena.text import count

_GAP = 2000  # games in a row that cannot be read, after which a pairing is taken to have ended


class Salvage(Store):
    """A store that passes over rows with a broken seal, and pages that SQLite refuses."""

    def sound_records(self) -> Iterator[Record]:
        for first, second in combinations(sorted(self.counted), 2):
            yield from self._sound_records(Pairing(first, second))

    def _sound_records(self, pairing: Pairing) -> Iterator[Record]:
        sound = f"{self._sound(schema.GAMES)} AND (kind IS NULL OR {self._sound(schema.FAULTS)})"
        number = failures = 0
        while failures < _GAP:
            try:
                found = self._page(pairing, number, 1 << 62, 1, sound)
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
        self._db.execute("PRAGMA writable_schema = ON")  # or a file that was cut is refused whole
        if self._format == 1:
            schema.show_format_1(self._db)

    def _select(self, table: schema.SqlTable, only: str = "1") -> list[Any]:
        return super()._select(table, self._sound(table))

    def _sound(self, table: schema.SqlTable) -> str:
        return table.sound if self._format > 1 else "1"


def readable_records(folder: Path) -> Iterator[Record]:
    """Every ranked game. From a damaged store, all that are sound, and then an error."""
    given = 0
    last = None
    try:
        with explained(folder), closing(Store(folder)) as store:
            for pairing in store.pairings(store.counted):
                for record in store.records(pairing):
                    yield record
                    given += 1
                    last = (pairing, record.played.number)
    except Damaged as damage:
        with suppress(ArenaError), closing(Salvage(folder)) as salvage:
            for record in salvage.sound_records():
                if not last or (record.pairing, record.played.number) > last:
                    yield record
                    given += 1
        raise ArenaError(
            f"{folder / STORE_FILE} is damaged: {damage.how}. "
            f"{count(given, 'game')} could be read, and others may be missing."
        ) from None
