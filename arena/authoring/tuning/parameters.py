"""The options that are searched. The search sees each range as running from 0 to 1."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from arena.config.values import scalar
from arena.errors import ConfigError

MAX_PARAMETERS = 100
_LARGEST = 1e15


class Parameter(NamedTuple):
    name: str
    low: float
    high: float
    whole: bool

    def __str__(self) -> str:
        return f"{self.name}={self.low}..{self.high}"

    def value_at(self, place: float) -> float:
        """Every whole number has an equal share of the range. Others get about four figures."""
        span = self.high - self.low
        if self.whole:
            value: float = self.low + math.floor(place * (span + 1))
        else:
            value = round(self.low + float(place) * span, 3 - math.floor(math.log10(span))) + 0.0
        return min(max(value, self.low), self.high)

    def place_of(self, value: float | None) -> float:
        if value is None:
            return 0.5
        place = (value - self.low + self.whole / 2) / (self.high - self.low + self.whole)
        return min(max(place, 0.0), 1.0)


def read_parameters(texts: Sequence[str], options: Mapping[str, Any]) -> list[Parameter]:
    """In the order of their names, so that the order of the flags does not change the answer."""
    if len(texts) > MAX_PARAMETERS:
        raise ConfigError(f"--param is given more often than the limit of {MAX_PARAMETERS}.")
    found: dict[str, Parameter] = {}
    for text in texts:
        try:
            parameter = _read(text, options)
            if found.setdefault(parameter.name, parameter) is not parameter:
                raise ValueError(f"{parameter.name} has a range already")
        except ValueError as error:
            raise ConfigError(f"--param {text}: {error}.") from None
    return sorted(found.values())


def _read(text: str, options: Mapping[str, Any]) -> Parameter:
    parts = re.fullmatch(r"\s*([^\s=][^=]*?)\s*=\s*([^\s=]+?)\s*\.\.\s*(?!\.\.)([^\s=]+)\s*", text)
    if not parts or "..." in text:
        raise ValueError("write NAME=LOW..HIGH, such as trumps=0..5 or daring=0.0..1.0")
    name, low, high = parts[1], _number(parts[2]), _number(parts[3])
    if not low < high:
        raise ValueError("the lower end must come first, and differ from the upper")
    start = options.get(name)
    if start is not None and type(start) not in (int, float):
        raise ValueError(f"only a number can be tuned, and the bot's {name} is {start!r}")
    if float in map(type, (low, high, start)):
        return Parameter(name, float(low), float(high), whole=False)
    return Parameter(name, low, high, whole=True)


def _number(text: str) -> float:
    number = scalar(text)
    if isinstance(number, bool | str) or not abs(number) <= _LARGEST:
        raise ValueError(f'"{text}" is not a number from -{_LARGEST:g} to {_LARGEST:g}')
    return number
