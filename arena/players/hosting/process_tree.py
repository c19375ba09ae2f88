"""A process with its descendants, and what Linux says of their time and memory."""

import os
import re
import signal
import time
from contextlib import suppress

import psutil

from arena.players.hosting.machine import SHOWS_PROCESSES

_PAGE = os.sysconf("SC_PAGE_SIZE")


class ProcessTree:
    """A process and its descendants, as of the last `update`. Only Linux gives their figures."""

    def __init__(self, root: int) -> None:
        self.cpu_time = 0.0  # seconds
        self.lost_a_process = False  # in the last update; its last figures went with it
        self._root = root
        self._times: dict[int, int] = {}  # nanoseconds, by process
        self._threads: list[str] = []  # their folders
        self._waits: dict[str, int] = {}
        self._resident: dict[int, int] = {}  # bytes, by process
        self._private = 0

    @property
    def size(self) -> int:
        """How many threads its processes have in all."""
        return len(self._threads)

    @property
    def memory(self) -> int:
        """The tree's bytes, without mapped files. Outside Linux, all those of its root alone."""
        return self._private if SHOWS_PROCESSES else memory_of(self._root)

    def update(self) -> bool:
        """Read the figures again, and say whether any process has run. If none has, it is quick."""
        self.lost_a_process = False
        if not SHOWS_PROCESSES or (
            self._times and all(_time(p) == t for p, t in self._times.items())
        ):
            return False
        before = self._times
        self._times = {}
        self._threads = []
        self._resident = {}
        self._private = 0
        unvisited = [self._root]
        while unvisited:
            pid = unvisited.pop()
            with suppress(OSError):  # it has gone meanwhile
                threads = [f"/proc/{pid}/task/{tid}" for tid in os.listdir(f"/proc/{pid}/task")]  # noqa: PTH208
                self._times[pid] = max(_time(pid), before.get(pid, 0))
                self._threads += threads
                self._resident[pid], shared = _resident(pid)
                self._private += self._resident[pid] - shared
                for thread in threads:
                    unvisited += map(int, _read(f"{thread}/children").split())
        self.cpu_time += sum(now - before.get(pid, 0) for pid, now in self._times.items()) / 1e9
        self.lost_a_process = not before.keys() <= self._times.keys()
        return True

    def is_runnable(self) -> bool:
        """Whether any thread is running now, or waiting to."""
        stats = (_read(f"{thread}/stat") for thread in self._threads)
        return any(stat.rpartition(b") ")[2].startswith(b"R") for stat in stats)

    def waited(self) -> float:
        """Seconds for which threads waited for a core since this was last asked."""
        before = self._waits
        figures = {thread: _read(f"{thread}/schedstat").split() for thread in self._threads}
        self._waits = {thread: int(words[1]) for thread, words in figures.items() if words}
        return sum(now - before.get(thread, 0) for thread, now in self._waits.items()) / 1e9

    def holds_more_than(self, memory: int) -> bool:
        """Whether the tree uses more bytes. Shared pages count once, and mapped files never."""
        rough = self._resident
        return sum(rough.values()) > memory and (
            sum(_own_share(pid) or resident for pid, resident in rough.items()) > memory
        )

    def send(self, number: signal.Signals) -> None:
        """Send a signal to all its processes, also those that have left the process group."""
        with suppress(OSError):
            os.killpg(self._root, number)
        for pid in self._times:
            with suppress(OSError):
                os.kill(pid, number)


def memory_of(pid: int) -> int:
    """One process's bytes, or 0 if it has gone. On Linux, mapped files are left out."""
    if SHOWS_PROCESSES:
        resident, shared = _resident(pid)
        return resident - shared
    with suppress(psutil.Error):
        return int(psutil.Process(pid).memory_info().rss)
    return 0


def _time(pid: int) -> int:
    """A process's processor time in nanoseconds, or -1 if it has gone."""
    try:
        return time.clock_gettime_ns(~pid << 3 | 2)  # what clock_getcpuclockid(3) would return
    except OSError:
        return -1


def _resident(pid: int) -> tuple[int, int]:
    """A process's bytes in memory, and how many of those others can share."""
    pages = _read(f"/proc/{pid}/statm").split()
    return (int(pages[1]) * _PAGE, int(pages[2]) * _PAGE) if pages else (0, 0)


def _own_share(pid: int) -> int:
    """A process's bytes, with its share of shared pages. Slow, and 0 on some kernels."""
    sizes = re.findall(rb"Pss_(?:Anon|Shmem): +(\d+) kB", _read(f"/proc/{pid}/smaps_rollup"))
    return sum(map(int, sizes)) << 10


def _read(path: str) -> bytes:
    """A file in /proc, or nothing if the process has gone."""
    data = b""
    try:
        file = os.open(path, os.O_RDONLY)
        try:
            while more := os.read(file, 1 << 16):
                data += more
        finally:
            os.close(file)
    except OSError:
        return b""
    return data
