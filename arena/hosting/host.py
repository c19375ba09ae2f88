"""Builds, starts and stops bots on this machine, and keeps a bounded number of them alive."""

import fcntl
import math
import secrets
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from arena.engine.rules import Rules
from arena.hosting import commands, janitor, sandbox
from arena.hosting.conversation import Conversation, hello
from arena.hosting.diagnosis import cause, complaint
from arena.hosting.entry import Entry, Limits
from arena.hosting.process import Fault, Process

MAX_ALIVE = 32
MAX_LOG = 1 << 20
_BUILD_MEMORY = 4 << 30
_GRACE = 0.3  # seconds in which to finish a traceback, or to exit once the input has closed
# RLIMIT_DATA, since Node and Java reserve far more address space than they use.
# When the machine itself runs short, the kernel should choose a bot and not the arena.
_LIMITED = (
    '{ ulimit -c 0; ulimit -d "$0"; [ -e /proc/self ] && echo 1000 >/proc/self/oom_score_adj; }'
    ' 2>/dev/null; exec "$@"'
)


@dataclass(frozen=True)
class Setup:
    rules: Rules
    limits: Limits
    sandbox: str  # one of sandbox.MODES
    copies: Path  # holds each bot's files, under their digest
    private: tuple[Path, ...] = ()  # what no bot may read, wherever it lies


class Host:
    """With `attached`, an SDK bot has the terminal and no clock, for debugging."""

    def __init__(self, setup: Setup, attached: bool = False) -> None:
        self.setup, self._attached = setup, attached
        self.sandboxed = sandbox.applies(setup.sandbox)
        self._players: dict[tuple[str, int], Conversation] = {}  # least recently used first
        self._marks: dict[Process, str] = {}
        self._logs: dict[str, bytearray] = defaultdict(bytearray)
        self._mark, self._scratch = secrets.token_hex(8), Path(tempfile.mkdtemp(prefix="arena-"))
        self._since = time.time() - 60  # the clock that dates processes is coarse
        self._janitor = Popen(
            [sys.executable, "-P", janitor.__file__, self._mark, self._scratch],
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def player(self, entry: Entry, seat: int) -> Conversation:
        """The process that plays this seat for this bot. It never plays the other seat."""
        key = entry.name, seat
        player = self._players.pop(key, None)
        if player is None:
            if len(self._players) >= MAX_ALIVE:
                self._stop(self._players.pop(next(iter(self._players))).process, _GRACE)
            player = self._start(entry)
        self._players[key] = player
        return player

    def dismiss(self, entry: Entry, seat: int, fault: Fault) -> None:
        """End the process that faulted, and add to the fault what its log says."""
        if player := self._players.pop((entry.name, seat), None):
            self._explain(fault, player.process, entry)

    def take_logs(self) -> dict[str, bytes]:
        logs = {name: bytes(log) for name, log in self._logs.items()}
        self._logs.clear()
        return logs

    def stop_all(self) -> None:
        deadline = time.monotonic() + _GRACE
        for process in self._marks:
            process.close_input()
        for process in list(self._marks):
            self._stop(process, deadline - time.monotonic())
        self._players.clear()

    def close(self) -> None:
        self.stop_all()
        janitor.kill_marked(self._mark, self._since)
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._janitor.kill()
        self._janitor.communicate()

    def _start(self, entry: Entry) -> Conversation:
        limits, folder = self.setup.limits, self._built(entry)
        words = commands.command_line(entry.command, folder)
        attached = self._attached and commands.uses_sdk(words)
        process = self._spawn(entry, words, folder, attached=attached)
        player = Conversation(process, math.inf if attached else limits.move)
        try:
            player.greet(
                hello(entry, self.setup.rules, limits), math.inf if attached else limits.startup
            )
        except Fault as fault:
            if fault.kind == "timeout":
                fault.detail = f"it did not answer the greeting within {limits.startup:g} s"
            elif fault.kind == "crash":
                fault.detail = "it ended before it answered the greeting"
            self._explain(fault, process, entry)
            raise
        return player

    def _folder(self, entry: Entry) -> Path:
        """Where the bot runs."""
        return self.setup.copies / (f"built-{entry.version}" if entry.build else entry.digest)

    def _built(self, entry: Entry) -> Path:
        """Its folder, ready. Workers that share a disk build each version once between them."""
        folder = self._folder(entry)
        if not entry.build:
            return folder
        with folder.with_suffix(".state").open("a+") as state:
            fcntl.flock(state, fcntl.LOCK_EX)
            if not state.seek(0, 2):
                shutil.rmtree(folder, ignore_errors=True)
                shutil.copytree(self.setup.copies / entry.digest, folder, symlinks=True)
                self._build(entry, entry.build, folder)
                state.write("built\n")
        return folder

    def _build(self, entry: Entry, build: str, folder: Path) -> None:
        seconds = self.setup.limits.build
        process = self._spawn(entry, ["/bin/sh", "-c", build], folder, building=True)
        finished = process.wait(seconds)
        self._stop(process, 0)
        if not finished:
            fault = Fault("timeout", f"its build took more than {seconds:g} s")
        elif process.status:
            words = complaint(process.tail) or f"exit status {process.status}"
            fault = Fault("crash", f"its build failed: {words}")
        else:
            return
        fault.log = process.tail
        raise fault

    def _spawn(
        self,
        entry: Entry,
        words: list[str],
        folder: Path,
        building: bool = False,
        attached: bool = False,
    ) -> Process:
        memory = max(self.setup.limits.memory, _BUILD_MEMORY if building else 0)
        mark = f"{self._mark}-{secrets.token_hex(4)}"
        home = sandbox.SCRATCH if self.sandboxed else str(self._scratch / mark)
        env = commands.environment(home, memory) | entry.env | {janitor.MARK: mark}
        if commands.uses_launcher(words):
            env["PYTHONPATH"] = ":".join(
                [str(commands.PACKAGE.parent), *filter(None, [env.get("PYTHONPATH")])]
            )
            env["PYTHONBREAKPOINT"] = "" if attached else "0"
        if self.sandboxed:
            programs = words[0], entry.command[0], *(entry.build or "").split()[:1]
            words = sandbox.wrapper(folder, programs, self.setup.private, building) + words
        else:
            Path(home).mkdir()

        def log(data: bytes) -> None:
            if len(self._logs[entry.name]) <= MAX_LOG:
                self._logs[entry.name] += data

        limited = ["/bin/sh", "-c", _LIMITED, str(memory >> 10), *words]
        process = Process(limited, folder, env, log, attached)
        self._marks[process] = mark
        self._tell_janitor(f"+{process.pid}")
        return process

    def _explain(self, fault: Fault, process: Process, entry: Entry) -> None:
        self._stop(process, _GRACE if fault.kind == "crash" else 0)
        fault.log = process.tail
        for folder in self._folder(entry).resolve(), sandbox.FOLDER:
            fault.log = fault.log.replace(f"{folder}/", "")
        if fault.kind == "crash":
            fault.detail = cause(fault.log) or fault.detail

    def _stop(self, process: Process, grace: float) -> None:
        process.wait(grace)
        process.kill()
        mark = self._marks.pop(process)
        self._tell_janitor(f"-{process.pid}")
        if not self.sandboxed:
            janitor.kill_marked(mark, self._since)
            shutil.rmtree(self._scratch / mark, ignore_errors=True)

    def _tell_janitor(self, line: str) -> None:
        assert self._janitor.stdin
        with suppress(BrokenPipeError):
            self._janitor.stdin.write(f"{line}\n".encode())
