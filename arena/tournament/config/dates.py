"""Dates, times and time zones as people type them. What could be read in two ways is refused."""

import calendar
import re
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo, available_timezones

from arena.errors import suggest

if TYPE_CHECKING:
    from dateutil.parser import parserinfo

ANYWHERE_ON_EARTH = timezone(timedelta(hours=-12))
OFFSET = r"(?:UTC|GMT)? ?([-+])([01]?\d)(?::?([0-5]\d))?"

# People who write EST in July mean the clocks of New York, so an abbreviation stands for places.
_PLACES = {
    "ET EST EDT": "America/New_York",
    "CT CDT": "America/Chicago",
    "CST": "America/Chicago Asia/Shanghai",
    "MT MDT": "America/Denver",
    "MST": "America/Denver America/Phoenix",
    "PT PST PDT": "America/Los_Angeles",
    "AKST AKDT": "America/Anchorage",
    "HST": "Pacific/Honolulu",
    "ADT": "America/Halifax",
    "AST": "America/Halifax America/Puerto_Rico Asia/Riyadh",
    "NST NDT": "America/St_Johns",
    "BRT": "America/Sao_Paulo",
    "BST": "Europe/London",
    "WET WEST": "Europe/Lisbon",
    "CET CEST MET": "Europe/Paris",
    "MEZ MESZ": "Europe/Berlin",
    "EET EEST": "Europe/Athens",
    "MSK": "Europe/Moscow",
    "IST": "Asia/Kolkata Europe/Dublin Asia/Jerusalem",
    "GST": "Asia/Dubai Atlantic/South_Georgia",
    "WAT": "Africa/Lagos",
    "SAST": "Africa/Johannesburg",
    "EAT": "Africa/Nairobi",
    "PKT": "Asia/Karachi",
    "SGT": "Asia/Singapore",
    "HKT": "Asia/Hong_Kong",
    "JST": "Asia/Tokyo",
    "KST": "Asia/Seoul",
    "AWST": "Australia/Perth",
    "ACST": "Australia/Adelaide Australia/Darwin",
    "ACDT": "Australia/Adelaide",
    "AEST": "Australia/Sydney Australia/Brisbane",
    "AET AEDT": "Australia/Sydney",
    "NZT NZST NZDT": "Pacific/Auckland",
}
_ABBREVIATIONS = {word: _PLACES[words].split() for words in _PLACES for word in words.split()}

_EXAMPLE = "Write it as 2027-03-01 18:00 Europe/Paris."
_CLOCK = r"\d:\d\d(?:\.\d+)?|\d ?h(?:\d\d)?|[ap]\.?m\.?|noon"
_OFFSET_AT_END = re.compile(rf"(?i)(.*(?:{_CLOCK}| )) ?({OFFSET})")
_DATE_AND_OFFSET = re.compile(rf"(\d{{4}}-\d\d?-\d\d?)({OFFSET})")
_WORD_AT_END = re.compile(r"(?i)(.*?[\d ])\(?([a-z][a-z_]*(?:/[\w/+-]+|\d[a-z]{3})?)\)?")
_RESPELLINGS = {
    r"\bnoon\b": "12:00",
    r"(?<= )(\d\d?)\.(\d\d)(?![\d.])": r"\1:\2",
    r"(?<=\d) ?h ?(?=\d\d\b)": ":",
    r"(:\d\d) ?(h|uhr)\b": r"\1",
    r"(?<=\d) ?(h|uhr)\b": ":00",
    r"(:\d\d:\d\d)\.\d+": r"\1",
}


def moment(text: str, zone: tzinfo | None = None) -> datetime:
    """The moment that a text names. It raises ValueError if there is none, or more than one.

    Without a time it is the end of the day. Without a zone it is in `zone`, or the machine's.
    """
    from dateutil import tz

    rest, zone_word = _split_off_zone(" ".join(text.replace("\u2212", "-").split()))
    try:
        wall = _wall_time(rest)
    except _Unclear as error:
        raise ValueError(f'"{text}" {error}') from None
    except (ValueError, OverflowError) as error:
        why = f": {error.__cause__}" if error.__cause__ else ""
        raise ValueError(f'"{text}" is not a time{why}. {_EXAMPLE}') from None

    zones = zones_called(zone_word) if zone_word else [zone or tz.tzlocal()]
    readings = [wall.replace(tzinfo=one) for one in zones]
    if len({reading.utcoffset() for reading in readings}) > 1:
        raise ValueError(
            f'"{zone_word}" could be {" or ".join(map(str, zones))}. Write the one that you mean.'
        )
    when = readings[0]
    if not tz.datetime_exists(when):
        raise ValueError(f'"{text}" is skipped when the clocks go forward. Choose another time.')
    if tz.datetime_ambiguous(when):
        either = " or ".join(f"UTC{when.replace(fold=fold):%z}" for fold in (0, 1))
        raise ValueError(f'"{text}" comes twice when the clocks go back. Write {either} as zone.')
    return when if zone_word or zone else when.astimezone()


def spelled_moment(when: datetime) -> str:
    """A moment as text with its zone, in a form that `moment` reads."""
    zone = getattr(when.tzinfo, "key", None) or f"UTC{when:%z}"
    if when.tzinfo == UTC:
        zone = "UTC"
    elif when.tzinfo == ANYWHERE_ON_EARTH:
        zone = "AoE"
    return f"{when:%Y-%m-%d %H:%M:%S}".removesuffix(":00") + f" {zone}"


def zones_called(text: str) -> list[tzinfo]:
    """Every zone that the text could mean. It raises ValueError if there is none."""
    word = text.upper()
    if word in ("Z", "UTC", "GMT"):
        return [UTC]
    if word == "AOE":
        return [ANYWHERE_ON_EARTH]
    if word in _ABBREVIATIONS:
        return [ZoneInfo(name) for name in _ABBREVIATIONS[word]]
    offset = re.fullmatch(OFFSET, word)
    if offset:
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        if offset[1] == "-":
            ahead = -ahead
        if not timedelta(hours=-12) <= ahead <= timedelta(hours=14):
            raise ValueError(f'"{text}" is not a time zone: they go from UTC-12 to UTC+14.')
        return [timezone(ahead)]
    if word in _names():
        return [ZoneInfo(_names()[word])]
    places = [name for name in _names().values() if "/" in name]
    cities = [name for name in places if name.upper().endswith(f"/{word}")]
    if cities:
        raise ValueError(f'"{text}" is not a time zone. Did you mean "{cities[0]}"?')
    hint = suggest(text, places) if "/" in text else "Give a place, as in Europe/Paris, or UTC+1."
    raise ValueError(f'"{text}" is not a time zone. {hint}')


@cache
def _names() -> dict[str, str]:
    return {name.upper(): name for name in sorted(available_timezones())}


class _Unclear(Exception):
    """A time that is ambiguous or incomplete. Its message follows the quoted text in an error."""


def _split_off_zone(text: str) -> tuple[str, str]:
    """The time and its zone, apart. dateutil would ignore an unknown zone, and flip UTC+1."""
    text = re.sub(r"(?i)anywhere on earth", "AoE", text)
    text = re.sub(r"(?i)(UTC|GMT) ([-+])", r"\1\2", text)
    with_offset = _OFFSET_AT_END.fullmatch(text) or _DATE_AND_OFFSET.fullmatch(text)
    if with_offset:
        return with_offset[1], with_offset[2].strip()
    with_word = _WORD_AT_END.fullmatch(text)
    if with_word and not _is_part_of_time(with_word[2]):
        return with_word[1], with_word[2]
    return text, ""


def _is_part_of_time(word: str) -> bool:
    words = _english()
    is_known = (words.ampm(word), words.month(word), words.weekday(word)) != (None, None, None)
    return is_known or word.lower() in ("h", "uhr", "noon", "midnight")


def _english() -> "parserinfo":
    from dateutil.parser import parserinfo

    return parserinfo()


def _wall_time(text: str) -> datetime:
    """The date and the time on the clock, without a zone."""
    from dateutil.parser import parse

    text = text.lower()
    if "midnight" in text:
        raise _Unclear("could be the start of that day or its end. Write 00:00 or 23:59.")
    for pattern, replacement in _RESPELLINGS.items():
        text = re.sub(pattern, replacement, text)
    text, ends_the_day = re.subn(r"(?<![\d:])24:00(:00)?", "00:00", text)
    year = re.search(r"(?<![\d:])\d{4}(?![\d:])", text)
    if not year:
        raise _Unclear(f"is not a time: it needs a date with all of its year. {_EXAMPLE}")
    if not 1970 < int(year[0]) < 9000 or re.search(r"utc|gmt|\+|:\d\d ?[-z]", text):
        raise ValueError

    # What the text leaves out shows in that it follows the default.
    early = parse(text, default=datetime(2000, 1, 1, 0))
    late = parse(text, default=datetime(2004, 3, 2, 23))
    if early.date() != late.date() or early.year != int(year[0]):
        raise ValueError
    if not re.search(r"\d{4}[-/.] ?\d", text):
        other = parse(text, default=datetime(2000, 1, 1, 0), dayfirst=True)
        if other != early:
            raise _Unclear(f"could be {other.date()} or {early.date()}. Write it as one of those.")
    for word in re.findall("[a-z]+", text):
        if _english().weekday(word) not in (None, early.weekday()):
            raise _Unclear(
                f"is not right: {early.date()} is a {calendar.day_name[early.weekday()]}."
            )
    if early.hour != late.hour:
        return datetime.combine(early, time(23, 59, 59))
    return early + timedelta(days=ends_the_day)
