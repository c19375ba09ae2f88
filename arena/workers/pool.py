"""Worker processes on this machine. `multiprocessing.Pool` would wait forever for a killed one."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Hashable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Protocol

from arena.errors import ArenaError
from arena.hosting.host import Host
from arena.hosting.setup import Setup
from arena.workers.jobs import Job, Result, perform
from arena.workers.log import append_to

FORKS = sys.platform == "linux"
log = logging.getLogger("arena")


class Pool(Protocol):
    """Workers that each do one job at a time."""

    seconds: float  # how long a job should take: that much play is lost when the arena is killed

    def workers(self) -> list[Hashable]: ...

    def started(self) -> list[Hashable]:
        """The workers that may have bots running."""

    def submit(self, worker: Hashable, job: Job) -> None: ...

    def collect(self) -> list[tuple[Hashable, Result | None]]:
        """Wait a moment for jobs to end. A worker that was lost has None for its result."""

    def close(self) -> None: ...


class LocalPool:
    seconds = 0.5

    def __init__(self, size: int, setup: Setup, log_file: Path) -> None:
        self._size, self._setup, self._log_file = size, setup, log_file
        self._processes: dict[Hashable, tuple[BaseProcess, Connection]] = {}

    def workers(self) -> list[Hashable]:
        return list(range(self._size))

    def started(self) -> list[Hashable]:
        return list(self._processes)

    def submit(self, worker: Hashable, job: Job) -> None:
        if worker not in self._processes:
            context = (
                multiprocessing.get_context("fork")
                if FORKS
                else multiprocessing.get_context("spawn")
            )
            ours, theirs = context.Pipe()
            arguments = theirs, self._setup, os.getpid(), None if FORKS else self._log_file
            process = context.Process(
                target=_serve, args=arguments, name=f"worker-{worker}", daemon=True
            )
            process.start()
            self._pin(process, worker)
            theirs.close()
            self._processes[worker] = process, ours
        with suppress(ConnectionError):  # `collect` will find it gone
            self._processes[worker][1].send(job)

    def collect(self) -> list[tuple[Hashable, Result | None]]:
        ready = wait([pipe for _, pipe in self._processes.values()], timeout=0.2)
        ended: list[tuple[Hashable, Result | None]] = []
        for worker, (process, pipe) in list(self._processes.items()):
            if pipe in ready:
                try:
                    result = pipe.recv()
                except (EOFError, OSError):
                    result = None
                    self._end(worker, patience=0.1)
                    log.warning("%s ended with status %s", process.name, process.exitcode)
                if isinstance(result, Exception):
                    raise result
                ended.append((worker, result))
        return ended

    def close(self) -> None:
        deadline = time.monotonic() + 1
        for process, _ in self._processes.values():
            process.terminate()
        for worker in list(self._processes):
            self._end(worker, deadline - time.monotonic())

    def _pin(self, process: BaseProcess, worker: Hashable) -> None:
        """With a worker for each core, each keeps its own, and its bots inherit it.

        They take turns anyway, and waking a process on another core costs more than a move.
        """
        if sys.platform == "linux" and len(cores := sorted(os.sched_getaffinity(0))) == self._size:
            place = self.workers().index(worker) + os.getpid()  # other arenas start elsewhere
            with suppress(OSError):
                os.sched_setaffinity(process.pid or 0, {cores[place % self._size]})

    def _end(self, worker: Hashable, patience: float) -> None:
        process, pipe = self._processes.pop(worker)
        process.join(max(patience, 0))
        process.kill()
        process.join()
        pipe.close()


def _serve(pipe: Connection, setup: Setup, arena: int, log_file: Path | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process to handle
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    gc.freeze()  # what the main process left behind need never be scanned, or copied
    threading.Thread(target=_exit_with, args=(arena,), daemon=True).start()
    if log_file:
        log.addHandler(append_to(log_file))
        log.setLevel(logging.INFO)
    host = None
    try:
        host = Host(setup)
        log.info("started as process %d", os.getpid())
        while True:
            pipe.send(perform(pipe.recv(), host))
    except (EOFError, ConnectionError):
        return
    except Exception as error:
        log.exception("failed")
        pipe.send(error if isinstance(error, OSError | ArenaError) else RuntimeError(repr(error)))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if host:
            host.close()


def _exit_with(arena: int) -> None:
    while os.getppid() == arena:
        time.sleep(0.1)
    os._exit(1)  # the reaper ends the bots
