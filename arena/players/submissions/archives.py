"""Zip and tar archives as `Files`. No member's name ever reaches a disk unchecked.

Names count for a bot's version, so every release must read them alike.
"""

import bz2
import gzip
import lzma
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from itertools import pairwise
from typing import IO, Any, NamedTuple

from arena.files import STORE_FILE
from arena.players.hosting import clutter
from arena.players.submissions import files
from arena.players.submissions.files import (
    CHUNK,
    MAX_BYTES,
    MAX_FILES,
    Chunks,
    File,
    Files,
    Spool,
    Unfit,
)

_UTF8 = 0x800  # among a zip member's flags
_CODE_PAGES = "cp850", "cp1252", "cp866", "cp932", "gbk"  # the likeliest first
# A row of accents, a sign that is half of a wide character, or half-width kana.
_MISREAD = re.compile(r"[\x80-\u024f]{3}|[\x80-\u04ff][@[^`{|]|[\uff61-\uff9f]")
# A browser calls a second download a.tar (1).gz.
_SUFFIX = re.compile(r"(?i)\.(zip|tar|tgz|tar([ (_-]+\d+\)?)?\.(gz|bz2|xz)|rar|7z)$")
_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_UNSUPPORTED = {b"Rar!": "RAR", b"7z\xbc\xaf": "7-Zip"}
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, ValueError, OverflowError, RuntimeError),
)
_MAX_INDEX = 32 << 20  # bytes of a zip's list of members, which is read at once
_ENCRYPTED = 0x1  # among a zip member's flags
_LINK = "is a link. Put the file itself in the archive"
_DEVICE = "is a device or a pipe, not a file"


class Member(NamedTuple):
    """A file in an archive."""

    name: str
    file: File
    problem: str | None  # why it is refused, as the rest of a sentence about it


def is_archive(name: str) -> bool:
    return bool(_SUFFIX.search(name))


def stem(name: str) -> str:
    return _SUFFIX.sub("", name)


def unpacked(archive: File, label: str, spool: Spool) -> Files:
    """The files of one bot's archive."""
    return accepted(members(archive, label, spool, MAX_BYTES), label)


def accepted(found: list[Member], label: str) -> Files:
    """One bot's members as its files, unless any is refused."""
    for name, _, problem in found:
        if problem:
            raise Unfit(f'in {label}, "{name[:100]}" {problem}.')
        files.check_name(name, label)
    result = {member.name: member.file for member in found}
    files.check_size(result, label)
    for name in result:
        clash = next(filter(result.__contains__, _folders_of(name)), None)
        if clash:
            raise Unfit(f'in {label}, "{clash}" is both a file and a folder.')
    return result


def members(archive: File, label: str, spool: Spool, limit: int) -> list[Member]:
    """An archive's members, without folders and clutter. At most `limit` bytes are spooled."""
    if archive.size > limit:
        raise _too_large(label, limit)
    start = archive.start(512)
    for signature, kind in _UNSUPPORTED.items():
        if start.startswith(signature):
            raise Unfit(f"{label} is a {kind} archive, which cannot be opened. Hand in a zip.")
    decompress = next(
        (how for signature, how in _DECOMPRESSORS.items() if start.startswith(signature)), None
    )
    is_tar = decompress or start[257:262] == b"ustar"
    if not (is_tar or start.startswith(b"PK")):
        what = "not a zip or tar archive, whatever its name says" if start else "empty"
        raise Unfit(f"{label} is {what}.")
    content = spool.add(archive.chunks())
    with _reporting_damage(label):
        if is_tar:
            stream = decompress(content) if decompress else content
            found = list(_tar_members(stream, label, spool, limit))
        else:
            found = list(_zip_members(content, label))
    return _without_clutter(found)


def _too_large(label: str, limit: int) -> Unfit:
    return Unfit(f"{label} unpacks to over the limit of {limit >> 30} GB or {MAX_FILES:,} files.")


@contextmanager
def _reporting_damage(label: str) -> Iterator[None]:
    """Turn any error of a damaged archive into `Unfit`."""
    try:
        yield
    except Unfit:
        raise
    except _DAMAGE:  # not in the library's words, which may quote a platform's ids
        raise Unfit(f"{label} is damaged or cut short. Pack it and hand it in again.") from None


class _LimitedReads:
    """A stream that refuses a very large read, which an archive's headers may ask for."""

    def __init__(self, stream: Any, most: int) -> None:
        self._stream = stream
        self._most = most

    def read(self, size: int = -1) -> Any:
        if size > self._most:
            raise ValueError("an oversized header")
        return self._stream.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _zip_members(content: Any, label: str) -> Iterator[Member]:
    archive = zipfile.ZipFile(_LimitedReads(content, _MAX_INDEX))

    def read(info: zipfile.ZipInfo) -> Chunks:
        with _reporting_damage(label), archive.open(info) as data:
            yield from _chunks(data)

    for info in archive.infolist():
        name = _zip_name(info)
        kind = stat.S_IFMT(info.external_attr >> 16)
        if not name.endswith(("/", "\\")) and kind != stat.S_IFDIR:
            yield _member(name, File(info.file_size, partial(read, info)), _zip_problem(info))


def _zip_problem(info: zipfile.ZipInfo) -> str | None:
    kind = stat.S_IFMT(info.external_attr >> 16)
    if kind == stat.S_IFLNK:
        return _LINK
    if kind in (stat.S_IFCHR, stat.S_IFBLK, stat.S_IFIFO, stat.S_IFSOCK):
        return _DEVICE
    if info.flag_bits & _ENCRYPTED:
        return "needs a password. Zip it without one"
    # Python puts no bound on the memory that the other methods take.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "is compressed in an unusual way. Zip it with the usual method, deflate"
    return None


def _tar_members(stream: Any, label: str, spool: Spool, limit: int) -> Iterator[Member]:
    """The members of a tar. It can only be read from its start, so each is spooled at once."""
    size = 0
    with tarfile.TarFile(fileobj=_LimitedReads(stream, CHUNK), encoding="utf-8") as archive:
        for number, info in enumerate(archive):
            size += info.size + len(info.name)
            if info.size < 0 or size > limit or number > MAX_FILES:
                raise _too_large(label, limit)
            name = _tar_name(info)
            data = archive.extractfile(info) if info.isfile() else None
            if data:
                yield _member(name, File(info.size, spool.add(_chunks(data)).chunks), None)
            elif not info.isdir():
                yield _member(name, File.of(""), _LINK if info.issym() or info.islnk() else _DEVICE)


def _chunks(data: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(data.read, CHUNK), b"")


def _member(name: str, file: File, problem: str | None) -> Member:
    name = unicodedata.normalize("NFC", name).replace("\\", "/").replace("\0", "")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if re.match(r"/|[A-Za-z]:/", name):
        return Member(name, file, "leads out of the archive")
    if ".." in parts or not parts:
        problem = "leads out of the archive"
    return Member("/".join(parts), file, problem)


def _without_clutter(found: list[Member]) -> list[Member]:
    marks = "/pyvenv.cfg", f"/{STORE_FILE}"
    foreign = {name.rpartition("/")[0] for name, _, _ in found if name.endswith(marks)}

    def is_clutter(name: str) -> bool:
        parts = name.split("/")
        if ".." in parts or len(parts) > files.MAX_DEPTH:
            return False  # it is to be refused
        in_foreign = bool(foreign) and not foreign.isdisjoint(_folders_of(name))
        is_spare = parts[-1].startswith("._") or parts[-3:-1] == ["node_modules", ".bin"]
        return in_foreign or is_spare or any(map(clutter.is_clutter, parts))

    return [member for member in found if not is_clutter(member.name)]


def _folders_of(name: str) -> Iterator[str]:
    return (name[: slash.start()] for slash in re.finditer("/", name))


def _zip_name(info: zipfile.ZipInfo) -> str:
    if info.flag_bits & _UTF8 or info.orig_filename.isascii():
        return info.filename
    raw = info.orig_filename.encode("cp437")  # which is how zipfile has decoded it
    # Info-ZIP and WinRAR add the name in UTF-8: a tag, a size, a version and the old name's CRC.
    checksum = re.escape(zlib.crc32(raw).to_bytes(4, "little"))
    field = re.search(rb"(?s)up(..)\x01" + checksum, info.extra)
    if not field:
        return _decoded_path(raw)
    size = int.from_bytes(field[1], "little") - 5
    return info.extra[field.end() : field.end() + size].decode(errors="replace")


def _tar_name(info: tarfile.TarInfo) -> str:
    return _decoded_path(info.name.encode(errors="surrogateescape"))


def _decoded_path(raw: bytes) -> str:
    """A path as text. Each part is read by itself, since an export has names from many machines."""
    return "/".join(map(_decoded_name, raw.split(b"/")))


@lru_cache(maxsize=1000)
def _decoded_name(raw: bytes) -> str:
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
