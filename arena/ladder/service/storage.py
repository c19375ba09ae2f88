"""Keeping the folder bounded: entrants stay within a quota, and what can be made again goes."""

import re
import secrets
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from arena.ladder import finals, mark_sheet
from arena.ladder.registry.snapshot import Challenge, Entrant, RegistrySnapshot, Status, Version
from arena.ladder.service.context import ServiceContext
from arena.ladder.status import challenge_folder
from arena.players.entry import Entry
from arena.players.hosting import commands, workspace
from arena.players.hosting.spawner import folders_of
from arena.tournament.results.logs import bot_log, cut_log

SWEEP_EVERY = 5.0  # seconds
_OVERDUE = 30.0  # seconds for which checks may put a sweep off
_MEASURE_ALL_IN = 60  # sweeps, since logs grow without any change in the registry
_CHALLENGES_SHARE = 0.25  # of the quota, which challenges may take however large the uploads are
_MADE_ROOM = "Its version made room for later uploads, to keep within the ladder's storage."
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


def shrink_challenges(oldest_first: Sequence[Path], room: float) -> int:
    """Fit challenges' folders in `room` bytes, and return what they then take.

    Their logs are cut first, and then the oldest folders go. The newest always stays.
    """
    taken = sum(map(_size, oldest_first))
    for log in (log for folder in oldest_first for log in folder.glob("logs/versions/*")):
        if taken > room:
            taken -= cut_log(log)
    for folder in oldest_first[:-1]:
        if taken > room:
            taken -= _size(folder)
            workspace.remove(folder)
    return taken


class Storage:
    """Knows which versions lack their files, and deletes the files that none needs."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._copies = context.setup.copies
        self._followed: RegistrySnapshot | None = None
        self._in_use: dict[int, Entry] = {}  # by the version's id
        self._absent: set[int] = set()
        # A version that was in use since the last sweep may still be in some task's plan.
        self._lately_in_use: dict[str, Entry] = {}  # by program
        self._swept: tuple[set[str], int] | None = None  # what was kept, and after how many checks
        self._sweep_at = 0.0
        self._sweeps = 0
        self._unmeasured = set(context.snapshot.entrants)  # whose files may have changed since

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
            self._unmeasured |= _entrants_at_work(snapshot)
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
        self._sweeps += 1
        for entrant in context.snapshot.entrants.values():
            has_turn = (self._sweeps - entrant.id) % _MEASURE_ALL_IN == 0
            if not entrant.house and (has_turn or entrant.id in self._unmeasured):
                self._hold_to_quota(entrant)
        self._unmeasured = _entrants_at_work(context.snapshot)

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
        """Delete from the entrant's challenges, uploads and logs until they fit in `storage`."""
        quota = self._context.config.ladder.storage
        challenges = self._challenges_of(entrant)
        sizes = self._sizes(self._kept(entrant))
        valued = (one for one in self._kept(entrant) if one.status is not Status.REJECTED)
        room = max(quota - sum(sizes[one.id] for one in valued), _CHALLENGES_SHARE * quota)
        taken = shrink_challenges(challenges, room)
        if self._discard(entrant, quota - taken) <= quota - taken:
            return
        # What is left is in use. Logs give way, then ended challenges, and then open ones.
        kept = self._kept(entrant)
        for log in (log for version in kept for log in self._logs_of(version)):
            cut_log(log)
        room = quota - sum(self._sizes(kept).values())
        taken = shrink_challenges(self._challenges_of(entrant), room)
        open_challenges = self._context.registry.snapshot().open_challenges.values()
        own = [challenge for challenge in open_challenges if challenge.entrant == entrant.id]
        self._discard(entrant, quota - taken, own)

    def _discard(self, entrant: Entrant, room: int, may_end: Sequence[Challenge] = ()) -> int:
        """Delete versions until the rest fit in `room` bytes, and return what those take.

        A version in use stays, unless only the challenges in `may_end` need it.
        """
        registry = self._context.registry
        snapshot = registry.snapshot()
        if may_end:
            others = {id: one for id, one in snapshot.open_challenges.items() if one not in may_end}
            snapshot = replace(snapshot, open_challenges=others)
        in_use = snapshot.versions_in_use | finals.versions_put_aside(self._context.folder)
        kept = self._kept(entrant)
        sizes = self._sizes(kept)
        logs = {version.id: self._logs_of(version) for version in kept}
        for version in over_quota(kept, sizes, in_use, room):
            for challenge in may_end:
                if version.id in (challenge.version, challenge.against):
                    registry.challenges.finish(challenge.id, {"error": _MADE_ROOM})
            if registry.versions.discard(version):
                self._swept = None
                del sizes[version.id]
                own_logs = logs.pop(version.id)
                # The same files, uploaded again, have the same logs.
                for log in set(own_logs).difference(*logs.values()):
                    log.unlink()
        return sum(sizes.values())

    def _kept(self, entrant: Entrant) -> list[Version]:
        versions = self._context.registry.snapshot().versions_of(entrant)
        return [version for version in versions if not version.discarded]

    def _sizes(self, versions: Iterable[Version]) -> dict[int, int]:
        """The bytes of each one's upload, logs and trained notebook, by its id."""
        sizes = {}
        for version in versions:
            folder = self._irreplaceable(version)
            logs = sum(log.stat().st_size for log in self._logs_of(version))
            sizes[version.id] = version.size + logs + (_size(folder) if folder else 0)
        return sizes

    def _challenges_of(self, entrant: Entrant) -> list[Path]:
        """The folders of the entrant's challenges, the oldest first. Only the last may be open."""
        context = self._context
        latest = context.registry.challenges.latest(entrant)
        folders = (challenge_folder(context.folder, one.id) for one in latest)
        return [folder for folder in folders if folder.exists()][::-1]

    def _logs_of(self, version: Version) -> list[Path]:
        entry = version.entry
        if not entry:
            return []
        folders = self._context.folder, self._context.folder / mark_sheet.FOLDER
        logs = [bot_log(folder, entry.name, entry.version) for folder in folders]
        with_steps = [path for log in logs for path in (log, log.with_suffix(".steps"))]
        return [path for path in with_steps if path.exists()]


def _entrants_at_work(snapshot: RegistrySnapshot) -> set[int]:
    """The ids of those who have a version in a check, or on either side of a challenge."""
    versions = [version.id for version in snapshot.queue]
    for challenge in snapshot.open_challenges.values():
        versions += challenge.version, challenge.against
    return {snapshot.versions[id].entrant for id in versions}


def _size(folder: Path) -> int:
    return sum(size for _, size in workspace.sizes(folder))


def _by_program(entries: Iterable[Entry]) -> dict[str, Entry]:
    return {entry.program: entry for entry in entries}
