"""pip's settings, put into the form that uv takes, since uv does not read them."""

import configparser
import os
import sys
from pathlib import Path
from typing import NamedTuple


class UvSettings(NamedTuple):
    variables: dict[str, str]  # of its environment
    flags: list[str]


class Unreadable(Exception):
    """A pip.conf is damaged."""


def for_uv() -> UvSettings:
    pip = _pip_config()
    links = [_location(link) for link in pip.get("find-links", "").split()]
    variables = {
        "UV_INDEX_URL": pip.get("index-url"),
        "UV_EXTRA_INDEX_URL": " ".join(pip.get("extra-index-url", "").split()),
        "UV_FIND_LINKS": ",".join(filter(None, links)),
        "UV_INSECURE_HOST": " ".join(pip.get("trusted-host", "").split()),
        "UV_INDEX_STRATEGY": pip.get("extra-index-url") and "unsafe-best-match",  # as pip does
        "SSL_CERT_FILE": pip.get("cert"),
        "HTTP_PROXY": pip.get("proxy"),
        "HTTPS_PROXY": pip.get("proxy"),
    }
    no_index = pip.get("no-index", "").lower() in ("1", "true", "yes", "on")
    flags = ["--no-index"] if no_index else []
    return UvSettings({key: value for key, value in variables.items() if value}, flags)


def _location(link: str) -> str | None:
    """An address or a folder. None for a missing folder, which pip ignores and uv refuses."""
    if "://" in link:
        return link
    path = Path(link).expanduser().absolute()
    return str(path) if path.exists() else None


def _pip_config() -> dict[str, str]:
    """pip's settings, from its files and then from the environment. The later ones win."""
    home = Path.home()
    named = os.environ.get("PIP_CONFIG_FILE")
    folders = [
        *(Path(path, "pip") for path in os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":")),
        Path("/etc"),
        home / ".pip",
        home / "Library/Application Support/pip",
        Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "pip"),
        Path(sys.prefix),
    ]
    files = [str(folder / "pip.conf") for folder in folders]
    if named:
        files.append(named)
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read([] if named == os.devnull else files, encoding="utf-8")
    except (configparser.Error, UnicodeError):
        raise Unreadable from None
    sections = [parser[name] for name in ("global", "install") if name in parser]
    given = {key[4:].lower(): value for key, value in os.environ.items() if key.startswith("PIP_")}
    return {
        key.replace("_", "-"): value for part in (*sections, given) for key, value in part.items()
    }
