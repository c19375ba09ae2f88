"""Ends a Python bot that has failed to find one of its own files, even if it caught the error.

Such a bot often plays on untrained. A failed look counts only if a file with nearly that name was
handed in, and the bot has not found that one either by the time it answers.

This imports only what Python has loaded anyway, so that it hides none of a bot's own modules.
"""

# ruff: noqa: PTH100, PTH109, PTH114, PTH118, PTH119, PTH120, PTH123

import io
import os
import sys
from types import FrameType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER_VARIABLE = "ARENA_FILES"  # the top of the bot's files, from the folder in which it starts
CODE_SUFFIXES = ".py", ".pyc", ".pyi", ".so", ".ipynb"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_MAX_POINTER = 1024  # bytes
_NOT_DATA = {"__pycache__", "node_modules", "site-packages"}
_ADDED_SUFFIXES = ".txt", ".gz", ".zip"
_os_stat = os.stat


class _Watcher:
    """Follows which files a bot has found, and which it has looked for in vain."""

    def __init__(self, top: str) -> None:
        self._top = os.path.join(os.path.abspath(top), "")
        self._start = os.getcwd()
        packages = os.environ.get("ARENA_PACKAGES") or sys.prefix
        arena = os.path.dirname(os.path.dirname(__file__))
        self._libraries = os.path.dirname(os.__file__), sys.prefix, packages, arena, "<frozen"
        self._handed_in: list[str] | None = None
        self._found: set[str] = set()  # names, without their folders
        self._missed: set[str] = set()
        self._is_busy = False  # the watcher's own look at a file must not count
        # By the path that was asked for: the name that would have been right, and the error.
        self.problems: dict[str, tuple[str, str]] = {}

    def audit(self, event: str, arguments: "tuple[Any, ...]") -> None:
        if event == "open":
            path, _, flags = arguments
            self.note(path, creates=bool(flags & os.O_CREAT), opens=True)

    def note(self, path: object, creates: bool = False, opens: bool = False) -> None:
        """Record that the bot has asked for a path, and whether it was there."""
        if self._is_busy or not isinstance(path, str | bytes | os.PathLike):
            return
        path = os.fsdecode(path)
        if path.endswith(CODE_SUFFIXES) or "\0" in path:
            return
        self._is_busy = True
        try:
            if creates:  # so what it had looked for was a cache
                self._missed.add(path)
                self.problems.pop(path, None)
            elif os.access(path, os.F_OK):
                self._found.add(os.path.basename(path))
                if opens:
                    self._refuse_pointer(path)
            elif path not in self._missed:
                self._note_miss(path)
        finally:
            self._is_busy = False

    def problem(self) -> str | None:
        errors = [error for name, error in self.problems.values() if name not in self._found]
        self.problems.clear()
        return errors[0] if errors else None

    def _note_miss(self, path: str) -> None:
        self._missed.add(path)
        shown = path.removeprefix(os.path.join(self._start, ""))
        folders = shown.removeprefix(self._top).split("/")[:-1]
        is_hidden = any(folder.startswith(".") and folder.strip(".") for folder in folders)
        place = self._place()
        if is_hidden or not place or self._is_of_library(path):
            return
        meant, way_out = self._meant_by(path)
        if meant:
            error = f'FileNotFoundError: there is no "{shown}". {way_out}'
            self.problems[path] = os.path.basename(meant), f"{place}\n{error}"

    def _meant_by(self, path: str) -> tuple[str, str]:
        """The file handed in that a missing path stands for, and the way out. Both may be empty."""
        if self._handed_in is None:
            self._handed_in = data_files(self._top)
        link = _broken_link_on(os.path.abspath(path))
        if link.startswith(self._top):
            name = os.path.basename(link)
            return path, f'"{name}" is a link that leads out of the bot. Hand in the file itself'
        meant = nearest(path, self._handed_in)
        if meant:
            return meant, f'Open "{os.path.relpath(meant, self._start)}", which was handed in'
        for archive in self._handed_in:
            if archive.lower().endswith(".zip") and nearest(path, _names_in_zip(archive)):
                name = os.path.basename(archive)
                return archive, f'It is inside "{name}", which stays packed. Hand it in unpacked'
        return "", ""

    def _refuse_pointer(self, path: str) -> None:
        if not (os.path.abspath(path).startswith(self._top) and _is_pointer(path)):
            return
        words = f'"{os.path.basename(path)}" is only a Git LFS pointer. Hand in the file itself'
        self.problems[path] = "", f"{self._place()}\nOSError: {words}"
        raise OSError(words)

    def _is_of_library(self, path: str) -> bool:
        return path.startswith(self._libraries) and not path.startswith(self._top)

    def _place(self) -> str:
        """The bot's line that is running, as in a traceback. Empty while a library is imported."""
        frame: FrameType | None = sys._getframe()
        while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
            file = frame.f_code.co_filename
            if not self._is_of_library(file):
                return f'  File "{file}", line {frame.f_lineno}'
            frame = frame.f_back
        return ""


_watcher: _Watcher | None = None


def watch() -> None:
    """Follow this process's files from here on, if the bot was handed in with any data."""
    global _watcher
    if _watcher or FOLDER_VARIABLE not in os.environ:
        return
    _watcher = _Watcher(os.environ[FOLDER_VARIABLE])
    sys.addaudithook(_watcher.audit)
    # Bots and numpy often ask first whether a file exists, and that raises no audit event.
    os.stat = stat
    for functions in os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks:
        functions.add(stat)


def stat(path: "Any", **options: "Any") -> os.stat_result:
    if _watcher and options.get("dir_fd") is None:
        _watcher.note(path)
    return _os_stat(path, **options)


def problem() -> str | None:
    """The place and the error, in two lines, if the bot has missed one of its files."""
    return _watcher.problem() if _watcher and _watcher.problems else None


class Replies(io.FileIO):
    """A bot's pipe to the arena, which ends the bot in place of a reply if it has missed a file."""

    def write(self, data: "Any") -> int:
        error = problem() if data[:1] == b"{" else None
        if error:
            os.write(2, f"\n{error}\n".encode(errors="backslashreplace"))
            os._exit(1)
        return super().write(data)


def data_files(top: str) -> list[str]:
    """The paths of a bot's files that are not code. Links are left out."""
    found = []
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_DATA)
        paths = [os.path.join(folder, name) for name in sorted(names)]
        found += [path for path in paths if not path.endswith(CODE_SUFFIXES)]
    return [path for path in found if not os.path.islink(path)]


def nearest(wanted: str, paths: list[str]) -> str | None:
    """The path whose file has the wanted name, or has it but for what a download does to a name."""
    name = _folded(wanted)
    original = _without_copy_marks(name)
    near = []
    for path in paths:
        other = _folded(path)
        if other == name:
            return path
        has_suffix_added = any(other == name + suffix for suffix in _ADDED_SUFFIXES)
        if other == original or _without_copy_marks(other) == name or has_suffix_added:
            near.append(path)
    return near[0] if near else None


def _broken_link_on(path: str) -> str:
    """The link to nowhere that an absolute path is or leads through. Empty if there is none."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return "" if os.access(path, os.F_OK) else path


def _names_in_zip(path: str) -> list[str]:
    try:
        import zipfile

        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except Exception:  # it is damaged, or a module of the bot's hides one that zipfile needs
        return []


def _folded(path: str) -> str:
    """A file's name, whatever its case, and whichever way its accents are stored."""
    name = path.replace("\\", "/").rpartition("/")[2].casefold()
    if not name.isascii():
        import unicodedata

        name = unicodedata.normalize("NFC", name)
    return name


def _without_copy_marks(name: str) -> str:
    """`table (1).json`, `table-1.json` and `table copy.json` all give `table.json`."""
    parts = []
    for part in name.split("."):
        part = part.removesuffix(" copy").removesuffix(" -")
        before, mark, number = part.rpartition("(" if part.endswith(")") else "-")
        is_numbered = mark and len(number) <= 3 and number.removesuffix(")").isdigit()
        parts.append(before.rstrip() if is_numbered else part)
    return ".".join(parts)


def _is_pointer(path: str) -> bool:
    try:
        if not len(_LFS_POINTER) < _os_stat(path).st_size < _MAX_POINTER:
            return False
        with open(path, "rb") as file:
            return file.read(len(_LFS_POINTER)) == _LFS_POINTER
    except OSError:  # the bot's own call will raise it
        return False
