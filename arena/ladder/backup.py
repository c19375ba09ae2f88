"""A whole copy of a ladder's folder, also while it is being served."""

import shutil
import sqlite3
import stat
from contextlib import closing, suppress
from pathlib import Path

from arena.errors import ArenaError, ConfigError
from arena.files import STORE_FILE
from arena.ladder.registry import database, uploads
from arena.players.hosting import workspace
from arena.tournament.results.database import (
    LADDER_FILE,
    damage_in,
    noticing_damage,
    open_file,
    transaction,
)

_ENTRANTS_FOLDERS = uploads.FOLDER, "bots"  # a file there is no database of ours, whatever its name
_DATABASES = STORE_FILE, LADDER_FILE
_JOURNALS = [f"{name}-journal" for name in _DATABASES]


def back_up(folder: Path, to: Path) -> None:
    """Copy a ladder as `kill -9` could have left it, so that it can go on from the copy.

    Everything is copied once while the ladder runs on. Then the registry is locked, and what
    has changed meanwhile is copied again, so that the copy has all that its registry speaks of.
    The rated games need no second copy, since the registry says nothing of them.
    """
    _check_folders(folder, to)
    to = to.resolve()
    partial = to.with_name(f"{to.name}.partial")
    if partial.exists():
        raise ConfigError(f"{partial} is from a backup that runs or was cut short. Remove it.")
    partial.mkdir(0o700, parents=True)
    try:
        mirror = _Mirror(folder, partial)
        mirror.update(skip=LADDER_FILE)
        with (
            noticing_damage(folder, database.RegistryDamaged),
            closing(open_file(folder / LADDER_FILE)) as registry,
            transaction(registry),
        ):
            mirror.update(skip=STORE_FILE)
        _check_databases(folder, partial, mirror.databases)
        partial.rename(to)
    except (OSError, sqlite3.Error) as error:
        raise ArenaError(f"cannot copy {folder} to {to}: {error}. No backup was made.") from None
    finally:
        workspace.remove(partial)


def _check_folders(folder: Path, to: Path) -> None:
    if not (folder / LADDER_FILE).is_file():
        raise ConfigError(f"{folder} holds no ladder.")
    if to.resolve().is_relative_to(folder.resolve()):
        raise ConfigError(f"{to} is inside the ladder's folder. Choose a place outside it.")
    if to.exists() and (not to.is_dir() or any(to.iterdir())):
        raise ConfigError(f"{to} exists, and is left as it is. Choose a new or empty folder.")


def _check_databases(folder: Path, copy: Path, databases: set[Path]) -> None:
    """Refuse a copy with a damaged database. The error names the original."""
    for name in sorted(name for name in databases if (copy / name).exists()):
        with noticing_damage(folder / name, _damaged), closing(open_file(copy / name)) as db:
            damage = damage_in(db, copy / name)
            (found_format,) = db.execute("PRAGMA user_version").fetchone()
        if damage:
            raise _damaged(folder / name, damage)
        if not found_format and name == Path(LADDER_FILE):
            raise _damaged(folder / name, "it has been emptied")


def _damaged(file: Path, how: object) -> ArenaError:
    return ArenaError(f"{file} is damaged: {how}. No backup was made: keep your earlier ones.")


class _Mirror:
    """Keeps one folder the same as another, in which files may come and go meanwhile."""

    def __init__(self, source: Path, target: Path) -> None:
        self.databases: set[Path] = set()  # those that it has copied
        self._source = source
        self._target = target
        self._copied: dict[Path, tuple[int, int, int]] = {}  # each file's inode, size and time then

    def update(self, folder: Path = Path(), skip: str = "") -> None:
        """Copy what has changed in a folder, but for the file `skip`. Paths are relative."""
        names = {path.name for path in (self._source / folder).iterdir()}
        for old in (self._target / folder).iterdir():
            if old.name not in names:
                _delete(old)
        for name in sorted(names - {skip}):
            with suppress(FileNotFoundError):
                self._update_path(folder / name)

    def _update_path(self, path: Path) -> None:
        source = self._source / path
        target = self._target / path
        status = source.lstat()
        is_ours = path.parts[0] not in _ENTRANTS_FOLDERS
        if stat.S_ISDIR(status.st_mode):
            target.mkdir(stat.S_IMODE(status.st_mode) | stat.S_IRWXU, exist_ok=True)
            self.update(path)
            return
        stamp = status.st_ino, status.st_size, status.st_mtime_ns
        is_unchanged = self._copied.get(path) == stamp
        if is_unchanged or (is_ours and path.name in _JOURNALS):
            return
        _delete(target)
        if is_ours and path.name in _DATABASES:
            self._copy_database(path)
        elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            shutil.copy2(source, target, follow_symlinks=False)
        self._copied[path] = stamp

    def _copy_database(self, path: Path) -> None:
        """Copy it in one step, while its writer waits. Small steps would restart at each write."""
        source = self._source / path
        target = self._target / path
        target.touch(0o600)
        with noticing_damage(source, _damaged):
            try:
                with closing(open_file(source)) as original, closing(open_file(target)) as copy:
                    original.backup(copy)
            except sqlite3.DatabaseError:
                if source.exists():
                    raise
                target.unlink()
        self.databases.add(path)


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
