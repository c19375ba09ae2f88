"""Errors whose message is written for the user: it names the thing, the place and the way out."""

import sys
from collections.abc import Iterable


class ArenaError(Exception):
    """The work failed. The command exits with status 1."""


class ConfigError(ArenaError):
    """The call or the config is wrong. The command exits with status 2."""


def refuse_windows() -> None:
    """To be called before anything imports a module that only Unix has."""
    if sys.platform == "win32":
        raise ArenaError("on Windows the arena runs inside WSL: see `wsl --install`.")


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence to follow an error about an unknown word."""
    from difflib import get_close_matches  # a bot's process never needs it

    known = list(choices)
    close = get_close_matches(word, known, n=1)
    if close:
        return f'Did you mean "{close[0]}"?'
    return f"Choose from: {', '.join(known[:12])}{', ...' if known[12:] else '.'}"
