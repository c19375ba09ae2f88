"""The local pool: worker processes on this machine.

The pool is our own, because `multiprocessing.Pool` waits forever for a worker that was killed.
"""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Hashable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import ArenaError
from arena.players.entry import Setup
from arena.players.hosting.host import Host, Usage
from arena.players.hosting.reaper import Reaper
from arena.tournament.workers.jobs import Job, perform
from arena.tournament.workers.log_file import append_to
from arena.tournament.workers.memory import MemoryGate
from arena.tournament.workers.pool import TICK, Ended

FORKS = sys.platform == "linux"  # elsewhere, workers are spawned
_OUT_OF_MEMORY = "out of memory"  # a worker's message. It then waits to be sent its job again
log = logging.getLogger("arena")


class _Worker(NamedTuple):
    process: BaseProcess
    pipe: Connection


class LocalPool:
    """A pool of worker processes, each started for its first job and again after it has ended.

    A job waits until there is memory for its bots. `collect` waits for `wait` seconds at most.
    """

    seconds = 0.5

    def __init__(self, size: int, setup: Setup, log_file: Path, wait: float = TICK) -> None:
        self._size = size
        self._wait = wait
        self._setup = setup
        self._log_file = log_file
        self._started: dict[Hashable, _Worker] = {}
        self._jobs: dict[Hashable, Job[Any]] = {}  # those that wait or run
        self._gate = MemoryGate(first_guess=setup.limits.memory // 2)
        self._reaper = Reaper()

    def workers(self) -> list[Hashable]:
        return list(range(self._size))

    def started(self) -> list[Hashable]:
        return list(self._started)

    def submit(self, worker: Hashable, job: Job[Any]) -> None:
        self._jobs[worker] = job
        self._gate.add(worker, job)
        if self._gate.has_room_for(worker):
            self._begin(worker)

    def collect(self) -> Ended:
        self._begin_waiting_jobs()
        ready = wait([pipe for _, pipe in self._started.values()], timeout=self._wait)
        ended: Ended = []
        for worker, (process, pipe) in list(self._started.items()):
            if pipe not in ready:
                continue
            try:
                result = pipe.recv()
            except (EOFError, OSError):
                result = None
                self._join_or_kill(worker, patience=0.1)
                log.warning("%s ended with status %s", process.name, process.exitcode)
            if isinstance(result, Exception):
                raise result
            if result == _OUT_OF_MEMORY:
                self._gate.finish(worker, Usage())
                self._gate.add(worker, self._jobs[worker], alone=True)
            elif worker in self._jobs and worker not in self._gate.waiting:
                self._gate.finish(worker, result.usage if result else Usage())
                del self._jobs[worker]
                ended.append((worker, result))
        return ended

    def pid(self, worker: Hashable) -> int | None:
        return self._started[worker].process.pid if worker in self._started else None

    def end(self, worker: Hashable) -> None:
        """End one worker's process, and give up the job that it has."""
        self._jobs.pop(worker, None)
        self._gate.waiting.pop(worker, None)
        self._end_process(worker)

    def close(self) -> None:
        deadline = time.monotonic() + 1
        for process, _ in self._started.values():
            process.terminate()
        for worker in list(self._started):
            self._join_or_kill(worker, deadline - time.monotonic())
        self._jobs.clear()
        self._gate.waiting.clear()
        self._reaper.close()

    def _begin_waiting_jobs(self) -> None:
        """Begin the jobs that fit. If then none runs, one gets the machine to itself."""
        for worker in list(self._gate.waiting):
            if self._gate.has_room_for(worker):
                self._begin(worker)
        first = self._gate.next_alone()
        if first is not None:
            for other in self._started.keys() - {first}:
                self._end_process(other)  # for the memory of its bots
            self._begin(first)

    def _begin(self, worker: Hashable) -> None:
        if worker not in self._started:
            self._started[worker] = self._start(worker)
        with suppress(ConnectionError):  # `collect` will find it gone
            self._started[worker].pipe.send(self._gate.begin(worker))

    def _end_process(self, worker: Hashable) -> None:
        if worker in self._started:
            self._started[worker].process.terminate()
            self._join_or_kill(worker, patience=1)

    def _start(self, worker: Hashable) -> _Worker:
        context = (
            multiprocessing.get_context("fork") if FORKS else multiprocessing.get_context("spawn")
        )
        ours, theirs = context.Pipe()
        log_file = None if FORKS else self._log_file  # a forked worker inherits the log's handler
        arguments = theirs, self._setup, self._size, log_file
        process = context.Process(
            target=_serve, args=arguments, name=f"worker-{worker}", daemon=True
        )
        self._reaper.start()
        process.start()
        assert process.pid
        self._reaper.watch(process.pid)
        self._pin(process.pid, worker)
        theirs.close()
        return _Worker(process, ours)

    def _pin(self, pid: int, worker: Hashable) -> None:
        """When there is a worker for each core, keep each to one core. Its bots inherit that.

        A worker and its bots take turns, and waking a process on another core costs more than a
        trivial move.
        """
        if sys.platform != "linux":
            return
        cores = sorted(os.sched_getaffinity(0))
        if len(cores) == self._size:
            place = self.workers().index(worker) + os.getpid()  # other arenas start elsewhere
            with suppress(OSError):
                os.sched_setaffinity(pid, {cores[place % self._size]})

    def _join_or_kill(self, worker: Hashable, patience: float) -> None:
        """Give a worker's process `patience` seconds to exit, and then kill it."""
        process, pipe = self._started.pop(worker)
        assert process.pid
        process.join(max(patience, 0))
        process.kill()
        self._reaper.forget(process.pid)
        process.join()
        pipe.close()
        self._gate.finish(worker, Usage())


def _serve(pipe: Connection, setup: Setup, workers: int, log_file: Path | None) -> None:
    """A worker's whole life: do the jobs that come through the pipe."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process to handle
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    gc.freeze()  # scanning the objects of the main process would copy their pages
    if log_file:
        log.addHandler(append_to(log_file))
        log.setLevel(logging.INFO)

    def wait_until_alone() -> None:
        pipe.send(_OUT_OF_MEMORY)
        pipe.recv()

    host = None
    try:
        host = Host(setup, hosts=workers)
        log.info("started as process %d", os.getpid())
        while True:
            pipe.send(perform(pipe.recv(), host, wait_until_alone))
    except (EOFError, ConnectionError):
        return
    except Exception as error:
        log.exception("failed")
        pipe.send(error if isinstance(error, OSError | ArenaError) else RuntimeError(repr(error)))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if host:
            host.close()
