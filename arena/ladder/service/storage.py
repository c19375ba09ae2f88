"""Keeping the folder bounded: uploads stay within a quota, and what can be made again goes."""

import re
import secrets
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path

from arena.ladder import finals, mark_sheet
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot, Status, Version
from arena.ladder.service.context import ServiceContext
from arena.players.entry import Entry
from arena.players.hosting import commands, workspace
from arena.players.hosting.spawner import folders_of
from arena.tournament.results.logs import bot_log

SWEEP_EVERY = 5.0  # seconds
_OVERDUE = 30.0  # seconds for which checks may put a sweep off
_DROPPED = "dropped-"
_MADE_FROM_NOTEBOOK = re.compile(r"notebook_*\.py")  # the script that a stored version may run


def over_quota(
    oldest_first: Sequence[Version], sizes: Mapping[int, int], in_use: Container[int], quota: int
) -> list[Version]:
    """The versions of one entrant that must go: the rejected ones first, and then the oldest.

    The newest always stays. `sizes` has bytes by id.
    """
    excess = sum(sizes.values()) - quota
    spare = [version for version in oldest_first[:-1] if version.id not in in_use]
    chosen = []
    for version in sorted(spare, key=lambda version: version.status is not Status.REJECTED):
        if excess <= 0:
            break
        chosen.append(version)
        excess -= sizes[version.id]
    return chosen


class Storage:
    """Knows which versions lack their files, and deletes the files that none needs."""

    def __init__(self, context: ServiceContext, copies: Path) -> None:
        self._context = context
        self._copies = copies
        self._followed: RegistrySnapshot | None = None
        self._in_use: dict[int, Entry] = {}  # by the version's id
        self._absent: set[int] = set()
        # A version that was in use since the last sweep may still be in some task's plan.
        self._lately_in_use: dict[str, Entry] = {}  # by program
        self._swept: tuple[set[str], int] | None = None  # what was kept, and after how many checks
        self._sweep_at = 0.0
        self._measured: dict[int, int] = {}  # by entrant: its verdicts when last measured

    @property
    def is_overdue(self) -> bool:
        """Whether a sweep has been due for long."""
        return self._context.clock() > self._sweep_at + _OVERDUE

    def missing(self, snapshot: RegistrySnapshot, being_made: Container[int]) -> frozenset[int]:
        """The ids of the versions in use whose files are not whole."""
        if snapshot is not self._followed:
            self._followed = snapshot
            versions = (snapshot.versions[id] for id in snapshot.versions_in_use)
            self._in_use = {version.id: version.entry for version in versions if version.entry}
            self._lately_in_use |= _by_program(self._in_use.values())
            self._absent = set(self._in_use)
        self._absent = {
            id
            for id in self._absent
            if id in being_made or not (self._copies / self._in_use[id].digest).exists()
        }
        return frozenset(self._absent)

    def sweep(self, busy: Iterable[Entry], checks_ended: int) -> None:
        """Drop what nothing needs, if that is due. No check may be under way."""
        context = self._context
        if context.clock() < self._sweep_at:
            return
        self._sweep_at = context.clock() + SWEEP_EVERY
        yardsticks = (mark.yardstick for mark in context.config.marks)
        needed = self._lately_in_use | _by_program([*busy, *yardsticks])
        self._lately_in_use = _by_program(self._in_use.values())
        if self._swept != (set(needed), checks_ended):
            self._drop_all_but(needed.values())
            self._swept = set(needed), checks_ended
        for entrant in context.snapshot.entrants.values():
            self._hold_to_quota(entrant)

    def _drop_all_but(self, entries: Iterable[Entry]) -> None:
        """Delete all other copies and builds that can be made again, but no list of packages."""
        needed = {folder.name for entry in entries for folder in folders_of(self._copies, entry)}
        versions = self._context.snapshot.versions.values()
        kept = (self._irreplaceable(version) for version in versions if not version.discarded)
        needed |= {folder.name for folder in kept if folder}
        for path in list(self._copies.glob("*")):
            if path.suffix == ".json" or path.name.removesuffix(".state") in needed:
                continue
            if path.is_dir():  # under another name, so that a kill leaves no half of it
                workspace.remove(path.rename(self._copies / f"{_DROPPED}{secrets.token_hex(8)}"))
            else:
                path.unlink()

    def _irreplaceable(self, version: Version) -> Path | None:
        """The folder of a notebook's version that its upload would not give a second time."""
        entry = version.entry
        if entry and commands.is_notebook(entry.command):  # it may train otherwise
            return workspace.folder_of(self._copies, entry)
        if entry and entry.identity and _MADE_FROM_NOTEBOOK.fullmatch(entry.command[0]):
            return self._copies / entry.digest
        return None

    def _hold_to_quota(self, entrant: Entrant) -> None:
        """Discard uploads until the entrant's fit in the config's `storage`."""
        context = self._context
        snapshot = context.snapshot
        versions = snapshot.versions_of(entrant)
        judged = sum(version.status is not Status.QUEUED for version in versions)
        if entrant.house or self._measured.get(entrant.id, 0) == judged:
            return
        kept = [version for version in versions if not version.discarded]
        logs = {version.id: self._logs_of(version) for version in kept}
        sizes = {one.id: one.size + sum(log.stat().st_size for log in logs[one.id]) for one in kept}
        for version in kept:
            folder = self._irreplaceable(version)
            sizes[version.id] += sum(size for _, size in workspace.sizes(folder)) if folder else 0
        quota = context.config.ladder.storage
        in_use = snapshot.versions_in_use | finals.versions_put_aside(context.folder)
        for version in over_quota(kept, sizes, in_use, quota):
            if context.registry.versions.discard(version):
                self._swept = None
                own_logs = logs.pop(version.id)
                # The same files, uploaded again, have the same logs.
                for log in set(own_logs).difference(*logs.values()):
                    log.unlink()
        self._measured[entrant.id] = judged

    def _logs_of(self, version: Version) -> list[Path]:
        entry = version.entry
        if not entry:
            return []
        folders = self._context.folder, self._context.folder / mark_sheet.FOLDER
        logs = [bot_log(folder, entry.name, entry.version) for folder in folders]
        with_steps = [path for log in logs for path in (log, log.with_suffix(".steps"))]
        return [path for path in with_steps if path.exists()]


def _by_program(entries: Iterable[Entry]) -> dict[str, Entry]:
    return {entry.program: entry for entry in entries}
