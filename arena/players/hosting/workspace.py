"""The folder in which one process runs: its own copy of the bot's files, which goes with it."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from arena.players.hosting import sandbox

_STORED = "/.stored"
_COPIED_BYTES = 32 << 20  # in the sandbox, where the copy takes memory
_MAX_MOUNTS = 100
_PAGE = 4096
_FILL = "/bin/sh", "-c", f'command -p cp -an {_STORED}/. . 2>/dev/null; exec "$@"', "sh"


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
    """Unlike shutil's, this copes with any depth, and with folders that were made read-only."""
    script = 'rm -rf "$0" || { chmod -R u+rwX "$0"; rm -rf "$0"; }'
    path = os.pathsep.join([os.defpath, *os.get_exec_path()])
    subprocess.run(["/bin/sh", "-c", script, folder], env={"PATH": path}, capture_output=True)


@lru_cache(maxsize=1024)
def sandboxed(stored: Path) -> tuple[list[str], list[str]]:
    """Bubblewrap's words for such a folder, and those of the command that fills it.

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
