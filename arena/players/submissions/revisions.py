"""A bot as a git revision has it: PATH@REVISION."""

import os
import subprocess
import tempfile
from dataclasses import replace
from os.path import isdir
from pathlib import Path

from arena.players.submissions.files import File, Spool, Unfit
from arena.players.submissions.intake import HandedIn


def at_revision(path: Path, revision: str, spool: Spool) -> HandedIn | None:
    """The bot at this path in a revision. None if neither the path nor the revision exists."""
    folder, name = (path, ".") if isdir(path) else (path.parent, path.name)  # noqa: PTH112
    try:
        tree = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
        prefix = _git(folder, "rev-parse", "--show-prefix")
    except Unfit as error:
        if not path.exists():
            return None
        raise Unfit(f'git finds no revision "{revision}" for {path}: {error}') from None
    label = f"{path}@{revision}"
    with tempfile.TemporaryDirectory(prefix="arena-") as scratch:
        # As a checkout would write it, filters and all, but with an index and a tree of its own.
        index = {"GIT_INDEX_FILE": f"{scratch}/index"}
        _git(folder, "read-tree", tree, **index)
        names = _git(folder, "--literal-pathspecs", "ls-files", "-z", "--", name, **index)
        if not names:
            raise Unfit(f'{path} is not in the revision "{revision}". Has it been committed?')
        _git(
            folder,
            "checkout-index",
            f"--prefix={scratch}/tree/",
            "-z",
            "--stdin",
            given=names,
            **index,
        )
        then = HandedIn.at(Path(scratch, "tree", prefix, name), label)
        files = {name: _spooled(file, spool) for name, file in then.files(label).items()}
    stem = HandedIn.at(path).name if path.exists() else then.name
    return HandedIn(f"{stem}@{revision}", Path(label), path, label, lambda _: files, then.is_folder)


def _spooled(file: File, spool: Spool) -> File:
    return file if file.link else replace(file, chunks=spool.add(file.chunks()).chunks)


def _git(folder: Path, *words: str, given: str = "", **env: str) -> str:
    try:
        done = subprocess.run(
            ["git", "-C", folder, *words],
            input=os.fsencode(given),
            capture_output=True,
            env=os.environ | env,
        )
    except FileNotFoundError:
        raise Unfit("git is not installed.") from None
    if done.returncode:
        raise Unfit(done.stderr.decode(errors="replace").strip().removeprefix("fatal: ") + ".")
    return os.fsdecode(done.stdout).removesuffix("\n")
