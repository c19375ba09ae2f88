"""The queue of uploads that wait for their verdicts."""

import logging
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

from arena.hosting.limiting.machine import cores
from arena.ladder.registry import uploads
from arena.ladder.registry.registry import Registry
from arena.ladder.registry.snapshot import Version
from arena.ladder.service.check import CheckResult, Postponed, Terms, examine
from arena.ladder.service.children import Child

SLOW = 5.0  # seconds after which a check no longer keeps another from starting
_PAUSE = 10.0  # before a check that the machine failed is tried again
_FAILED = "FAIL  it could not be checked: that took too long, or needed too much memory."
log = logging.getLogger("arena")


class CheckQueue:
    """Several checks run at once, but each entrant's one at a time, so that the last one plays."""

    def __init__(self, folder: Path, registry: Registry, terms: Terms) -> None:
        self.checking: dict[int, float] = {}  # since when, by the version's id
        self._folder = folder
        self._registry = registry
        self._terms = terms
        self._quick_ones = max(cores(), 2)
        self._woken = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()

    def wake(self) -> None:
        self._woken.set()

    def _watch(self) -> None:
        while True:
            self._woken.clear()
            try:
                self._start_checks()
            except (sqlite3.Error, OSError) as error:
                log.warning("The queue of uploads cannot be read: %s", error)
            self._woken.wait(0.5)

    def _start_checks(self) -> None:
        under_way = (
            self.checking.copy()
        )  # before the snapshot, or one that just ended would look new
        snapshot, heard = self._registry.snapshot(), set[int]()
        for version in snapshot.queue if uploads.has_room(self._folder) else ():
            if version.entrant not in heard and version.id not in under_way and self._has_a_place():
                self.checking[version.id] = time.monotonic()
                arguments = version, snapshot.entrants[version.entrant].key
                threading.Thread(target=self._check, args=arguments, daemon=True).start()
            heard.add(version.entrant)

    def _has_a_place(self) -> bool:
        ages = [time.monotonic() - since for since in self.checking.copy().values()]
        quick = sum(age < SLOW for age in ages)
        return quick < self._quick_ones and len(ages) < 4 * self._quick_ones

    def _check(self, version: Version, name: str) -> None:
        limits, file = self._terms.setup.limits, uploads.path_of(self._folder, version)
        # Its packages are chosen and installed, it is built, and it is asked some hundred moves.
        patience = 3 * limits.build + 5 * limits.startup + 100 * limits.move + 120
        try:
            with closing(Child(examine, file, name, self._terms)) as child:
                verdict = child.result(patience) or CheckResult(_FAILED)
            if isinstance(verdict, Postponed):
                raise OSError(verdict.why)
            self._registry.versions.judge(version, *verdict)
        except (sqlite3.Error, OSError) as error:
            log.warning("Upload %d will be checked again: %s", version.id, error)
            time.sleep(_PAUSE)
        finally:
            del self.checking[version.id]
            self.wake()
