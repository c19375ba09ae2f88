"""Keeping a ladder's folder bounded, in a sweep every few seconds.

The unpacked copies, builds and packages in `bots/` can be made again from the uploads, so those
of versions that are not in use are deleted. An entrant's uploads, logs and challenges cannot be,
and are deleted only to keep within the quota that `ladder.storage` sets.
"""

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
_MEASURE_EVERY = 60  # sweeps, for an idle entrant, whose logs grow with no change in the registry
_CHALLENGES_SHARE = 0.25  # of the quota, which challenges may take however large the uploads are
_MADE_ROOM = "Its version made room for later uploads, to keep within the ladder's storage."
_MADE_FROM_NOTEBOOK = re.compile(r"notebook_*\.py")  # the script that a stored version may run


class Storage:
    """Knows which versions in use lack their files, and sweeps."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._copies = context.setup.copies
        self._last_seen: RegistrySnapshot | None = None
        self._in_use: dict[int, Entry] = {}  # by the version's id
        self._missing: set[int] = set()
        # A version that was in use since the last sweep may still be in some task's plan.
        self._lately_in_use: dict[str, Entry] = {}  # by program
        self._last_deletion: object = None  # what it went by, so that it is not done in vain
        self._sweep_at = 0.0
        self._sweeps = 0
        self._to_measure = set(context.snapshot.entrants)  # ids of those whose files may have grown

    @property
    def is_overdue(self) -> bool:
        """Whether a sweep has been due for long."""
        return self._context.clock() > self._sweep_at + _OVERDUE

    def missing(self, snapshot: RegistrySnapshot, being_made: Container[int]) -> frozenset[int]:
        """The ids of the versions in use whose files are not whole."""
        if snapshot is not self._last_seen:
            self._last_seen = snapshot
            versions = (snapshot.versions[id] for id in snapshot.versions_in_use)
            self._in_use = {version.id: version.entry for version in versions if version.entry}
            self._lately_in_use |= _by_program(self._in_use.values())
            self._missing = set(self._in_use)  # so that all are looked for again
            self._to_measure |= _busy_entrants(snapshot)
        self._missing = {
            id
            for id in self._missing
            if id in being_made or not (self._copies / self._in_use[id].digest).exists()
        }
        return frozenset(self._missing)

    def sweep(self, in_jobs: Iterable[Entry], checks_ended: int) -> None:
        """Delete what nothing needs, if that is due. No check may be under way."""
        context = self._context
        if context.clock() < self._sweep_at:
            return
        self._sweep_at = context.clock() + SWEEP_EVERY
        self._sweeps += 1

        yardsticks = (mark.yardstick for mark in context.config.marks)
        needed = self._lately_in_use | _by_program([*in_jobs, *yardsticks])
        self._lately_in_use = _by_program(self._in_use.values())
        situation = set(needed), checks_ended, context.snapshot
        if situation != self._last_deletion:
            self._delete_copies_except(needed.values())
            self._last_deletion = situation

        for entrant in context.snapshot.entrants.values():
            has_turn = (self._sweeps - entrant.id) % _MEASURE_EVERY == 0
            if not entrant.house and (has_turn or entrant.id in self._to_measure):
                _EntrantFiles(context, entrant).fit_in_quota()
        self._to_measure = _busy_entrants(context.snapshot)

    def _delete_copies_except(self, entries: Iterable[Entry]) -> None:
        """Delete all other copies and builds that can be made again, but no list of packages."""
        needed = {folder.name for entry in entries for folder in folders_of(self._copies, entry)}
        versions = (one for one in self._context.snapshot.versions.values() if not one.discarded)
        kept = (_irreplaceable(self._copies, version) for version in versions)
        needed |= {folder.name for folder in kept if folder}
        for path in list(self._copies.glob("*")):
            if path.suffix == ".json" or path.name.removesuffix(".state") in needed:
                continue
            if path.is_dir():  # under another name, so that a kill leaves no half of it
                workspace.remove(path.rename(self._copies / f"dropped-{secrets.token_hex(8)}"))
            else:
                path.unlink()


class _EntrantFiles:
    """What counts against one entrant's quota: uploads, trained notebooks, logs and challenges."""

    def __init__(self, context: ServiceContext, entrant: Entrant) -> None:
        self._context = context
        self._registry = context.registry
        self._entrant = entrant

    def fit_in_quota(self) -> None:
        """Delete until the files fit. What is missed least goes first."""
        quota = self._context.config.ladder.storage
        not_rejected = (one for one in self._versions() if one.status is not Status.REJECTED)
        for_challenges = max(quota - self._size_of(not_rejected), _CHALLENGES_SHARE * quota)
        for_versions = quota - shrink_challenges(self._challenge_folders(), for_challenges)
        if self._discard_versions(for_versions) <= for_versions:
            return

        # The versions that are left are in use. Their logs go, then ended challenges, and last
        # the versions that only the entrant's own open challenges need.
        for version in self._versions():
            for log in self._logs_of(version):
                cut_log(log)
        for_challenges = quota - self._size_of(self._versions())
        for_versions = quota - shrink_challenges(self._challenge_folders(), for_challenges)
        open_challenges = self._registry.snapshot().open_challenges.values()
        own = [one for one in open_challenges if one.entrant == self._entrant.id]
        self._discard_versions(for_versions, may_end=own)

    def _discard_versions(self, room: int, may_end: Sequence[Challenge] = ()) -> int:
        """Delete versions until the rest fit in `room` bytes, and return what those take.

        A version in use stays, unless only the challenges in `may_end` need it.
        """
        snapshot = self._registry.snapshot()
        if may_end:
            others = {id: one for id, one in snapshot.open_challenges.items() if one not in may_end}
            snapshot = replace(snapshot, open_challenges=others)
        in_use = snapshot.versions_in_use | finals.versions_put_aside(self._context.folder)
        versions = self._versions()
        sizes = {version.id: self._size_of([version]) for version in versions}
        logs = {version.id: self._logs_of(version) for version in versions}
        for version in over_quota(versions, sizes, in_use, room):
            for challenge in may_end:
                if version.id in (challenge.version, challenge.against):
                    self._registry.challenges.finish(challenge.id, {"error": _MADE_ROOM})
            if self._registry.versions.discard(version):
                del sizes[version.id]
                own_logs = logs.pop(version.id)
                # The same files, uploaded again, have the same logs.
                for log in set(own_logs).difference(*logs.values()):
                    log.unlink()
        return sum(sizes.values())

    def _versions(self) -> list[Version]:
        """Those that still have their upload, the oldest first."""
        versions = self._registry.snapshot().versions_of(self._entrant)
        return [version for version in versions if not version.discarded]

    def _size_of(self, versions: Iterable[Version]) -> int:
        """The bytes of their uploads, logs and trained notebooks."""
        total = 0
        for version in versions:
            folder = _irreplaceable(self._context.setup.copies, version)
            logs = sum(log.stat().st_size for log in self._logs_of(version))
            total += version.size + logs + (_size(folder) if folder else 0)
        return total

    def _challenge_folders(self) -> list[Path]:
        """The oldest comes first. Only the last may be of an open challenge."""
        latest = self._registry.challenges.latest(self._entrant)
        folders = (challenge_folder(self._context.folder, one.id) for one in reversed(latest))
        return [folder for folder in folders if folder.exists()]

    def _logs_of(self, version: Version) -> list[Path]:
        entry = version.entry
        if not entry:
            return []
        folders = self._context.folder, self._context.folder / mark_sheet.FOLDER
        logs = [bot_log(folder, entry.name, entry.version) for folder in folders]
        with_steps = [path for log in logs for path in (log, log.with_suffix(".steps"))]
        return [path for path in with_steps if path.exists()]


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


def _irreplaceable(copies: Path, version: Version) -> Path | None:
    """The folder of a notebook's version that its upload would not give a second time."""
    entry = version.entry
    if entry and commands.is_notebook(entry.command):  # its training may come out otherwise
        return workspace.folder_of(copies, entry)
    if entry and entry.identity and _MADE_FROM_NOTEBOOK.fullmatch(entry.command[0]):
        return copies / entry.digest
    return None


def _busy_entrants(snapshot: RegistrySnapshot) -> set[int]:
    """The ids of those who have a version in a check, or on either side of a challenge."""
    versions = [version.id for version in snapshot.queue]
    for challenge in snapshot.open_challenges.values():
        versions += challenge.version, challenge.against
    return {snapshot.versions[id].entrant for id in versions}


def _size(folder: Path) -> int:
    return sum(size for _, size in workspace.sizes(folder))


def _by_program(entries: Iterable[Entry]) -> dict[str, Entry]:
    return {entry.program: entry for entry in entries}
