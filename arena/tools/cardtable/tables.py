"""The tables that are open on one server, and the limits on them."""

import asyncio
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from http import HTTPStatus
from itertools import count
from random import Random
from typing import Any, Protocol, TypeVar

from starlette.exceptions import HTTPException

from arena import text
from arena.players.entry import Setup
from arena.tools.cardtable.game import LiveGame
from arena.tools.cardtable.opponent import Opponent
from arena.tools.cardtable.position import Position

T = TypeVar("T")

_MAX_FINISHED = 200  # games that are kept for their replays, with no process


@dataclass(frozen=True)
class TableLimits:
    """Limits on open tables. Only a table whose bot still has a process is counted."""

    per_visitor: int
    total: int
    idle_minutes: float


class Visitor(Protocol):
    """Whoever makes a request."""

    @property
    def account(self) -> str:
        """Who they have signed in as, or empty. Nobody else may use that account's tables."""

    @property
    def limit_key(self) -> str:
        """What `per_visitor` is counted by: their account, or else their IP address."""

    def opponents(self) -> list[Opponent]:
        """The bots that they may play."""


def _closed_error() -> HTTPException:
    return HTTPException(HTTPStatus.GONE, "This table has closed.")


class OpenTable:
    """A game with a thread of its own, so that a slow bot holds up no other request."""

    def __init__(self, game: LiveGame, visitor: Visitor) -> None:
        self.id = secrets.token_urlsafe(16)
        self.game = game
        self.account = visitor.account
        self.limit_key = visitor.limit_key
        self.last_used = time.monotonic()
        self.review: dict[str, Any] | None = None  # kept, since it takes a while to make
        self._thread = ThreadPoolExecutor(1)

    async def run(self, work: Callable[[LiveGame], T]) -> T:
        """Call `work` with the game, on the table's thread."""
        self.last_used = time.monotonic()
        try:
            future = self._thread.submit(work, self.game)
        except RuntimeError:  # it was closed a moment ago
            raise _closed_error() from None
        return await asyncio.wrap_future(future)

    def close(self) -> Future[None]:
        """End the bot's process, after any work that is waiting."""
        closed = self._thread.submit(self.game.close)
        self._thread.shutdown(wait=False)
        return closed


class Tables:
    """A server's open tables. With a `seed`, the nth game has the same cards in every run."""

    def __init__(self, setup: Setup, limits: TableLimits, seed: str | None = None) -> None:
        self.setup = setup
        self.limits = limits
        self._seed = seed
        self._numbers = count()
        self._tables: dict[str, OpenTable] = {}
        self._closing: set[OpenTable] = set()  # they count until their bots have ended
        self._lock = threading.RLock()
        self._is_closed = threading.Event()
        self._idle_closer = threading.Thread(target=self._close_idle_periodically, daemon=True)

    def open(self, visitor: Visitor, opponent: Opponent, start: Position | None) -> OpenTable:
        """A table with decks of its own, whose game has yet to begin."""
        seed = f"{self._seed}/{next(self._numbers)}" if self._seed else secrets.token_hex(16)
        start = start or Position(seat=Random(seed).randrange(2))
        return self._add(visitor, LiveGame(self.setup, opponent, start, seed))

    def open_other_seat(self, visitor: Visitor, opponent: Opponent, game: LiveGame) -> OpenTable:
        """A table with the cards of this game, and the seats swapped."""
        start = replace(game.start, seat=1 - game.seat)
        return self._add(visitor, LiveGame(self.setup, opponent, start, game.seed))

    def find(self, visitor: Visitor, table_id: str) -> OpenTable:
        table = self._tables.get(table_id)
        if not table or table.account not in ("", visitor.account):
            raise _closed_error()
        return table

    def unfinished(self, visitor: Visitor) -> list[OpenTable]:
        """The games in play of the visitor's account, if they have one. The newest is first."""
        with self._lock:
            tables = [table for table in self._tables.values() if not table.game.is_over]
        return [table for table in tables[::-1] if table.account == visitor.account != ""]

    def close_table(self, table: OpenTable) -> Future[None]:
        with self._lock:
            if self._tables.pop(table.id, None) is None:
                raise _closed_error()
            self._closing.add(table)
            closed = table.close()
            closed.add_done_callback(lambda _: self._forget(table))
            return closed

    def close_idle(self) -> None:
        used_since = time.monotonic() - 60 * self.limits.idle_minutes
        with self._lock:
            for table in list(self._tables.values()):
                if table.last_used < used_since:
                    self.close_table(table)

    def close(self) -> None:
        self._is_closed.set()
        with self._lock:
            closing = [self.close_table(table) for table in list(self._tables.values())]
        wait(closing)

    def _add(self, visitor: Visitor, game: LiveGame) -> OpenTable:
        with self._lock:
            self._check_limits(visitor)
            finished = [table for table in self._tables.values() if not table.game.has_process]
            if len(finished) >= _MAX_FINISHED:
                self.close_table(min(finished, key=lambda table: table.last_used))
            if not self._idle_closer.ident:
                self._idle_closer.start()
            table = OpenTable(game, visitor)
            self._tables[table.id] = table
            return table

    def _check_limits(self, visitor: Visitor) -> None:
        tables = [*self._tables.values(), *self._closing]
        keys = [table.limit_key for table in tables if table.game.has_process]
        idle_note = f"A table closes after {self.limits.idle_minutes:g} minutes without a move."
        if keys.count(visitor.limit_key) >= self.limits.per_visitor:
            games = text.count(self.limits.per_visitor, "game")
            whose = "You have" if visitor.account else "Your address has"
            message = f"{whose} {games} in play. Finish or leave one first. {idle_note}"
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, message)
        if len(keys) >= self.limits.total:
            message = f"Every table is taken. Try again in a few minutes. {idle_note}"
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, message)

    def _forget(self, table: OpenTable) -> None:
        with self._lock:
            self._closing.discard(table)

    def _close_idle_periodically(self) -> None:
        while not self._is_closed.wait(60 * self.limits.idle_minutes / 20):
            self.close_idle()
