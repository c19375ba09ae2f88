"""Reading the ladder's games from the site's threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from arena.ladder.status import Board
from arena.tournament.results.store import Store

T = TypeVar("T")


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
