"""Where the runtimes and toolchains of this machine are, and which of their files a bot needs."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from arena import bots
from arena.players.hosting.commands import PACKAGE, PYTHON, search_path

_SYSTEM_PREFIXES = Path("/"), Path("/usr"), Path("/usr/local")
_SYSTEM = """
    bin sbin lib lib32 lib64 libx32 libexec include *-linux-* nix/store sys/devices/system/cpu
"""
_SETTINGS = """
    alternatives ld.so.* localtime passwd group java* maven python* perl R php mono
"""
# What languages keep in /usr/share, with or without a version after it. The rest may be anything,
# such as the results of a python-course.
_SHARED = """
    R aclocal ant autoconf automake awk bison cargo clojure cmake dict dotnet fontconfig fonts gcc
    ghc go gocode gradle groovy guile i18n icu java javascript javazi julia kotlin libtool locale
    lua maven maven-repo misc mono node node_modules nodejs npm octave perl php pkgconfig python
    python-wheels racket ruby rubygems-integration rustc sbt scala swi-prolog tcl tcltk terminfo
    zoneinfo
"""
_VERSION = re.compile(r"-?\d{1,2}(\.\d+)*$")
# Not a whole prefix: people keep their projects in it.
_INSTALLATION = "bin lib lib64 libexec include conf boot jre jmods release pyvenv.cfg *-linux-*"
_GO_ROOT = "src pkg go.env VERSION"
_TOOLCHAINS = "node", "java", "go", "cargo"  # which a script or a Makefile may call
_MAX_WORDS = 200


@cache
def paths_for_every_bot() -> frozenset[Path]:
    """The system's programs and libraries, and the arena with its Python."""
    paths = _within(Path("/etc"), _SETTINGS)
    for prefix in _SYSTEM_PREFIXES:
        shared = _within(prefix, "share/*")
        paths += [path for path in shared if _VERSION.sub("", path.name) in _SHARED.split()]
        paths += _within(prefix, _SYSTEM)
    for prefix in Path(sys.prefix), Path(sys.base_prefix), PYTHON.resolve().parents[1]:
        paths += _installation(prefix, "python")
    paths += [PYTHON, PYTHON.resolve(), Path(getattr(sys, "_base_executable", PYTHON))]
    paths += [PACKAGE.parent if PACKAGE.parent.name.endswith("-packages") else PACKAGE]
    return frozenset([*paths, *bots.FILES])


@lru_cache(maxsize=256)
def needed_by(programs: tuple[str, ...]) -> frozenset[Path]:
    """The paths that these programs on PATH need, such as those of a Node in the home folder."""
    paths = []
    for name in programs:
        found = shutil.which(name, path=toolchain_path())
        if found:
            real = Path(found).resolve()
            paths += [Path(found), *_within(Path("/usr/share"), name)]
            if real.parent.name == "bin":
                paths += _installation(real.parents[1], name)
    return frozenset(paths)


def programs_in(lines: Iterable[str]) -> tuple[str, ...]:
    """The words of commands and builds that may be the names of programs."""
    words = [word for line in lines for word in re.split(r"[\s;&|()\"'`]+", line)]
    names = dict.fromkeys(word for word in words if re.fullmatch(r"\w[\w.+-]{0,99}", word))
    return (*_TOOLCHAINS, *list(names)[:_MAX_WORDS])


@cache
def toolchain_path() -> str:
    """PATH, with rustup's toolchain before its stand-ins, which need the user's home folder."""
    folders = search_path().split(os.pathsep)
    rustup = shutil.which("rustup", path=search_path())
    if rustup:
        asked = subprocess.run(
            [rustup, "which", "rustc"],
            cwd="/",
            env=os.environ | {"RUSTUP_AUTO_INSTALL": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if not asked.returncode:
            toolchain = Path(asked.stdout.strip()).parent
            folders.insert(folders.index(str(Path(rustup).parent)), str(toolchain))
    return os.pathsep.join(folders)


def _installation(prefix: Path, program: str) -> list[Path]:
    prefix = prefix.resolve()
    home = Path.home().resolve()
    if prefix in _SYSTEM_PREFIXES:
        return []
    if home.is_relative_to(prefix) or prefix == home / ".local":  # shared with all else of the user
        return _within(prefix, f"lib/{program}* lib/lib{program}* libexec/{program}*")
    is_go = (prefix / "src/runtime").is_dir()
    return _within(prefix, f"{_INSTALLATION} {_GO_ROOT}" if is_go else _INSTALLATION)


def _within(folder: Path, patterns: str) -> list[Path]:
    return [path for pattern in patterns.split() for path in folder.glob(pattern)]
