"""The organiser's package index, reached through uv. Only wheels: installing one runs no code."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from uv import find_uv_bin

from arena.errors import ArenaError
from arena.hosting.starting import pip_settings
from arena.hosting.starting.commands import PYTHON
from arena.text import one_line

TOO_SLOW = "they took longer than limits.build. List only the packages that the bot imports"
_NO_SOLUTION = 1  # uv's exit status, where 2 is mostly for a failure of the network or the disk
_MACHINE_FAILED = re.compile(r"401 Unauthorized|Failed to fetch|os error|Network connectivity")
_BAD_LINE = "Couldn't parse requirement"
_NOT_FOUND = "not found in the package registry"
_UNAUTHORIZED = "401 Unauthorized"
_FORBIDDEN = "403 Forbidden"
_PAUSE = 1.0  # seconds before the second attempt. Within each, uv repeats a failed request too
_PROBE_SECONDS = 30
# These undo settings in a uv.toml that are meant for a project's own files.
_COMPILE_FLAGS = "--no-header", "--no-annotate", "--no-generate-hashes", "--no-universal"
_PIN = re.compile(r"(?m)^([\w.-]+)(?:\[.*\])?(==[^\s;]+)")


class Unavailable(Exception):
    """The packages cannot be had, through the bot's own choice of them. Other packages may be."""


class NotOnWorkingIndexes(Unavailable):
    """One of several indexes refuses the password, and the others lack a package."""


class PackageIndexError(ArenaError):
    """The index, or this machine's cache of it, does not work. No bot is at fault."""


class _NoAnswer(Exception):
    """uv has failed for a reason that may pass."""


def resolve(requirements: Iterable[str], constraints: Iterable[str], seconds: float) -> list[str]:
    """NAME==VERSION for the requirements, and for all that they need."""
    with tempfile.NamedTemporaryFile("w", prefix="arena-", suffix=".txt") as file:
        # A constraint has no extras.
        file.write("\n".join(re.sub(r"\[.*\]", "", line) for line in constraints) + "\n")
        file.flush()
        words = ["compile", "-", "--constraint", file.name, *_COMPILE_FLAGS]
        output = _uv(words, list(requirements), seconds)
    return [name + version for name, version in _PIN.findall(output)]


def install(pins: Iterable[str], folder: Path, seconds: float) -> None:
    """Install just these versions into the folder."""
    # Copied, so that no bot can reach uv's cache; compiled, since no bot can write there.
    flags = "--no-deps", "--no-require-hashes", "--link-mode=copy", "--compile-bytecode", "--quiet"
    _uv(["install", "-r", "-", "--target", str(folder), *flags], list(pins), seconds)


def _uv(words: list[str], lines: list[str], seconds: float) -> str:
    """The output of `uv pip`, which is tried a second time if the index or the cache fails."""
    try:
        return _attempt(words, lines, seconds)
    except _NoAnswer:
        time.sleep(_PAUSE)
    try:
        return _attempt(words, lines, seconds)
    except _NoAnswer as error:
        raise PackageIndexError(
            f"this machine's package index or its cache does not work: {error}"
        ) from None


def _attempt(words: list[str], lines: list[str], seconds: float) -> str:
    """The output of `uv pip`. A failure is raised as the bot's, or as the machine's."""
    done = _run(words, lines, seconds)
    if done is None:
        if not _index_answers():
            raise _NoAnswer("it gives no answer")
        raise Unavailable(TOO_SLOW)
    if not done.returncode:
        return done.stdout
    # The index's address is not for the entrants: it may hold a password.
    said = re.sub(r"`?\w+://[^\s)]+", "the index", " ".join(done.stderr.split()))
    # An index may forbid just one package, and must not let that one stop a tournament.
    if _machine_has_failed(done) or (_FORBIDDEN in said and not _index_answers()):
        hint_or_all = said.rpartition("hint: ")[2]
        raise _NoAnswer(one_line(hint_or_all.removeprefix("error: "), 200))
    if _NOT_FOUND in said and _one_index_refuses(words, lines):
        raise NotOnWorkingIndexes(f"one of this machine's package indexes answers {_UNAUTHORIZED}")
    start_of_reason = max(said.find("Because"), 0)
    raise Unavailable(one_line(said[start_of_reason:], 200))


def _machine_has_failed(done: subprocess.CompletedProcess[str]) -> bool:
    """Whether the network or the disk is to blame."""
    if done.returncode == 0:
        return False
    if done.returncode == _NO_SOLUTION:
        return bool(_MACHINE_FAILED.search(done.stderr))
    return _BAD_LINE not in done.stderr


def _one_index_refuses(words: list[str], lines: list[str]) -> bool:
    """Whether one of several indexes refuses the password.

    uv does not tell of that while it looks on all indexes at once, as pip does.
    """
    if "UV_INDEX_STRATEGY" not in _pip_settings().variables:
        return False
    done = _run([*words, "--index-strategy=first-index"], lines, _PROBE_SECONDS)
    return bool(done and _UNAUTHORIZED in done.stderr)


def _index_answers() -> bool:
    """Whether it answers about an ordinary package, if only to say that it lacks it."""
    done = _run(["compile", "-", "--refresh-package=pip"], ["pip"], _PROBE_SECONDS)
    return bool(done and not _machine_has_failed(done) and _FORBIDDEN not in done.stderr)


def _run(
    words: list[str], lines: list[str], seconds: float
) -> subprocess.CompletedProcess[str] | None:
    """Run `uv pip` with these words, and the lines as its input. None if it takes too long."""
    pip = _pip_settings()
    flags = [*pip.flags, "--only-binary=:all:", f"--python={PYTHON}"]
    try:
        return subprocess.run(
            [find_uv_bin(), "pip", *words, *flags],
            input="\n".join(lines),
            env=pip.variables | dict(os.environ) | {"NO_COLOR": "1", "UV_NO_WRAP": "1"},
            cwd="/",  # away from any project's settings
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=max(seconds, 0),
        )
    except subprocess.TimeoutExpired:
        return None


def _pip_settings() -> pip_settings.ForUv:
    try:
        return pip_settings.for_uv()
    except pip_settings.Unreadable:
        raise PackageIndexError("pip's settings cannot be read: try `pip config list`") from None
