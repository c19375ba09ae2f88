"""Room for what comes out of archives, until it is copied."""

import io
import os
import tempfile
import weakref
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from arena.errors import ArenaError
from arena.players.submissions.files import CHUNK, Chunks


class Spool:
    """One temporary file without a name, so that a killed run leaves nobody's code behind."""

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
