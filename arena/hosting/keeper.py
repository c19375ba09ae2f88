"""Starts processes under their limits, and sees that none outlives the arena."""

import secrets
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from arena.hosting import janitor
from arena.hosting.process import Process

# RLIMIT_DATA, since Node and Java reserve far more address space than they use.
# When the machine itself runs short, the kernel should choose a bot and not the arena.
_LIMITED = (
    '{ ulimit -c 0; ulimit -d "$0"; [ -e /proc/self ] && echo 1000 >/proc/self/oom_score_adj; }'
    ' 2>/dev/null; exec "$@"'
)


@dataclass(frozen=True)
class Launch:
    """All that is needed to start one process."""

    words: list[str]
    wrapper: list[str]  # the sandbox's words, which go before them; empty without a sandbox
    folder: Path
    env: dict[str, str]
    memory: int
    scratch: Path  # from `Keeper.new_scratch`
    attached: bool = False


class Keeper:
    def __init__(self) -> None:
        self.running: dict[Process, Launch] = {}
        self._mark = secrets.token_hex(8)
        self._scratch = Path(tempfile.mkdtemp(prefix="arena-"))
        self._numbers = count()
        self._since = time.time() - 60  # the clock that dates processes is coarse
        self._janitor = Popen(
            [sys.executable, "-P", janitor.__file__, self._mark, self._scratch],
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def new_scratch(self) -> Path:
        """A folder for one process, which goes when that ends."""
        folder = self._scratch / str(next(self._numbers))  # short, as a socket's path must be
        folder.mkdir()
        return folder

    def start(self, launch: Launch, log: Callable[[bytes], None]) -> Process:
        words = ["/bin/sh", "-c", _LIMITED, str(launch.memory >> 10), *launch.wrapper]
        env = launch.env | {janitor.MARK: self._mark_of(launch)}
        process = Process(words + launch.words, launch.folder, env, log, launch.attached)
        self.running[process] = launch
        self._tell_janitor(f"+{process.pid}")
        return process

    def stop(self, process: Process, grace: float) -> None:
        process.wait(grace)
        process.kill()
        launch = self.running.pop(process)
        self._tell_janitor(f"-{process.pid}")
        if not launch.wrapper:
            janitor.kill_marked(self._mark_of(launch), self._since)
        shutil.rmtree(launch.scratch, ignore_errors=True)

    def close(self) -> None:
        janitor.kill_marked(self._mark, self._since)
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._janitor.kill()
        self._janitor.communicate()

    def _mark_of(self, launch: Launch) -> str:
        return f"{self._mark}-{launch.scratch.name}-"

    def _tell_janitor(self, line: str) -> None:
        assert self._janitor.stdin
        with suppress(BrokenPipeError):
            self._janitor.stdin.write(f"{line}\n".encode())
