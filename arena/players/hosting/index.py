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
from arena.players.hosting.commands import PYTHON
from arena.players.hosting.pip_settings import Unreadable, UvSettings, for_uv
from arena.text import one_line

TOO_SLOW = "they took longer than limits.build. List only the packages that the bot imports"
_MACHINE_FAILED = re.compile(
    r"401 Unauthorized|429 Too Many|server error|error sending request|Network connectivity"
    r"|Connection reset|timed out|No space left|quota exceeded"
)
_NO_SOLUTION = re.compile("No solution found|Couldn't parse requirement")
_WITHHELD = re.compile("403 Forbidden|invalid package format")  # uv calls these "no solution" too
_NOT_FOUND = "was not found in the"
_UNAUTHORIZED = "401 Unauthorized"
# All that an index's page for pip may hold if it has no file of pip. A login page holds more.
_EMPTY_LISTING = re.compile(
    r"(?i)(\s|links for pip|<[/!]?(doctype|html|head|meta name|title|body|h1)\b[^>]*>)*"
)
_LOGIN = re.compile(r"(?i)password|\b(log|sign)[ -]?[io]n\b")
_PAUSE = 1.0  # seconds before the second attempt. Within each, uv repeats a failed request too
_PROBE_SECONDS = 30
# These undo settings in a uv.toml that are meant for a project's own files.
_COMPILE_FLAGS = "--no-header", "--no-annotate", "--no-generate-hashes", "--no-universal"
_PIN = re.compile(r"(?m)^([\w.-]+)(?:\[.*\])?(==[^\s;]+)")


class Unavailable(Exception):
    """The packages cannot be had, through the bot's own choice of them. Other packages may be."""


class Withheld(Unavailable):
    """The index works, but refuses one of the packages, or sends a file that is no use."""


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
        cause = str(error).rstrip(".")
        raise PackageIndexError(
            f"this machine's package index or its cache does not work: {cause}. "
            "No bot is at fault. Mend the settings of pip or uv, or wait, and try again."
        ) from None


def _attempt(words: list[str], lines: list[str], seconds: float) -> str:
    """The output of `uv pip`. A failure is raised as the bot's, or as the machine's."""
    done = _run(words, lines, seconds)
    if done and not done.returncode:
        return done.stdout
    if done and _MACHINE_FAILED.search(done.stderr):
        raise _NoAnswer(_reason(done))
    # To uv, a package that is lacking or refused looks just like an index that serves nothing.
    _check_index()
    if done is None:
        raise Unavailable(TOO_SLOW)
    if _NOT_FOUND in done.stderr and _one_index_refuses(words, lines):
        raise _NoAnswer(f"one of its indexes answers {_UNAUTHORIZED}")
    if _WITHHELD.search(done.stderr) or not _NO_SOLUTION.search(done.stderr):
        raise Withheld(_reason(done))
    raise Unavailable(_reason(done))


def _reason(done: subprocess.CompletedProcess[str]) -> str:
    """Why uv failed. The index's address is left out, since it may hold a password."""
    words = re.sub(r"(?m)^warning: .*", "", done.stderr).split()
    said = re.sub(r"`?\w+://[^\s)]+", "the index", " ".join(words))
    status = re.search(r"\b[45]\d\d( [A-Z][a-z]+)+", said)
    if status:
        return f"the index answers {status[0]}"
    start_of_reason = max(said.find("Because"), 0)
    return one_line(said[start_of_reason:].removeprefix("error: "), 200)


def _check_index() -> None:
    """Ask the index for an ordinary package. One that works gives it, or says that it lacks it."""
    done = _run(["compile", "-", "--refresh-package=pip"], ["pip"], _PROBE_SECONDS)
    if done is None:
        raise _NoAnswer("it gives no answer")
    if not done.returncode:  # but pip may have come from another of several sources
        if any(map(_asks_to_log_in, _addresses())):
            raise _NoAnswer("it answers with a login page")
        return
    has_failed = _MACHINE_FAILED.search(done.stderr) or _WITHHELD.search(done.stderr)
    if has_failed or not _NO_SOLUTION.search(done.stderr):
        raise _NoAnswer(_reason(done))
    if "no versions of pip" in done.stderr and not _lists_no_file_of_pip():
        raise _NoAnswer("it answers with a page that lists no packages, such as a login page")


def _lists_no_file_of_pip() -> bool:
    """Whether the index's page for pip is an empty list. uv reads any other page as one too."""
    page = _page_for_pip(_addresses()[0])
    return page is not None and bool(_EMPTY_LISTING.fullmatch(page))


def _asks_to_log_in(address: str) -> bool:
    page = _page_for_pip(address) or ""
    return bool(_LOGIN.search(page)) and not re.search(r"pip-\d", page)


def _addresses() -> list[str]:
    """The indexes that the settings name. The main one is first, and is empty if none is set."""
    variables = _environment()
    main = variables.get("UV_DEFAULT_INDEX") or variables.get("UV_INDEX_URL", "")
    return [main, *variables.get("UV_EXTRA_INDEX_URL", "").split()]


def _page_for_pip(address: str) -> str | None:
    import httpx  # slow to import, and rarely needed

    url = f"{address.rstrip('/')}/pip/"
    try:
        page = httpx.get(url, timeout=_PROBE_SECONDS, follow_redirects=True)
    except (httpx.HTTPError, httpx.InvalidURL):
        return None
    return page.text if page.is_success else None


def _one_index_refuses(words: list[str], lines: list[str]) -> bool:
    """Whether one of several indexes refuses the password.

    uv does not tell of that while it looks on all indexes at once, as pip does.
    """
    if "UV_INDEX_STRATEGY" not in _pip_settings().variables:
        return False
    done = _run([*words, "--index-strategy=first-index"], lines, _PROBE_SECONDS)
    return bool(done and _UNAUTHORIZED in done.stderr)


def _run(
    words: list[str], lines: list[str], seconds: float
) -> subprocess.CompletedProcess[str] | None:
    """Run `uv pip` with these words, and the lines as its input. None if it takes too long."""
    flags = [*_pip_settings().flags, "--only-binary=:all:", f"--python={PYTHON}"]
    try:
        return subprocess.run(
            [find_uv_bin(), "pip", *words, *flags],
            input="\n".join(lines),
            env=_environment(),
            cwd="/",  # away from any project's settings
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=max(seconds, 0),
        )
    except subprocess.TimeoutExpired:
        return None


def _environment() -> dict[str, str]:
    return _pip_settings().variables | dict(os.environ) | {"NO_COLOR": "1", "UV_NO_WRAP": "1"}


def _pip_settings() -> UvSettings:
    try:
        return for_uv()
    except Unreadable:
        raise PackageIndexError("pip's settings cannot be read: try `pip config list`") from None
