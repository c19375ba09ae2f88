"""The store's tables, and how those of format 1 become them. docs/reference.md gives the reasons.

Every row ends with the column `seal`: a checksum of its other columns. No table has a second index,
so there is nothing in the file that the checksums do not cover.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

FORMAT = 2
APPLICATION = 0x45434152  # "ECAR"
_MULTIPLIERS = 0x1E3779B1, 0x05EBCA77, 0x42B2AE3D, 0x27D4EB2F, 0x165667B1  # any odd numbers


@dataclass(frozen=True)
class SqlTable:
    name: str
    key: str  # the columns of the primary key, with commas
    rest: str  # the other columns, but for `seal`
    format_1: str  # a query that gives its rows from a store in format 1

    @property
    def columns(self) -> list[str]:
        return f"{self.key}, {self.rest}".split(", ")

    @property
    def intact(self) -> str:
        """An SQL condition that holds for a row which is as it was written."""
        columns = [f"{self.name}.{column}" for column in self.columns]
        return f"{self.name}.seal IS {self.checksum(columns)}"

    def checksum(self, values: Sequence[str]) -> str:
        """An SQL expression for the checksum of these SQL expressions."""
        text = " || '/' || ".join(f"ifnull({value}, '')" for value in values)
        return f"crc32(CAST({text} AS BLOB), 0)"

    def write(self, db: sqlite3.Connection, rows: Iterable[tuple[object, ...]], verb: str) -> None:
        """Write rows with their checksums. `verb` is INSERT or REPLACE."""
        db.executemany(f"{verb} INTO {self.name} VALUES ({self._values})", rows)

    @cached_property
    def _values(self) -> str:
        """The SQL for a new row: a parameter for each column, and their checksum."""
        parameters = [f"?{number}" for number, _ in enumerate(self.columns, 1)]
        return ", ".join([*parameters, self.checksum(parameters)])


class _Games(SqlTable):
    def checksum(self, values: Sequence[str]) -> str:
        """A quicker checksum, which does not turn the numbers into text.

        Every command checks every game, and that conversion would take most of its time.
        """
        *integers, packed, adjusted = values
        numbers = *integers, f"ifnull({adjusted}, 1 << 30)"
        mixed = " + ".join(f"{n} * {odd}" for n, odd in zip(numbers, _MULTIPLIERS, strict=True))
        is_text = f"(max({', '.join(numbers)}) >= '')"  # a 0 damaged into text still adds up as 0
        return f"crc32({packed}, ({mixed} + {is_text}) & 0xFFFFFFFF)"  # zlib takes 32 bits


SETTINGS = SqlTable("settings", "key", "value", "SELECT * FROM {old}settings")
PLAYERS = SqlTable(
    "players",
    "id",
    "name, version, edition, entry, ranked",
    "SELECT id, name, version, 0, entry, ranked FROM {old}bots",
)
CLOCKS = SqlTable(
    "clocks", "player", "times", "SELECT id, clock FROM {old}bots WHERE clock NOT NULL"
)
GAMES = _Games(
    "games",
    "first, second, number",
    "winner, packed, adjusted",
    "SELECT *, NULL FROM {old}games",
)
FAULTS = SqlTable(
    "faults",
    "first, second, number",
    "seat, kind, detail, request, log",
    "SELECT * FROM {old}faults",
)
HABITS = SqlTable("habits", "bot, opponent", "counts", "SELECT * FROM {old}habits")
EXTENSIONS = SqlTable("extensions", "first, second", "games", "SELECT * FROM {old}extensions")
TABLES = SETTINGS, PLAYERS, CLOCKS, GAMES, FAULTS, HABITS, EXTENSIONS
_TABLES_OF_FORMAT_1 = "settings", "bots", "games", "faults", "habits", "extensions"


def create(db: sqlite3.Connection) -> None:
    for table in TABLES:
        columns = ", ".join(table.columns)
        db.execute(
            f"CREATE TABLE {table.name} ({columns}, seal, PRIMARY KEY ({table.key})) WITHOUT ROWID"
        )
    db.execute(f"PRAGMA application_id = {APPLICATION}")
    db.execute(f"PRAGMA user_version = {FORMAT}")


def show_format_1(db: sqlite3.Connection) -> None:
    """Give this connection views that show format 1 as today's tables, without checksums."""
    for table in TABLES:
        query = table.format_1.format(old="main.")
        db.execute(f"CREATE TEMP VIEW {table.name} ({', '.join(table.columns)}) AS {query}")


def migrate_format_1(db: sqlite3.Connection) -> None:
    """Turn format 1 into today's. Call it in a transaction, so that it cannot stop halfway."""
    for name in _TABLES_OF_FORMAT_1:
        db.execute(f"ALTER TABLE {name} RENAME TO old_{name}")
    create(db)
    for table in TABLES:
        db.execute(
            f"WITH old ({', '.join(table.columns)}) AS ({table.format_1.format(old='old_')}) "
            f"INSERT INTO {table.name} SELECT *, {table.checksum(table.columns)} FROM old"
        )
    for name in _TABLES_OF_FORMAT_1:
        db.execute(f"DROP TABLE old_{name}")
