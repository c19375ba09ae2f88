"""What runs on a Dask worker."""

import threading
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.hosting.entry import Entry
from arena.hosting.host import Host
from arena.hosting.setup import Setup
from arena.hosting.starting import packages
from arena.submissions import copies
from arena.workers.jobs import Job, Result, perform

_IDLE = 10.0  # seconds without a job after which a worker ends its bots: the arena may be dead

_hosts: dict[Hashable, tuple[Host, threading.Timer]] = {}  # those that wait for a job
_ended: set[Hashable] = set()


def _copies(dask_worker: Any) -> Path:
    return Path(dask_worker.local_directory).resolve() / "arena-bots"


def has_files(digest: str, dask_worker: Any) -> bool:
    return (_copies(dask_worker) / digest).exists()


def take_files(digest: str, packed: bytes, dask_worker: Any) -> None:
    copies.unpack(packed, _copies(dask_worker) / digest)


def take_lock(entry: Entry, lock: packages.Lock, dask_worker: Any) -> None:
    packages.write_lock(packages.lock_file(_copies(dask_worker), entry), lock)


def work(slot: Hashable, setup: Setup, job: Job[Any]) -> Result[Any]:
    from distributed import get_worker

    waiting = _hosts.pop(slot, None)
    if waiting:
        host, timer = waiting
        timer.cancel()
    else:
        copies = _copies(get_worker())
        host = Host(replace(setup, copies=copies, private=(copies,)))
    try:
        return perform(job, host)
    finally:
        timer = threading.Timer(0 if slot in _ended else _IDLE, _release, [slot])
        timer.daemon = True
        _hosts[slot] = (host, timer)
        timer.start()


def _release(slot: Hashable) -> None:
    waiting = _hosts.pop(slot, None)
    if waiting:
        waiting[1].cancel()
        waiting[0].close()


def close(slots: list[Hashable]) -> None:
    _ended.update(slots)
    for slot in slots:
        _release(slot)
