"""Bytes to text, for files that people have saved with any editor or spreadsheet."""

from collections.abc import Iterable

import chardet


def decode(data: bytes) -> str:
    """The text of a file in Unicode or Western Windows, without its byte order mark."""
    return data.decode(encoding_of(data), "replace").removeprefix("\ufeff")


def encoding_of(data: bytes, code_pages: Iterable[str] = ("cp1252",)) -> str:
    """A Unicode encoding, or the likeliest of the code pages."""
    allowed = "utf-8", "utf-16", "utf-32", "utf-16-le", "utf-16-be", *code_pages
    whole = len(data) + 1
    found = chardet.detect(data, max_bytes=whole, include_encodings=allowed, compat_names=False)
    return found["encoding"] or "utf-8"
