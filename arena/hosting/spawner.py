"""From an entry to its running program, and from that program's end to the cause."""

import fcntl
import shutil
from collections import defaultdict
from pathlib import Path

from arena.hosting import commands, sandbox
from arena.hosting.diagnosis import cause, complaint
from arena.hosting.entry import Entry
from arena.hosting.keeper import Keeper, Launch
from arena.hosting.process import Fault, Process
from arena.hosting.setup import Setup
from arena.match.played import FaultKind

MAX_LOG = 1 << 20
GRACE = 0.3  # seconds in which to finish a traceback, or to exit once the input has closed
_BUILD_MEMORY = 4 << 30


class Spawner:
    """With `attached`, an SDK bot has the terminal, for debugging."""

    def __init__(self, setup: Setup, keeper: Keeper, attached: bool = False) -> None:
        self._setup, self._keeper, self._attached = setup, keeper, attached
        self.sandboxed = sandbox.applies(setup.sandbox)
        self._logs: dict[str, bytearray] = defaultdict(bytearray)

    def start(self, entry: Entry) -> Process:
        """The bot's program, built if need be, and not yet greeted."""
        folder = self._built(entry)
        words = commands.command_line(entry.command, folder)
        attached = self._attached and commands.uses_sdk(words)
        return self._spawn(entry, words, folder, attached=attached)

    def explain(self, fault: Fault, process: Process, entry: Entry) -> None:
        """End the process that faulted, and add to the fault what its log says."""
        self._keeper.stop(process, GRACE if fault.kind is FaultKind.CRASH else 0)
        fault.log = process.tail
        for folder in self._folder(entry).resolve(), sandbox.FOLDER:
            fault.log = fault.log.replace(f"{folder}/", "")
        if fault.kind is FaultKind.CRASH:
            fault.detail = cause(fault.log) or fault.detail

    def take_logs(self) -> dict[str, bytes]:
        logs = {name: bytes(log) for name, log in self._logs.items()}
        self._logs.clear()
        return logs

    def _folder(self, entry: Entry) -> Path:
        """Where the bot runs."""
        return self._setup.copies / (f"built-{entry.version}" if entry.build else entry.digest)

    def _built(self, entry: Entry) -> Path:
        """Its folder, ready. Workers that share a disk build each version once between them."""
        folder = self._folder(entry)
        if not entry.build:
            return folder
        with folder.with_suffix(".state").open("a+") as state:
            fcntl.flock(state, fcntl.LOCK_EX)
            if not state.seek(0, 2):
                shutil.rmtree(folder, ignore_errors=True)
                shutil.copytree(self._setup.copies / entry.digest, folder, symlinks=True)
                self._build(entry, entry.build, folder)
                state.write("built\n")
        return folder

    def _build(self, entry: Entry, build: str, folder: Path) -> None:
        seconds = self._setup.limits.build
        process = self._spawn(entry, ["/bin/sh", "-c", build], folder, building=True)
        finished = process.wait(seconds)
        self._keeper.stop(process, 0)
        if not finished:
            fault = Fault(FaultKind.TIMEOUT, f"its build took more than {seconds:g} s")
        elif process.status:
            words = complaint(process.tail) or f"exit status {process.status}"
            fault = Fault(FaultKind.CRASH, f"its build failed: {words}")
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
        memory = max(self._setup.limits.memory, _BUILD_MEMORY if building else 0)
        scratch = self._keeper.new_scratch()
        home = sandbox.SCRATCH if self.sandboxed else str(scratch)
        env = commands.environment(home, memory) | entry.env
        if commands.uses_launcher(words):
            env["PYTHONPATH"] = ":".join(
                [str(commands.PACKAGE.parent), *filter(None, [env.get("PYTHONPATH")])]
            )
            env["PYTHONBREAKPOINT"] = "" if attached else "0"
        wrapper = []
        if self.sandboxed:
            programs = words[0], entry.command[0], *(entry.build or "").split()[:1]
            wrapper = sandbox.wrapper(folder, programs, self._setup.private, building)

        def log(data: bytes) -> None:
            if len(self._logs[entry.name]) <= MAX_LOG:
                self._logs[entry.name] += data

        launch = Launch(words, wrapper, folder, env, memory, scratch, attached)
        return self._keeper.start(launch, log)
