"""The spelling of a bot's or a tournament's name."""

import unicodedata

from arena.text import one_line

MAX_NAME = 100


def clean_name(text: str) -> str:
    # Decks depend on names, and macOS spells accented file names its own way.
    return one_line(unicodedata.normalize("NFC", text), MAX_NAME)
