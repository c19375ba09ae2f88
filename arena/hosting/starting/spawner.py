"""From an entry to its running program, and from that program's end to the cause."""

import errno
import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from weakref import WeakKeyDictionary

from arena.hosting.entry import Entry
from arena.hosting.setup import Setup
from arena.hosting.starting import (
    building,
    commands,
    diagnosis,
    packages,
    runtimes,
    sandbox,
    workspace,
)
from arena.hosting.starting.about import About, read_about
from arena.hosting.starting.building import BuildFault
from arena.hosting.starting.supervisor import Launch, Supervisor
from arena.hosting.talking.process import Fault, Process
from arena.match.played import FaultKind
from arena.text import one_line

MAX_LOG = 1 << 20
GRACE = 0.3  # seconds in which to exit once the input has closed
_LAST_WORDS = 1.0  # seconds in which to finish a traceback


Logs = dict[tuple[str, str], bytes]  # by name and version


class Spawner:
    """With `attached`, an SDK bot has the terminal, for debugging."""

    def __init__(self, setup: Setup, supervisor: Supervisor, attached: bool = False) -> None:
        self._setup, self._supervisor, self._attached = setup, supervisor, attached
        self.sandboxed = sandbox.applies(setup.sandbox)
        self._logs: dict[tuple[str, str], bytearray] = defaultdict(bytearray)
        self._packages: dict[str, tuple[Path | None, packages.Lock]] = {}  # by version
        self._abouts: dict[str, About] = {}  # by version
        self._listeners = WeakKeyDictionary[Process, diagnosis.Listener]()

    def start(self, entry: Entry) -> Process:
        """The bot's program, built if need be, and not yet greeted."""
        words = commands.command_line(entry.command, self._built(entry))
        attached = self._attached and bool(self.about(entry).name)
        return self._spawn(entry, words, self._logger(entry), attached=attached)

    def about(self, entry: Entry) -> About:
        """It takes a process to find out whether a Python bot has a class, and which."""
        python = commands.python_command(entry.command, self._built(entry))
        if python and entry.version not in self._abouts:
            process = self._spawn(entry, python.line("describe"), lambda _: None)
            loaded = process.wait(self._setup.limits.startup)
            log = self._stop(process)
            self._abouts[entry.version] = read_about(log) if loaded else About(loaded=False)
        return self._abouts.get(entry.version, About())

    def explain(self, fault: Fault, process: Process, entry: Entry) -> None:
        """End the process that faulted, and add to the fault what its log and its end say."""
        if fault.kind is FaultKind.CRASH:
            process.wait(_LAST_WORDS)
        status = process.status
        fault.log = self._stop(process)
        if fault.kind is FaultKind.CRASH:
            scene = self._scene(entry, self._setup.limits.memory)
            greeted = bool(fault.request)
            cause = process.meter.excess or diagnosis.crash(scene, fault.log, status, greeted)
            fault.detail = one_line(cause)
        elif fault.kind is FaultKind.TIMEOUT and not process.is_not_reading:
            wrong = diagnosis.malformed(fault.log, fault.request)
            if wrong and not self.about(entry).name:  # what an SDK bot prints is never its reply
                fault.detail = wrong

    def take_logs(self) -> Logs:
        logs = {key: bytes(log) for key, log in self._logs.items()}
        self._logs.clear()
        return logs

    def _logger(self, entry: Entry) -> Callable[[bytes], None]:
        def log(data: bytes) -> None:
            if len(kept := self._logs[entry.name, entry.version]) <= MAX_LOG:
                kept += data

        log(b"")  # a version that has run has a log, if only an empty one
        return log

    def _provided(self, entry: Entry) -> tuple[Path | None, packages.Lock]:
        """The folder of its packages, installed if need be."""
        if entry.version not in self._packages:
            provided = packages.provide(self._setup.copies, entry, self._setup.limits.build)
            self._packages[entry.version] = provided
            self._logger(entry)("".join(f"[{note}]\n" for note in provided[1].notes()).encode())
        return self._packages[entry.version]

    def _stop(self, process: Process) -> str:
        """The end of its log, without the paths that are new for each process."""
        launch = self._supervisor.running[process]
        self._supervisor.stop(process, 0)
        folder = sandbox.FOLDER if self.sandboxed else launch.folder.resolve()
        tail = self._listeners[process].completed(process.tail)
        return diagnosis.relative(tail, str(folder), launch.env["TMPDIR"])

    def _scene(self, entry: Entry, memory: int) -> diagnosis.Scene:
        stored, lock = self._setup.copies / entry.digest, self._provided(entry)[1]
        return diagnosis.Scene(entry, stored, memory, self.sandboxed, lock.problems)

    def _folder(self, entry: Entry) -> Path:
        """The files that each process gets a copy of."""
        return self._setup.copies / (f"built-{entry.program}" if entry.build else entry.digest)

    def _built(self, entry: Entry) -> Path:
        if build := entry.build:
            building.make_once(self._folder(entry), lambda: self._build(entry, build))
        return self._folder(entry)

    def _build(self, entry: Entry, build: str) -> None:
        folder, limits = self._folder(entry), self._setup.limits
        workspace.copy(self._setup.copies / entry.digest, folder)
        before, words = building.size(folder), building.command_line(build, folder)
        process = self._spawn(entry, words, self._logger(entry), builds=True)
        try:
            status = building.watch(process, folder, before, limits.build)
        except Fault as fault:
            fault.log = self._stop(process)
            raise
        log = self._stop(process)
        if status:
            scene = self._scene(entry, max(limits.memory, building.MEMORY))
            excess = process.meter.excess and f"its build failed: {process.meter.excess}"
            failure = BuildFault(
                FaultKind.CRASH, excess or diagnosis.failed_build(scene, log, status)
            )
            failure.log = log
            raise failure

    def _spawn(
        self,
        entry: Entry,
        words: list[str],
        log: Callable[[bytes], None],
        builds: bool = False,
        attached: bool = False,
    ) -> Process:
        memory = max(self._setup.limits.memory, building.MEMORY if builds else 0)
        folder, scratch = self._folder(entry), self._supervisor.new_scratch()
        is_python = words[0] == str(commands.PYTHON)
        env = self._environment(entry, scratch, memory, is_python)
        if is_python:
            env["PYTHONBREAKPOINT"] = "" if attached else "0"
        wrapper = []
        if self.sandboxed:
            wrapper = self._wrapper(entry, is_python, builds)
        elif not builds:
            folder = scratch / "bot"
            workspace.copy(self._folder(entry), folder)
        launch = Launch(words, wrapper, folder, env, memory, scratch, attached, builds)
        kind, what = (BuildFault, "build") if builds else (Fault, "command")
        listener = diagnosis.Listener(log)
        try:
            process = self._supervisor.start(launch, listener)
        except ValueError:
            raise kind(
                FaultKind.CRASH, f"its {what} or env has a character that none may have"
            ) from None
        except OSError as error:
            if error.errno != errno.E2BIG:
                raise
            raise kind(FaultKind.CRASH, f"its {what} or env is too long to start") from None
        self._listeners[process] = listener
        return process

    def _environment(
        self, entry: Entry, scratch: Path, memory: int, is_python: bool
    ) -> dict[str, str]:
        env = commands.environment(sandbox.SCRATCH if self.sandboxed else str(scratch), memory)
        if not is_python:
            env["PATH"] = runtimes.toolchain_path()
        env |= entry.env
        paths = [str(commands.PACKAGE.parent)] * is_python + [env.get("PYTHONPATH", "")]
        if installed := self._provided(entry)[0]:
            env["ARENA_PACKAGES"] = sandbox.PACKAGES if self.sandboxed else str(installed)
            paths.insert(0, env["ARENA_PACKAGES"])
        if any(paths):
            env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        return env

    def _wrapper(self, entry: Entry, is_python: bool, builds: bool) -> list[str]:
        folder, fill = self._folder(entry), list[str]()
        if builds:
            own = ["--bind", str(folder), sandbox.FOLDER, "--chdir", sandbox.FOLDER]
        else:
            own, fill = workspace.sandboxed(folder)
        if installed := self._provided(entry)[0]:
            own = [*own, "--ro-bind", str(installed), sandbox.PACKAGES]
        plain = is_python and not entry.build
        programs = () if plain else runtimes.programs_in([*entry.command, entry.build or ""])
        return sandbox.wrapper(programs, self._setup.private, own) + fill
