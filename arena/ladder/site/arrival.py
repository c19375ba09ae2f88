"""When a request arrived, and the uploads that are arriving now."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus

from anyio import CancelScope
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.ladder.registry.refusal import Refused

MAX_AT_ONCE = 4  # unfinished uploads of one entrant


class Arrival:
    """The time by which a request had arrived, as far as it has been read.

    That is its start, and all the time spent waiting for the visitor since. What the ladder itself
    keeps it waiting for does not count, so a busy ladder makes nobody miss the deadline.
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


class TimingArrivals:
    """Middleware that gives each request its `state.arrival`."""

    def __init__(self, app: ASGIApp, clock: Callable[[], float]) -> None:
        self._app = app
        self._clock = clock

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        arrival = Arrival(self._clock)
        scope.setdefault("state", {})["arrival"] = arrival

        async def timed_receive() -> Message:
            with arrival.waiting_for_visitor():
                return await receive()

        await self._app(scope, timed_receive, send)


class ArrivingUploads:
    """Bounds the room that unfinished uploads take, without making one wait for another."""

    def __init__(self) -> None:
        self._by_entrant: dict[int, list[CancelScope]] = defaultdict(list)

    @contextmanager
    def receiving(self, entrant: int) -> Iterator[None]:
        """With one too many the oldest is ended, since that is likeliest to have stalled."""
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
            words = f"This upload was given up, since {MAX_AT_ONCE} later ones are arriving."
            raise Refused(HTTPStatus.CONFLICT, words)
