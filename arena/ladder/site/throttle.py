"""A rate limit, for each IP address and for all together."""

import ipaddress
import math
import time
from collections import deque
from http import HTTPStatus
from typing import NamedTuple

from arena.ladder.registry.refusal import Refused
from arena.text import count


class _Event(NamedTuple):
    time: float
    network: str


class Throttle:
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
        if len(own) >= self._per_address:
            oldest = own[0]
        elif len(self._events) >= self._total:
            oldest = self._events[0]
        else:
            return
        wait = oldest.time + self._seconds - now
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
