"""The `ladder` of a config: who may join, what they may upload and until when, and the final."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from urllib.parse import urlsplit

from arena.documents import Document, Node
from arena.text import count
from arena.tournament.config import values
from arena.tournament.config.dates import moment

_KEYS = "closes", "uploads", "size", "storage", "challenges", "table", "join", "final", "url"
_PERIODS = {"minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_SIZE = values.size_within("1KB", "1GB", like="50MB")
_STORAGE = values.size_within("2KB", "1TB", like="1GB")
_TABLE = values.choice(["house", "all", "off"], false="off", no="off", none="off")
_UNITS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 3600),
    **dict.fromkeys(["d", "day", "days"], 86_400),
}


class Quota(NamedTuple):
    """How many uploads or challenges an entrant has in any one period."""

    most: int
    period: str
    of: str = "upload"

    def __str__(self) -> str:
        return f"{count(self.most, self.of)} {'an' if self.period == 'hour' else 'a'} {self.period}"

    @property
    def seconds(self) -> int:
        return _PERIODS[self.period]


@dataclass(frozen=True)
class Final:
    """The `final` of a ladder's config."""

    games: int = 1000  # the most that it may spend, for each pairing on average
    top: int = 3  # places to settle
    finalists: int | None = None  # the ladder's best so many; None admits all
    within: float | None = None  # seconds


@dataclass(frozen=True)
class Ladder:
    """A ladder's settings. docs/ladder.md describes them."""

    closes: datetime | None = None
    uploads: Quota = Quota(20, "day")  # noqa: RUF009 (a tuple)
    size: int = 50 << 20
    storage: int = 500 << 20  # bytes of uploads that are kept for each entrant
    challenges: Quota | None = Quota(20, "day", "challenge")  # noqa: RUF009 (a tuple)
    table: str = "house"  # whom a visitor may play; or "all", or "off"
    join: str = "invite"  # or "open", or "code"
    code: str = field(default="", repr=False)
    final: Final = Final()
    url: str = ""  # where people reach it, if not where it listens


def read_ladder(document: Document, node: Node | None) -> Ladder:
    found = document.fields(node, _KEYS) if node else {}
    join, code = _join(document, found)
    final = document.fields(found["final"], vars(Final())) if "final" in found else {}
    size = document.read(found, "size", _SIZE, Ladder.size)
    storage = document.read(found, "storage", _STORAGE, max(Ladder.storage, 10 * size))
    if storage < 2 * size:
        words = "storage: it must be twice `size` or more, to hold a version and the next one."
        document.complain(found["storage"], words)
    return Ladder(
        closes=document.read(found, "closes", moment, None),
        uploads=document.read(found, "uploads", _quota, Ladder.uploads),
        size=size,
        storage=storage,
        challenges=document.read(found, "challenges", _challenges, Ladder.challenges),
        table=document.read(found, "table", _TABLE, Ladder.table),
        join=join,
        code=code,
        final=Final(
            games=document.read(final, "games", values.whole(2, 100_000_000), Final.games),
            top=document.read(final, "top", values.whole(1, 1000), Final.top),
            finalists=document.read(final, "finalists", values.whole(2, 1000), None),
            within=document.read(final, "within", _duration, None),
        ),
        url=document.read(found, "url", _url, ""),
    )


def _quota(text: str) -> Quota:
    found = re.fullmatch(rf"(.+?)(?:\s*(?:/|per |an? )\s*({'|'.join(_PERIODS)}))?", text.lower())
    number, period = found.groups("day") if found else ("", "")
    try:
        return Quota(values.whole(1, 1_000_000)(number), period)
    except ValueError:
        raise ValueError(f'"{text}" is not a quota. Write it as 20/day or 5/hour.') from None


def _challenges(text: str) -> Quota | None:
    if text.lower() in ("off", "false", "no", "none", "0"):
        return None
    try:
        return _quota(text)._replace(of="challenge")
    except ValueError:
        raise ValueError(f'"{text}" is not a quota. Write it as 20/day, or off.') from None


def _duration(text: str) -> float:
    """Seconds, from 2h or 1h 30m. A bare number could be any of these, and is refused."""
    part = r"(\d+(?:[.,]\d\d?)?) *([a-z]+) *"
    parts = re.findall(part, text.lower())
    if re.fullmatch(f"({part})+", text.lower()) and all(unit in _UNITS for _, unit in parts):
        seconds = sum(float(number.replace(",", ".")) * _UNITS[unit] for number, unit in parts)
        if 1 <= seconds <= 30 * _UNITS["day"]:
            return seconds
    raise ValueError(f'"{text}" is not a time from 1s to 30 days. Write it as 2h or 90min.')


def _join(document: Document, found: dict[str, Node]) -> tuple[str, str]:
    if "join" not in found or found["join"].kind != "mapping":
        return document.read(found, "join", _join_mode, "invite"), ""
    code = document.read(document.fields(found["join"], ["code"]), "code", str, "")
    if not code:
        document.complain(found["join"], "join: the code is empty. Write it as {code: WORDS}.")
    return "code", code


def _join_mode(text: str) -> str:
    if text.lower() not in ("invite", "open"):
        raise ValueError(f'"{text}" is not a choice. Write invite, open or {{code: WORDS}}.')
    return text.lower()


def _url(text: str) -> str:
    parts = urlsplit(text)
    is_plain = (
        re.fullmatch(r"[\w./~%-]*", parts.path, re.ASCII) and not parts.query + parts.fragment
    )
    if parts.scheme not in ("http", "https") or not parts.hostname or not is_plain:
        raise ValueError(f'"{text}" is not an address. Write it as https://example.org/ecarte.')
    return parts.geturl().rstrip("/")
