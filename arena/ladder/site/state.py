"""What the site knows: the registry, the service's latest status, and the stored games."""

from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from anyio import CapacityLimiter, Semaphore
from fastapi import Request, Response
from fastapi.routing import APIRoute

from arena.cardtable.tables import Caps, Tables
from arena.ladder.registry.registry import Registry
from arena.ladder.site import SiteConfig
from arena.ladder.site.arrival import ArrivingUploads
from arena.ladder.site.form_memory import FormMemory, Locks
from arena.ladder.site.throttle import Throttle
from arena.ladder.status import Activity, Board, State
from arena.results.store import Store

T = TypeVar("T")
Handler = Callable[[Request], Coroutine[Any, Any, Response]]
_PUBLIC_PAGES_AT_ONCE = 2


class Site:
    def __init__(self, config: SiteConfig, board: Board) -> None:
        self.config = config
        self.board = board
        self.activity = Activity(State.RESTING)
        self.registry = Registry(config.folder)
        self.games = Reader(self)
        self.reviews = Reader(self)  # they take seconds, for which no replay should wait
        self.one_review = CapacityLimiter(1)
        self.public_pages = Semaphore(_PUBLIC_PAGES_AT_ONCE)
        self.arriving = ArrivingUploads()
        self.tables = Tables(config.setup, Caps(per_visitor=4, in_all=40, idle_minutes=15))
        self.organisers_forms = FormMemory()
        self.others_forms = FormMemory()
        self.form_locks = Locks()
        self.guesses = Throttle("wrong codes", each=10, in_all=300, seconds=300)
        self.joins = Throttle("new entrants", each=100, in_all=1000, seconds=3600)

    def receive_status(self, status: Board | Activity) -> None:
        if isinstance(status, Board):
            self.board = status
        else:
            self.activity = status

    def close(self) -> None:
        self.tables.close()
        self.games.close()
        self.reviews.close()
        self.registry.close()


class Reader:
    """The store, on one thread of its own, as SQLite wants it."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._thread = ThreadPoolExecutor(1)
        self._store: Store | None = None

    def read(self, query: Callable[[Store], T]) -> T:
        """Run a query, on a store that knows every player of the board."""
        return self._thread.submit(lambda: query(self._current())).result()

    def close(self) -> None:
        if self._store:
            self._thread.submit(self._store.close)
        self._thread.shutdown()

    def _current(self) -> Store:
        self._store = self._store or Store(self._site.config.folder, audited=True)
        if len(self._store.entries) < len(self._site.board.skills):
            self._store.reload()
        return self._store


class PublicRoute(APIRoute):
    """A route that takes its turn with the others, so that no crowd holds up an upload."""

    def get_route_handler(self) -> Handler:
        handler = super().get_route_handler()

        async def in_turn(request: Request) -> Response:
            site: Site = request.app.state.site
            async with site.public_pages:
                return await handler(request)

        return in_turn
