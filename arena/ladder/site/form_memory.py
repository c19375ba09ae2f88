"""What the site remembers of submitted forms. It holds tokens, so it is never written to disk."""

import asyncio
import secrets
import threading
import time
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from fastapi import Response

T = TypeVar("T")
_KEPT_FOR = 3600.0  # seconds
_MAX_KEPT = 2000


class RefusedForm(NamedTuple):
    token: str  # of the visitor who sent it, who alone may see it
    action: str
    typed: dict[str, str]
    problem: str


class ResultPage(NamedTuple):
    token: str  # of the visitor who alone may see it
    template: str
    title: str
    values: dict[str, Any]


class ExpiringCache(Generic[T]):
    """A mapping that forgets what is old, and the oldest when it is full."""

    def __init__(self) -> None:
        self._items: dict[str, tuple[float, T]] = {}  # with when each expires, the oldest first
        self._lock = threading.Lock()

    def get(self, key: str) -> T | None:
        found = self._items.get(key)
        return found[1] if found and found[0] > time.monotonic() else None

    def items(self) -> list[tuple[str, T]]:
        with self._lock:
            return [(key, value) for key in self._items if (value := self.get(key))]

    def put(self, key: str, value: T) -> None:
        with self._lock:
            self._items[key] = time.monotonic() + _KEPT_FOR, value
            if len(self._items) > _MAX_KEPT:
                del self._items[next(iter(self._items))]

    def add(self, value: T) -> str:
        """Store the value under a new random key, and return the key."""
        key = secrets.token_urlsafe(16)
        self.put(key, value)
        return key


class FormMemory:
    def __init__(self) -> None:
        self.answers = ExpiringCache[Response]()  # to repeat if a form is submitted again
        self.refusals = ExpiringCache[RefusedForm]()  # to show the form again with its error
        self.results = ExpiringCache[ResultPage]()  # the pages at /sent/KEY
        # So that equal forms are handled one at a time. A lock is kept while it is in use.
        self.locks = WeakValueDictionary[str, asyncio.Lock]()
