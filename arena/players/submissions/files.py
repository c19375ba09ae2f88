"""A bot's files, on a disk or in an archive: their listing, their limits and their digest.

The `Spool` holds those that were unpacked.
"""

import hashlib
import io
import os
import re
import tempfile
import weakref
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from arena.decoding import decode
from arena.errors import ArenaError
from arena.files import STORE_FILE
from arena.players.hosting.clutter import is_clutter

MAX_BYTES = 1 << 30
MAX_FILES = 100_000
MAX_DEPTH = 200  # of folders. Python's own tools recurse, and would fail on many more
MAX_PATH = 2000  # bytes; the rest of the system's 4,096 is for the results folder
MAX_PART = 255  # bytes between two slashes, on any common disk
MAX_TEXT = 4 << 20  # bytes of a file that are read to tell what it is
CHUNK = 1 << 16
_DOCUMENTS = re.compile(
    r"(?i)\..*|(readme|licen[cs]e)(\.txt)?|thumbs\.db|desktop\.ini"
    r"|.*\.(md|rst|pdf|docx?|odt|rtf|pptx?|pages|html?|png|jpe?g|gif|mp4|mov)"
)

Chunks = Generator[bytes, None, None]


class Unfit(ValueError):
    """What was handed in cannot be run. The message says why."""


@dataclass(frozen=True)
class File:
    """One of a bot's files: on a disk, in an archive, or made from a notebook."""

    size: int
    chunks: Callable[[], Chunks]
    mode: int = 0o644
    link: str | None = None  # where it leads. Reading follows it, so look here first

    @classmethod
    def at(cls, path: Path) -> "File":
        status = path.lstat()
        link = str(path.readlink()) if path.is_symlink() else None
        return cls(status.st_size, partial(_read, path), status.st_mode, link)

    @classmethod
    def of(cls, text: str) -> "File":
        data = text.encode(errors="replace")
        return cls(len(data), lambda: (chunk for chunk in [data]))

    def start(self, size: int) -> bytes:
        data = bytearray()
        with closing(self.chunks()) as chunks:
            for chunk in chunks:
                data += chunk
                if len(data) >= size:
                    break
        return bytes(data[:size])

    def text(self) -> str:
        """The start of its text. A link has none, since it could lead to a secret."""
        return "" if self.link else decode(self.start(MAX_TEXT))

    @property
    def is_program(self) -> bool:
        """Whether it starts as a program does. Archives and some disks lose the executable bit."""
        start = b"" if self.link else self.start(4)
        signs = b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"
        return start.startswith(signs) and not start.startswith(b"#![")  # that is Rust


Files = dict[str, File]  # by the name in the copy


def _read(path: Path) -> Chunks:
    if path.is_file():  # a link may lead to a pipe
        with path.open("rb") as content:
            yield from iter(partial(content.read, CHUNK), b"")


def is_document(name: str) -> bool:
    """Whether a file is a document, an image or hidden, and so holds no bot."""
    return bool(_DOCUMENTS.fullmatch(name.rpartition("/")[2]))


def inside(files: Files, folder: str) -> Files:
    prefix = f"{folder}/" if folder else ""
    return {
        name.removeprefix(prefix): file for name, file in files.items() if name.startswith(prefix)
    }


def listing(source: Path, label: str, without: Collection[Path] = ()) -> Files:
    """The files of a bot on a disk. Links in a folder are never followed."""
    root = Path(os.path.realpath(source))
    if not root.is_dir():
        return {source.name: File.at(root)}
    found = {}
    for name, path in _walk(root, label):
        if path not in without:
            found[name] = File.at(path)
        if len(found) > MAX_FILES:
            raise too_large(label)
    return found


def _walk(root: Path, label: str) -> Iterator[tuple[str, Path]]:
    folders = [("", root)]
    while folders:
        prefix, folder = folders.pop()
        for path in folder.iterdir():
            name = prefix + path.name
            if is_clutter(path.name):
                continue
            check_name(name, label)
            if path.is_symlink() or path.is_file():
                yield name, path
            elif path.is_dir() and not os.path.exists(path / STORE_FILE):  # noqa: PTH110 (never raises)
                folders.append((f"{name}/", path))


def too_large(label: str) -> Unfit:
    return Unfit(f"{label} is over the limit of 1 GB or {MAX_FILES:,} files for a bot.")


def check_size(files: Files, label: str) -> None:
    if len(files) > MAX_FILES or sum(file.size for file in files.values()) > MAX_BYTES:
        raise too_large(label)


def check_name(name: str, label: str) -> None:
    """Refuse a path that a disk could not hold."""
    if name.count("/") > MAX_DEPTH:
        raise Unfit(f"{label} has folders nested deeper than the limit of {MAX_DEPTH}.")
    path = os.fsencode(name)
    if len(path) > MAX_PATH or max(map(len, path.split(b"/"))) > MAX_PART:
        raise Unfit(
            f'{label} has a path that is too long, "{name[:30]}…". '
            f"The limit is {MAX_PART} bytes for a name, and {MAX_PATH:,} in all."
        )


def digest(files: Files) -> str:
    total = hashlib.sha256()
    for name in sorted(files):
        total.update(os.fsencode(name) + b"\0")
        link = files[name].link
        if link:
            total.update(b"link " + os.fsencode(link) + b"\0")
        else:
            content = hashlib.sha256()
            for chunk in files[name].chunks():
                content.update(chunk)
            total.update(content.digest())
    return total.hexdigest()[:20]


class Spool:
    """A temporary file for unpacked bots. It has no name, so a killed run leaves no code behind."""

    def __init__(self) -> None:
        self._size = 0

    def add(self, chunks: Iterable[bytes]) -> "Slice":
        start = self._size
        for chunk in chunks:
            self._append(chunk)
        return Slice(self, start, self._size - start)

    def read(self, offset: int, size: int) -> bytes:
        return os.pread(self._file.fileno(), size, offset)

    @cached_property
    def _file(self) -> io.FileIO:
        file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def _append(self, data: bytes) -> None:
        try:
            while data:
                written = self._file.write(data)
                self._size += written
                data = data[written:]
        except OSError as error:  # no entrant's fault, so it must not leave one out
            raise ArenaError(
                f"cannot unpack archives in {tempfile.gettempdir()}: {error.strerror}. "
                "Free some space there, or set TMPDIR to another folder."
            ) from None


class Slice(io.RawIOBase):
    """A part of the spool, as a file to read."""

    def __init__(self, spool: Spool, start: int, size: int) -> None:
        self._spool = spool
        self._start = start
        self._position = 0
        self.size = size

    def chunks(self) -> Chunks:
        for offset in range(0, self.size, CHUNK):
            yield self._spool.read(self._start + offset, min(CHUNK, self.size - offset))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self.size)[whence]
        if position < 0:
            raise OSError("a seek before the start")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        size = min(len(buffer), self.size - self._position)
        data = self._spool.read(self._start + self._position, size) if size > 0 else b""
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
