"""The pipes of one running program. Whatever it does, no call here waits past its limit."""

import os
import select
import signal
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from subprocess import Popen
from time import perf_counter
from typing import Any

from msgspec import DecodeError
from msgspec.json import decode

from arena.hosting.limiting.meter import Meter, Turn
from arena.match.played import FaultKind
from arena.text import one_line

MAX_LINE = 64 << 10
MAX_OUTPUT = 1 << 20  # for one request
TAIL = 4 << 10
_WORTH_A_LOOK = 0.002  # seconds: a shorter move has had no time to pass a limit by much
_LONG_LINE = "it wrote a line of more than 64 KB"

# True for the message that ends an exchange, None for one that is kept, and False for chatter.
Wanted = Callable[[dict[str, Any]], bool | None]


class Fault(Exception):
    """`detail` goes into the game's record, so it holds nothing that varies between runs."""

    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = one_line(detail)
        self.bot = ""  # its name
        self.log = ""  # the end of the bot's log
        self.request = ""


class Process:
    """With `attached`, the program keeps the terminal and is told where its pipes are."""

    def __init__(
        self,
        words: Sequence[str],
        folder: Path,
        env: Mapping[str, str],
        log: Callable[[bytes], None],
        meter: Callable[[int], Meter],
        attached: bool = False,
    ) -> None:
        (stdin, self._input), (self._output, stdout), (self._errors, stderr) = (
            os.pipe() for _ in range(3)
        )
        streams: dict[str, Any] = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
        if attached:
            streams, env = (
                {"pass_fds": (stdin, stdout)},
                {**env, "ARENA_PIPES": f"{stdin} {stdout}"},
            )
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
        self._unsent = self._unfinished = self._tail = b""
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
    def is_deaf(self) -> bool:
        """While its input is full, nothing that it writes is taken for a reply."""
        return bool(self._unsent)

    def send(self, data: bytes) -> None:
        """Whatever the pipe cannot take now follows during the next `exchange`."""
        data = self._unsent + data
        try:
            self._unsent = data[os.write(self._input, data) :]
        except (BlockingIOError, BrokenPipeError):
            self._unsent = data

    def exchange(self, data: bytes, word: bytes, wanted: Wanted, seconds: float) -> dict[str, Any]:
        """Send, and return the next JSON object that is `wanted`. Other lines go to the log."""
        meter, monitor = self.meter, self.meter.monitor
        if perf_counter() > monitor.due:
            monitor.sweep()
        debt = meter.resume() if meter.paused else 0.0
        turn, volume, gone, began = None, 0, False, perf_counter()
        self.send(data)
        look_at = began + monitor.poll_interval
        patience = 0.0 if self._lines else monitor.poll_interval
        while True:
            volume += self._read(patience)
            if volume > MAX_OUTPUT:
                raise Fault(FaultKind.PROTOCOL, "it wrote more than 1 MB for one request")
            message = self._take(word, wanted)
            now, cost = perf_counter(), 0.0
            if message and not turn and now < look_at:
                if now - began > _WORTH_A_LOOK:
                    meter.look()
                cost = now - began + debt
                meter.paid += cost
            elif message or now >= look_at:
                turn = turn or Turn(meter, began, debt)
                cost, look_at = turn.charge(now, bool(message)), now + monitor.poll_interval
                monitor.sweep(meter)

            if meter.excess:
                raise Fault(FaultKind.CRASH, meter.excess)
            if not message and (gone or self._output not in self._open):
                raise Fault(FaultKind.CRASH, "it ended or closed its output")
            if turn and (cost > seconds or turn.wall > _hard_cap(seconds)):
                late = "it stopped reading its input" if self.is_deaf else "it did not answer"
                raise Fault(FaultKind.TIMEOUT, f"{late} within {seconds:g} s")
            if message:
                if turn:
                    turn.end()
                self.took = cost
                return message

            # Its children may hold the pipes open after it has gone. One more read empties them.
            gone = self.status is not None
            patience = 0 if gone else max(look_at - now, 0)
            if self._unsent:
                self.send(b"")
                patience = min(patience, 0.001)

    def _read(self, patience: float) -> int:
        """Wait for output, and say how many bytes came on standard output."""
        volume = 0
        for pipe, _ in self._poll.poll(patience * 1000):
            data = os.read(pipe, MAX_LINE)
            if not data:
                self._close(pipe)
            elif pipe == self._output:
                volume = len(data)
                self._lines += (self._unfinished + data).split(b"\n")
                self._unfinished = self._lines.pop()
            else:
                self.log(data)
        return volume

    def _take(self, word: bytes, wanted: Wanted) -> dict[str, Any] | None:
        lines, chatter = self._lines, []
        try:
            while lines and not self._unsent:
                if len(line := lines.popleft()) > MAX_LINE:
                    raise Fault(FaultKind.PROTOCOL, _LONG_LINE)
                if (
                    word not in line
                    or type(message := _parse(line)) is not dict
                    or (verdict := wanted(message)) is False
                ):
                    chatter.append(line)
                elif verdict:
                    return message
        finally:
            if chatter:
                self.log(b"\n".join(chatter) + b"\n")
        if len(self._unfinished) > MAX_LINE:
            raise Fault(FaultKind.PROTOCOL, _LONG_LINE)
        return None

    def take_step_logs(self) -> dict[int, bytes]:
        """What it has printed in the game that has just ended, by step."""
        step_logs = self._step_logs
        self._step_logs = {}
        self.step = 0
        return step_logs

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
            self._log_output(patience=5 if self._open else 1)
            self.meter.look()
            if perf_counter() > self.meter.monitor.due:
                self.meter.monitor.sweep(self.meter)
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

    def _log_output(self, patience: int) -> None:
        self.log(b"\n".join([*self._lines, self._unfinished]))
        self._lines.clear()
        self._unfinished = b""
        for pipe, _ in self._poll.poll(patience):
            self.log(data := os.read(pipe, MAX_LINE))
            if not data:
                self._close(pipe)

    def log(self, data: bytes) -> None:
        if data:
            self._tail = (self._tail + data)[-TAIL:]
            self._sink(data)
            if self.step:
                self._step_logs[self.step] = (self._step_logs.get(self.step, b"") + data)[-TAIL:]


def _hard_cap(seconds: float) -> float:
    """By the wall clock, however busy the machine is."""
    return 10 * seconds + 5


def _parse(line: bytes) -> object:
    try:
        return decode(line.removeprefix(b"\xef\xbb\xbf"))
    except (DecodeError, ValueError, RecursionError):
        return None
