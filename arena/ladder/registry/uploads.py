"""The uploaded files, stored as they were sent, and the check for free disk space."""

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
_STAGING_PREFIX = "staged-"
_RESERVE = 64 << 20  # bytes that stay free, for the databases' journals
DISK_FULL = "The ladder's disk is full, so it takes nothing in for now. Please tell the organiser."


def has_disk_space(folder: Path, size: int = 0) -> bool:
    return shutil.disk_usage(folder).free > size + _RESERVE


def check_disk_space(folder: Path, size: int) -> None:
    if not has_disk_space(folder, size):
        raise Refused(HTTPStatus.INSUFFICIENT_STORAGE, DISK_FULL)


def safe_file_name(sent: str) -> str:
    """A file name without folders or odd characters. A long one keeps its end, for the suffix."""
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
    staging = Path(tempfile.mkdtemp(prefix=_STAGING_PREFIX, dir=folder / FOLDER))
    try:
        with (staging / name).open("wb") as file:
            shutil.copyfileobj(content, file)
        fsync(staging / name, staging)
        yield staging / name
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def keep(folder: Path, version: int, upload: Path) -> None:
    """Move a staged upload to its version's folder."""
    delete(folder, version)  # the id may be that of an upload which was cut short
    upload.parent.rename(folder_of(folder, version))
    fsync(folder / FOLDER, folder)


def delete(folder: Path, version: int) -> None:
    shutil.rmtree(folder_of(folder, version), ignore_errors=True)


def delete_leftovers(folder: Path, versions: Iterable[Version]) -> None:
    """Delete staged and discarded files that a killed ladder left. No upload may be under way."""
    for staging in (folder / FOLDER).glob(f"{_STAGING_PREFIX}*"):
        shutil.rmtree(staging, ignore_errors=True)
    for version in versions:
        if version.discarded:
            delete(folder, version.id)


def fsync(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
