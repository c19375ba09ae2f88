"""Entrants' names: which are allowed, and which would pass for one another."""

import re
import unicodedata
from collections.abc import Container, Iterable
from functools import cache, lru_cache
from http import HTTPStatus

from arena.bots import FILES
from arena.ladder.registry.refusal import Refused
from arena.text import one_line

MAX_NAME = 60
_YARDSTICK = "yardstick/"  # begins the names of the bots that marks are played against
_BLANKS = "\u115f\u1160\u3164\uffa0\u2800"  # letters and signs that show nothing
_JOINERS = "\u200c\u200d"  # invisible, but Persian and Indic names are spelled with them
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"})
_UNSEEN = re.compile(f"[{_JOINERS}\u0300-\u036f\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f]")


def tidy(text: str) -> str:
    """As it is shown: on one line, and without what cannot be seen."""
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    return " ".join("".join(filter(_is_kept, spaced)).split())


def _is_kept(letter: str) -> bool:
    is_unseen = letter in _BLANKS or "\U000e0000" <= letter <= "\U000e0fff"
    return letter in _JOINERS or not (is_unseen or unicodedata.category(letter).startswith("C"))


def allowed(text: str, taken: Iterable[str]) -> str:
    """The name, tidied, if nobody could mistake it for one that is taken."""
    name = tidy(text[: 10 * MAX_NAME])
    if len(name) > MAX_NAME or not any(map(str.isalnum, name)):
        raise Refused(
            HTTPStatus.BAD_REQUEST,
            f'"{one_line(name, 30)}" cannot be a name: '
            f"it needs a letter or a digit, and at most {MAX_NAME} characters.",
        )
    if _is_reserved(name):
        raise Refused(HTTPStatus.CONFLICT, f'"{name}" is reserved. Choose another name.')
    for other in taken:
        if alike(name, other):
            why = "is taken" if name == other else "looks too much like a name that is taken"
            raise Refused(HTTPStatus.CONFLICT, f'"{name}" {why}. Choose another name.')
    return name


def distinct(name: str, taken: Container[str]) -> str:
    """A name that was given and not chosen, with a number if it is taken or reserved."""
    name = name.replace(_YARDSTICK, "yardstick ")
    found = one_line(name, MAX_NAME)
    number = 1
    while found in taken or _is_reserved(found):
        number += 1
        found = f"{one_line(name, MAX_NAME - 7)} ({number})"
    return found


def sort_key(name: str) -> tuple[str, str]:
    """É sorts with E, and case does not count."""
    return _UNSEEN.sub("", unicodedata.normalize("NFKD", name.casefold())).translate(_STROKED), name


def alike(one: str, other: str) -> bool:
    return any(a == b for a, b in zip(_looks(one), _looks(other), strict=True))


def _is_reserved(name: str) -> bool:
    return name.startswith(_YARDSTICK) or any(alike(name, other) for other in _reserved())


@cache
def _reserved() -> list[str]:
    bots = [file.stem for file in FILES]
    return ["organiser", "organizer", *bots, *(f"builtin {bot}" for bot in bots)]


@lru_cache(maxsize=4096)
def _looks(name: str) -> tuple[str, str]:
    """Two of them, since I may be read as i, and also as l."""
    return _skeleton(name.casefold()), _skeleton(_skeleton(name))


def _skeleton(name: str) -> str:
    letters = _UNSEEN.sub("", unicodedata.normalize("NFKD", name))
    words = "".join(" " if unicodedata.category(c)[0] in "PZ" else _model(c) for c in letters)
    return " ".join(words.casefold().split())


@lru_cache(maxsize=4096)
def _model(letter: str) -> str:
    """The one that stands for all the letters that Unicode lists as looking like this."""
    from confusable_homoglyphs.confusables import confusables_data

    def listed(one: str) -> set[str]:
        found = confusables_data.get(one) or confusables_data.get(f"\u200e{one}\u200e", [])
        return {like["c"].strip("\u200e") for like in found}

    family = {letter} | listed(letter)
    family = family.union(*map(listed, family))
    return min(family, key=lambda c: (not c.isascii(), not c.islower(), not c.isalpha(), len(c), c))
