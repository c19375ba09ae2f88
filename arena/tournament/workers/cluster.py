"""Dask workers as a pool. They share no disk with the arena, and get each bot's files once."""

import logging
import secrets
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue
from sysconfig import get_python_version
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any

from arena import __version__
from arena.errors import ArenaError
from arena.players.entry import Entry, Setup
from arena.players.hosting import commands, installing, sandbox, workspace
from arena.players.submissions import copies
from arena.tournament.workers import remote
from arena.tournament.workers.jobs import Job, Result
from arena.tournament.workers.pool import TICK, Ended

if TYPE_CHECKING:
    from distributed import Client, Future

log = logging.getLogger("arena")


def connect(address: str, setup: Setup, note: Callable[[str], None]) -> "ClusterPool":
    try:
        from distributed import Client
    except ImportError:
        raise ArenaError(
            '--cluster needs Dask: in the checkout, `pip install ".[cluster]"`.'
        ) from None
    try:
        return ClusterPool(Client(address, timeout=10, set_as_default=False), setup, note)
    except (OSError, ValueError, TypeError) as error:
        raise ArenaError(f"no Dask scheduler answers at {address}: {error}") from None


class ClusterPool:
    """A pool whose workers are the threads of Dask's workers. Each does one job at a time."""

    seconds = 2.0

    def __init__(self, client: "Client", setup: Setup, note: Callable[[str], None]) -> None:
        self._client = client
        self._setup = setup
        self._note = note
        self._slots: dict[Hashable, str] = {}  # the address, by a random name for each thread
        self._delivered: dict[str, set[str]] = {}  # by address: the bots' files and locks it has
        # By a notebook's program: the worker whose job is building it.
        self._notebook_builders: dict[str, tuple[Hashable, Entry]] = {}
        self._refused: dict[str, str] = {}  # the reason, by address
        self._running: dict[Hashable, Future[Result[Any]]] = {}
        self._ended: SimpleQueue[Hashable] = SimpleQueue()
        self._updated_at = 0.0
        self._waiting = False

    def workers(self) -> list[Hashable]:
        if monotonic() > self._updated_at + 0.5:
            self._update_workers()
        return self.started()

    def started(self) -> list[Hashable]:
        return list(self._slots)

    def submit(self, worker: Hashable, job: Job[Any]) -> None:
        address = self._slots[worker]
        with suppress(OSError):  # the worker has gone, and `_update_workers` will notice
            for entry in job.entries:
                self._deliver(address, entry)
                if commands.is_notebook(entry.command):
                    self._deliver_notebook_build(worker, entry)
        setup = replace(self._setup, private=())
        future = self._client.submit(remote.work, worker, setup, job, workers=[address], pure=False)
        future.add_done_callback(lambda _: self._ended.put(worker))
        self._running[worker] = future

    def collect(self) -> Ended:
        with suppress(Empty):
            self._ended.get(timeout=TICK)
        self.workers()  # notices the ones that have gone
        ended: Ended = []
        for worker, future in list(self._running.items()):
            if future.done() or worker not in self._slots:
                self._fetch_notebook_builds(worker)
                del self._running[worker]
                ended.append((worker, self._result(worker, future)))
        return ended

    def close(self) -> None:
        with suppress(Exception):  # if this fails, idle workers end their bots themselves
            self._client.run(
                remote.close, list(self._slots), workers=list(self._delivered), on_error="ignore"
            )
        self._client.close(timeout=1)

    def _deliver(self, address: str, entry: Entry) -> None:
        """Send a bot's files and the lock file of its packages, unless the worker has them."""
        delivered = self._delivered[address]
        if entry.digest not in delivered:
            if not self._call(address, remote.has_files, entry.digest):
                packed = copies.pack(self._setup.copies / entry.digest)
                self._call(address, remote.take_files, entry.digest, packed)
            delivered.add(entry.digest)
        file = installing.lock_file(self._setup.copies, entry)
        if file.name not in delivered and file.exists():
            self._call(address, remote.take_lock, entry, installing.read_lock(file))
            delivered.add(file.name)

    def _deliver_notebook_build(self, worker: Hashable, entry: Entry) -> None:
        """Send a notebook's build, or if there is none yet, let this worker make it for all."""
        builder, _ = self._notebook_builders.get(entry.program, (worker, entry))
        if builder != worker:
            future = self._running[builder]
            while not future.done() and self._slots.get(builder) in self._client.nthreads():
                sleep(TICK)
            self._fetch_notebook_builds(builder)
        address = self._slots.get(worker)
        folder = workspace.folder_of(self._setup.copies, entry)
        if not workspace.is_made(folder):
            self._notebook_builders[entry.program] = worker, entry
        elif address and folder.name not in self._delivered[address]:
            self._call(address, remote.take_notebook_build, entry, copies.pack(folder))
            self._delivered[address].add(folder.name)

    def _fetch_notebook_builds(self, worker: Hashable) -> None:
        """Fetch the notebooks that a worker's job has built. If that fails, the job is lost."""
        built = [entry for builder, entry in self._notebook_builders.values() if builder == worker]
        for entry in built:
            del self._notebook_builders[entry.program]
            address = self._slots.get(worker)
            try:
                packed = address and self._call(address, remote.notebook_build, entry)
            except OSError:
                self._forget(address or "")
                continue
            if address and packed:
                folder = workspace.folder_of(self._setup.copies, entry)
                workspace.make_once(folder, partial(copies.unpack, packed, folder))
                self._delivered[address].add(folder.name)

    def _result(self, worker: Hashable, future: "Future[Result[Any]]") -> Result[Any] | None:
        """The result of a job that has ended, or None if its worker was lost."""
        from distributed import KilledWorker

        error = future.exception() if future.status == "error" else None
        if error and not isinstance(error, KilledWorker):
            raise ArenaError(f"the worker at {self._slots.get(worker)} failed: {error}")
        if future.status == "finished" and worker in self._slots:
            with suppress(TimeoutError):  # it has died with the result
                return future.result(timeout=5)
        future.cancel()
        # Should it come back, it gets new processes: none may see a deck twice.
        self._forget(self._slots.get(worker, ""))
        return None

    def _forget(self, address: str) -> None:
        self._delivered.pop(address, None)
        self._slots = {slot: at for slot, at in self._slots.items() if at != address}

    def _update_workers(self) -> None:
        try:
            if self._client.status != "running":
                raise OSError(self._client.status)
            # Not scheduler_info, which may answer from a cache that lists too few.
            present: dict[str, int] = self._client.nthreads()
        except OSError:
            raise ArenaError(
                "the Dask scheduler has gone. Run the same command to go on."
            ) from None
        self._updated_at = monotonic()
        for address in self._delivered.keys() - present.keys():
            self._forget(address)
        for address in present.keys() - self._delivered.keys() - self._refused.keys():
            with suppress(OSError):
                self._admit(address, present[address])
        if present and present.keys() <= self._refused.keys():
            raise ArenaError("no worker can be used.\n" + "\n".join(self._refused.values()))
        if not self._slots and not self._waiting:
            self._note("Waiting for workers to join the cluster.")
        self._waiting = not self._slots

    def _admit(self, address: str, threads: int) -> None:
        known = self._client.scheduler_info(n_workers=-1).get("workers", {})
        name = f"{known[address]['name']} ({address})" if address in known else address
        why = self._why_incompatible(address) or self._why_unsafe(address, name)
        if why:
            self._refused[address] = f"Worker {name} is refused: {why}."
            self._note(self._refused[address])
        else:
            log.info("worker %s has joined", name)
            self._delivered[address] = set()
            self._slots |= {secrets.token_hex(8): address for _ in range(threads)}

    def _why_incompatible(self, address: str) -> str | None:
        def version() -> str:  # nested, so that it is sent as code and needs no arena there
            try:
                return str(__import__("arena").__version__)
            except (ImportError, AttributeError):
                return "none"

        # Python is asked first, by a function of its own library: our bytecode would crash another.
        python = self._call(address, get_python_version)
        if python != get_python_version():
            return f"its Python is {python}, not {get_python_version()}"
        arena = self._call(address, version)
        if arena != __version__:
            return f"its version of the arena is {arena}, not {__version__}"
        return None

    def _why_unsafe(self, address: str, name: str) -> str | None:
        """Why a worker without a sandbox is refused. If none is required, it only warns."""
        mode = self._setup.sandbox
        obstacle = None if mode == "off" else self._call(address, sandbox.obstacle)
        if obstacle and mode == "required":
            return f"the sandbox is required, but {obstacle}"
        if obstacle:
            self._note(f"Worker {name} runs bots without a sandbox, because {obstacle}.")
        return None

    def _call(self, address: str, function: Callable[..., Any], *arguments: object) -> Any:
        return self._client.run(function, *arguments, workers=[address])[address]
