"""Bytes to text, for files that people have saved with any editor or spreadsheet."""

from collections.abc import Sequence

from charset_normalizer import CharsetMatch, from_bytes

_WIDE = "utf_16", "utf_32", "utf_16_le", "utf_16_be"
_MAX_CHAOS = 3  # the library's measure of nonsense: source code stays below, a run of NULs does not


def decode(data: bytes, code_pages: Sequence[str] = ("cp1252",)) -> str:
    """The text of a file, without its byte order mark. See `encoding_of` for `code_pages`."""
    return data.decode(encoding_of(data, code_pages), "replace").removeprefix("\ufeff")


def encoding_of(data: bytes, code_pages: Sequence[str] = ("cp1252",)) -> str:
    """A Unicode encoding, or one of the code pages, which are listed with the likeliest first."""
    likely = ["utf_8", *code_pages, *_WIDE]

    # The library's own ranking takes a few short lines of good UTF-8 for Chinese in UTF-16.
    def rank(match: CharsetMatch) -> tuple[bool, bool, float, int]:
        name = match.encoding
        return name != "utf_8", name in _WIDE, match.chaos, likely.index(name)

    matches = from_bytes(
        data, cp_isolation=likely, threshold=_MAX_CHAOS, preemptive_behaviour=False
    )
    return min(matches, key=rank).encoding if matches else "utf_8"
