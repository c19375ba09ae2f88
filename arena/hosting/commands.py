"""The command line and the environment with which a bot's program starts."""

import ast
import os
import re
import shutil
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
SCRIPT_SUFFIXES = ".py", ".js", ".mjs", ".cjs"
_LAUNCH = sys.executable, "-P", str(PACKAGE / "sdk" / "launch.py")


def search_path() -> str:
    """The arena's own Python comes first, so that `python3` is the one that has the SDK."""
    folders = [str(Path(sys.executable).parent), *os.get_exec_path()]
    return os.pathsep.join(dict.fromkeys(path for path in folders if path.startswith("/")))


def environment(home: str, memory: int) -> dict[str, str]:
    return {
        "PATH": search_path(),
        "HOME": home,
        "TMPDIR": home,
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONHASHSEED": "0",  # so that a set has the same order in every run
        # These runtimes otherwise reserve memory by the size of the machine, not by the limit.
        "OMP_NUM_THREADS": "1",
        "JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={memory} -XX:+UseSerialGC",
    }


def command_line(command: Sequence[str], folder: Path) -> list[str]:
    """The words to run in a bot's folder. Its own file wins over a program on PATH."""
    program, *arguments = command
    if re.fullmatch("python3?", program) and arguments and arguments[0].endswith(".py"):
        program, *arguments = arguments
    if (folder / program).is_file():
        file, program = folder / program, os.path.join(".", program)  # noqa: PTH118
        if file.suffix == ".py":
            return [*_LAUNCH, "sdk" if _defines_bot(file) else "program", program, *arguments]
        if file.suffix in SCRIPT_SUFFIXES:
            return ["node", program, *arguments]
    # With stdbuf, a C or C++ program that forgets to flush is still heard.
    stdbuf = shutil.which("stdbuf", path=os.defpath)
    return [stdbuf, "-oL", program, *arguments] if stdbuf else [program, *arguments]


def uses_launcher(words: Sequence[str]) -> bool:
    return tuple(words[:3]) == _LAUNCH


def uses_sdk(words: Sequence[str]) -> bool:
    return uses_launcher(words) and words[3] == "sdk"


def _defines_bot(file: Path) -> bool:
    """Decided from the syntax, because the arena never runs a bot's code."""
    try:
        source = file.read_bytes()
        with warnings.catch_warnings(action="ignore"):  # they belong in the bot's own log
            nodes = list(ast.walk(ast.parse(source))) if b"arena" in source else []
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False  # it will fail to start either way, with Python's own words
    modules = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
    bases = [ast.unparse(b) for node in nodes if isinstance(node, ast.ClassDef) for b in node.bases]
    if not bases or not any(module.partition(".")[0] == "arena" for module in modules):
        return False
    # Bot may be inherited under another name, unless the file reads the requests itself.
    return bool({"Bot", "arena.Bot"} & {*bases}) or not re.search(rb"stdin|input\(", source)
