"""The results folder: making sure that it is the arena's, and that only one run writes to it."""

import errno
import fcntl
import shlex
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from arena.errors import ArenaError, ConfigError
from arena.files import STORE_FILE
from arena.tournament.results.database import LOCK_FILE, Damaged, format_of, noticing_damage

# The folders that this process has claimed. A file lock does not keep its own threads apart.
_claims: dict[Path, object] = {}


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and lock it against other runs. A foreign folder is refused."""
    if (folder / STORE_FILE).exists():
        with suppress(Damaged):  # it is ours, which is all that matters here
            format_of(folder)
    elif folder.is_file() or {path.name for path in folder.glob("*")} - {LOCK_FILE, ".DS_Store"}:
        raise ConfigError(
            f"{folder} is not a results folder of the arena, and is left as it is. "
            "Choose a new or empty folder with --out."
        )
    folder.mkdir(parents=True, exist_ok=True)
    in_use = ArenaError(
        f"another run is using {folder}. "
        f"`arena rank {shlex.quote(str(folder))}` shows how far it is."
    )
    place = folder.resolve()
    claim = object()
    if _claims.setdefault(place, claim) is not claim:
        raise in_use
    try:
        with (folder / LOCK_FILE).open("a") as lock:
            try:
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # forked workers do not inherit it
            except (BlockingIOError, PermissionError):
                raise in_use from None
            yield
    finally:
        del _claims[place]


def move_aside(folder: Path) -> Path | None:
    """Rename a results folder to NAME.old-N, and return that. None if it holds no store."""
    if not (folder / STORE_FILE).exists():
        return None
    with claimed(folder):
        folder = folder.resolve() if folder.name in ("", "..") else folder
        names = (folder.with_name(f"{folder.name}.old-{number}") for number in count(1))
        return folder.rename(next(name for name in names if not name.exists()))


@contextmanager
def explaining_disk_errors(folder: Path) -> Iterator[None]:
    """Turn the failures of a disk into errors for the user."""
    try:
        with noticing_damage(folder):
            yield
    except (sqlite3.OperationalError, OSError) as error:
        if isinstance(error, BrokenPipeError):
            raise
        full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # the primary code, not the extended
        if full or code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise ArenaError(
                f"cannot write to {folder}: the disk is full or failing ({error}). The games "
                "stored so far are safe: free some space, and run the same command again."
            ) from None
        if getattr(error, "errno", None) == errno.EMFILE:
            raise ArenaError(
                "too many files are open: raise `ulimit -n`, and run the same command again."
            ) from None
        raise ArenaError(f"cannot use {folder}: {error}") from None
