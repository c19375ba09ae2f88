"""Standard output, whose failures must not pass for those of a results folder."""

import io
import sys

from arena.errors import ArenaError


class _Output(io.FileIO):
    _failed = False

    def write(self, data: object, /) -> int:
        assert isinstance(data, bytes | memoryview)
        try:
            return len(data) if self._failed else super().write(data)
        except BrokenPipeError:
            raise
        except OSError as error:
            self._failed = True  # Python flushes once more as it exits
            raise ArenaError(f"cannot write to standard output: {error.strerror}.") from None


def prepare_streams() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout is sys.__stdout__:
        raw = io.BufferedWriter(_Output(1, "w", closefd=False))
        sys.stdout = io.TextIOWrapper(raw, sys.stdout.encoding, "replace", line_buffering=True)
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(errors="replace")
