"""The results in SQLite. Only one process writes them."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from arena.errors import ConfigError
from arena.game.match.clock import Clock
from arena.game.match.habits import Habits
from arena.game.match.pairing import Pairing, Player
from arena.game.match.played import FaultKind, Forfeit, Played, Series, is_well_formed
from arena.game.match.records import Record
from arena.players.entry import Entry
from arena.tournament.results import database, schema
from arena.tournament.results.database import Damaged, noticing_damage, transaction
from arena.tournament.results.settings import STORED_AS, MarkScheme, StoredSettings
from arena.tournament.stats.adjusted import AdjustedOutcomes
from arena.tournament.stats.outcomes import Outcomes

Field = Collection[Player]  # a query for games sees only those that these played each other
Results = Mapping[Pairing, Outcomes]

NO_END = 1 << 62  # above the number of any game
_PAGE = 1000  # games in one query, which holds up the writer while it runs
_pack = msgspec.msgpack.encode
_unpack = msgspec.msgpack.decode


class FaultCount(NamedTuple):
    """How many games a bot forfeited by one kind of fault, with an example."""

    bot: str
    kind: FaultKind
    games: int
    example: str  # the id of one such game
    detail: str
    log: str


class Store:
    """A results folder's `arena.db`: its settings, players and games.

    With `writing`, the file is first made or migrated if need be. Otherwise it is never changed. It
    is checked for damage, unless `audited` says that the process which writes it has done so.
    """

    settings: StoredSettings
    field: tuple[Player, ...]  # those who are ranked, in order
    entries: dict[Player, Entry]  # all who were ever entered

    def __init__(self, folder: Path, writing: bool = False, audited: bool = False) -> None:
        self.folder = folder
        self._audited = audited
        self._format = database.format_of(folder)
        if not (self._format or writing):
            raise _no_results(folder)
        self._db = database.connect(folder, create=writing)
        try:
            with noticing_damage(folder):
                self._open(writing)
                self.reload()
            if not (self.settings.seed or writing):
                raise _no_results(folder)
        except BaseException:
            self._db.close()
            raise

    def __repr__(self) -> str:
        return f"Store({str(self.folder)!r})"

    def close(self) -> None:
        self._db.close()

    def reload(self) -> None:
        """Read the settings and the players again."""
        self._ids: dict[Player, int] = {}
        self._by_name: dict[str, dict[str, Player]] = defaultdict(dict)
        self.entries = {}
        field = []
        try:
            fields = {key: name for name, key in STORED_AS.items()}
            rows = self._select(schema.SETTINGS)
            values = {fields.get(key, key): json.loads(value) for key, value in rows}
            self.settings = msgspec.convert(values, StoredSettings)
            for number, name, version, edition, entry, ranked in self._select(schema.PLAYERS):
                player = Player(name, version, edition)
                self._remember(player, number, Entry.from_json(entry))
                if ranked:
                    field.append(player)
        except (ValueError, TypeError) as error:  # format 1 has no checksums that would show it
            raise Damaged(self.folder, f"its settings cannot be read ({error})") from None
        self.field = tuple(sorted(field))

    @property
    def counted(self) -> tuple[Player, ...]:
        """The players whose games count for the ranking: the field, then any retired ones."""
        retired = self.entries.keys() - self.field if self.settings.count_retired else ()
        return (*self.field, *sorted(retired))

    def stored_name(self, name: str) -> str:
        """The name that this bot's games and logs are kept under: see `RenamedStore`."""
        return name

    def player_for(self, entry: Entry) -> Player:
        """The player that this entry is, or would be once it is entered."""
        namesakes = self._by_name.get(entry.name, {})
        edition = max([entry.first_edition, *(player.edition + 1 for player in namesakes.values())])
        return namesakes.get(entry.version) or Player(entry.name, entry.version, edition)

    def enter(self, entry: Entry) -> Player:
        """Note a version before it is dealt any cards, without ranking it."""
        with transaction(self._db):
            return self._enter(entry)

    def rank(self, entries: Iterable[Entry], settings: StoredSettings) -> None:
        """From now on, rank just these. The games of any others stay stored."""
        with transaction(self._db):
            before = self.field
            self.field = tuple(sorted(map(self._enter, entries)))
            self._write_players({*before, *self.field})
            self._write_settings(settings)

    def set_marks(self, marks: MarkScheme) -> None:
        with transaction(self._db):
            self._write_settings(replace(self.settings, marks=marks))

    def set_unfinished(self, unfinished: bool) -> None:
        with transaction(self._db):
            self._write_settings(replace(self.settings, unfinished=unfinished))

    def extend(self, wanted: Mapping[Pairing, int], look: int) -> None:
        """Note the games that a look at the standings asks for, so that a later run plays them."""
        with transaction(self._db):
            self._write_settings(replace(self.settings, look=look))
            rows = [(*self._key(pairing), games) for pairing, games in wanted.items()]
            schema.EXTENSIONS.write(self._db, rows, "REPLACE")

    def add(self, played: Iterable[Series], sandboxed: Iterable[bool]) -> None:
        """Store games with their faults, habits and move times, all in one transaction."""
        clocks: dict[Player, Clock] = defaultdict(Clock)
        with transaction(self._db):
            for series in played:
                self._add_series(series)
                for player, clock in zip(series.pairing, series.clocks, strict=True):
                    clocks[player].merge(clock)
            for player, clock in clocks.items():
                clock.merge(self.clock(player))
                times = _pack((clock.buckets, clock.total, clock.worst))
                schema.CLOCKS.write(self._db, [(self._ids[player], times)], "REPLACE")
            applied = tuple(sorted({*self.settings.sandboxed, *sandboxed}))
            if applied != self.settings.sandboxed:
                self._write_settings(replace(self.settings, sandboxed=applied))

    def add_scores(self, scored: Iterable[Series]) -> None:
        """Keep the adjusted scores of games that were stored without them."""
        with transaction(self._db):
            for series in scored:
                self._write_games(series, "REPLACE")

    def has_games(self) -> bool:
        """Whether there are any, ranked or not."""
        return bool(self._db.execute("SELECT 1 FROM games LIMIT 1").fetchall())

    def outcomes(self, field: Field) -> dict[Pairing, Outcomes]:
        """Who won each game. Stored adjusted scores come too, if the settings ask for them."""
        return self._outcomes(field, "TRUE")

    def no_outcomes(self) -> Outcomes:
        """Empty outcomes for a new pairing, of the class that `outcomes` gives."""
        return AdjustedOutcomes() if self.settings.luck == "adjusted" else Outcomes()

    def outcomes_of(self, player: Player) -> dict[Pairing, Outcomes]:
        """The outcomes of one player's counted games. No other pairing's games are read."""
        return self._outcomes({player, *self.counted}, self._involving(player))

    def latest_winners(self, pairing: Pairing) -> Iterator[tuple[int, int]]:
        """As `Outcomes.winners`, but from the last game back, and read only as far as is asked."""
        query = (
            "SELECT number, winner != number % 2 FROM games "
            "WHERE first = ? AND second = ? AND number < ? ORDER BY number DESC LIMIT ?"
        )
        stop = NO_END
        most = 4
        while True:
            rows = self._db.execute(query, (*self._key(pairing), stop, most)).fetchall()
            yield from rows
            if len(rows) < most:
                return
            stop = rows[-1][0]
            most = min(4 * most, _PAGE)

    def latest_forfeits(self, pairing: Pairing, most: int) -> list[tuple[int, int]]:
        """The last `most` forfeited games, in the form and the order of `latest_winners`."""
        query = (
            "SELECT number, seat = number % 2 FROM faults "
            "WHERE first = ? AND second = ? ORDER BY number DESC LIMIT ?"
        )
        return self._db.execute(query, (*self._key(pairing), most)).fetchall()

    def forfeits_by(self, player: Player) -> Iterator[tuple[str, Forfeit]]:
        """The id of each counted game that this player forfeited, and why it did."""
        query = (
            "SELECT first, second, number, seat, kind, detail, request, log FROM faults "
            f"WHERE ({self._involving(player)}) "
            f"AND (seat = number % 2) = (first = {self._ids[player]})"
        )
        rows = list(self._by_pairing(query, {player, *self.counted}))
        for pairing, (number, seat, kind, *words) in rows:
            yield pairing.game_id(number), Forfeit(seat, FaultKind(kind), *words)

    def pairings(self, field: Field) -> list[Pairing]:
        """The pairings that have games, in the order of the export."""
        query = "SELECT DISTINCT first, second FROM games"
        return sorted(pairing for pairing, _ in self._by_pairing(query, field))

    def extensions(self, field: Field) -> dict[Pairing, int]:
        """The sizes that `extend` has noted."""
        query = "SELECT first, second, games FROM extensions"
        return {pairing: games for pairing, (games,) in self._by_pairing(query, field)}

    def records(self, pairing: Pairing, start: int = 0, stop: int = NO_END) -> Iterator[Record]:
        return chain.from_iterable(self._pages(pairing, start, stop, _PAGE))

    def unadjusted(self, field: Field) -> tuple[int, Iterator[list[Record]]]:
        """How many games have no adjusted score, and those games in lists of one pairing's."""
        query = "SELECT first, second, count(*) FROM games WHERE adjusted IS NULL GROUP BY 1, 2"
        counts = {pairing: games for pairing, (games,) in self._by_pairing(query, field)}
        pages = (self._pages(two, 0, NO_END, _PAGE // 5, "adjusted IS NULL") for two in counts)
        return sum(counts.values()), chain.from_iterable(pages)

    def record(self, pairing: Pairing, number: int) -> Record | None:
        return next(self.records(pairing, number, number + 1), None)

    def faults(self, field: Field) -> list[FaultCount]:
        """The count for each bot and kind of fault. The example is the earliest counted game."""
        # `seat != number % 2` is 0 for the first player and 1 for the second. With min(), SQLite
        # takes the other columns from the row that has the minimum.
        query = (
            "SELECT first, second, seat, kind, count(*), min(number), detail, log "
            "FROM faults GROUP BY first, second, seat != number % 2, kind"
        )
        found: dict[tuple[str, str], FaultCount] = {}
        asked = set(field)
        rows = sorted(self._by_pairing(query, asked.union(self.counted)), key=lambda row: row[0])
        for two, (seat, kind, games, number, *words) in rows:
            player = two.seated(number)[seat]
            if player not in asked:
                continue
            bot = player.name
            first = FaultCount(bot, FaultKind(kind), 0, two.game_id(number), *words)
            known = found.get((bot, kind), first)
            found[bot, kind] = known._replace(games=known.games + games)
        return sorted(found.values())

    def forfeits(self, pairing: Pairing) -> set[int]:
        """The numbers of the pairing's games that either player forfeited."""
        query = "SELECT number FROM faults WHERE first = ? AND second = ?"
        return {number for (number,) in self._db.execute(query, self._key(pairing))}

    def habits(self, field: Field) -> dict[Player, Habits]:
        found: dict[Player, Habits] = {player: Counter() for player in field}
        ids = ", ".join(str(self._ids[player]) for player in field if player in self._ids)
        query = f"SELECT bot, opponent, counts FROM habits WHERE bot IN ({ids})"
        for (player, _), (counts,) in self._by_pairing(query, {*field, *self.counted}):
            if player in found:
                found[player].update(_unpack(counts))
        return found

    def clock(self, player: Player) -> Clock:
        """The player's move times."""
        query = "SELECT times FROM clocks WHERE player = ?"
        rows = self._db.execute(query, [self._ids[player]]).fetchall()
        return Clock(*_unpack(rows[0][0])) if rows else Clock()

    def _open(self, writing: bool) -> None:
        """Check the file for damage, and make or migrate its tables if need be."""
        self._db.execute("PRAGMA synchronous = NORMAL")
        if self._format and not self._audited:
            database.audit(self._db, self.folder, has_checksums=self._format > 1)
        if writing and self._format < schema.FORMAT:
            with transaction(self._db):
                if self._format:
                    schema.migrate_format_1(self._db)
                else:
                    schema.create(self._db)
            self._format = schema.FORMAT
        elif self._format == 1:
            schema.show_format_1(self._db)

    def _select(self, table: schema.SqlTable, only: str = "TRUE") -> list[Any]:
        query = f"SELECT {table.key}, {table.rest} FROM {table.name} WHERE {only}"
        return self._db.execute(query).fetchall()

    def _remember(self, player: Player, number: int, entry: Entry) -> None:
        self._ids[player] = number
        self._by_name[player.name][player.version] = player
        self.entries[player] = entry

    def _enter(self, entry: Entry) -> Player:
        player = self.player_for(entry)
        number = self._ids.get(player) or 1 + max(self._ids.values(), default=0)
        self._remember(player, number, entry)
        self._write_players([player])
        return player

    def _write_players(self, players: Iterable[Player]) -> None:
        ranked = set(self.field)
        rows = [
            (self._ids[player], *player, json.dumps(asdict(self.entries[player])), player in ranked)
            for player in players
        ]
        schema.PLAYERS.write(self._db, rows, "REPLACE")

    def _write_settings(self, settings: StoredSettings) -> None:
        values = asdict(settings).items()
        rows = [(STORED_AS.get(name, name), json.dumps(value)) for name, value in values]
        schema.SETTINGS.write(self._db, rows, "REPLACE")
        self.settings = settings

    def _key(self, pairing: Pairing) -> tuple[int, int]:
        return self._ids[pairing.first], self._ids[pairing.second]

    def _involving(self, player: Player) -> str:
        """A condition for this player's pairings, which SQLite answers from a table's key."""
        own = self._ids[player]
        return f"first = {own} OR (first IN (SELECT id FROM players) AND second = {own})"

    def _by_pairing(self, query: str, field: Field) -> Iterator[tuple[Pairing, list[Any]]]:
        """Run a query whose rows start with two players' ids, and keep those within the field."""
        players = {self._ids[player]: player for player in field if player in self._ids}
        for first, second, *rest in self._db.execute(query):
            if first in players and second in players:
                yield Pairing(players[first], players[second]), rest

    def _outcomes(self, field: Field, only: str) -> dict[Pairing, Outcomes]:
        if self.settings.luck == "adjusted":
            return self._adjusted_outcomes(field, only)
        # One text for each pairing is much quicker to fetch than one row for each game.
        query = (
            "SELECT first, second, group_concat(2 * number + winner) "
            f"FROM games WHERE {only} GROUP BY 1, 2"
        )
        return {
            pairing: Outcomes(divmod(int(game), 2) for game in games.split(","))
            for pairing, (games,) in self._by_pairing(query, field)
        }

    def _adjusted_outcomes(self, field: Field, only: str) -> dict[Pairing, Outcomes]:
        query = (
            "SELECT number, winner, adjusted, kind NOT NULL "
            "FROM games LEFT JOIN faults USING (first, second, number) "
            "WHERE first = ? AND second = ?"
        )
        pairings = f"SELECT DISTINCT first, second FROM games WHERE {only}"
        results: dict[Pairing, Outcomes] = {}
        for pairing, _ in list(self._by_pairing(pairings, field)):
            outcomes = AdjustedOutcomes()
            results[pairing] = outcomes
            for game in self._db.execute(query, self._key(pairing)):
                outcomes.add(*game)
        return results

    def _pages(
        self, pairing: Pairing, start: int, stop: int, most: int, only: str = "TRUE"
    ) -> Iterator[list[Record]]:
        while True:
            page = self._page(pairing, start, stop, most, only)
            if not page:
                return
            target = self.settings.rules.target
            if self._format == 1 and not all(is_well_formed(r.played, target) for r in page):
                raise Damaged(self.folder, f"a game of {' and '.join(pairing.names)} has changed")
            yield page
            start = page[-1].played.number + 1

    def _page(
        self, pairing: Pairing, start: int, stop: int, most: int, only: str = "TRUE"
    ) -> list[Record]:
        """The first `most` games from `start` up to `stop` that meet the SQL condition `only`."""
        query = (
            "SELECT number, winner, packed, seat, kind, detail, request, log "
            "FROM games LEFT JOIN faults USING (first, second, number) "
            f"WHERE first = ? AND second = ? AND number >= ? AND number < ? AND {only} "
            "ORDER BY number LIMIT ?"
        )
        rows = self._db.execute(query, (*self._key(pairing), start, stop, most)).fetchall()
        rules = self.settings.rules
        deal_source = self.settings.deal_source
        records = []
        for number, winner, packed, seat, kind, *words in rows:
            forfeit = Forfeit(seat, FaultKind(kind), *words) if kind else None
            records.append(
                Record(pairing, Played(number, winner, packed, forfeit), rules, deal_source)
            )
        return records

    def _write_games(self, series: Series, verb: str) -> None:
        key = self._key(series.pairing)
        rows = [(*key, g.number, g.winner, g.packed, g.adjusted) for g in series.games]
        schema.GAMES.write(self._db, rows, verb)

    def _add_series(self, series: Series) -> None:
        key = self._key(series.pairing)
        self._write_games(series, "INSERT")
        faults = [(*key, game.number, *game.forfeit) for game in series.games if game.forfeit]
        schema.FAULTS.write(self._db, faults, "INSERT")
        query = "SELECT counts FROM habits WHERE bot = ? AND opponent = ?"
        for ids, habits in zip((key, key[::-1]), series.habits, strict=True):
            for (earlier,) in self._db.execute(query, ids).fetchall():
                habits = habits + Counter(_unpack(earlier))
            schema.HABITS.write(self._db, [(*ids, _pack(habits))], "REPLACE")


def _no_results(folder: Path) -> ConfigError:
    return ConfigError(f"{folder} holds no results. `arena run` writes them to results/NAME.")
