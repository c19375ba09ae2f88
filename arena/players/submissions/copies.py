"""The copy of a bot's files that is run. It appears whole or not at all, under its digest."""

import fcntl
import io
import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.errors import ArenaError
from arena.players.submissions.files import File
from arena.players.submissions.files import digest as digest_of
from arena.players.submissions.intake import Submission

_DRAFT = ".unfinished-"


def keep_copy(submission: Submission, copies: Path) -> None:
    """Store a submission's files in `copies`, unless they are there."""
    copy = copies / submission.entry.digest
    _remove_drafts(copies)
    if not copy.exists():
        with appearing_whole(copy) as draft:
            _write(submission, draft)
    for name in submission.files:  # in a copy that an earlier version of the arena made, too
        _allow_running(copy / name)


def _write(submission: Submission, folder: Path) -> None:
    for name, file in submission.files.items():
        try:
            _write_file(file, folder, name)
        except (FileExistsError, NotADirectoryError):
            raise ArenaError(
                f"{submission.entry.name} has two files that this disk takes for {name}. "
                "Rename one, or keep the results on a disk that tells capital letters from small."
            ) from None
    written = {name: File.at(folder / name) for name in submission.files}
    if digest_of(written) != submission.entry.digest:
        source = submission.entry.source
        raise ArenaError(f"{source} changed while it was being copied. Run this again.")
    for name, file in written.items():
        if _is_shell_script_from_windows(name, file):
            (folder / name).write_bytes((folder / name).read_bytes().replace(b"\r\n", b"\n"))


def _write_file(file: File, folder: Path, name: str) -> None:
    """Never in the place of another file, and never through a link."""
    path = folder / name
    if any((folder / parent).is_symlink() for parent in Path(name).parents):
        raise FileExistsError(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if file.link:
        path.symlink_to(file.link)
    else:
        with path.open("xb") as content:
            content.writelines(file.chunks())
        path.chmod(file.mode & 0o777 | 0o600)


def _is_shell_script_from_windows(name: str, file: File) -> bool:
    first_line = b"" if file.link else file.start(256).partition(b"\n")[0]
    return first_line.endswith(b"\r") and (first_line.startswith(b"#!") or name.endswith(".sh"))


def _allow_running(path: Path) -> None:
    """Every file may be run. A mode is no part of the digest, so nothing may depend on it."""
    if not path.is_symlink() and path.is_file():
        mode = path.stat().st_mode
        if not mode & 0o100:
            path.chmod(mode | (mode & 0o444) >> 2)


def pack(copy: Path) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        archive.add(copy, ".")
    return buffer.getvalue()


def unpack(packed: bytes, copy: Path) -> None:
    _remove_drafts(copy.parent)
    with appearing_whole(copy) as folder, tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)  # since Python 3.11.4
        archive.extractall(folder)


@contextmanager
def appearing_whole(folder: Path) -> Iterator[Path]:
    """Fill a folder under another name, so that a killed process leaves no half of it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (
        _locked(folder.parent, fcntl.LOCK_SH),
        tempfile.TemporaryDirectory(prefix=_DRAFT, dir=folder.parent) as parent,
    ):
        draft = Path(parent, "copy")
        draft.mkdir()
        yield draft
        if not folder.exists():
            draft.rename(folder)


def _remove_drafts(parent: Path) -> None:
    """Remove the drafts of killed processes. A living one holds a share of the lock."""
    drafts = list(parent.glob(f"{_DRAFT}*"))
    if not drafts:
        return
    with _locked(parent, fcntl.LOCK_EX | fcntl.LOCK_NB) as is_alone:
        for draft in drafts if is_alone else []:
            shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[bool]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        held = False
        with suppress(OSError):  # another process has it, or this disk has no locks
            fcntl.flock(descriptor, how)
            held = True
        yield held
    finally:
        os.close(descriptor)
