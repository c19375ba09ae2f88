"""The organiser's package index, reached through uv. Only wheels: installing one runs no code."""

import configparser
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from arena.hosting.starting.commands import PYTHON
from arena.text import one_line

_NO_SOLUTION = 1  # uv's exit status, where 2 is for a failure of the network or the disk


class Unavailable(Exception):
    """The packages cannot be had. Another selection of them may be."""


class Unreachable(Unavailable):
    pass


def resolve(requirements: Iterable[str], constraints: Iterable[str], seconds: float) -> list[str]:
    """NAME==VERSION for the requirements, and for all that they need."""
    with tempfile.NamedTemporaryFile("w", prefix="arena-", suffix=".txt") as file:
        # A constraint has no extras.
        file.write("\n".join(re.sub(r"\[.*\]", "", line) for line in constraints) + "\n")
        file.flush()
        flags = "--constraint", file.name, "--no-header", "--no-annotate"
        pins = _uv(["compile", "-", *flags], requirements, seconds)
    return [line for line in pins.splitlines() if re.fullmatch(r"[\w.-]+==\S+", line)]


def install(pins: Iterable[str], folder: Path, seconds: float) -> None:
    # Copied, so that no bot can reach uv's cache; compiled, since no bot can write there.
    flags = "--no-deps", "--link-mode=copy", "--compile-bytecode", "--quiet"
    _uv(["install", "-r", "-", "--target", str(folder), *flags], pins, seconds)


def _uv(words: list[str], lines: Iterable[str], seconds: float) -> str:
    settings, flags = _pips_settings()
    flags += "--only-binary=:all:", f"--python={PYTHON}"
    try:
        done = subprocess.run(
            [PYTHON, "-m", "uv", "pip", *words, *flags],
            input="\n".join(lines),
            env=settings | dict(os.environ) | {"NO_COLOR": "1", "UV_NO_WRAP": "1"},
            cwd="/",  # away from any project's settings
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=max(seconds, 0),
        )
    except subprocess.TimeoutExpired:
        raise Unavailable("they took longer than limits.build") from None
    if done.returncode:
        # The index's address is not for the entrants: it may hold a password.
        said = re.sub(r"`?\w+://\S+", "the index", " ".join(done.stderr.split()))
        if done.returncode != _NO_SOLUTION:
            raise Unreachable(one_line(said.removeprefix("error: "), 200))
        raise Unavailable(one_line(said[max(said.find("Because"), 0) :], 200))
    return done.stdout


def _pips_settings() -> tuple[dict[str, str], list[str]]:
    """Where pip would look, as variables and flags for uv, which does not read pip's settings."""
    pip = _pip_config()
    links = [_location(link) for link in pip.get("find-links", "").split()]
    settings = {
        "UV_INDEX_URL": pip.get("index-url"),
        "UV_EXTRA_INDEX_URL": " ".join(pip.get("extra-index-url", "").split()),
        "UV_FIND_LINKS": ",".join(filter(None, links)),
        "UV_INSECURE_HOST": " ".join(pip.get("trusted-host", "").split()),
        "UV_INDEX_STRATEGY": pip.get("extra-index-url") and "unsafe-best-match",  # as pip does
        "SSL_CERT_FILE": pip.get("cert"),
        "HTTPS_PROXY": pip.get("proxy"),
    }
    no_index = pip.get("no-index", "").lower() in ("1", "true", "yes", "on")
    return {key: value for key, value in settings.items() if value}, ["--no-index"] * no_index


def _location(link: str) -> str | None:
    """pip passes over a folder that is not there, where uv would stop."""
    if "://" in link:
        return link
    path = Path(link).expanduser().absolute()
    return str(path) if path.exists() else None


def _pip_config() -> dict[str, str]:
    home, named = Path.home(), os.environ.get("PIP_CONFIG_FILE")
    folders = [
        *(Path(path, "pip") for path in os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":")),
        Path("/etc"),
        home / ".pip",
        home / "Library/Application Support/pip",
        Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "pip"),
        Path(sys.prefix),
    ]
    files = [*(str(folder / "pip.conf") for folder in folders), *filter(None, [named])]
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read([] if named == os.devnull else files, encoding="utf-8")
    except (configparser.Error, UnicodeError):
        raise Unreachable("pip's settings cannot be read: try `pip config list`") from None
    sections = [parser[name] for name in ("global", "install") if name in parser]
    given = {key[4:].lower(): value for key, value in os.environ.items() if key.startswith("PIP_")}
    return {
        key.replace("_", "-"): value for part in (*sections, given) for key, value in part.items()
    }
