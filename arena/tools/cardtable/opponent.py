"""The bot that a person plays: its process, and what it prints."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from arena.game.match.driver import Seat
from arena.game.match.table import Message, Question
from arena.players.entry import Entry, Setup
from arena.players.hosting.host import Host, ProcessSeat
from arena.text import printable

_NICENESS = 5
_MAX_PRINTED = 8000  # characters, for one call of the bot


@dataclass(frozen=True)
class Opponent:
    """A bot that a visitor may play."""

    id: str
    name: str
    entry: Entry
    is_own: bool  # the visitor may see what it prints, and its faults' details
    note: str = ""  # shown beside its name


@dataclass
class Printed:
    """What a bot printed, by when it did. Calls in which it printed nothing are empty."""

    at_start: str
    by_step: dict[int, str]
    after_hands: list[str]


class OpponentSeat(Seat):
    """A bot's seat for one game, on a host of its own. Starting and asking can raise a `Fault`."""

    def __init__(self, setup: Setup, opponent: Opponent, number: int) -> None:
        self.printed = Printed("", {}, [])
        self._setup = setup
        self._opponent = opponent
        self._number = number
        self._host: Host | None = None

    def start(self) -> None:
        # A process inherits its priority from the thread that starts it.
        with ThreadPoolExecutor(1, initializer=_lower_priority) as starter:
            self._seat = starter.submit(self._start_process).result()
        self.wants_events = self._seat.wants_events
        self.printed.at_start = self._take_printed()

    def act(self, question: Question) -> str:
        action = self._seat.act(question)
        self.printed.by_step[question.step] = self._take_printed()
        return action

    def tell(self, events: Sequence[Message]) -> None:
        for event in events:
            self._seat.tell_now(event)
            self.printed.after_hands.append(self._take_printed())

    def end_game(self) -> None:
        """Let the process exit, and keep its last words with the last hand's."""
        assert self._host
        self._host.stop_all()
        if self.wants_events:
            self.printed.after_hands[-1] += self._take_printed()

    def pause(self) -> None:
        """Stop the process while the person thinks, since nothing watches its limits then."""
        if self._host:
            self._host.pause_all()

    def close(self) -> None:
        if self._host:
            self._host.close()
            self._host = None

    def _start_process(self) -> ProcessSeat:
        self._host = Host(self._setup)
        return ProcessSeat(self._host, self._opponent.entry, self._number)

    def _take_printed(self) -> str:
        """What it has printed since the last call, if the visitor may see that."""
        assert self._host
        log = b"".join(self._host.take_logs().values())
        text = log.decode(errors="replace") if self._opponent.is_own else ""
        if len(text) > _MAX_PRINTED:
            text = f"{text[:_MAX_PRINTED]}\n[Cut after {_MAX_PRINTED:,} characters.]"
        return printable(text)


def _lower_priority() -> None:
    """Let rated games and checks go first. On Linux this sets one thread, and what it starts."""
    os.setpriority(os.PRIO_PROCESS, 0, max(os.getpriority(os.PRIO_PROCESS, 0), _NICENESS))
