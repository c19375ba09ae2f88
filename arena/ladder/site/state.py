"""The state that all requests share: the registry, the service's status, the games and limits."""

import ipaddress
import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple, TypeVar

from anyio import CancelScope, CapacityLimiter, Semaphore

from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.registry import Registry
from arena.ladder.site import SiteConfig
from arena.ladder.site.form_memory import FormMemory
from arena.ladder.status import Activity, Board, State
from arena.text import count
from arena.tools.cardtable.tables import TableLimits, Tables
from arena.tournament.results.store import Store

T = TypeVar("T")
MAX_AT_ONCE = 4  # unfinished uploads of one entrant
_PUBLIC_PAGES_AT_ONCE = 2


class Arrival:
    """When a request counts as having arrived, for the deadline.

    That is its start plus the time spent waiting for the visitor to send its body. The ladder's
    own delays are left out, so a busy ladder makes nobody miss the deadline.
    """

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self.time = clock()

    @contextmanager
    def waiting_for_visitor(self) -> Iterator[None]:
        began = self._clock()
        try:
            yield
        finally:
            self.time += self._clock() - began


class ArrivingUploads:
    """Limits each entrant's unfinished uploads, without making one wait for another."""

    def __init__(self) -> None:
        self._by_entrant: dict[int, list[CancelScope]] = defaultdict(list)

    @contextmanager
    def receiving(self, entrant: int) -> Iterator[None]:
        """Track an upload. Past the limit the oldest is cancelled: it has most likely stalled."""
        arriving = self._by_entrant[entrant]
        with CancelScope() as scope:
            arriving.append(scope)
            for oldest in arriving[:-MAX_AT_ONCE]:
                oldest.cancel()
            try:
                yield
            finally:
                arriving.remove(scope)
        if scope.cancelled_caught:
            message = f"This upload was given up, since {MAX_AT_ONCE} later ones are arriving."
            raise Refused(HTTPStatus.CONFLICT, message)


class StoreReader:
    """Runs queries of the store on one thread, since a SQLite connection belongs to one."""

    def __init__(self, folder: Path, latest_board: Callable[[], Board]) -> None:
        self._folder = folder
        self._latest_board = latest_board
        self._thread = ThreadPoolExecutor(1)
        self._store: Store | None = None

    def read(self, query: Callable[[Store], T]) -> T:
        """Run a query, and wait for its result."""
        return self._thread.submit(lambda: query(self._current_store())).result()

    def close(self) -> None:
        if self._store:
            self._thread.submit(self._store.close)
        self._thread.shutdown()

    def _current_store(self) -> Store:
        """The store, reloaded if the board has players that it does not know yet."""
        self._store = self._store or Store(self._folder, audited=True)
        if len(self._store.entries) < len(self._latest_board().skills):
            self._store.reload()
        return self._store


class _Event(NamedTuple):
    time: float
    network: str


class Throttle:
    """A rate limit over the last `seconds`, for each IP address and for all together."""

    def __init__(self, what: str, per_address: int, total: int, seconds: float) -> None:
        self._what = what
        self._per_address = per_address
        self._total = total
        self._seconds = seconds
        self._events: deque[_Event] = deque()

    def check(self, address: str) -> None:
        """Refuse if this address, or all together, have reached their limit."""
        now = time.monotonic()
        while self._events and self._events[0].time < now - self._seconds:
            self._events.popleft()
        network = network_of(address)
        own = [event for event in self._events if event.network == network]
        for events, limit in (own, self._per_address), (self._events, self._total):
            if len(events) >= limit:
                wait = events[0].time + self._seconds - now
                delay = count(math.ceil(wait / 60), "minute")
                message = f"There have been too many {self._what}. Try again in {delay}."
                raise Refused(HTTPStatus.TOO_MANY_REQUESTS, message, wait)

    def record(self, address: str) -> None:
        self._events.append(_Event(time.monotonic(), network_of(address)))


def network_of(address: str) -> str:
    """An IPv4 address itself, or an IPv6 address's /64, since one machine has all of that."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


class Site:
    """The site's state, of which its process has one."""

    def __init__(self, config: SiteConfig, board: Board) -> None:
        self.config = config
        self.board = board
        self.activity = Activity(State.RESTING)
        self.registry = Registry(config.folder)
        self.store_reader = StoreReader(config.folder, lambda: self.board)
        # A review takes seconds, so it has its own reader, and no replay waits for it.
        self.review_reader = StoreReader(config.folder, lambda: self.board)
        self.review_limiter = CapacityLimiter(1)
        self.public_page_limiter = Semaphore(_PUBLIC_PAGES_AT_ONCE)
        self.arriving_uploads = ArrivingUploads()
        self.tables = Tables(config.setup, TableLimits(per_visitor=4, total=40, idle_minutes=15))
        self.organiser_form_memory = FormMemory()
        self.visitor_form_memory = FormMemory()
        self.wrong_code_throttle = Throttle("wrong codes", per_address=10, total=300, seconds=300)
        self.join_throttle = Throttle("new entrants", per_address=100, total=1000, seconds=3600)

    def receive_status(self, status: Board | Activity) -> None:
        if isinstance(status, Board):
            self.board = status
        else:
            self.activity = status

    def close(self) -> None:
        self.tables.close()
        self.store_reader.close()
        self.review_reader.close()
        self.registry.close()
