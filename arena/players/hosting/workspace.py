"""A bot's folders: the one that is built once, and the copy of it that each process gets."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from time import monotonic

from arena.game.match.played import FaultKind
from arena.players.entry import Entry, Setup
from arena.players.hosting import commands, sandbox
from arena.players.hosting.process import Fault, Process

_MAX_BUILD_BYTES = 2 << 30  # that a build may add to its folder
_MAX_BUILD_DEPTH = 100
BUILD_MEMORY = 4 << 30  # bytes that a build may use, however low `limits.memory` is
_CHECK_EVERY = 0.1  # seconds
_STORED = "/.stored"  # where the sandbox shows the files that `_FILL` copies
_COPIED_BYTES = 32 << 20  # in the sandbox, where the copy takes memory
_MAX_MOUNTS = 100
_PAGE = 4096
_FILL = "/bin/sh", "-c", f'command -p cp -an {_STORED}/. . 2>/dev/null; exec "$@"', "sh"


class BuildFault(Fault):
    """A fault of the build, before the bot itself was started."""


def folder_of(copies: Path, entry: Entry) -> Path:
    """The folder with the files that each of a bot's processes gets a copy of."""
    if commands.is_notebook(entry.command):  # its saved bot has bytecode
        return copies / f"trained-{entry.program}-{sys.implementation.cache_tag}"
    return copies / (f"built-{entry.program}" if entry.build else entry.digest)


def build_steps(entry: Entry, setup: Setup) -> Iterator[list[str]]:
    """The command lines of a bot's build: its own `build`, and the cells of a notebook."""
    folder = folder_of(setup.copies, entry) / entry.workdir
    if entry.build:
        yield _command_line(entry.build, folder)
    if commands.is_notebook(entry.command):
        rules = asdict(setup.rules)
        trial = {"options": entry.options, "rules": rules, "startup": setup.limits.startup}
        yield commands.PythonCommand((), (*entry.command, json.dumps(trial))).line("build")


def make_once(folder: Path, make: Callable[[], None]) -> None:
    """Make a folder, once among all workers that share a disk. A failure leaves none."""
    with folder.with_suffix(".state").open("a+") as state:
        fcntl.flock(state, fcntl.LOCK_EX)
        if state.seek(0, os.SEEK_END) and folder.exists():
            return
        state.truncate(0)
        remove(folder)
        try:
            make()
        except BaseException:
            remove(folder)
            raise
        state.write("built\n")


def is_made(folder: Path) -> bool:
    """Whether `make_once` has finished this folder."""
    state = folder.with_suffix(".state")
    return folder.exists() and state.exists() and bool(state.stat().st_size)


def _command_line(build: str, folder: Path) -> list[str]:
    """The words that run a build. Its script is made executable, since archives lose that bit."""
    with suppress(OSError, ValueError, RuntimeError):
        script = (folder / (build.split() or [""])[0]).resolve()
        if script.is_relative_to(folder.resolve()) and script.is_file():
            script.chmod(0o755)
    return ["/bin/sh", "-c", build]


def build_size(folder: Path) -> int:
    """The bytes in a build's folder. Raises `BuildFault` if that is too deep, or unreadable."""
    total = 0
    deepest = str(folder).count(os.sep) + _MAX_BUILD_DEPTH
    try:
        for path, room in sizes(folder):
            total += room
            if path.count(os.sep) > deepest:
                raise BuildFault(
                    FaultKind.CRASH, f"its build made folders more than {_MAX_BUILD_DEPTH} deep"
                )
    except OSError as error:
        raise BuildFault(
            FaultKind.CRASH, f"its build made a folder that is no use: {error.strerror}"
        ) from None
    return total


def wait_for_build(process: Process, folder: Path, before: int, seconds: float) -> int:
    """Wait for a build's exit status. Raises as soon as it takes too long or writes too much."""
    deadline = monotonic() + seconds
    while True:
        process.wait(_CHECK_EVERY)
        status = process.status
        if build_size(folder) > before + _MAX_BUILD_BYTES:
            raise BuildFault(
                FaultKind.CRASH, f"its build wrote more than {_MAX_BUILD_BYTES >> 30} GB"
            )
        if status is not None:
            return status
        if monotonic() > deadline:
            raise BuildFault(FaultKind.TIMEOUT, f"its build took more than {seconds:g} s")


def sizes(folder: Path) -> Iterator[tuple[str, int]]:
    """Every path in a folder, however deep, with the room that it takes."""
    waiting = [str(folder)]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    yield entry.path, max(entry.stat(follow_symlinks=False).st_size, _PAGE)
        except (FileNotFoundError, NotADirectoryError):  # a build may be at work there
            continue


def copy(stored: Path, folder: Path) -> None:
    shutil.copytree(stored, folder, symlinks=True, ignore=_specials)


def _specials(folder: str, names: list[str]) -> list[str]:
    """The pipes and sockets that a build has left."""
    paths = (Path(folder, name) for name in names)
    return [
        path.name for path in paths if not (path.is_symlink() or path.is_file() or path.is_dir())
    ]


def remove(folder: Path) -> None:
    """Delete a folder. Unlike shutil, this copes with any depth and with read-only folders."""
    script = 'rm -rf "$0" || { chmod -R u+rwX "$0"; rm -rf "$0"; }'
    path = os.pathsep.join([os.defpath, *os.get_exec_path()])
    subprocess.run(["/bin/sh", "-c", script, folder], env={"PATH": path}, capture_output=True)


@lru_cache(maxsize=1024)
def sandbox_words(stored: Path) -> tuple[list[str], list[str]]:
    """Bubblewrap's words for a process's own copy, and those of the command that fills it.

    The largest files of a large bot are not copied, but shown read-only.
    """
    rest = sorted(sizes(stored), key=lambda found: found[1])
    total = sum(size for _, size in rest)
    large = list[str]()
    while total > _COPIED_BYTES and len(large) < _MAX_MOUNTS and rest[-1][1] > _PAGE:
        path, size = rest.pop()
        total -= size
        large.append(path)
    enter = ["--chdir", sandbox.FOLDER]
    if total > _COPIED_BYTES:
        return ["--ro-bind", str(stored), sandbox.FOLDER, *enter], []
    words = ["--ro-bind", str(stored), _STORED]
    words += sandbox.tmpfs(sandbox.FOLDER, total + sandbox.SCRATCH_BYTES)
    for file in map(Path, large):
        if file.is_file() and not file.is_symlink():
            words += ["--ro-bind", str(file), str(sandbox.FOLDER / file.relative_to(stored))]
    return words + enter, list(_FILL)
