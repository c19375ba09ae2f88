"""A limit on how often something may happen, from one address and from all together."""

import ipaddress
import math
import time
from collections import deque
from http import HTTPStatus

from arena.ladder.registry.refusal import Refused
from arena.text import count


class Throttle:
    def __init__(self, what: str, each: int, in_all: int, seconds: float) -> None:
        self._what = what
        self._each = each
        self._in_all = in_all
        self._seconds = seconds
        self._events: deque[tuple[float, str]] = deque()

    def check(self, address: str) -> None:
        now = time.monotonic()
        source = network_of(address)
        while self._events and self._events[0][0] < now - self._seconds:
            self._events.popleft()
        own = [event for event in self._events if event[1] == source]
        if len(own) >= self._each or len(self._events) >= self._in_all:
            wait = (own if len(own) >= self._each else self._events)[0][0] + self._seconds - now
            then = count(math.ceil(wait / 60), "minute")
            words = f"There have been too many {self._what}. Try again in {then}."
            raise Refused(HTTPStatus.TOO_MANY_REQUESTS, words, wait)

    def note(self, address: str) -> None:
        self._events.append((time.monotonic(), network_of(address)))


def network_of(address: str) -> str:
    """With IPv6, one machine has a whole network of addresses."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
