"""Time zones by the words that people use for them."""

import re
from datetime import UTC, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from arena.errors import suggest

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
