"""The pipes of one running program. Whatever it does, no call here waits past its limit."""

import os
import select
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from subprocess import Popen
from time import perf_counter
from typing import Any

from msgspec import DecodeError
from msgspec.json import decode

from arena.hosting.janitor import kill_group
from arena.match.played import FaultKind
from arena.text import one_line

MAX_LINE = 64 << 10
MAX_OUTPUT = 1 << 20  # for one request
TAIL = 4 << 10
# Waiting goes in short spells, and a spell never costs the bot more than twice its length.
# So the time for which the arena was stopped or starved is not charged.
_SPELL = 0.05
_LONG_LINE = "it wrote a line of more than 64 KB"


class Fault(Exception):
    """`detail` goes into the game's record, so it holds nothing that varies between runs."""

    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind, self.detail = kind, one_line(detail)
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
        self.took = 0.0  # seconds, for the last message received
        self._open = {self._input, self._output, self._errors}
        self._poll = select.poll()
        for pipe in self._output, self._errors:
            self._poll.register(pipe, select.POLLIN)
        os.set_blocking(self._input, False)
        self._lines: deque[bytes] = deque()
        self._unsent = self._unfinished = self._tail = b""
        self._sink = log

    @property
    def tail(self) -> str:
        """The end of the log."""
        return self._tail.decode(errors="replace")

    @property
    def status(self) -> int | None:
        return self._child.poll()

    def send(self, data: bytes) -> None:
        """Whatever the pipe cannot take now follows during the next `exchange`."""
        data = self._unsent + data
        try:
            self._unsent = data[os.write(self._input, data) :]
        except (BlockingIOError, BrokenPipeError):
            self._unsent = data

    def exchange(
        self, data: bytes, word: bytes, wanted: Callable[[Any], bool], seconds: float
    ) -> dict[str, Any]:
        """Send, and return the next JSON object that is `wanted`. Other lines go to the log."""
        left, volume, lines, began = seconds, 0, self._lines, perf_counter()
        self.send(data)
        patience = 0.0 if lines else _SPELL if left > _SPELL else left
        gone = False
        while True:
            last_look = left <= 0
            for pipe, _ in self._poll.poll(patience * 1000):
                data = os.read(pipe, MAX_LINE)
                if not data:
                    self._close(pipe)
                elif pipe == self._output:
                    volume += len(data)
                    lines += (self._unfinished + data).split(b"\n")
                    self._unfinished = lines.pop()
                else:
                    self.log(data)
            spent = perf_counter() - began
            left -= spent if spent < 2 * _SPELL else 2 * _SPELL

            if volume > MAX_OUTPUT:
                raise Fault(FaultKind.PROTOCOL, "it wrote more than 1 MB for one request")
            while lines and not self._unsent:
                if len(line := lines.popleft()) > MAX_LINE:
                    raise Fault(FaultKind.PROTOCOL, _LONG_LINE)
                if word in line and type(message := _parse(line)) is dict and wanted(message):
                    self.took = seconds - left
                    return message
                self.log(line + b"\n")
            if len(self._unfinished) > MAX_LINE:
                raise Fault(FaultKind.PROTOCOL, _LONG_LINE)
            if gone or self._output not in self._open:
                raise Fault(FaultKind.CRASH, "it ended or closed its output")
            if last_look:
                late = "it stopped reading its input" if self._unsent else "it did not answer"
                raise Fault(FaultKind.TIMEOUT, f"{late} within {seconds:g} s")

            # Its children may hold the pipes open after it has gone. One more read empties them.
            gone, began = self.status is not None, perf_counter()
            patience = 0 if gone else max(min(left, _SPELL), 0)
            if self._unsent:
                self.send(b"")
                patience = min(patience, 0.001)

    def close_input(self) -> None:
        if self._input in self._open:
            self._open.remove(self._input)
            os.close(self._input)

    def wait(self, seconds: float) -> bool:
        """Close its input, and log all that it writes until it exits. Says whether it did."""
        self.close_input()
        deadline = perf_counter() + seconds
        while self.status is None and perf_counter() < deadline:
            self._log_output(patience=5 if self._open else 1)
        return self.status is not None

    def kill(self) -> None:
        kill_group(self.pid)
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


def _parse(line: bytes) -> object:
    try:
        return decode(line.removeprefix(b"\xef\xbb\xbf"))
    except (DecodeError, ValueError, RecursionError):
        return None
