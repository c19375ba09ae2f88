"""Rows of `ladder.db` as the values of a snapshot."""

import json
import sqlite3
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import msgspec

from arena.ladder.registry.snapshot import (
    Challenge,
    Entrant,
    Person,
    RegistrySnapshot,
    Version,
)
from arena.players.entry import Entry

T = TypeVar("T")


def read_snapshot(connection: sqlite3.Connection, clock: Callable[[], float]) -> RegistrySnapshot:
    def by_id(source: str, read: Callable[[sqlite3.Row], T]) -> dict[int, T]:
        rows = connection.execute(f"SELECT * FROM {source} ORDER BY id")
        return {row["id"]: read(row) for row in rows}

    settings = dict(connection.execute("SELECT key, value FROM settings"))
    return RegistrySnapshot(
        entrants=by_id("entrants", _entrant),
        people=by_id("people", _person),
        versions=by_id("versions", _version),
        open_challenges=by_id("challenges WHERE result IS NULL", read_challenge),
        organisers=frozenset(row[0] for row in connection.execute("SELECT * FROM organisers")),
        url=settings.get("url", ""),
        paused=bool(settings.get("paused")),
        closes=read_moment(settings.get("closes", "")),
        final=settings.get("final", ""),
        published=bool(settings.get("published")),
        clock=clock,
    )


def read_challenge(row: sqlite3.Row) -> Challenge:
    return _converted(row, Challenge, result=json.loads(row["result"] or "null"))


def stored_moment(when: datetime | None) -> str:
    """A time as it is stored: with its UTC offset, and then its zone's name if it has one."""
    if not when:
        return ""
    return f"{when:%Y-%m-%d %H:%M:%S%z} {getattr(when.tzinfo, 'key', '')}".strip()


def read_moment(text: str) -> datetime | None:
    """Parse what `stored_moment` wrote. Format 1 had a zone's name or `UTC+01:00` instead."""
    if not text:
        return None
    day, time, *rest = text.split()
    zone = rest[0] if rest else ""
    if not zone or zone.startswith(("UTC+", "UTC-")):
        return datetime.fromisoformat(f"{day} {time}{zone.removeprefix('UTC')}")
    when = datetime.fromisoformat(f"{day} {time}")
    return when.astimezone(ZoneInfo(zone)) if when.tzinfo else when.replace(tzinfo=ZoneInfo(zone))


def _entrant(row: sqlite3.Row) -> Entrant:
    return _converted(row, Entrant)


@lru_cache(maxsize=5000)
def _person(row: sqlite3.Row) -> Person:
    return _converted(row, Person, columns=json.loads(row["columns"]))


@lru_cache(maxsize=50_000)
def _version(row: sqlite3.Row) -> Version:
    entry = Entry.from_json(row["entry"]) if row["entry"] else None
    return _converted(row, Version, entry=entry)


def _converted(row: sqlite3.Row, kind: type[T], **decoded: Any) -> T:
    """A row as a `kind`. The conversion is not strict, since SQLite stores booleans as numbers."""
    return msgspec.convert(dict(row) | decoded, kind, strict=False)
