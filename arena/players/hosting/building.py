"""A bot's build: once for each version, within a time and a size."""

import fcntl
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from time import monotonic

from arena.game.match.played import FaultKind
from arena.players.entry import Entry
from arena.players.hosting import commands, workspace
from arena.players.hosting.process import Fault, Process
from arena.players.hosting.setup import Setup

MAX_BYTES = 2 << 30  # that a build may add to its folder
MAX_DEPTH = 100
MEMORY = 4 << 30
_LOOK_EVERY = 0.1  # seconds


class BuildFault(Fault):
    """One that came before the bot itself was started."""


def folder_of(copies: Path, entry: Entry) -> Path:
    """The folder with the files that each of a bot's processes gets a copy of."""
    if commands.is_notebook(entry.command):  # its saved bot has bytecode
        return copies / f"trained-{entry.program}-{sys.implementation.cache_tag}"
    return copies / (f"built-{entry.program}" if entry.build else entry.digest)


def steps(entry: Entry, setup: Setup) -> Iterator[list[str]]:
    """The command lines of a bot's build: its own `build`, and the cells of a notebook."""
    folder = folder_of(setup.copies, entry) / entry.workdir
    if entry.build:
        yield _command_line(entry.build, folder)
    if commands.is_notebook(entry.command):
        rules = asdict(setup.rules)
        trial = {"options": entry.options, "rules": rules, "startup": setup.limits.startup}
        yield commands.PythonCommand((), (*entry.command, json.dumps(trial))).line("build")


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


def is_made(folder: Path) -> bool:
    """Whether `make_once` has finished it."""
    state = folder.with_suffix(".state")
    return folder.exists() and state.exists() and bool(state.stat().st_size)


def _command_line(build: str, folder: Path) -> list[str]:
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
