"""Numbers and flags from the text of a path, a query or a form."""

from collections.abc import Mapping
from http import HTTPStatus

from arena.ladder.registry.refusal import Refused


def int_or_zero(text: str) -> int:
    """The text as a whole number, or 0 if it is not one. No row has the id 0."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else 0


def read_flag(values: Mapping[str, str], name: str) -> bool:
    """A true-or-false parameter. An unknown value is refused, so that a typo is not false."""
    word = values.get(name, "false").lower()
    if word not in ("true", "1", "yes", "false", "0", "no"):
        raise Refused(HTTPStatus.BAD_REQUEST, f"Write {name}=true or {name}=false.")
    return word in ("true", "1", "yes")
