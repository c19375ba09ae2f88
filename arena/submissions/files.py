"""A bot's files: which they are, their hash, and the copy that is run."""

import hashlib
import io
import os
import shutil
import tarfile
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.errors import ArenaError

MAX_BYTES = 1 << 30
MAX_FILES = 100_000
STORE_FILE = "arena.db"  # marks a results folder, which is never part of a bot
_CLUTTER = {".git", ".venv", "__pycache__", ".DS_Store", "__MACOSX"}

Listing = dict[str, Path]  # by the name in the copy


class TooLarge(ValueError):
    pass


def listing(source: Path, without: Collection[Path] = ()) -> Listing:
    """The files of a bot. Links in a folder are never followed: they could lead to secrets."""
    found, size = {}, 0
    for name, path in (
        _walk(source.resolve()) if source.is_dir() else [(source.name, source.resolve())]
    ):
        if path not in without:
            found[name], size = path, size + path.lstat().st_size
        if size > MAX_BYTES or len(found) > MAX_FILES:
            raise TooLarge(f"{source} is over the limit of 1 GB or {MAX_FILES:,} files for a bot")
    return dict(sorted(found.items()))


def _walk(folder: Path, prefix: str = "") -> Iterator[tuple[str, Path]]:
    for path in folder.iterdir():
        if path.name in _CLUTTER or (path.name.startswith(".") and path.name.endswith("_cache")):
            continue
        if path.is_symlink() or path.is_file():
            yield prefix + path.name, path
        elif path.is_dir() and not (path / STORE_FILE).exists():
            yield from _walk(path, f"{prefix}{path.name}/")


def digest(files: Listing) -> str:
    total = hashlib.sha256()
    for name, path in files.items():
        total.update(os.fsencode(name) + b"\0")
        if path.is_symlink():
            total.update(b"link " + os.fsencode(path.readlink()) + b"\0")
        else:
            with path.open("rb") as content:
                total.update(hashlib.file_digest(content, "sha256").digest())
    return total.hexdigest()[:20]


def is_program(path: Path) -> bool:
    """Judged by content, since archives lose the executable bit and some disks set it on all."""
    with path.open("rb") as content:
        start = content.read(4)
    return start.startswith((b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"))


def keep_copy(source: Path, expected: str, copies: Path, without: Collection[Path] = ()) -> None:
    if (copies / expected).exists():
        return
    with _appearing_whole(copies / expected) as copy:
        files = listing(source, without)
        for name, path in files.items():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy / name, follow_symlinks=False)
        if digest({name: copy / name for name in files}) != expected:
            raise ArenaError(f"{source} changed while it was being copied. Run this again.")
        for name in files:
            _make_runnable(copy / name)


def _make_runnable(path: Path) -> None:
    if not path.is_symlink() and is_program(path):
        path.chmod(0o755)
        with path.open("rb") as content:
            first = content.readline(256)
        if first.startswith(b"#!") and first.endswith(b"\r\n"):
            path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n"))


def pack(copy: Path) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        archive.add(copy, ".")
    return buffer.getvalue()


def unpack(packed: bytes, copy: Path) -> None:
    with _appearing_whole(copy) as folder, tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)  # since Python 3.11.4
        archive.extractall(folder)


@contextmanager
def _appearing_whole(folder: Path) -> Iterator[Path]:
    """Fill a folder under another name, so that a killed process leaves no half of it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder.parent) as parent:
        draft = Path(parent, "copy")
        draft.mkdir()
        yield draft
        if not folder.exists():
            draft.rename(folder)
