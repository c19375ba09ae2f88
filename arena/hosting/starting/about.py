"""What a Python bot's own process says about its class, when the launcher is asked to describe."""

from dataclasses import dataclass

import msgspec

from arena.sdk.loader import ABOUT


@dataclass(frozen=True)
class About:
    name: str = ""  # of the class that plays; a program has none
    others: tuple[str, ...] = ()  # classes that might have been meant
    methods: tuple[str, ...] = ()  # public ones that its other methods do not call
    loaded: bool = True  # if it was not, in time, then nothing is known


def read_about(log: str) -> About:
    _, found, line = log.rpartition(f"\n{ABOUT}")
    try:
        return msgspec.json.decode(line.partition("\n")[0], type=About) if found else About()
    except (msgspec.DecodeError, RecursionError):
        return About()
