"""Opening a store or a ladder's registry in SQLite, and finding out whether it is damaged.

Both use a rollback journal and not a write-ahead log, so that the results are one file which opens
on a full or read-only disk. Readers keep their queries short, since they hold up the writer.
"""

import shlex
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arena.errors import ArenaError, ConfigError
from arena.files import STORE_FILE
from arena.tournament.results import schema

LOCK_FILE = "arena.lock"
LADDER_FILE = "ladder.db"  # the registry, which marks a folder as a ladder's
# SQLite's errors that are about the machine. Any other error in our own queries means damage.
_NOT_DAMAGE = "BUSY", "LOCKED", "IOERR", "FULL", "CANTOPEN", "READONLY", "PERM", "NOMEM"


class Damaged(ArenaError):
    def __init__(self, folder: Path, how: object) -> None:
        super().__init__(
            f"{folder / STORE_FILE} is damaged: {how}. `arena export {shlex.quote(str(folder))}` "
            "saves the games that can still be read, and `arena run --fresh` starts anew."
        )
        self.how = how


@contextmanager
def noticing_damage(
    place: Path, damaged: Callable[[Path, object], ArenaError] = Damaged
) -> Iterator[None]:
    """Raise `damaged(place, how)` in place of the errors that SQLite gives for a damaged file."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if any(word in getattr(error, "sqlite_errorname", "") for word in _NOT_DAMAGE):
            raise
        raise damaged(place, error) from None
    except UnicodeDecodeError:  # SQLite's own message quoted the damage
        raise damaged(place, "its list of tables cannot be read") from None


def open_file(file: Path, create: bool = False, shared: bool = False) -> sqlite3.Connection:
    """A connection to any SQLite file. Several threads may take turns with a `shared` one."""
    address = f"{file.resolve().as_uri()}?mode={'rwc' if create else 'rw'}"
    return sqlite3.connect(
        address, uri=True, timeout=120, isolation_level=None, check_same_thread=not shared
    )


def connect(folder: Path, create: bool = False) -> sqlite3.Connection:
    """A connection to the folder's store."""
    db = open_file(folder / STORE_FILE, create)
    db.create_function("crc32", 2, zlib.crc32, deterministic=True)
    return db


@contextmanager
def transaction(db: sqlite3.Connection, kind: str = "IMMEDIATE") -> Iterator[None]:
    with db:
        db.execute(f"BEGIN {kind}")
        yield


def format_of(folder: Path) -> int:
    """The format of the folder's store, or 0 if it has none yet.

    A file that is not the arena's, or has a newer format, is refused.
    """
    if not (folder / STORE_FILE).is_file():
        return 0
    with closing(connect(folder)) as db, noticing_damage(folder):
        db.execute("PRAGMA writable_schema = ON")  # lets a truncated file's header be read
        try:
            application, version, pages = (
                db.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version", "page_count")
            )
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname != "SQLITE_NOTADB":
                raise
            application = 0
            version = 0
            pages = 1
    if not pages:
        return 0
    if application != schema.APPLICATION and not (folder / LOCK_FILE).exists():
        raise ConfigError(f"{folder / STORE_FILE} is not the arena's, and is left as it is.")
    if application != schema.APPLICATION or not 0 < version < 100:
        raise Damaged(folder, "its header is not that of a store")
    if version > schema.FORMAT:
        raise ConfigError(
            f"{folder} has format {version}, and this arena reads up to format {schema.FORMAT}. "
            "It is left as it is: upgrade ecarte-arena to open it."
        )
    return int(version)


def damage_in(db: sqlite3.Connection, file: Path) -> str:
    """What is wrong with the file's structure or length, or nothing if both are sound."""
    with transaction(db, "DEFERRED"):
        ((finding,),) = db.execute("PRAGMA main.quick_check(1)").fetchall()
        pages, size = (db.execute(f"PRAGMA page_{of}").fetchone()[0] for of in ("count", "size"))
        lacking = pages * size - file.stat().st_size
    if lacking > 0:
        return f"its last {lacking:,} bytes are missing"
    return "" if finding == "ok" else str(finding).splitlines()[-1]


def audit(db: sqlite3.Connection, folder: Path, has_checksums: bool) -> None:
    """Raise `Damaged` unless the store is whole."""
    damage = damage_in(db, folder / STORE_FILE)
    if damage:
        raise Damaged(folder, damage)
    for table in schema.TABLES if has_checksums else ():
        query = f"SELECT count(*) FROM {table.name} WHERE NOT {table.intact}"
        changed = db.execute(query).fetchone()[0]
        if changed:
            raise Damaged(folder, f"{changed:,} of its {table.name} changed after being written")
