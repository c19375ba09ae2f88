"""The files that entrants sent, as they sent them, and the room for them on the disk."""

import os
import re
import shutil
from http import HTTPStatus
from pathlib import Path
from typing import BinaryIO

from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Version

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


def path_of(folder: Path, version: Version) -> Path:
    return folder / "uploads" / str(version.id) / version.file


def keep(folder: Path, version: int, name: str, content: BinaryIO) -> None:
    """It is on the disk when this returns. The id may be that of an upload which never was."""
    (folder / "uploads").mkdir(0o700, exist_ok=True)
    home = folder / "uploads" / str(version)
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir()
    try:
        with (home / name).open("wb") as file:
            shutil.copyfileobj(content, file)
        sync(home / name, home, home.parent, folder)
    except OSError:
        shutil.rmtree(home, ignore_errors=True)
        raise


def sync(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
