"""The files that entrants sent, as they sent them, and the room for them on the disk."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import BinaryIO

from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Version

FOLDER = "uploads"
_STAGED = "staged-"
_RESERVE = 64 << 20  # bytes that stay free, for the databases' journals
DISK_FULL = "The ladder's disk is full, so it takes nothing in for now. Please tell the organiser."


def has_room(folder: Path, size: int = 0) -> bool:
    return shutil.disk_usage(folder).free > size + _RESERVE


def check_room(folder: Path, size: int) -> None:
    if not has_room(folder, size):
        raise Refused(HTTPStatus.INSUFFICIENT_STORAGE, DISK_FULL)


def plain_name(sent: str) -> str:
    """Without a folder. Its end is kept, since that tells what kind of file it is."""
    name = re.sub(r"[^\w .()+-]", "_", re.split(r"[/\\]", sent)[-1])[-60:]
    return name.lstrip(" .-").rstrip() or "bot"


def folder_of(folder: Path, version: int) -> Path:
    return folder / FOLDER / str(version)


def path_of(folder: Path, version: Version) -> Path:
    return folder_of(folder, version.id) / version.file


@contextmanager
def staged(folder: Path, name: str, content: BinaryIO) -> Iterator[Path]:
    """Write an upload to the disk. It is deleted afterwards, unless `keep` has taken it."""
    (folder / FOLDER).mkdir(0o700, exist_ok=True)
    home = Path(tempfile.mkdtemp(prefix=_STAGED, dir=folder / FOLDER))
    try:
        with (home / name).open("wb") as file:
            shutil.copyfileobj(content, file)
        sync(home / name, home)
        yield home / name
    finally:
        shutil.rmtree(home, ignore_errors=True)


def keep(folder: Path, version: int, upload: Path) -> None:
    delete(folder, version)  # the id may be that of an upload which was cut short
    upload.parent.rename(folder_of(folder, version))
    sync(folder / FOLDER, folder)


def delete(folder: Path, version: int) -> None:
    shutil.rmtree(folder_of(folder, version), ignore_errors=True)


def delete_leftovers(folder: Path, versions: Iterable[Version]) -> None:
    """Delete what a ladder that was killed had not got to. No upload may be under way."""
    for home in (folder / FOLDER).glob(f"{_STAGED}*"):
        shutil.rmtree(home, ignore_errors=True)
    for version in versions:
        if version.discarded:
            delete(folder, version.id)


def sync(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
