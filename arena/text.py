"""Small helpers for words and figures, and for text that came from a user or a bot."""

import re
import unicodedata
from hashlib import sha256

# Control codes, marks that reverse the direction of text, and bytes that were not UTF-8.
_UNPRINTABLE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Accents, joiners and variation selectors: what changes a letter's look, and not which it is.
_ACCENTS = re.compile("[\u0300-\u036f\u200c\u200d\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"})


def printable(text: str) -> str:
    """The text with nothing left in it that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 300) -> str:
    line = printable(text).replace("\n", " ").replace("\t", " ")
    return line if len(line) <= width else line[: width - 1] + "…"


def without_accents(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def fold(text: str) -> str:
    """The text in lower case and without accents, to search or sort by. It is never stored."""
    return without_accents(text.casefold()).translate(_STROKED)


def file_name(name: str) -> str:
    """A name that stays in its folder. One that must be changed gets a hash, to stay distinct."""
    safe = re.sub(r"[^\w .-]+", "_", name).strip(" .-")[:50]
    return safe if safe == name else f"{safe}-{sha256(name.encode()).hexdigest()[:6]}"


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def duration(seconds: float) -> str:
    for unit, size in ("µs", 1e-6), ("ms", 1e-3):
        if seconds < 999.5 * size:
            return f"{seconds / size:.{2 if seconds < 10 * size else 3}g}{unit}"
    return f"{seconds:.3g}s" if seconds < 999 else f"{seconds:.0f}s"


def rough_duration(seconds: float) -> str:
    """A long time, as a person would say it."""
    for unit, length in ("day", 86_400), ("hour", 3600), ("minute", 60):
        if seconds >= 2 * length:
            return count(round(seconds / length), unit)
    return count(max(round(seconds), 1), "second")


def size(number: int) -> str:
    """A number of bytes, as a config spells it."""
    power = min(max(number.bit_length() - 1, 10) // 10, 4)
    return f"{round(number / 1024**power, 1):g} {' KMGT'[power]}B"


def quoted_log(log: str) -> list[str]:
    """The last lines of a log, set off from the arena's own words."""
    return [f"  | {one_line(line, 200)}" for line in log.strip("\n").splitlines()[-15:]]
