"""The results in SQLite. Only the main process writes; docs/results.md describes the format.

It uses a rollback journal and not a write-ahead log, so that the results are one file which opens
on a full or read-only disk. Readers keep their queries short, since they hold up the writer.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
import numpy as np

from arena.engine.rules import Rules
from arena.errors import ConfigError
from arena.hosting.entry import Entry
from arena.match.habits import Clock, Habits
from arena.match.pairing import Pairing
from arena.match.records import Forfeit, Played, Record
from arena.submissions.files import STORE_FILE

if TYPE_CHECKING:
    from arena.workers.jobs import Result

FORMAT = 1
_APPLICATION = 0x45434152  # "ECAR"
_SCHEMA = f"""
BEGIN;
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE bots (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, version TEXT NOT NULL, entry TEXT NOT NULL,
    ranked INTEGER NOT NULL, clock BLOB, UNIQUE (name, version));
CREATE TABLE games (
    first INTEGER, second INTEGER, number INTEGER, winner INTEGER NOT NULL, packed BLOB NOT NULL,
    PRIMARY KEY (first, second, number)) WITHOUT ROWID;
CREATE INDEX outcomes ON games (first, second, number, winner);
CREATE TABLE faults (
    first INTEGER, second INTEGER, number INTEGER, seat INTEGER NOT NULL, kind TEXT NOT NULL,
    detail TEXT NOT NULL, request TEXT NOT NULL, log TEXT NOT NULL,
    UNIQUE (first, second, number));
CREATE TABLE habits (
    bot INTEGER, opponent INTEGER, counts BLOB NOT NULL, PRIMARY KEY (bot, opponent)) WITHOUT ROWID;
CREATE TABLE extensions (
    first INTEGER, second INTEGER, games INTEGER NOT NULL, PRIMARY KEY (first, second));
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_PAGE = 1000
_pack, _unpack = msgspec.msgpack.encode, msgspec.msgpack.decode


class FaultCount(NamedTuple):
    bot: str
    kind: str
    games: int
    example: str  # the id of one such game
    detail: str
    log: str


def _connect(folder: Path, mode: str) -> sqlite3.Connection:
    address = f"{(folder / STORE_FILE).resolve().as_uri()}?mode={mode}"
    return sqlite3.connect(address, uri=True, timeout=120, isolation_level=None)


def check_format(folder: Path) -> bool:
    """Refuse what is not ours or is too new. False if the store was begun but never made."""
    with closing(_connect(folder, "rw")) as db:
        try:
            application, version, pages = (
                db.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version", "page_count")
            )
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname != "SQLITE_NOTADB":
                raise
            application, version, pages = 0, 0, 1
    if pages and application != _APPLICATION:
        raise ConfigError(f"{folder / STORE_FILE} is not the arena's, and is left as it is.")
    if version > FORMAT:
        raise ConfigError(
            f"{folder} has format {version}, and this arena reads up to format {FORMAT}. "
            "It is left as it is: upgrade ecarte-arena to open it."
        )
    return bool(pages)


class Store:
    """Every query is about the ranked bots, in the versions that were entered last."""

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.folder = folder
        exists = (folder / STORE_FILE).is_file() and check_format(folder)
        if exists or create:
            self._db = _connect(folder, "rwc")
            self._db.executescript("PRAGMA synchronous = NORMAL;" + ("" if exists else _SCHEMA))
            self._load()
        if not create and not (exists and self.settings):
            raise ConfigError(
                f"{folder} holds no results. `arena run` writes them to results/NAME."
            )

    def close(self) -> None:
        self._db.close()

    @cached_property
    def rules(self) -> Rules:
        return Rules(**self.settings["rules"])

    def enter(self, bots: Iterable[Entry], settings: Mapping[str, Any]) -> None:
        """From now on, rank just these bots. The games of any others stay stored."""
        with self._transaction():
            self._set(settings)
            self._db.execute("UPDATE bots SET ranked = 0")
            self._db.executemany(
                "INSERT INTO bots (name, version, entry, ranked) VALUES (?, ?, ?, 1) "
                "ON CONFLICT (name, version) DO UPDATE SET entry = excluded.entry, ranked = 1",
                [(entry.name, entry.version, json.dumps(asdict(entry))) for entry in bots],
            )
        self._load()

    def extend(self, wanted: Mapping[Pairing, int], look: int) -> None:
        """Note the games that a look at the standings asks for, so that a later run plays them."""
        with self._transaction():
            self._set({"look": look})
            rows = [(*self._key(pairing), games) for pairing, games in wanted.items()]
            self._db.executemany("REPLACE INTO extensions VALUES (?, ?, ?)", rows)

    def add(self, results: Iterable["Result"]) -> None:
        with self._transaction():
            for result in results:
                for pairing, games in result.games.items():
                    key = self._key(pairing)
                    rows = [(*key, *game[:3]) for game in games]
                    faults = [(*key, game.number, *game.forfeit) for game in games if game.forfeit]
                    self._db.executemany("INSERT INTO games VALUES (?, ?, ?, ?, ?)", rows)
                    self._db.executemany(
                        "INSERT INTO faults VALUES (?, ?, ?, ?, ?, ?, ?, ?)", faults
                    )
                self._add_counts(result)
                if result.sandboxed not in (applied := self.settings.get("sandboxed", [])):
                    self._set({"sandboxed": [*applied, result.sandboxed]})

    def outcomes(self) -> dict[Pairing, bytearray]:
        """A byte for each game, as `stats.tally` reads them, in the order of the export."""
        found = {}
        query = (
            "SELECT first, second, group_concat(2 * number + (winner != number % 2)) "
            "FROM games INDEXED BY outcomes GROUP BY first, second"
        )
        for pairing, (text,) in self._by_pairing(query):
            codes = np.fromstring(text, np.int64, sep=",")
            games = np.zeros(codes.max() // 2 + 1, np.uint8)
            games[codes // 2] = 1 + codes % 2
            found[pairing] = bytearray(games.data)
        return dict(sorted(found.items()))

    def has_games(self) -> bool:
        """Whether there are any, ranked or not."""
        return bool(self._db.execute("SELECT 1 FROM games LIMIT 1").fetchall())

    def pairings(self) -> list[Pairing]:
        query = "SELECT bot, opponent FROM habits"
        return sorted(two for two, _ in self._by_pairing(query) if two.first < two.second)

    def extensions(self) -> dict[Pairing, int]:
        return {two: games for two, (games,) in self._by_pairing("SELECT * FROM extensions")}

    def records(self, pairing: Pairing, start: int = 0, stop: int = 1 << 62) -> Iterator[Record]:
        query = (
            "SELECT number, winner, packed, seat, kind, detail, request, log "
            "FROM games LEFT JOIN faults USING (first, second, number) "
            "WHERE first = ? AND second = ? AND number >= ? AND number < ? ORDER BY number LIMIT ?"
        )
        while rows := self._db.execute(query, (*self._key(pairing), start, stop, _PAGE)).fetchall():
            for number, winner, packed, *forfeit in rows:
                played = Played(number, winner, packed, Forfeit(*forfeit) if forfeit[1] else None)
                yield Record(pairing, played, self.rules, self.settings["seed"])
            start = rows[-1][0] + 1

    def record(self, pairing: Pairing, number: int) -> Record | None:
        return next(self.records(pairing, number, number + 1), None)

    def faults(self) -> list[FaultCount]:
        """For each bot and kind, with the earliest such game as the example."""
        query = (
            "SELECT first, second, seat != number % 2, kind, count(*), min(number), detail, log "
            "FROM faults GROUP BY 1, 2, 3, 4"
        )
        found: dict[tuple[str, str], FaultCount] = {}
        for two, (side, kind, games, number, *words) in sorted(self._by_pairing(query)):
            first = FaultCount(two[side], kind, 0, two.game_id(number), *words)
            known = found.get((two[side], kind), first)
            found[two[side], kind] = known._replace(games=known.games + games)
        return sorted(found.values())

    def habits(self) -> dict[str, Habits]:
        found: dict[str, Habits] = {name: Counter() for name in self.bots}
        for (bot, _), (counts,) in self._by_pairing("SELECT * FROM habits"):
            found[bot].update(_unpack(counts))
        return found

    def clock(self, name: str) -> Clock:
        (packed,) = self._db.execute(
            "SELECT clock FROM bots WHERE id = ?", [self._ids[name]]
        ).fetchone()
        return Clock(*_unpack(packed)) if packed else Clock()

    def _load(self) -> None:
        rows = self._db.execute("SELECT * FROM settings").fetchall()
        self.settings: dict[str, Any] = {key: json.loads(value) for key, value in rows}
        rows = sorted(self._db.execute("SELECT name, id, entry FROM bots WHERE ranked"))
        self.bots = {name: msgspec.convert(json.loads(entry), Entry) for name, _, entry in rows}
        self._ids = {name: number for name, number, _ in rows}

    def _key(self, names: tuple[str, str]) -> tuple[int, int]:
        return self._ids[names[0]], self._ids[names[1]]

    def _by_pairing(self, query: str) -> Iterator[tuple[Pairing, list[Any]]]:
        """Rows that start with the ids of two ranked bots."""
        names = {number: name for name, number in self._ids.items()}
        for first, second, *rest in self._db.execute(query).fetchall():
            if first in names and second in names:
                yield Pairing(names[first], names[second]), rest

    def _set(self, settings: Mapping[str, Any]) -> None:
        self.settings.update(settings)
        rows = [(key, json.dumps(value)) for key, value in settings.items()]
        self._db.executemany("REPLACE INTO settings VALUES (?, ?)", rows)

    def _add_counts(self, result: "Result") -> None:
        for names, habits in result.habits.items():
            query = "SELECT counts FROM habits WHERE bot = ? AND opponent = ?"
            row = self._db.execute(query, self._key(names)).fetchone()
            counts = _pack(habits + Counter(_unpack(row[0])) if row else habits)
            self._db.execute("REPLACE INTO habits VALUES (?, ?, ?)", (*self._key(names), counts))
        for name, new in result.clocks.items():
            clock = self.clock(name)
            clock.merge(new)
            packed = _pack((clock.buckets, clock.total, clock.worst))
            self._db.execute("UPDATE bots SET clock = ? WHERE id = ?", (packed, self._ids[name]))

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield
