"""The bot at a table, and its process."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from arena.players.entry import Entry
from arena.players.hosting.host import Host
from arena.players.hosting.seat import ProcessSeat
from arena.players.hosting.setup import Setup

_NICENESS = 5


@dataclass(frozen=True)
class Opponent:
    """A bot that a visitor may play."""

    id: str
    name: str
    entry: Entry
    is_own: bool  # the visitor may see what it prints, and its faults' details
    note: str = ""  # shown beside its name


class OpponentProcess:
    """A bot's process that plays one game at one table, on a host of its own."""

    def __init__(self, setup: Setup, entry: Entry, seat_number: int) -> None:
        self.prints: dict[int, bytes] = {}  # by step
        self._setup = setup
        self._entry = entry
        self._seat_number = seat_number
        self._host: Host | None = None
        self._seat: ProcessSeat | None = None

    def seat(self) -> ProcessSeat:
        """The bot's seat. The first call starts the process, which can raise a `Fault`."""
        if self._seat is None:
            # A process inherits its priority from the thread that starts it.
            with ThreadPoolExecutor(1, initializer=_lower_priority) as starter:
                self._seat = starter.submit(self._start).result()
        return self._seat

    def pause(self) -> None:
        """Stop the process while the person thinks, since nothing watches its limits then."""
        if self._host and self._seat:
            self._host.pause_all()
            self.prints |= self._seat.take_step_logs()

    def close(self) -> None:
        if self._host:
            self._host.close()
            self._host = None

    def _start(self) -> ProcessSeat:
        self._host = Host(self._setup)
        return ProcessSeat(self._host, self._entry, self._seat_number)


def _lower_priority() -> None:
    """Let rated games and checks go first. On Linux this sets one thread, and what it starts."""
    os.setpriority(os.PRIO_PROCESS, 0, max(os.getpriority(os.PRIO_PROCESS, 0), _NICENESS))
