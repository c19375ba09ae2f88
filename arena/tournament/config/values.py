"""Names, numbers, times, sizes and choices, however they are typed. A reader raises ValueError."""

import os
import re
import unicodedata
from collections.abc import Callable, Collection
from pathlib import Path

from arena.documents import spelled
from arena.errors import suggest
from arena.text import one_line

MAX_NAME = 100
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?"
# With its thousands set apart, as in 10,000 or 10 000.
_GROUPED = r"[1-9]\d{0,2}(?:[,_' \u202f]\d{3})+(?:\.\d+)?"
_SECONDS = {
    **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 0.001),
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hour", "hours"), 3600),
}
_BYTES = {"": 1, "b": 1} | {
    prefix + ending: 1 << 10 * power
    for power, prefix in enumerate("kmgt", 1)
    for ending in ("", "b", "i", "ib")
}
BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def clean_name(text: str) -> str:
    """A name in its one spelling. Decks depend on it, and macOS spells accents its own way."""
    return one_line(unicodedata.normalize("NFC", text), MAX_NAME)


def number(text: str) -> float | None:
    """The number in a text, or None. A comma that sets no thousands apart is a decimal point."""
    if re.fullmatch(_GROUPED, text):
        text = re.sub(r"[^\d.]", "", text)
    text = text.lower().replace(",", ".")
    return float(text) if re.fullmatch(_NUMBER, text) else None


def share(text: str) -> float | None:
    """The share in a text, or None. 45%, 45 and 0.45 are the same, and 1 is the whole."""
    figure = number(text.removesuffix("%").strip())
    if figure is None or not 0 <= figure <= 100:
        return None
    return round(figure / 100, 9) if text.endswith("%") or figure > 1 else figure


def _measure(text: str, units: dict[str, float] | dict[str, int]) -> float | None:
    """A number with a unit, such as "2 GB", times the unit's factor. None for other text."""
    figure = text.lower().rstrip("abcdefghijklmnopqrstuvwxyz")
    amount = number(figure.strip())
    unit = text[len(figure) :].lower()
    return amount * units[unit] if amount is not None and unit in units else None


def whole(low: int, high: int) -> Callable[[str], int]:
    """A reader of whole numbers from `low` to `high`."""

    def read(text: str) -> int:
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
            raise ValueError(f'"{text}" can be read in two ways. Write it without the point.')
        value = number(text)
        if value is None or not low <= value <= high or value % 1:
            raise ValueError(f'"{text}" is not a whole number from {low:,} to {high:,}.')
        return int(value)

    return read


def seconds(text: str) -> float:
    value = _measure(text, _SECONDS)
    if value is None or not 0.001 <= value <= 86_400:
        raise ValueError(f'"{text}" is not a time from 1ms to 24h. Write it as 500ms or 2s.')
    return round(value, 6)


def size_within(least: str, most: str, like: str) -> Callable[[str], int]:
    """A reader of sizes in bytes. `like` is the example that its error gives."""
    low, high = (_measure(end, _BYTES) or 0 for end in (least, most))

    def read(text: str) -> int:
        value = _measure(text, _BYTES)
        if value is None or not low <= value <= high:
            raise ValueError(f'"{text}" is not a size from {least} to {most}. Write it as {like}.')
        return int(value)

    return read


size = size_within("16MB", "1TB", like="512MB or 2GB")


def boolean(text: str) -> bool:
    if text.lower() not in BOOLEANS:
        raise ValueError(f'"{text}" is neither true nor false.')
    return BOOLEANS[text.lower()]


def choice(choices: Collection[str], **synonyms: str) -> Callable[[str], str]:
    """A reader of one of these words. Each keyword is another word for the choice it is given."""

    def read(text: str) -> str:
        meanings = {spelled(word): word for word in choices} | synonyms
        if spelled(text) not in meanings:
            raise ValueError(f'"{text}" is not a choice. {suggest(text.lower(), choices)}')
        return meanings[spelled(text)]

    return read


def package_names(text: str) -> list[str]:
    """The names in a text, as an index spells them: in lower case, with - for _ and a dot."""
    names = text.replace(",", " ").split()
    if not all(re.fullmatch(r"(?ai)[a-z\d]([\w.-]*[a-z\d])?", name) for name in names):
        raise ValueError(f'"{text}" is not the name of a package. Give names without versions.')
    return [re.sub(r"[-_.]+", "-", name).lower() for name in names]


def path(text: str, base: Path) -> Path:
    """A path from `base`. Unless it exists as typed, ~ is expanded and a backslash is a slash."""
    if os.path.exists(base / text):  # noqa: PTH110 (any word may be tried, however long)
        return base / text
    try:
        return base / Path(text.replace("\\", "/")).expanduser()
    except RuntimeError:  # ~ of an unknown user
        return base / text


def scalar(text: str) -> bool | int | float | str:
    """An unquoted option's value. What only looks like a number, as 007 or 1:30, stays text."""
    if text.lower() in BOOLEANS:
        return BOOLEANS[text.lower()]
    if re.fullmatch(r"[-+]?(0|[1-9](_?\d){0,99})", text):
        return int(text)
    if re.fullmatch(_NUMBER, text.lower()) and not re.match(r"[-+]?0\d", text) and len(text) < 99:
        return float(text)
    return text
