"""The supervisor: it starts processes under their limits, and lets none outlive the arena."""

import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from pathlib import Path

from arena.players.entry import Limits
from arena.players.hosting import reaping
from arena.players.hosting.meter import Allowance, Meter, OffTurnMonitor
from arena.players.hosting.process import Process
from arena.players.hosting.reaper import Reaper

# RLIMIT_DATA, since Node and Java reserve far more address space than they use.
# When the machine itself runs short, the kernel should choose a bot and not the arena.
_LIMIT_MEMORY = (
    '{ ulimit -c 0; ulimit -d "$0"; [ -e /proc/self ] && echo 1000 >/proc/self/oom_score_adj; }'
    ' 2>/dev/null; exec "$@"'
)
# bash spells it -u, and dash -p.
_LIMIT_PROCESSES = '{ ulimit -u "$0" || ulimit -p "$0"; } 2>/dev/null; exec "$@"'
_BUILD_PROCESSES = 1024
_STOPPED_AT_ONCE = 16  # they share a core while they exit


@dataclass(frozen=True)
class Launch:
    """All that is needed to start one process."""

    words: list[str]
    wrapper: list[str]  # the sandbox's words, which go before them; empty without a sandbox
    folder: Path
    env: dict[str, str]
    memory: int
    scratch: Path  # from `Supervisor.new_scratch`
    attached: bool = False
    building: bool = False
    memory_kills: int = 0  # `machine.memory_kills()` before the process started


class Supervisor:
    """The processes of one host: it starts, pauses and stops them."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._monitor = OffTurnMonitor(limits.move)
        self.running: dict[Process, Launch] = {}
        self._mark = secrets.token_hex(8)
        self._scratch = Path(tempfile.mkdtemp(prefix="arena-"))
        self._numbers = count()
        self._since = time.time() - 60  # the clock that dates processes is coarse
        self._reaper = Reaper(self._mark, self._scratch)
        self._reaper.start()

    def new_scratch(self) -> Path:
        """A folder for one process, which goes when that ends."""
        folder = self._scratch / str(next(self._numbers))  # short, as a socket's path must be
        folder.mkdir()
        return folder

    def start(self, launch: Launch, log: Callable[[bytes], None]) -> Process:
        words = ["/bin/sh", "-c", _LIMIT_MEMORY, str(launch.memory >> 10), *launch.wrapper]
        allowance = self._allowance(launch)
        if launch.wrapper and _kernel_counts_processes():
            # One more than it may have, and the sandbox's own, so that passing the limit shows.
            words += ["/bin/sh", "-c", _LIMIT_PROCESSES, str(allowance.processes + 2)]
        meter = partial(Meter, allowance=allowance, monitor=self._monitor)
        env = launch.env | {reaping.MARK: self._mark_of(launch)}
        process = Process(words + launch.words, launch.folder, env, log, meter, launch.attached)
        self.running[process] = launch
        self._reaper.watch(process.pid)
        return process

    def monitor(self, process: Process) -> None:
        """Watch a bot off its turn from now on: it has answered the greeting."""
        self._monitor.meters.append(process.meter)

    def stop(self, processes: Iterable[Process], grace: float) -> None:
        """End processes. Each has `grace` seconds in which to exit once its input has closed."""
        waiting = iter(list(processes))
        while group := list(islice(waiting, _STOPPED_AT_ONCE)):
            self._stop_together(group, grace)

    def pause_all(self) -> None:
        """Pause every bot, for a time in which nobody checks on them."""
        self._monitor.check()
        for meter in self._monitor.meters:
            if not meter.paused:
                meter.pause()

    def close(self) -> None:
        reaping.kill_marked(self._mark, self._since)
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._reaper.close()

    def _stop_together(self, processes: list[Process], grace: float) -> None:
        if grace:  # else one would race the kill to flush a reply that it had held back
            deadline = time.monotonic() + grace
            for process in processes:
                process.close_input()
            for process in processes:
                process.wait(deadline - time.monotonic())
        launches = []
        for process in processes:
            process.kill()
            with suppress(ValueError):  # it never answered the greeting
                self._monitor.meters.remove(process.meter)
            launches.append(self.running.pop(process))
            self._reaper.forget(process.pid)
        marks = tuple(self._mark_of(launch) for launch in launches if not launch.wrapper)
        if marks:
            reaping.kill_marked(marks, self._since)
        for launch in launches:
            shutil.rmtree(launch.scratch, ignore_errors=True)

    def _mark_of(self, launch: Launch) -> str:
        return f"{self._mark}-{launch.scratch.name}-"

    def _allowance(self, launch: Launch) -> Allowance:
        processes = self._limits.processes
        memory = self._limits.all_memory
        if launch.building:
            processes = max(processes, _BUILD_PROCESSES)
            memory = max(memory, launch.memory)
        return Allowance(processes, memory, wrappers=2 if launch.wrapper else 0)


def _kernel_counts_processes() -> bool:
    """RLIMIT_NPROC never binds root, and counts each sandbox apart only since Linux 5.14."""
    version = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    return os.getuid() != 0 and version >= (5, 14)
