"""The reaper: the one way in which children are ended when their parent dies.

It is a small process that waits for a pipe from the parent to close, which even `kill -9` brings
about. Workers, bots and the ladder's site all have one over them.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import IO
from weakref import WeakSet

from arena.players.hosting import reaping

_pipes = WeakSet[IO[bytes]]()


def _close_pipes() -> None:
    for pipe in _pipes:
        pipe.close()


os.register_at_fork(after_in_child=_close_pipes)  # or a forked child would keep them open


class Reaper:
    """Kills the watched processes and their groups if this process dies before `close`.

    It then also kills whatever has `mark` in its environment, and removes the folder `scratch`.
    """

    def __init__(self, mark: str = "", scratch: Path | None = None) -> None:
        self._arguments = mark, str(scratch or "")
        self._process: Popen[bytes] | None = None

    def start(self) -> None:
        """Start its process, unless that runs already. Call it before starting a child."""
        if self._process:
            return
        self._process = Popen(
            [sys.executable, "-P", "-S", reaping.__file__, *self._arguments],
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=DEVNULL,
            bufsize=0,
            start_new_session=True,  # out of the reach of Ctrl-C
        )
        assert self._process.stdin
        _pipes.add(self._process.stdin)

    def watch(self, pid: int) -> None:
        self._tell(f"+{pid}")

    def forget(self, pid: int) -> None:
        self._tell(f"-{pid}")

    def close(self) -> None:
        """End its process, which then kills nothing."""
        if self._process:
            self._process.kill()
            self._process.communicate()
        self._process = None

    def _tell(self, line: str) -> None:
        assert self._process and self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(f"{line}\n".encode())
