"""The spawner: it builds an entry, starts its program, and explains how that failed."""

import errno
import os
import signal
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from weakref import WeakKeyDictionary

from arena.game.match.played import FaultKind
from arena.players.entry import Entry, Setup
from arena.players.hosting import (
    bad_replies,
    commands,
    diagnosis,
    installing,
    machine,
    runtimes,
    sandbox,
    workspace,
)
from arena.players.hosting.about import About, read_about
from arena.players.hosting.process import Fault, Process
from arena.players.hosting.supervisor import Launch, Supervisor
from arena.players.hosting.workspace import BuildFault
from arena.sdk.launch import STACK_SIGNAL
from arena.sdk.missing_files import FOLDER_VARIABLE
from arena.sdk.never_true import NEVER_TRUE, may_have_never_true_tests
from arena.sdk.notebook import TOP_VARIABLE
from arena.text import one_line

MAX_LOG = 1 << 20  # bytes of a bot's log, between two calls of `take_logs`
GRACE = 0.3  # seconds in which to exit once the input has closed
_MAX_SOURCE = 1 << 20  # bytes. A larger Python file is a table
_TRACEBACK_SECONDS = 1.0  # in which a bot may finish writing its traceback

Logs = dict[tuple[str, str], bytes]  # by name and version


def folders_of(copies: Path, entry: Entry) -> list[Path]:
    """The folders in `copies` that a bot needs: its files, its build and its packages."""
    lock = installing.read_lock(installing.lock_file(copies, entry))
    folders = (
        copies / entry.digest,
        workspace.folder_of(copies, entry),
        installing.install_folder(copies, lock),
    )
    return [folder for folder in dict.fromkeys(folders) if folder]


def _is_source(file: Path) -> bool:
    return not file.is_symlink() and file.is_file() and file.stat().st_size <= _MAX_SOURCE


class Spawner:
    """Builds and starts bots, and explains their faults.

    With `attached`, an SDK bot has the terminal, for debugging.
    """

    def __init__(self, setup: Setup, supervisor: Supervisor, attached: bool = False) -> None:
        self._setup = setup
        self._supervisor = supervisor
        self._attached = attached
        self.sandboxed = sandbox.applies(setup.sandbox)
        # Whether the kernel killed any process for memory during the life of one that has since
        # faulted, or ended its build or description. The host resets it.
        self.memory_ran_out = False
        self._logs: dict[tuple[str, str], bytearray] = defaultdict(bytearray)
        self._packages: dict[str, installing.Provided] = {}  # by version
        self._abouts: dict[str, About] = {}  # by version
        self._go_errors = WeakKeyDictionary[Process, diagnosis.GoErrorKeeper]()

    def start(self, entry: Entry) -> Process:
        """The bot's program, built if need be, and not yet greeted."""
        words = commands.command_line(entry.runs, self._built(entry) / entry.workdir)
        attached = self._attached and bool(self.about(entry).name)
        return self._spawn(entry, words, self._logger(entry), attached=attached)

    def about(self, entry: Entry) -> About:
        """Which class of a Python bot plays. A process is started to find out."""
        python = commands.python_command(entry.runs, self._built(entry) / entry.workdir)
        if python and entry.version not in self._abouts:
            process = self._spawn(entry, python.line("describe"), lambda _: None)
            loaded = process.wait(self._setup.limits.startup)
            log = self._stop(process)
            self._abouts[entry.version] = read_about(log) if loaded else About(loaded=False)
        return self._abouts.get(entry.version, About())

    def never_true_tests(self, entry: Entry) -> list[str]:
        """The tests of a Python bot that are never true. Most sources show no need to ask."""
        files = () if entry.built_in else self._built(entry).rglob("*.py")
        sources = (file.read_text("utf-8", "replace") for file in files if _is_source(file))
        is_suspect = any(map(may_have_never_true_tests, sources))
        warnings = self.about(entry).warnings if is_suspect else ()
        return [one_line(warning) for warning in warnings if warning.startswith(NEVER_TRUE)]

    def explain(self, fault: Fault, process: Process, entry: Entry) -> None:
        """End the process that faulted, and add to the fault what its log and its end say."""
        if fault.kind is FaultKind.CRASH:
            process.wait(_TRACEBACK_SECONDS)
        elif fault.kind is FaultKind.TIMEOUT:
            self._ask_for_stack(process)
        status = process.status
        fault.log = self._stop(process)
        if fault.kind is FaultKind.CRASH:
            context = self._context(entry, self._setup.limits.memory)
            greeted = bool(fault.request)
            cause = process.meter.excess or diagnosis.why_crashed(
                context, fault.log, status, greeted
            )
            fault.detail = one_line(cause)
        elif fault.kind is FaultKind.TIMEOUT and not process.is_not_reading:
            wrong_keys = bad_replies.wrong_keys(fault.log, fault.request)
            wrong = wrong_keys or bad_replies.malformed(fault.log, fault.request)
            if wrong and not self.about(entry).name:  # what an SDK bot prints is never its reply
                fault.detail = wrong
                if wrong_keys:
                    fault.kind = FaultKind.PROTOCOL

    def _ask_for_stack(self, process: Process) -> None:
        """Have the launcher log where a Python bot is. It then ends the bot."""
        if commands.LAUNCHER not in self._supervisor.running[process].words:
            return
        process.meter.tree.update()
        process.meter.tree.send(signal.Signals(STACK_SIGNAL))
        deadline = time.monotonic() + _TRACEBACK_SECONDS
        while process.status is None and time.monotonic() < deadline:
            time.sleep(0.005)  # not `process.wait`, which would close its input first

    def take_logs(self) -> Logs:
        logs = {key: bytes(log) for key, log in self._logs.items()}
        self._logs.clear()
        return logs

    def _logger(self, entry: Entry) -> Callable[[bytes], None]:
        """A function that adds to the bot's log, up to its limit."""

        def log(data: bytes) -> None:
            kept = self._logs[entry.name, entry.version]
            if len(kept) <= MAX_LOG:
                kept += data

        log(b"")  # a version that has run has a log, if only an empty one
        return log

    def _provided(self, entry: Entry) -> installing.Provided:
        """A bot's packages, which are installed and noted in its log the first time."""
        if entry.version not in self._packages:
            provided = installing.provide(self._setup.copies, entry, self._setup.limits.build)
            self._packages[entry.version] = provided
            lines = [f"[{note}]\n" for note in provided.lock.notes()]
            self._logger(entry)("".join(lines).encode())
        return self._packages[entry.version]

    def _stop(self, process: Process) -> str:
        """Stop a process, and give the end of its log."""
        launch = self._supervisor.running[process]
        self._supervisor.stop([process], grace=0)
        self.memory_ran_out |= machine.memory_kills() > launch.memory_kills
        folder = sandbox.FOLDER if self.sandboxed else launch.folder.resolve()
        tail = self._go_errors[process].added_to(process.tail)
        return diagnosis.without_varying_paths(tail, str(folder), launch.env["TMPDIR"])

    def _context(self, entry: Entry, memory: int) -> diagnosis.CrashContext:
        stored = self._setup.copies / entry.digest
        lock = self._provided(entry).lock
        return diagnosis.CrashContext(entry, stored, memory, self.sandboxed, lock)

    def _folder(self, entry: Entry) -> Path:
        return workspace.folder_of(self._setup.copies, entry)

    def _built(self, entry: Entry) -> Path:
        """The bot's folder, after its build if it has one."""
        if entry.build or commands.is_notebook(entry.command):
            workspace.make_once(self._folder(entry), lambda: self._build(entry))
        return self._folder(entry)

    def _build(self, entry: Entry) -> None:
        workspace.copy(self._setup.copies / entry.digest, self._folder(entry))
        for words in workspace.build_steps(entry, self._setup):
            self._run_build_step(entry, words)

    def _run_build_step(self, entry: Entry, words: list[str]) -> None:
        folder = self._folder(entry)
        limits = self._setup.limits
        before = workspace.build_size(folder)
        process = self._spawn(entry, words, self._logger(entry), builds=True)
        try:
            status = workspace.wait_for_build(process, folder, before, limits.build)
        except Fault as fault:
            self._ask_for_stack(process)
            fault.log = self._stop(process)
            fault.detail += diagnosis.running_cell(fault.log)
            raise
        log = self._stop(process)
        if status:
            context = self._context(entry, max(limits.memory, workspace.BUILD_MEMORY))
            excess = process.meter.excess and f"its build failed: {process.meter.excess}"
            failure = BuildFault(
                FaultKind.CRASH, excess or diagnosis.why_build_failed(context, log, status)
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
        """Start a process of the bot's. All of them start here, and so do its builds."""
        sandbox.check_may_run([entry], self._setup.sandbox)
        self._provided(entry)  # it may fail, so it comes before anything that must be cleaned up
        memory = max(self._setup.limits.memory, workspace.BUILD_MEMORY if builds else 0)
        folder = self._folder(entry)
        scratch = self._supervisor.new_scratch()
        is_python = words[0] == str(commands.PYTHON)
        env = self._environment(entry, scratch, memory, is_python)
        if is_python:
            commands.compile_sdk()
            env["PYTHONBREAKPOINT"] = "" if attached else "0"
        if entry.workdir:
            words = ["/bin/sh", "-c", 'cd "./$0" && exec "$@"', entry.workdir, *words]
        wrapper = []
        if self.sandboxed:
            wrapper = self._wrapper(entry, is_python, builds)
        elif not builds:
            folder = scratch / "bot"
            workspace.copy(self._folder(entry), folder)
        kills = machine.memory_kills()
        launch = Launch(words, wrapper, folder, env, memory, scratch, attached, builds, kills)
        fault = BuildFault if builds else Fault
        what = "build" if builds else "command"
        go_error = diagnosis.GoErrorKeeper(log)
        try:
            process = self._supervisor.start(launch, go_error)
        except ValueError:
            raise fault(
                FaultKind.CRASH, f"its {what} or env has a character that none may have"
            ) from None
        except OSError as error:
            if error.errno != errno.E2BIG:
                raise
            raise fault(FaultKind.CRASH, f"its {what} or env is too long to start") from None
        self._go_errors[process] = go_error
        return process

    def _environment(
        self, entry: Entry, scratch: Path, memory: int, is_python: bool
    ) -> dict[str, str]:
        env = commands.environment(sandbox.SCRATCH if self.sandboxed else str(scratch), memory)
        if not is_python:
            env["PATH"] = runtimes.toolchain_path()
        if entry.has_data:
            env[FOLDER_VARIABLE] = os.path.relpath("/", f"/{entry.workdir}")
        if commands.is_notebook(entry.command):
            env[TOP_VARIABLE] = os.path.relpath("/", f"/{entry.workdir}")
        env |= entry.env
        paths = [env.get("PYTHONPATH", "")]
        if is_python:
            paths.insert(0, str(commands.PACKAGE.parent))
        installed = self._provided(entry).folder
        if installed:
            env["ARENA_PACKAGES"] = sandbox.PACKAGES if self.sandboxed else str(installed)
            paths.insert(0, env["ARENA_PACKAGES"])
        if any(paths):
            env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        return env

    def _wrapper(self, entry: Entry, is_python: bool, builds: bool) -> list[str]:
        """The words before a command that run it in the sandbox."""
        folder = self._folder(entry)
        fill = list[str]()
        if builds:
            own = ["--bind", str(folder), sandbox.FOLDER, "--chdir", sandbox.FOLDER]
        else:
            own, fill = workspace.sandbox_words(folder)
        installed = self._provided(entry).folder
        if installed:
            own = [*own, "--ro-bind", str(installed), sandbox.PACKAGES]
        needs_only_python = is_python and not entry.build
        words = [*entry.command, entry.build or ""]
        programs = () if needs_only_python else runtimes.programs_in(words)
        return sandbox.wrapper(programs, self._setup.private, own) + fill
