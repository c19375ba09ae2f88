"""The pipes of one running program. Whatever it does, no call here waits past its limit."""

import os
import select
import signal
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from pathlib import Path
from subprocess import Popen
from time import perf_counter
from typing import Any

from msgspec import DecodeError
from msgspec.json import decode

from arena.game.match.played import FaultKind
from arena.game.match.table import Message
from arena.players.hosting.meter import Meter, MoveTimer, is_past_hard_cap
from arena.text import one_line

MAX_LINE = 64 << 10
MAX_OUTPUT = 1 << 20  # bytes for one request
TAIL = 4 << 10  # bytes that are kept of the log's end, and of each step's output
_CUT = b"[Earlier output is cut.]\n"
_CHECK_AFTER = 0.002  # seconds: a shorter move has had no time to pass a limit by much
_IDLE_AFTER = 0.1  # seconds without running
_LONG_LINE = "it wrote a line of more than 64 KB"


class Reading(Enum):
    """What a JSON object that the program wrote turns out to be."""

    CHATTER = auto()  # it goes to the log
    REPLY = auto()  # and more replies must follow
    LAST_REPLY = auto()


Classify = Callable[[Message], Reading]
CHATTER, REPLY, LAST_REPLY = Reading  # looking into an enum would slow every move


class Fault(Exception):
    """A bot's failure to answer. `detail` goes into the record, so it must not vary by run."""

    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = one_line(detail)
        self.bot = ""  # its name
        self.log = ""  # the end of the bot's log
        self.request = ""


class Process:
    """A running program. With `attached`, it keeps the terminal and is told of its pipes."""

    def __init__(
        self,
        words: Sequence[str],
        folder: Path,
        env: Mapping[str, str],
        log: Callable[[bytes], None],
        meter: Callable[[int], Meter],
        attached: bool = False,
    ) -> None:
        stdin, self._input = os.pipe()
        self._output, stdout = os.pipe()
        self._errors, stderr = os.pipe()
        streams: dict[str, Any] = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
        if attached:
            streams = {"pass_fds": (stdin, stdout)}
            env = {**env, "ARENA_PIPES": f"{stdin} {stdout}"}
        try:
            self._child = Popen(words, cwd=folder, env=env, start_new_session=True, **streams)
        finally:
            for pipe in stdin, stdout, stderr:
                os.close(pipe)
        self.pid = self._child.pid
        self.meter = meter(self.pid)
        self.took = 0.0  # the seconds charged for the last message received
        self._open = {self._input, self._output, self._errors}
        self._poll = select.poll()
        for pipe in self._output, self._errors:
            self._poll.register(pipe, select.POLLIN)
        os.set_blocking(self._input, False)
        self._lines: deque[bytes] = deque()
        self._unfinished = b""  # the start of a line
        self._unsent = b""
        self._tail = b""
        self._volume = 0  # bytes of output in this exchange
        self._sink = log
        self.step = 0  # of the game in play, while there is just one
        self._step_logs: dict[int, bytes] = {}  # by step

    @property
    def tail(self) -> str:
        """The end of the log."""
        return self._tail.decode(errors="replace")

    @property
    def status(self) -> int | None:
        return self._child.poll()

    @property
    def is_not_reading(self) -> bool:
        """Whether its input is full. Until that changes, nothing is taken for a reply."""
        return bool(self._unsent)

    def send(self, data: bytes) -> None:
        """Write without waiting. What the pipe cannot take follows in the next `exchange`."""
        data = self._unsent + data
        try:
            self._unsent = data[os.write(self._input, data) :]
        except (BlockingIOError, BrokenPipeError):
            self._unsent = data

    def exchange(self, data: bytes, keyword: bytes, classify: Classify, seconds: float) -> Message:
        """Send, and return the last reply. Lines that are no reply go to the log.

        Only lines that hold `keyword` are parsed. `seconds` is the limit on the move's cost.
        """
        meter = self.meter
        monitor = meter.monitor
        began = perf_counter()
        debt = 0.0
        if began > monitor.next_check or meter.paused:
            debt = self._prepare_turn()
            began = perf_counter()
        self._volume = 0
        self.send(data)
        message = self._receive(keyword, classify, 0 if self._lines else monitor.poll_interval)
        if not message:
            message = self._wait_until(began + monitor.poll_interval, keyword, classify)
        elapsed = perf_counter() - began
        if not message or elapsed > monitor.poll_interval:
            return self._time_move(
                MoveTimer(meter, began, debt), message, keyword, classify, seconds
            )

        # Asking the kernel would take longer than a quick move, which is timed by the wall clock.
        if elapsed > _CHECK_AFTER:
            meter.check()
        if meter.excess:
            raise Fault(FaultKind.CRASH, meter.excess)
        self.took = elapsed + debt
        meter.paid += self.took
        return message

    def _prepare_turn(self) -> float:
        """Check the bots that are off turn, wake this one, and return its debt."""
        if perf_counter() > self.meter.monitor.next_check:
            self.meter.monitor.check()
        return self.meter.resume() if self.meter.paused else 0.0

    def _time_move(
        self,
        timer: MoveTimer,
        message: Message | None,
        keyword: bytes,
        classify: Classify,
        seconds: float,
    ) -> Message:
        """The rest of an exchange that has outlasted the poll interval."""
        monitor = self.meter.monitor
        while not message:
            sample_at = perf_counter() + monitor.poll_interval
            timer.sample()
            message = self._receive(keyword, classify, patience=0)
            if not message:
                timer.no_answer_yet()
                self._check_limits(timer.cost, timer.wall, seconds)
                monitor.check(self.meter)
                message = self._wait_until(sample_at, keyword, classify)
        self.took = timer.stop()
        monitor.check(self.meter)
        self._check_limits(self.took, timer.wall, seconds)
        return message

    def _check_limits(self, cost: float, wall: float, seconds: float) -> None:
        if self.meter.excess:
            raise Fault(FaultKind.CRASH, self.meter.excess)
        if cost > seconds or is_past_hard_cap(wall, seconds):
            late = "it stopped reading its input" if self.is_not_reading else "it did not answer"
            raise Fault(FaultKind.TIMEOUT, f"{late} within {seconds:g} s")

    def _wait_until(self, deadline: float, keyword: bytes, classify: Classify) -> Message | None:
        """The last reply if it comes in time, or a `Fault` if it cannot come any more."""
        while True:
            # Its children may hold the pipes open after it has gone. One more read empties them.
            has_ended = self.status is not None or self._output not in self._open
            patience = 0 if has_ended else max(deadline - perf_counter(), 0)
            if self._unsent:
                self.send(b"")
                patience = min(patience, 0.001)
            message = self._receive(keyword, classify, patience)
            if has_ended and not message:
                raise Fault(FaultKind.CRASH, self.meter.excess or "it ended or closed its output")
            if message or perf_counter() >= deadline:
                return message

    def _receive(self, keyword: bytes, classify: Classify, patience: float) -> Message | None:
        """Read once, waiting at most `patience` seconds, and look for the last reply."""
        lines = self._lines
        for pipe, _ in self._poll.poll(patience * 1000):
            data = os.read(pipe, MAX_LINE)
            if not data:
                self._close(pipe)
            elif pipe == self._output:
                self._volume += len(data)
                lines += (self._unfinished + data).split(b"\n")
                self._unfinished = lines.pop()
            else:
                self.log(data)
        if self._volume > MAX_OUTPUT:
            raise Fault(FaultKind.PROTOCOL, "it wrote more than 1 MB for one request")

        chatter = []
        try:
            while lines and not self._unsent:
                line = lines.popleft()
                if len(line) > MAX_LINE:
                    raise Fault(FaultKind.PROTOCOL, _LONG_LINE)
                message = _parse(line) if keyword in line else None
                reading = classify(message) if message else CHATTER
                if reading is LAST_REPLY:
                    return message
                if reading is CHATTER:
                    chatter.append(line)
        finally:
            if chatter:
                self.log(b"\n".join(chatter) + b"\n")
        if len(self._unfinished) > MAX_LINE:
            raise Fault(FaultKind.PROTOCOL, _LONG_LINE)
        return None

    def take_step_logs(self) -> dict[int, bytes]:
        """What the program has printed in the game that has just ended, by step."""
        step_logs = self._step_logs
        self._step_logs = {}
        self.step = 0
        return step_logs

    def run_until_idle(self, data: bytes, seconds: float) -> None:
        """Send what gets no reply, and log its output until it is idle, for at most `seconds`."""
        meter = self.meter
        if meter.paused:
            meter.resume()
        self.send(data)
        began = last_busy = perf_counter()
        while self.status is None and perf_counter() < began + seconds:
            self._log_output(patience=meter.monitor.poll_interval)
            if meter.check() or meter.tree.is_runnable():
                last_busy = perf_counter()
            elif perf_counter() > last_busy + _IDLE_AFTER:
                break
        self._log_output(patience=0)

    def close_input(self) -> None:
        if self.meter.paused:
            self.meter.resume()
        if self._input in self._open:
            self._open.remove(self._input)
            os.close(self._input)

    def wait(self, seconds: float) -> bool:
        """Close its input, and log all that it writes until it exits. Says whether it did."""
        self.close_input()
        deadline = perf_counter() + seconds
        while self.status is None and perf_counter() < deadline:
            self._log_output(patience=0.005 if self._open else 0.001)
            self.meter.check()
            if perf_counter() > self.meter.monitor.next_check:
                self.meter.monitor.check(self.meter)
        return self.status is not None

    def kill(self) -> None:
        self.meter.tree.update()
        self.meter.tree.send(signal.SIGKILL)
        self._child.wait()
        self.close_input()
        self._log_output(patience=0)
        while self._open:
            os.close(self._open.pop())

    def _close(self, pipe: int) -> None:
        self._poll.unregister(pipe)
        self._open.remove(pipe)
        os.close(pipe)

    def _log_output(self, patience: float) -> None:
        self.log(b"\n".join([*self._lines, self._unfinished]))
        self._lines.clear()
        self._unfinished = b""
        for pipe, _ in self._poll.poll(patience * 1000):
            data = os.read(pipe, MAX_LINE)
            self.log(data)
            if not data:
                self._close(pipe)

    def log(self, data: bytes) -> None:
        if data:
            self._tail = (self._tail + data)[-TAIL:]
            self._sink(data)
            if self.step:
                log = self._step_logs.get(self.step, b"") + data
                self._step_logs[self.step] = _CUT + log[-TAIL:] if len(log) > TAIL else log


def _parse(line: bytes) -> Message | None:
    """A line's JSON object, or None if it is anything else."""
    try:
        message = decode(line.removeprefix(b"\xef\xbb\xbf"))
    except (DecodeError, ValueError, RecursionError):
        return None
    return message if type(message) is dict else None
