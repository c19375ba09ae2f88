"""What the site remembers of submitted forms. It holds tokens, so it is never written to disk."""

import asyncio
import secrets
import threading
import time
from collections import OrderedDict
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
        self._items: OrderedDict[str, tuple[float, T]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str) -> T | None:
        found = self._items.get(key)
        return found[1] if found and found[0] > time.monotonic() else None

    def put(self, key: str, value: T) -> None:
        with self._lock:
            self._items[key] = time.monotonic() + _KEPT_FOR, value
            if len(self._items) > _MAX_KEPT:
                self._items.popitem(last=False)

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


class KeyedLocks:
    """A lock for each key, for as long as someone holds it or waits for it."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def of(self, key: str) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())
