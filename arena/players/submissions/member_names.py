"""The names of an archive's members, in whatever encoding they were packed.

Names count for a bot's version, so every release must read them alike.
"""

import re
import tarfile
import zipfile
import zlib
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

_UTF8 = 0x800  # among a zip member's flags
_CODE_PAGES = "cp850", "cp1252", "cp866", "cp932", "gbk"  # the likeliest first
# A row of accents, a sign that is half of a wide character, or half-width kana.
_MISREAD = re.compile(r"[\x80-\u024f]{3}|[\x80-\u04ff][@[^`{|]|[\uff61-\uff9f]")


def zip_name(info: zipfile.ZipInfo) -> str:
    if info.flag_bits & _UTF8 or info.orig_filename.isascii():
        return info.filename
    raw = info.orig_filename.encode("cp437")  # which is how zipfile has decoded it
    # Info-ZIP and WinRAR add the name in UTF-8: a tag, a size, a version and the old name's CRC.
    checksum = re.escape(zlib.crc32(raw).to_bytes(4, "little"))
    field = re.search(rb"(?s)up(..)\x01" + checksum, info.extra)
    if not field:
        return _path(raw)
    size = int.from_bytes(field[1], "little") - 5
    return info.extra[field.end() : field.end() + size].decode(errors="replace")


def tar_name(info: tarfile.TarInfo) -> str:
    return _path(info.name.encode(errors="surrogateescape"))


def _path(raw: bytes) -> str:
    """A path as text. Each part is read by itself, since an export has names from many machines."""
    return "/".join(map(_part, raw.split(b"/")))


@lru_cache(maxsize=1000)
def _part(raw: bytes) -> str:
    """One name as text. No library detects its encoding, since an upgrade could change it."""
    with suppress(UnicodeDecodeError):
        return raw.decode("utf-8-sig")
    fitting = (page for page in _CODE_PAGES if _looks_like_words(raw.decode(page, "replace")))
    return raw.decode(next(fitting, _CODE_PAGES[0]))


def _looks_like_words(text: str) -> bool:
    for before, letter in pairwise(f" {text}"):
        is_odd = not letter.isalpha() or (before.islower() and letter.isupper())
        if is_odd and not letter.isascii():
            return False
    return not _MISREAD.search(text)
