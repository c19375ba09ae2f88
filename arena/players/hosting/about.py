"""What a Python bot's own process says about its class, when the launcher is asked to describe."""

from dataclasses import dataclass

import msgspec

from arena.sdk.loader import ABOUT, WARNING
from arena.text import one_line


@dataclass(frozen=True)
class About:
    """What is known of a Python bot's class."""

    name: str = ""  # of the class that plays; a program has none
    others: tuple[str, ...] = ()  # classes that might have been meant
    warnings: tuple[str, ...] = ()  # of methods that seem misspelt
    loaded: bool = True  # False if it did not load in time, and then nothing is known


def warnings_in(log: bytes) -> list[str]:
    """The warnings that `About` would have, from the log of a bot that has started to play."""
    lines = log.decode(errors="replace").splitlines()
    found = dict.fromkeys(line.removeprefix(WARNING) for line in lines if line.startswith(WARNING))
    return [one_line(warning) for warning in list(found)[:5]]


def read_about(log: str) -> About:
    """The `About` in the log of a process that was started to describe the bot."""
    _, found, line = log.rpartition(f"\n{ABOUT}")
    try:
        return msgspec.json.decode(line.partition("\n")[0], type=About) if found else About()
    except (msgspec.DecodeError, RecursionError):
        return About()
