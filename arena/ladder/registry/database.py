"""The file `ladder.db`: opening it, naming its damage, and its transactions.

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
from arena.ladder.registry.rows import read_snapshot
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.results.database import is_damage, transaction

FILE = "ladder.db"


class RegistryDamaged(ArenaError):
    def __init__(self, folder: Path, how: object) -> None:
        super().__init__(
            f"{folder / FILE}, which holds the ladder's entrants and links, is damaged: {how}. "
            "Put back the one from a backup, or start anew in another folder with --out. "
            "The games and the uploaded files are not in it, and are left as they are."
        )


class Database:
    """Threads may share it."""

    def __init__(self, folder: Path, create: bool, clock: Callable[[], float]) -> None:
        self.folder = folder
        self.clock = clock
        self._lock = threading.RLock()
        self._cached: tuple[object, RegistrySnapshot] | None = None
        if not (folder / FILE).is_file():
            _create(folder, create)
        self._connection = _connect(folder / FILE)
        try:
            with self._locked():
                self._connection.execute("PRAGMA synchronous = EXTRA")
                self._check()
                _upgrade(self._connection, folder)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def snapshot(self) -> RegistrySnapshot:
        """The registry as it is now. It is the same object until something has changed."""
        with self._locked():
            stamp = self.query("PRAGMA data_version")[0][0], self._connection.total_changes
            if not self._cached or self._cached[0] != stamp:
                self._connection.execute("SAVEPOINT reading")
                try:
                    self._cached = stamp, read_snapshot(self._connection, self.clock)
                finally:
                    self._connection.execute("RELEASE reading")
            return self._cached[1]

    @contextmanager
    def changing(self) -> Iterator[RegistrySnapshot]:
        """A transaction, with the registry as it then is. One within another is part of it."""
        with self._locked():
            if self._connection.in_transaction:
                yield self.snapshot()
                return
            try:
                with transaction(self._connection):
                    yield self.snapshot()
            except BaseException:
                self._cached = None  # it may hold what was rolled back
                raise

    def query(self, sql: str, *values: object) -> list[Any]:
        with self._locked():
            return self._connection.execute(sql, values).fetchall()

    def insert(self, table: str, **values: object) -> int:
        """Add a row, and return its id."""
        marks = ", ".join(f":{column}" for column in values)
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})"
        return self._connection.execute(sql, values).lastrowid or 0

    def update(self, table: str, row: int, **values: object) -> None:
        changes = ", ".join(f"{column} = :{column}" for column in values)
        sql = f"UPDATE {table} SET {changes} WHERE id = :id"
        self._connection.execute(sql, values | {"id": row})

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.DatabaseError as error:
                if is_damage(error):
                    raise RegistryDamaged(self.folder, error) from None
                raise
            except UnicodeDecodeError:  # SQLite's own message quoted the damage
                raise RegistryDamaged(self.folder, "its list of tables cannot be read") from None

    def _check(self) -> None:
        file = self.folder / FILE
        with transaction(self._connection, "DEFERRED"):
            found = self.query("PRAGMA user_version")[0][0]
            finding = self.query("PRAGMA quick_check(1)")[0][0]
            whole = self.query("PRAGMA page_count")[0][0] * self.query("PRAGMA page_size")[0][0]
            lacking = whole - file.stat().st_size
        if found < 1:
            raise RegistryDamaged(self.folder, "it has been emptied")
        if found > schema.FORMAT:
            raise ConfigError(f"{file} is from a later version: upgrade ecarte-arena to open it.")
        if finding != "ok":
            raise RegistryDamaged(self.folder, finding.splitlines()[-1])
        if lacking > 0:
            raise RegistryDamaged(self.folder, f"its last {lacking:,} bytes are missing")


def _connect(file: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(file, timeout=60, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    return connection


def _create(folder: Path, is_allowed: bool) -> None:
    """The file gets its name only when it is whole, so an empty one is always damage."""
    if (folder / uploads.FOLDER).exists():
        raise RegistryDamaged(folder, "it is missing")
    if not is_allowed:
        raise ConfigError(f"{folder} holds no ladder. `arena serve` starts one.")
    new = folder / f"{FILE}.new"
    new.touch(0o600)
    with closing(_connect(new)) as connection:
        _upgrade(connection, folder)
    new.rename(folder / FILE)
    uploads.sync(folder)


def _upgrade(connection: sqlite3.Connection, folder: Path) -> None:
    def found() -> int:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])

    def upload_size(version: int, name: str) -> int:
        file = uploads.folder_of(folder, version) / name
        return file.stat().st_size if file.is_file() else 0

    if found() == schema.FORMAT:
        return
    connection.create_function("upload_size", 2, upload_size)
    with transaction(connection):
        for step in schema.STEPS[found() :]:  # read again, in case another process was first
            for statement in step.split(";"):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {schema.FORMAT}")
