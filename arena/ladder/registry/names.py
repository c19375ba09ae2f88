"""Entrants' names: which are allowed, and which look too much like each other."""

import unicodedata
from collections.abc import Container, Iterable
from functools import cache, lru_cache
from http import HTTPStatus

from arena.bots import FILES
from arena.ladder.registry.refusal import Refused
from arena.text import fold, one_line, without_accents
from arena.tournament.results.settings import YARDSTICK

MAX_NAME = 60
MAX_PERSONS_NAME = 200
_BLANKS = "\u115f\u1160\u3164\uffa0\u2800"  # letters and signs that show nothing
_JOINERS = "\u200c\u200d"  # invisible, but Persian and Indic names are spelled with them


def tidy(text: str) -> str:
    """The text on one line, with single spaces and without invisible characters."""
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    return " ".join("".join(filter(_is_kept, spaced)).split())


def _is_kept(letter: str) -> bool:
    is_invisible = letter in _BLANKS or "\U000e0000" <= letter <= "\U000e0fff"
    return letter in _JOINERS or not (is_invisible or unicodedata.category(letter).startswith("C"))


def well_formed(text: str, most: int) -> str:
    """Return the tidied name. Refuse one that says nothing, or has over `most` characters."""
    name = tidy(text[: 10 * most])
    if len(name) > most or not any(map(str.isalnum, name)):
        raise Refused(
            HTTPStatus.BAD_REQUEST,
            f'"{one_line(name, 30)}" cannot be a name: '
            f"it needs a letter or a digit, and at most {most} characters.",
        )
    return name


def validate(text: str, taken: Iterable[str]) -> str:
    """Return the tidied name. Refuse one that is invalid, reserved, or like one that is taken."""
    name = well_formed(text, MAX_NAME)
    if _is_reserved(name):
        raise Refused(HTTPStatus.CONFLICT, f'"{name}" is reserved. Choose another name.')
    for other in taken:
        if look_alike(name, other):
            why = "is taken" if name == other else "looks too much like a name that is taken"
            raise Refused(HTTPStatus.CONFLICT, f'"{name}" {why}. Choose another name.')
    return name


def make_unique(name: str, taken: Container[str]) -> str:
    """The name, with a number added if it is taken or reserved. It is never refused."""
    name = name.replace(YARDSTICK, "yardstick ")
    found = one_line(name, MAX_NAME)
    number = 1
    while found in taken or _is_reserved(found):
        number += 1
        found = f"{one_line(name, MAX_NAME - 7)} ({number})"
    return found


def unused_key(name: str, used: Container[str]) -> str:
    """The name under which to store an entrant's games, which no other has ever had."""
    key = name
    number = 1
    while key in used:
        number += 1
        key = f"{name} #{number}"
    return key


def sort_key(name: str) -> tuple[str, str]:
    """A key for sorting names, which ignores case and accents."""
    return fold(name), name


def look_alike(one: str, other: str) -> bool:
    return any(a == b for a, b in zip(_skeletons(one), _skeletons(other), strict=True))


def _is_reserved(name: str) -> bool:
    return name.startswith(YARDSTICK) or any(look_alike(name, other) for other in _reserved())


@cache
def _reserved() -> list[str]:
    bots = [file.stem for file in FILES]
    return ["organiser", "organizer", *bots, *(f"builtin {bot}" for bot in bots)]


@lru_cache(maxsize=4096)
def _skeletons(name: str) -> tuple[str, str]:
    """Two skeletons of a name, since a capital I may be read as "i" or as "l"."""
    return _skeleton(name.casefold()), _skeleton(_skeleton(name))


def _skeleton(name: str) -> str:
    """A form that names which look alike have in common, as in Unicode's UTS #39."""
    letters = without_accents(name)
    words = "".join(
        " " if unicodedata.category(c)[0] in "PZ" else _canonical_letter(c) for c in letters
    )
    return " ".join(words.casefold().split())


@lru_cache(maxsize=4096)
def _canonical_letter(letter: str) -> str:
    """The letter that represents all those that Unicode lists as confusable with this one."""
    from confusable_homoglyphs.confusables import confusables_data

    def confusable_with(one: str) -> set[str]:
        found = confusables_data.get(one) or confusables_data.get(f"\u200e{one}\u200e", [])
        return {like["c"].strip("\u200e") for like in found}

    family = {letter} | confusable_with(letter)
    family = family.union(*map(confusable_with, family))
    # Prefer ASCII, then lower case, then letters.
    return min(family, key=lambda c: (not c.isascii(), not c.islower(), not c.isalpha(), len(c), c))
