"""The diagnosis of a fault: one line, from the end of the bot's log and the way that it ended.

That line goes into a game's record, so nothing in it may vary between runs.
"""

import os
import re
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena.players.entry import Entry
from arena.players.hosting import runtimes, sandbox
from arena.players.hosting.clutter import is_clutter
from arena.players.hosting.commands import is_notebook
from arena.players.hosting.installing import Lock, not_allowed
from arena.sdk.launch import NO_BOT, STACK_HEADING
from arena.sdk.missing_files import data_files, nearest
from arena.sdk.notebook import FAILED
from arena.text import one_line

_PYTHON_FRAME = re.compile(r'File "(?:\./)*([^/<"][^"]*)", line (\d+)')
# A frame of Node's in one of the bot's own files, and the place that it puts above an error.
_NODE_FRAME = re.compile(r"(?m)^ +at (?:.* \()?(?!/|node:|node_modules/)([^()\n]+\.[cm]?js):(\d+):")
_NODE_HEADING = re.compile(r"(?m)^(?!/|node:)(.+\.[cm]?js):(\d+)$")
_ERROR = re.compile(
    r"^(?:[\w.]*(?:Error|Exception|Interrupt)\b|panic: |fatal error: | +what\(\): ).*", re.M
)
_RUST_PANIC = re.compile(r"^thread .* (panicked at .*:)\n(.*)", re.M)
_COMPLAINT = re.compile(r"^.*(?:error|not found|no such file|denied|\.go:\d+:).*", re.M | re.I)
_OUT_OF_MEMORY = re.compile(
    r"MemoryError|bad_alloc|out of memory|cannot allocate memory|insufficient memory"
    r"|memory allocation .*failed|allocation failed|could not reserve enough space"
    r"|failed to map segment|fatal process OOM",
    re.I,
)
_NO_MODULE = re.compile(r"No module named '([^'.]+)")
_NOT_UTF8 = re.compile(r"SyntaxError: .*(null bytes|'utf-8' codec can't decode|Non-UTF-8)")
_NO_FILE = re.compile(r"No such file|FileNotFound|NoSuchFile|Cannot find module|not found", re.I)
_PATH = re.compile(
    r"'([^']+)'|\u2018([^\u2019]+)\u2019|([^\s:]*[\w/]):? \(?(?:No such file|not found)"
)
_NO_NETWORK = re.compile(r"Network is unreachable|name resolution|not resolve|UnknownHost", re.I)
_NO_CRATE = re.compile(r"no matching package named|attempting to make an HTTP request")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_SHELL_SIGNALS = 128  # a shell, and bubblewrap, add this to the number of a child's signal
_NOT_EXECUTABLE = 126
_NOT_FOUND = 127


@dataclass(frozen=True)
class CrashContext:
    """The circumstances in which a process ran."""

    entry: Entry
    stored: Path  # the files that it was given
    memory: int
    sandboxed: bool
    lock: Lock  # of its packages

    @property
    def folder(self) -> Path:
        """Where among those files it started."""
        return self.stored / self.entry.workdir


class GoErrorKeeper:
    """Passes a log on, and keeps Go's fatal error, which its goroutines push out of the tail."""

    def __init__(self, log: Callable[[bytes], None]) -> None:
        self._log = log
        self._fatal = b""  # the start of the last fatal error

    def __call__(self, data: bytes) -> None:
        self._log(data)
        start = data.rfind(b"fatal error: ")
        if start >= 0:
            self._fatal = data[start:][:200]
        elif 0 < len(self._fatal) < 200:
            self._fatal += data[:200]

    def added_to(self, tail: str) -> str:
        """The end of the log, and after it the fatal error if that has been pushed out."""
        line = self._fatal.decode(errors="replace").partition("\n")[0]
        return f"{tail}{line}\n" if "runtime.goexit" in tail and line not in tail else tail


def without_varying_paths(log: str, folder: str, home: str) -> str:
    """The log without colours, and without the paths that are new for each process."""
    log = re.sub(rf"(?<![\w./])(file://)?{re.escape(folder)}/", "", _COLOUR.sub("", log))
    return log.replace(f"{home}/", f"{sandbox.SCRATCH}/")


def why_crashed(context: CrashContext, log: str, status: int | None, greeted: bool) -> str:
    """Why a bot has ended. `status` is None for a process that is still running."""
    killer = _signal(status)
    error = _last_error(log)
    if error and killer in (None, signal.SIGABRT):
        return error + _reason(context, error)
    if status == 0 and not greeted and f"\n{NO_BOT}" in log:
        return log.rpartition(NO_BOT)[2].strip()
    if _OUT_OF_MEMORY.search(log):
        return _memory_limit(context)
    if status in (_NOT_EXECUTABLE, _NOT_FOUND) and not greeted and log:
        words = error_line(log)
        return f"its command did not start: {words}{_reason(context, words)}"
    words = f"it {ending(status)}"
    if not greeted:
        words += " before it answered the greeting"
    said = error_line(log)
    if status and said and not (greeted or killer):
        return f"{words}: {said}{_reason(context, said)}"
    if killer == signal.SIGSEGV:
        return f"{words}: a bad pointer, a full stack, or unchecked memory past limits.memory"
    return words


def why_build_failed(context: CrashContext, log: str, status: int) -> str:
    """Why a build has ended with this exit status."""
    if f"\n{FAILED}" in log:
        words = _repeatable(log.rpartition(FAILED)[2].partition("\n")[0])
        way_out = ". Mend that cell, or tag it `skip`" if words.startswith("cell ") else ""
        return f"{words}{_reason(context, words)}{way_out}"
    words = error_line(log) or f"it {ending(status)}"
    if _NO_CRATE.search(words):
        return f"its build failed, since crates must be in its folder (`cargo vendor`): {words}"
    if context.sandboxed and _NO_NETWORK.search(log):
        return f"its build failed, since the sandbox has no network: {words}"
    return f"its build failed: {words}{_reason(context, words)}"


def running_cell(log: str) -> str:
    """Words to add to a build's fault, if it was ended in a cell of a notebook."""
    frame = re.search(r'File "(cell \d+)", (line \d+)', log.partition(STACK_HEADING)[2])
    way_out = "Tag that cell `skip`, and load its result from a file that you hand in"
    return f", and was at {frame[1]}, {frame[2]}. {way_out}" if frame else ""


def ending(status: int | None) -> str:
    """How a process ended, in words that follow "it"."""
    if status is None:
        return "closed its output"
    killer = _signal(status)
    if killer:
        return f"was killed by {killer.name}"
    return f"ended with exit status {status}"


def error_line(log: str) -> str:
    """The line of a compiler or a shell that is most likely to say why it failed."""
    own = "\n".join(line for line in log.splitlines() if not line.startswith("Picked up JAVA"))
    lines = _COMPLAINT.findall(own) or own.strip().splitlines()[-1:]
    words = re.sub(r"^\S*stdbuf: failed to run command ", "", lines[0].strip()) if lines else ""
    return _repeatable(words)


def place_of_timeout(log: str) -> str:
    """The file and line at which a Python bot's time ran out. It varies, unlike a record."""
    _, found, stack = log.rpartition(STACK_HEADING)
    return one_line(_python_place(stack), 100) if found else ""


def _signal(status: int | None) -> signal.Signals | None:
    if status is None:
        return None
    try:
        return signal.Signals(-status if status < 0 else status - _SHELL_SIGNALS)
    except ValueError:
        return None


def _last_error(log: str) -> str:
    """An exception with its place in the bot's own files, or nothing."""
    errors = _ERROR.findall(log) or [" ".join(panic) for panic in _RUST_PANIC.findall(log)]
    if not errors:
        return ""
    error = errors[-1].strip().removeprefix("what():").strip()
    place = _python_place(log) or _node_place(log, errors[-1])
    return _repeatable(f"{place}: {error}" if place else error)


def _python_place(traceback: str) -> str:
    """The last frame in one of the bot's own files, or in a cell of its notebook."""
    frames = _PYTHON_FRAME.findall(traceback)
    if not frames:
        return ""
    return "{}, line {}".format(*frames[-1])


def _node_place(log: str, error: str) -> str:
    before, _, after = log.rpartition(error)
    frames = _NODE_FRAME.findall(after)[:1] or _NODE_HEADING.findall(before)[-1:]
    return "{}, line {}".format(*frames[0]) if frames else ""


def _repeatable(words: str) -> str:
    """The words without memory addresses, which vary between runs."""
    return one_line(re.sub(r"0x[0-9a-f]{6,}", "0x…", words), 180)


def _memory_limit(context: CrashContext) -> str:
    return f"it reached the memory limit: limits.memory is {context.memory >> 20:,} MB"


def _reason(context: CrashContext, error: str) -> str:
    """What the arena has to do with an error, in brackets."""
    module = _NO_MODULE.search(error)
    paths = _PATH.findall(error)
    reason = ""
    if _OUT_OF_MEMORY.search(error):
        reason = _memory_limit(context)
    elif module:
        reason = _no_module(context, module[1])
    elif _NOT_UTF8.search(error):
        reason = "save the file as UTF-8"
    elif paths and _NO_FILE.search(error):
        reason = _no_file(context, "".join(paths[-1]))
    elif context.sandboxed and "Read-only file system" in error:
        reason = "in the sandbox it may write only to TMPDIR and beside itself, and no large file"
    elif context.sandboxed and _NO_NETWORK.search(error):
        reason = "the sandbox has no network"
    return f" ({reason})" if reason else ""


def _no_module(context: CrashContext, name: str) -> str:
    """Why a module could not be imported."""
    if name.startswith("google") and is_notebook(context.entry.command):
        return "there is no Colab here, so hand the files in beside the notebook"
    package = name.lower().replace("_", "-")
    problems = context.lock.problems
    named = [why for why in problems if package in why.lower()]
    if problems:
        return (named or problems)[0]
    left_out = _left_out(context, Path(f"{name}.py"))
    allowed = context.lock.allowed
    if allowed is not None and package not in allowed and not left_out:
        return not_allowed(name, allowed)
    if is_notebook(context.entry.command) and not left_out:
        return "name a package with `%pip install`, and hand a helper in beside the notebook"
    if _is_one_file(context):
        return "a file is copied alone: a bot with helpers or a requirements.txt must be a folder"
    return left_out or "a package must be named in requirements.txt"


def _no_file(context: CrashContext, name: str) -> str:
    """Why a file could not be found, or nothing if the arena has no part in that."""
    path = Path(name)
    entry = context.entry
    programs = runtimes.programs_in([*entry.command, entry.build or ""])
    meant = nearest(name, data_files(str(context.stored)))
    right = os.path.relpath(meant, context.folder) if meant else name
    if right != name:
        return f'open "{right}", which was handed in'
    if path.is_absolute() or ".." in path.parts:
        if context.sandboxed and (not path.is_absolute() or sandbox.hides(path, programs)):
            return "the sandbox hides what lies outside the bot's own folder"
        return "" if path.is_absolute() else "only the bot's own folder is copied"
    reason = _left_out(context, path)
    if reason:
        return reason
    if name in programs and not path.suffix and not (context.folder / path).exists():
        return f"{name} is not among its files, and is not installed on this machine"
    if _is_one_file(context):
        return "a file is copied alone: a bot with helpers or data must be a folder"
    return ""


def _left_out(context: CrashContext, path: Path) -> str:
    """Why the bot's copy lacks one of its files, or nothing."""
    # os.path, because pathlib raises for a name that is too long.
    if any(os.path.islink(context.folder / step) for step in (path, *path.parents)):  # noqa: PTH114
        return f"{path} lies behind a link, which the copy does not follow"
    was_handed_in = os.path.lexists(Path(context.entry.source) / path)
    if was_handed_in and not os.path.lexists(context.folder / path):
        return f"{path} was left out of the copy"
    with suppress(OSError, ValueError):
        for file in (context.folder / path).parent.iterdir():
            if file.name != path.name and file.name.lower() == path.name.lower():
                return f"its file is called {file.name}, and here the case of letters counts"
    clutter = next(filter(is_clutter, path.parts), None)  # it may have been in an archive
    return f"{clutter} is left out of the copy" if clutter else ""


def _is_one_file(context: CrashContext) -> bool:
    """Whether it was entered as a single file, and not as a folder or through a platform."""
    source = Path(context.entry.source)
    if source.suffix == ".ipynb":
        return os.path.isfile(source)  # noqa: PTH113
    return os.path.isfile(context.stored / source.name) and not os.path.isdir(source)  # noqa: PTH112, PTH113
