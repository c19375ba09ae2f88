"""The options that are searched. The search sees each range as running from 0 to 1."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from arena.errors import ConfigError
from arena.tournament.config.values import scalar

MAX_PARAMETERS = 100
_LARGEST = 1e15

Options = Mapping[str, float]  # a value for each parameter


class Parameter(NamedTuple):
    """An option and its range."""

    name: str
    low: float
    high: float
    whole: bool

    def __str__(self) -> str:
        return f"{self.name}={self.low}..{self.high}"

    def value_at(self, place: float) -> float:
        """The value so far along the range, to about four figures. Whole ones get equal shares."""
        span = self.high - self.low
        if self.whole:
            value: float = self.low + math.floor(place * (span + 1))
        else:
            decimals = 3 - math.floor(math.log10(span))
            value = round(self.low + place * span, decimals) + 0.0  # never -0.0
        return min(max(value, self.low), self.high)

    def place_of(self, value: float | None) -> float:
        """How far along the range a value is. No value is taken as the middle."""
        if value is None:
            return 0.5
        step = 1 if self.whole else 0
        place = (value - self.low + step / 2) / (self.high - self.low + step)
        return min(max(place, 0.0), 1.0)


def read_parameters(texts: Sequence[str], options: Mapping[str, Any]) -> list[Parameter]:
    """The parameters of `--param`, by name, so that the flags' order does not sway the answer."""
    if len(texts) > MAX_PARAMETERS:
        raise ConfigError(f"--param is given more often than the limit of {MAX_PARAMETERS}.")
    found: dict[str, Parameter] = {}
    for text in texts:
        try:
            parameter = _read(text, options)
            if parameter.name in found:
                raise ValueError(f"{parameter.name} has a range already")
            found[parameter.name] = parameter
        except ValueError as error:
            raise ConfigError(f"--param {text}: {error}.") from None
    return sorted(found.values())


def _read(text: str, options: Mapping[str, Any]) -> Parameter:
    parts = re.fullmatch(r"\s*([^\s=][^=]*?)\s*=\s*([^\s=]+?)\s*\.\.\s*(?!\.\.)([^\s=]+)\s*", text)
    if not parts or "..." in text:
        raise ValueError("write NAME=LOW..HIGH, such as trumps=0..5 or daring=0.0..1.0")
    name = parts[1]
    low = _number(parts[2])
    high = _number(parts[3])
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
