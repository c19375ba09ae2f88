"""The file `ladder.db`: opening it, detecting damage, and transactions.

Any process may write it, and each change is on the disk before it is acknowledged.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from arena.errors import ArenaError, ConfigError
from arena.ladder.registry import schema, uploads
from arena.ladder.registry.snapshot import RegistrySnapshot, read_snapshot
from arena.tournament.results.database import LADDER_FILE, damage_in, noticing_damage, open_file
from arena.tournament.results.database import transaction as sqlite_transaction


class RegistryDamaged(ArenaError):
    def __init__(self, folder: Path, how: object) -> None:
        super().__init__(
            f"{folder / LADDER_FILE}, which holds the ladder's entrants and links, "
            f"is damaged: {how}. "
            "Put back the one from a backup, or start anew in another folder with --out. "
            "The games and the uploaded files are not in it, and are left as they are."
        )


class Database:
    """A connection to `ladder.db`, which threads may share."""

    def __init__(self, folder: Path, create: bool, clock: Callable[[], float]) -> None:
        self.folder = folder
        self.clock = clock
        self._lock = threading.RLock()
        self._cached: tuple[object, RegistrySnapshot] | None = None
        if not (folder / LADDER_FILE).is_file():
            _create(folder, create)
        self._connection = _connect(folder / LADDER_FILE)
        try:
            with self._locked():
                self._connection.execute("PRAGMA synchronous = EXTRA")
                self._check_file()
                _upgrade(self._connection, folder)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def snapshot(self) -> RegistrySnapshot:
        """The registry as it is now. It is the same object until something has changed."""
        with self._locked():
            # The first changes when another connection writes, and the second when this one does.
            stamp = self._pragma("data_version"), self._connection.total_changes
            if not self._cached or self._cached[0] != stamp:
                self._connection.execute("SAVEPOINT reading")
                try:
                    self._cached = stamp, read_snapshot(self._connection, self.clock)
                finally:
                    self._connection.execute("RELEASE reading")
            return self._cached[1]

    @contextmanager
    def transaction(self) -> Iterator[RegistrySnapshot]:
        """A write transaction, which yields a current snapshot. A nested one joins the outer."""
        with self._locked():
            if self._connection.in_transaction:
                yield self.snapshot()
                return
            try:
                with sqlite_transaction(self._connection):
                    yield self.snapshot()
            except BaseException:
                self._cached = None  # it may hold what was rolled back
                raise

    def query(self, sql: str, *values: object) -> list[Any]:
        with self._locked():
            return self._connection.execute(sql, values).fetchall()

    def execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        """Run a statement that changes rows. Outside a transaction, it is one by itself."""
        with self._locked():
            return self._connection.execute(sql, values)

    def insert(self, table: str, **values: object) -> int:
        """Add a row, and return its id."""
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        return self.execute(sql, *values.values()).lastrowid or 0

    def update(self, table: str, row: int, **values: object) -> None:
        changes = ", ".join(f"{column} = ?" for column in values)
        self.execute(f"UPDATE {table} SET {changes} WHERE id = ?", *values.values(), row)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Hold the lock, and turn SQLite's errors about a damaged file into `RegistryDamaged`."""
        with self._lock, noticing_damage(self.folder, RegistryDamaged):
            yield

    def _pragma(self, name: str) -> Any:
        return self.query(f"PRAGMA {name}")[0][0]

    def _check_file(self) -> None:
        file = self.folder / LADDER_FILE
        file_format = self._pragma("user_version")
        if file_format < 1:
            raise RegistryDamaged(self.folder, "it has been emptied")
        if file_format > schema.FORMAT:
            raise ConfigError(f"{file} is from a later version: upgrade ecarte-arena to open it.")
        damage = damage_in(self._connection, file)
        if damage:
            raise RegistryDamaged(self.folder, damage)


def _connect(file: Path) -> sqlite3.Connection:
    connection = open_file(file, shared=True)
    connection.row_factory = sqlite3.Row
    return connection


def _create(folder: Path, is_allowed: bool) -> None:
    """Make a new registry. It is renamed when complete, so an empty `ladder.db` means damage."""
    if (folder / uploads.FOLDER).exists():
        raise RegistryDamaged(folder, "it is missing")
    if not is_allowed:
        raise ConfigError(f"{folder} holds no ladder. `arena serve` starts one.")
    new = folder / f"{LADDER_FILE}.new"
    new.touch(0o600)
    with closing(_connect(new)) as connection:
        _upgrade(connection, folder)
    new.rename(folder / LADDER_FILE)
    uploads.fsync(folder)


def _upgrade(connection: sqlite3.Connection, folder: Path) -> None:
    def file_format() -> int:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])

    def upload_size(version: int, name: str) -> int:
        file = uploads.folder_of(folder, version) / name
        return file.stat().st_size if file.is_file() else 0

    if file_format() == schema.FORMAT:
        return
    connection.create_function("upload_size", 2, upload_size)
    with sqlite_transaction(connection):
        # The format is read again, in case another process has upgraded the file meanwhile.
        for migration in schema.MIGRATIONS[file_format() :]:
            for statement in migration.split(";"):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {schema.FORMAT}")
