"""What the site knows: the registry, the service's latest status, and the stored games."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from anyio import Lock

from arena.ladder.registry.registry import Registry
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.service.check import Terms
from arena.ladder.service.check_queue import CheckQueue
from arena.ladder.site import SiteConfig
from arena.ladder.site.form_memory import FormMemory, Locks
from arena.ladder.site.throttle import Throttle
from arena.ladder.status import Activity, Board, State
from arena.results.standings import LeftOut, Standings
from arena.results.store import Store

T = TypeVar("T")


class Site:
    def __init__(self, config: SiteConfig, board: Board) -> None:
        self.config = config
        self.board = board
        self.activity = Activity(State.RESTING)
        self.registry = Registry(config.folder)
        terms = Terms(config.setup, config.packages, config.ladder.size)
        self.check_queue = CheckQueue(config.folder, self.registry, terms)
        self.games = Reader(self)
        self.reviews = Reader(self)  # they take seconds, for which no replay should wait
        self.uploading: dict[int, Lock] = defaultdict(Lock)  # by entrant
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
        """The store knows every player of the board."""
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


@lru_cache(maxsize=1)
def public_standings(board: Board, snapshot: RegistrySnapshot) -> Standings:
    """With the names of today, and without anyone who was hidden since it was rated."""
    names = {one.key: one.name for one in snapshot.entrants.values() if one.is_public}
    rows, left_out = board.standings.ranking, board.standings.left_out
    return replace(
        board.standings,
        ranking=tuple(replace(row, bot=names[row.bot]) for row in rows if row.bot in names),
        left_out=tuple(LeftOut(names[out.bot], out.reason) for out in left_out if out.bot in names),
    )
