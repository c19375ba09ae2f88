"""The command line and the environment with which a bot's program starts."""

import compileall
import os
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2]
LAUNCHER = str(PACKAGE / "sdk" / "start.py")
SCRIPT_SUFFIXES = ".py", ".js", ".mjs", ".cjs"
# Without the ".." of `../venv/bin/python`. The last link stays: it is what makes a venv one.
PYTHON = Path(sys.executable).parent.resolve() / Path(sys.executable).name
_HEAP_PERCENT = 75  # of the memory limit; a runtime needs the rest for itself
_PYTHON_FLAG = re.compile(r"-[bBdEIOPqsSuv]*([XW].*)?")
# For a script with no "#!" line, which may have been saved on Windows.
_SHELL = "/bin/sh", "-c", 'eval "$(command -p tr -d "\\r" <"$0")"'


@dataclass(frozen=True)
class PythonCommand:
    """A command that the arena's own Python runs, through the launcher."""

    flags: tuple[str, ...]
    words: tuple[str, ...]  # the script, or -m and a module; and the arguments

    def line(self, mode: str) -> list[str]:
        return [str(PYTHON), *self.flags, "-P", LAUNCHER, mode, *self.words]


@cache
def compile_sdk() -> None:
    """Write the SDK's bytecode, if the install has none. A bot cannot, and would start slowly."""
    if os.access(PACKAGE, os.W_OK):
        for folder in "", "game", "game/engine", "sdk":
            compileall.compile_dir(PACKAGE / folder, maxlevels=0, quiet=2)


def is_notebook(command: Sequence[str]) -> bool:
    """Whether a command starts a notebook, whose cells must first run as its build."""
    return len(command) == 1 and command[0].endswith(".ipynb")


def search_path() -> str:
    """A bot's PATH. The arena's own Python comes first, so that `python3` has the SDK."""
    folders = [str(PYTHON.parent), *os.get_exec_path()]
    return os.pathsep.join(dict.fromkeys(path for path in folders if path.startswith("/")))


def environment(home: str, memory: int) -> dict[str, str]:
    heap = memory * _HEAP_PERCENT // 100 >> 20
    java = [
        f"-XX:MaxRAM={memory} -XX:MaxRAMPercentage={_HEAP_PERCENT}",
        "-XX:ParallelGCThreads=2",  # naming a collector would clash with the bot's own choice
        f'-Duser.home="{home}" -Djava.io.tmpdir="{home}"',
    ]
    return {
        "PATH": search_path(),
        "HOME": home,
        "TMPDIR": home,
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONHASHSEED": "0",  # so that a set has the same order in every run
        # These runtimes otherwise take memory by the size of the machine, not by the limit.
        "OMP_NUM_THREADS": "1",
        "JAVA_TOOL_OPTIONS": " ".join(java),
        "NODE_OPTIONS": f"--max-old-space-size={heap}",
        "GOMEMLIMIT": f"{heap}MiB",
    }


def python_command(command: Sequence[str], folder: Path) -> PythonCommand | None:
    words = list(command)
    flags = []
    if _is_our_python(words[0], folder):
        del words[0]
        while words and (flag := _PYTHON_FLAG.fullmatch(words[0])):
            length = 2 if flag[1] in ("X", "W") else 1  # their value is the next word
            flags += words[:length]
            del words[:length]
        if len(words) > 1 and words[0] == "-m":
            return PythonCommand(tuple(flags), tuple(words))
    is_python = words and (words[0].endswith(".py") or is_notebook(command))
    if is_python and _has_file(folder, words[0]):
        return PythonCommand(tuple(flags), (_as_path(words[0]), *words[1:]))
    return None


def command_line(command: Sequence[str], folder: Path) -> list[str]:
    """The words to run in a bot's folder. Its own file wins over a program on PATH."""
    python = python_command(command, folder)
    if python:
        return python.line("play")
    program, *arguments = command
    if _has_file(folder, program):
        file = folder / program
        program = _as_path(program)
        if file.suffix in SCRIPT_SUFFIXES:
            return ["node", program, *arguments]
        if _is_bare_script(file, folder):
            arguments = [*_SHELL[1:], program, *arguments]
            program = _SHELL[0]
    # With stdbuf, a C or C++ program that forgets to flush is still heard.
    stdbuf = shutil.which("stdbuf", path=os.defpath)
    return [stdbuf, "-oL", program, *arguments] if stdbuf else [program, *arguments]


def _is_our_python(program: str, folder: Path) -> bool:
    """Whether a word means the arena's Python, or one that only the author has, as in .venv."""
    if not re.fullmatch(r"py|python(3(\.\d+)?)?(\.exe)?", Path(program).name):
        return False
    if program in ("python", "python3"):
        return True
    found = shutil.which(str(folder / program) if "/" in program else program, path=search_path())
    return not found or Path(found).parent.resolve() == PYTHON.parent


def _has_file(folder: Path, name: str) -> bool:
    return os.path.isfile(folder / name)  # noqa: PTH113 (pathlib raises for a name that is too long)


def _as_path(name: str) -> str:
    return os.path.join(".", name)  # noqa: PTH118 (pathlib would drop the dot)


def _is_bare_script(file: Path, folder: Path) -> bool:
    if not file.resolve().is_relative_to(folder.resolve()) or not os.access(file, os.R_OK):
        return False
    with file.open("rb") as content:
        start = content.read(1024)
    return not start.startswith(b"#!") and b"\0" not in start
