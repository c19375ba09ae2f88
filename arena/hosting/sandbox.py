"""Bubblewrap around a bot: its own files, its runtime and the system's, and nothing else."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from arena.errors import ArenaError
from arena.hosting.commands import PACKAGE, search_path

MODES = "auto", "required", "off"
FOLDER, SCRATCH = "/bot", "/tmp"  # as a sandboxed bot sees them
SCRATCH_BYTES = 256 << 20

_SYSTEM = "usr", "bin", "sbin", "lib*", "nix/store", "sys/devices/system/cpu"
_SETTINGS = "alternatives", "ld.so.*", "localtime", "passwd", "group", "java*", "python*", "perl"
_RUNTIME = "bin", "lib", "lib64", "libexec", "include", "conf", "pyvenv.cfg"
_ISOLATE = "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent"


def applies(mode: str) -> bool:
    if mode == "required" and obstacle():
        raise ArenaError(f"the sandbox is required, but {obstacle()}")
    return mode != "off" and not obstacle()


@cache
def obstacle() -> str | None:
    """Why there is no sandbox on this machine, and the way to get one."""
    if sys.platform != "linux":
        return "it needs Linux: run the arena in a Linux virtual machine"
    if not _bwrap():
        return "bubblewrap is not installed: try `sudo apt install bubblewrap`"
    trial = [*wrapper(PACKAGE, [], []), "/bin/sh", "-c", ":"]
    result = subprocess.run(trial, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if result.returncode:
        words = " ".join(result.stderr.split())
        return f"bubblewrap fails here ({words}): allow unprivileged user namespaces"
    return None


def wrapper(
    folder: Path, programs: Iterable[str], private: Iterable[Path], writable: bool = False
) -> list[str]:
    """The words to put before a command. `private` stays hidden even inside a system folder."""
    installed = frozenset(path for program in programs for path in _installation(program))
    own = "--bind" if writable else "--ro-bind", str(folder), FOLDER, "--chdir", FOLDER
    sealed = "--remount-ro", "/dev", "--remount-ro", "/"
    mounts = _mounts(installed, tuple(private))
    return [_bwrap(), *_ISOLATE, *mounts, *own, *sealed, "--"]


@lru_cache(maxsize=64)
def _mounts(installed: frozenset[Path], private: tuple[Path, ...]) -> list[str]:
    shown = {*_everyones(), *installed}
    hidden = {
        path
        for path in (Path.home().resolve(), *private)
        if not shown.isdisjoint(path.parents) and path not in shown and path.exists()
    }
    size = ["--size", str(SCRATCH_BYTES)] if _limits_size() else []
    words = ["--proc", "/proc", "--dev", "/dev"]
    words += [*size, "--tmpfs", SCRATCH, *size, "--tmpfs", "/dev/shm"]
    for path in sorted(shown | hidden):  # parents first
        if path in hidden and path.is_dir():
            words += ["--tmpfs", str(path)]
        elif path in hidden:
            words += ["--ro-bind", os.devnull, str(path)]
        elif shown.isdisjoint(path.parents) or not hidden.isdisjoint(path.parents):
            words += ["--ro-bind", str(path), str(path)]
    for path in filter(Path.is_dir, hidden):
        words += ["--remount-ro", str(path)]
    return words


@cache
def _bwrap() -> str:
    return shutil.which("bwrap", path=search_path()) or ""


@cache
def _everyones() -> list[Path]:
    paths = [path for pattern in _SYSTEM for path in Path("/").glob(pattern)]
    paths += [path for pattern in _SETTINGS for path in Path("/etc").glob(pattern)]
    for prefix in sys.prefix, sys.base_prefix, Path(sys.executable).resolve().parents[1]:
        paths += _runtime(Path(prefix))
    return [*paths, PACKAGE.parent if PACKAGE.parent.name.endswith("-packages") else PACKAGE]


@cache
def _installation(program: str) -> list[Path]:
    """What a program on PATH needs, such as a Node that was installed in the home folder."""
    found = "/" not in program and shutil.which(program, path=search_path())
    if not found:
        return []
    real = Path(found).resolve()
    own_tree = real.parent.name == "bin" and not Path.home().is_relative_to(real.parents[1])
    return [Path(found), *(_runtime(real.parents[1]) if own_tree else [real])]


def _runtime(prefix: Path) -> list[Path]:
    # Not the whole prefix: people keep their projects in it.
    return [prefix / part for part in _RUNTIME if (prefix / part).exists()]


@cache
def _limits_size() -> bool:
    return b"--size" in subprocess.run([_bwrap(), "--help"], capture_output=True).stdout
