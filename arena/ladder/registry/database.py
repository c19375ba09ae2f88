"""`ladder.db`: entrants, their uploads and the organiser's switches. The games are in the store.

Any process may write it, and each change is on the disk before it is acknowledged.
"""

import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from functools import lru_cache
from hashlib import sha256
from http import HTTPStatus
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from arena.config.ladder import Quota, moment, spelled_moment
from arena.errors import ConfigError
from arena.hosting.entry import Entry
from arena.ladder.registry import admission, names
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot, Status, Version
from arena.results.database import transaction

FILE = "ladder.db"
MAX_ENTRANTS = 1000
_FORMAT = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE, name TEXT, token TEXT, house INT,
    hidden INT DEFAULT 0, removed INT DEFAULT 0, active INT
);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY, entrant INT, number INT, uploaded REAL, file TEXT, status TEXT,
    reason TEXT DEFAULT '', benched TEXT DEFAULT '', activated REAL, entry TEXT
);
CREATE TABLE organisers (token TEXT);
CREATE TABLE switches (key TEXT PRIMARY KEY, value TEXT);
PRAGMA user_version = {_FORMAT};
COMMIT;
"""


def hashed(token: str) -> str:
    """A token is too long to guess, so it needs neither salt nor a slow hash."""
    return sha256(token.encode(errors="replace")).hexdigest()


def _new_token() -> str:
    return "ea" + secrets.token_hex(24)  # which a spreadsheet takes for neither number nor formula


class Registry:
    def __init__(self, folder: Path, create: bool = False) -> None:
        file = folder / FILE
        if not file.is_file():
            if not create:
                raise ConfigError(f"{folder} holds no ladder. `arena serve` starts one.")
            file.touch(0o600)
        self._db = sqlite3.connect(file, timeout=60, isolation_level=None, check_same_thread=False)
        self._lock = threading.RLock()
        self._read: tuple[object, RegistrySnapshot] | None = None
        self._db.execute("PRAGMA synchronous = EXTRA")
        found = self._db.execute("PRAGMA user_version").fetchone()[0]
        if found > _FORMAT:
            raise ConfigError(f"{file} is from a later version: upgrade ecarte-arena to open it.")
        if not found:
            self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def snapshot(self) -> RegistrySnapshot:
        """The same object until something has changed."""
        with self._lock:
            stamp = self._db.execute("PRAGMA data_version").fetchone(), self._db.total_changes
            if not self._read or self._read[0] != stamp:
                self._db.execute("SAVEPOINT reading")
                try:
                    self._read = stamp, self._load()
                finally:
                    self._db.execute("RELEASE reading")
            return self._read[1]

    def configure(self, url: str, closes: datetime | None, house: Sequence[Entry]) -> None:
        """At each start. A deadline that the organiser moved stands until the config's changes."""
        with self._changing() as snapshot:
            self._switch("url", url)
            if self._switch("configured", spelled_moment(closes) if closes else ""):
                self._switch("closes", spelled_moment(closes) if closes else "")
            for entry in house:
                self._keep_house_bot(snapshot, entry)
            for entrant in snapshot.entrants.values():
                if entrant.house and entrant.active and entrant.key not in {e.name for e in house}:
                    self._set("entrants", entrant.id, active=None)

    def pause(self, paused: bool) -> None:
        with self._changing():
            self._switch("paused", "yes" * paused)

    def move_deadline(self, closes: datetime | None) -> None:
        with self._changing():
            self._switch("closes", spelled_moment(closes) if closes else "")

    def note_final(self, lineup: str) -> None:
        with self._changing():
            self._switch("final", lineup)

    def new_organiser_token(self, revoke_others: bool = False) -> str:
        with self._changing():
            if revoke_others:
                self._db.execute("DELETE FROM organisers")
            self._db.execute("INSERT INTO organisers VALUES (?)", [hashed(token := _new_token())])
        return token

    def invite(self, wanted: Iterable[str]) -> dict[str, str]:
        """A token for each name. If one name is refused, nobody is invited."""
        tokens: dict[str, str] = {}
        with self._changing() as snapshot:
            keys = set(snapshot.by_key)
            for text in wanted:
                if len(snapshot.by_name) + len(tokens) >= MAX_ENTRANTS:
                    full = f"The ladder is at its limit of {MAX_ENTRANTS:,} entrants."
                    raise Refused(HTTPStatus.CONFLICT, full)
                name = names.allowed(text, [*snapshot.by_name, *tokens])
                spellings = (f"{name} #{number}" if number > 1 else name for number in count(1))
                keys.add(key := next(key for key in spellings if key not in keys))
                tokens[name] = _new_token()
                self._add("entrants", key=key, name=name, token=hashed(tokens[name]), house=False)
        return tokens

    def reissue(self, entrant: Entrant) -> str:
        with self._changing():
            self._set("entrants", entrant.id, token=hashed(token := _new_token()))
        return token

    def revoke(self, entrant: Entrant) -> None:
        with self._changing():
            self._set("entrants", entrant.id, token=None)

    def rename(self, entrant: Entrant, text: str) -> None:
        with self._changing() as snapshot:
            admission.check_renaming(snapshot, entrant)
            others = (name for name, one in snapshot.by_name.items() if one.id != entrant.id)
            self._set("entrants", entrant.id, name=names.allowed(text, others))

    def hide(self, entrant: Entrant, hidden: bool) -> None:
        with self._changing():
            self._set("entrants", entrant.id, hidden=hidden)

    def remove(self, entrant: Entrant) -> None:
        with self._changing():
            self._set("entrants", entrant.id, removed=True, token=None)

    def add_upload(
        self, entrant: Entrant, file: str, quota: Quota, keep: Callable[[int], None]
    ) -> int:
        """Its id. `keep` is given that, and must put the file on the disk."""
        with self._changing() as snapshot:
            admission.check_upload(snapshot, entrant, quota)
            keep(version := self._add_version(snapshot, entrant.id, file))
        return version

    def judge(self, version: Version, reason: str, entry: Entry | None) -> None:
        """With an entry it is accepted, and plays from now on."""
        with self._changing():
            self._judge(version.entrant, version.id, reason, entry)

    def activate(self, version: Version) -> None:
        with self._changing() as snapshot:
            admission.check_activation(snapshot, version)
            self._activate(version.entrant, version.id)

    def bench(self, entry: Entry, why: str) -> None:
        """If it is active, the version that was so before it plays in its place."""
        with self._changing() as snapshot:
            entrant = snapshot.by_key[entry.name]
            own = [version for version in snapshot.versions_of(entrant) if version.entry]
            same = {v.id for v in own if v.entry and v.entry.version == entry.version}
            for version in same:
                self._set("versions", version, benched=why)
            if entrant.active in same:
                sound = [v for v in own if not (v.id in same or v.benched or entrant.house)]
                before = max(sound, key=lambda version: version.activated or 0, default=None)
                self._set("entrants", entrant.id, active=before and before.id)

    @contextmanager
    def _changing(self) -> Iterator[RegistrySnapshot]:
        with self._lock, transaction(self._db):
            yield self.snapshot()

    def _load(self) -> RegistrySnapshot:
        entrants = [Entrant(*row) for row in self._db.execute("SELECT * FROM entrants")]
        versions = [_version(*row) for row in self._db.execute("SELECT * FROM versions")]
        switches = dict(self._db.execute("SELECT * FROM switches"))
        return RegistrySnapshot(
            entrants={entrant.id: entrant for entrant in entrants},
            versions={version.id: version for version in versions},
            organisers=frozenset(row[0] for row in self._db.execute("SELECT * FROM organisers")),
            url=switches.get("url", ""),
            paused=bool(switches.get("paused")),
            closes=_moment(switches.get("closes", "")),
            final=switches.get("final", ""),
        )

    def _keep_house_bot(self, snapshot: RegistrySnapshot, entry: Entry) -> None:
        known = snapshot.by_key.get(entry.name) or snapshot.by_name.get(entry.name)
        if known and not known.house:
            raise ConfigError(f'an entrant is called "{entry.name}". Give that bot another name.')
        if known and (active := snapshot.active(known)) and active.entry == entry:
            return
        name = entry.name
        entrant = known.id if known else self._add("entrants", key=name, name=name, house=True)
        self._judge(entrant, self._add_version(snapshot, entrant, ""), "", entry)

    def _add_version(self, snapshot: RegistrySnapshot, entrant: int, file: str) -> int:
        number = 1 + sum(version.entrant == entrant for version in snapshot.versions.values())
        facts = {"entrant": entrant, "number": number, "uploaded": time.time(), "file": file}
        return self._add("versions", **facts, status=Status.QUEUED)

    def _judge(self, entrant: int, version: int, reason: str, entry: Entry | None) -> None:
        status, text = (
            (Status.ACCEPTED, json.dumps(asdict(entry))) if entry else (Status.REJECTED, None)
        )
        self._set("versions", version, status=status, reason=reason, entry=text)
        if entry:
            self._activate(entrant, version)

    def _activate(self, entrant: int, version: int) -> None:
        self._set("versions", version, benched="", activated=time.time())
        self._set("entrants", entrant, active=version)

    def _switch(self, key: str, value: str) -> bool:
        """Whether that is a change. If not, nothing is written, so a full disk does no harm."""
        row = self._db.execute("SELECT value FROM switches WHERE key = ?", [key]).fetchone()
        if changed := value != (row[0] if row else ""):
            self._db.execute("REPLACE INTO switches VALUES (?, ?)", [key, value])
        return changed

    def _add(self, table: str, **values: object) -> int:
        marks = ", ".join(f":{column}" for column in values)
        query = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})"
        return self._db.execute(query, values).lastrowid or 0

    def _set(self, table: str, row: int, **values: object) -> None:
        changes = ", ".join(f"{column} = :{column}" for column in values)
        self._db.execute(f"UPDATE {table} SET {changes} WHERE id = :id", values | {"id": row})


def _version(*row: Any) -> Version:
    values = dict(zip(Version.__annotations__, row, strict=True))
    text = values["entry"]
    values.update(status=Status(values["status"]), entry=_entry(text) if text else None)
    return Version(**values)


@lru_cache(maxsize=20_000)
def _entry(text: str) -> Entry:
    return msgspec.convert(json.loads(text), Entry)


@lru_cache(maxsize=1)
def _moment(text: str) -> datetime | None:
    return moment(text) if text else None
