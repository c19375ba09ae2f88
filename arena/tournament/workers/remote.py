"""What runs on a Dask worker."""

import threading
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.players.entry import Entry, Setup
from arena.players.hosting import installing, workspace
from arena.players.hosting.host import Host
from arena.players.submissions import copies
from arena.tournament.workers.jobs import Job, Result, perform

_IDLE = 10.0  # seconds without a job after which a worker ends its bots: the arena may be dead

# A slot is the arena's name for one thread. Between its jobs, a timer runs that closes its host.
_hosts: dict[Hashable, tuple[Host, threading.Timer]] = {}
_closed_slots: set[Hashable] = set()


def _copies(dask_worker: Any) -> Path:
    return Path(dask_worker.local_directory).resolve() / "arena-bots"


def has_files(digest: str, dask_worker: Any) -> bool:
    return (_copies(dask_worker) / digest).exists()


def take_files(digest: str, packed: bytes, dask_worker: Any) -> None:
    copies.unpack(packed, _copies(dask_worker) / digest)


def notebook_build(entry: Entry, dask_worker: Any) -> bytes | None:
    """A notebook's build, packed, if the worker has made it."""
    folder = workspace.folder_of(_copies(dask_worker), entry)
    return copies.pack(folder) if workspace.is_made(folder) else None


def take_notebook_build(entry: Entry, packed: bytes, dask_worker: Any) -> None:
    folder = workspace.folder_of(_copies(dask_worker), entry)
    workspace.remove(folder)  # of another tournament
    workspace.make_once(folder, lambda: copies.unpack(packed, folder))


def take_lock(entry: Entry, lock: installing.Lock, dask_worker: Any) -> None:
    installing.write_lock(installing.lock_file(_copies(dask_worker), entry), lock)


def work(slot: Hashable, setup: Setup, job: Job[Any]) -> Result[Any]:
    """Do a job on the slot's host, which keeps its bots running from one job to the next."""
    from distributed import get_worker

    waiting = _hosts.pop(slot, None)
    if waiting:
        host, timer = waiting
        timer.cancel()
    else:
        copies = _copies(get_worker())
        host = Host(replace(setup, copies=copies, private=(copies,)))
    try:
        result = perform(job, host)
    finally:
        timer = threading.Timer(0 if slot in _closed_slots else _IDLE, _release, [slot])
        timer.daemon = True
        _hosts[slot] = (host, timer)
        timer.start()
    if result.memory_ran_out_twice:  # other threads played on, and their bots may have taken it
        raise ArenaError(
            f"its machine ran out of memory twice while it ran {job.title}, and no fault counts. "
            "Give it fewer threads, or lower `limits.memory`. The games so far are stored."
        )
    return result


def _release(slot: Hashable) -> None:
    waiting = _hosts.pop(slot, None)
    if waiting:
        host, timer = waiting
        timer.cancel()
        host.close()


def close(slots: list[Hashable]) -> None:
    _closed_slots.update(slots)
    for slot in slots:
        _release(slot)
