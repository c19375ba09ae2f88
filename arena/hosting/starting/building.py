"""A bot's build: once for each version, within a time and a size."""

import fcntl
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic

from arena.hosting.starting import workspace
from arena.hosting.talking.process import Fault, Process
from arena.match.played import FaultKind

MAX_BYTES = 2 << 30  # that a build may add to its folder
MAX_DEPTH = 100
MEMORY = 4 << 30
_LOOK_EVERY = 0.1  # seconds


class BuildFault(Fault):
    """One that came before the bot itself was started."""


def make_once(folder: Path, make: Callable[[], None]) -> None:
    """Workers that share a disk make a folder once between them, and a failure leaves none."""
    with folder.with_suffix(".state").open("a+") as state:
        fcntl.flock(state, fcntl.LOCK_EX)
        if state.seek(0, os.SEEK_END) and folder.exists():
            return
        state.truncate(0)
        workspace.remove(folder)
        try:
            make()
        except BaseException:
            workspace.remove(folder)
            raise
        state.write("built\n")


def command_line(build: str, folder: Path) -> list[str]:
    """Also makes a script of its own executable, since archives lose that bit."""
    with suppress(OSError, ValueError, RuntimeError):
        script = (folder / (build.split() or [""])[0]).resolve()
        if script.is_relative_to(folder.resolve()) and script.is_file():
            script.chmod(0o755)
    return ["/bin/sh", "-c", build]


def size(folder: Path) -> int:
    total = 0
    deepest = str(folder).count(os.sep) + MAX_DEPTH
    try:
        for path, room in workspace.sizes(folder):
            total += room
            if path.count(os.sep) > deepest:
                raise BuildFault(
                    FaultKind.CRASH, f"its build made folders more than {MAX_DEPTH} deep"
                )
    except OSError as error:
        raise BuildFault(
            FaultKind.CRASH, f"its build made a folder that is no use: {error.strerror}"
        ) from None
    return total


def watch(process: Process, folder: Path, before: int, seconds: float) -> int:
    """Its exit status, or a `Fault` as soon as it has taken too long or written too much."""
    deadline = monotonic() + seconds
    while True:
        process.wait(_LOOK_EVERY)
        status = process.status
        if size(folder) > before + MAX_BYTES:
            raise BuildFault(FaultKind.CRASH, f"its build wrote more than {MAX_BYTES >> 30} GB")
        if status is not None:
            return status
        if monotonic() > deadline:
            raise BuildFault(FaultKind.TIMEOUT, f"its build took more than {seconds:g} s")
