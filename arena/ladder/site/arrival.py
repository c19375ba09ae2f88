"""When a request arrived, and the uploads that are arriving now."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus

from anyio import CancelScope

from arena.ladder.registry.refusal import Refused

MAX_AT_ONCE = 4  # unfinished uploads of one entrant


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
