"""Versions: uploads, their verdicts, and which one of an entrant's plays."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import BinaryIO

from arena.errors import ConfigError
from arena.ladder.registry import admission, uploads
from arena.ladder.registry.challenges import Challenges
from arena.ladder.registry.database import Database
from arena.ladder.registry.snapshot import Entrant, Person, Status, Version
from arena.players.entry import Entry
from arena.tournament.config.ladder import Quota


class Versions:
    def __init__(self, database: Database, challenges: Challenges) -> None:
        self._database = database
        self._challenges = challenges

    def add(
        self,
        entrant: Entrant,
        file: str,
        content: BinaryIO,
        quota: Quota,
        *,
        arrived: float | None = None,
        uploader: Person | None = None,
        practice: bool = False,
    ) -> int:
        """Store and queue an upload, and return its id. It is in time if `arrived` is."""
        database = self._database
        arrived = database.clock() if arrived is None else arrived
        # The file is written first, so that nobody waits for the registry meanwhile.
        with uploads.staged(database.folder, file, content) as staged:
            size = staged.stat().st_size
            with database.transaction() as snapshot:
                if not practice:
                    admission.check_open(
                        snapshot, arrived, f"{file} came later, and was not taken."
                    )
                admission.check_upload_quota(snapshot, entrant, quota)
                version = self._insert(
                    entrant.id,
                    file=file,
                    uploaded=arrived,
                    uploader=uploader and uploader.id,
                    size=size,
                    practice=practice,
                    will_play=not practice,
                )
                uploads.keep(database.folder, version, staged)
        return version

    def judge(
        self, version: Version, reason: str, entry: Entry | None, counted: bool = True
    ) -> None:
        """Give the verdict: accepted with an entry, and rejected without.

        An accepted version plays, unless its entrant has chosen otherwise since uploading it.
        A practice version challenges the one that plays.
        """
        with self._database.transaction() as snapshot:
            version = snapshot.versions[version.id]
            if version.status is not Status.QUEUED:
                return
            self._set_verdict(version.id, reason, entry)
            self._database.update("versions", version.id, will_play=False, counted=counted)
            playing = snapshot.entrants[version.entrant].active
            if entry and version.will_play:
                self._cancel_pending_activations(version.entrant, before=version.id)
                self._set_active(version.entrant, version.id)
            elif entry and version.practice and playing:
                self._challenges.add_for_practice(version, playing)

    def renew(self, version: Version, reason: str, entry: Entry) -> None:
        """Replace an accepted version's entry, after the arena is upgraded. It is rated anew."""
        with self._database.transaction():
            self._set_verdict(version.id, reason, entry)

    def activate(self, version: Version) -> None:
        """Make this version play. Uploads that are still being checked will not replace it."""
        with self._database.transaction() as snapshot:
            admission.check_activation(snapshot, snapshot.versions[version.id])
            self._cancel_pending_activations(version.entrant)
            self._set_active(version.entrant, version.id)

    def withdraw(self, entrant: Entrant) -> None:
        """Stop playing, until the entrant uploads or activates a version."""
        with self._database.transaction() as snapshot:
            admission.check_open(snapshot)
            self._cancel_pending_activations(entrant.id)
            self._database.update("entrants", entrant.id, active=None, withdrawn=True)

    def discard(self, version: Version) -> bool:
        """Delete a version's file to free disk space. Return False, and keep it, if in use."""
        with self._database.transaction() as snapshot:
            if version.id in snapshot.versions_in_use:
                return False
            self._database.update("versions", version.id, discarded=True)
        uploads.delete(self._database.folder, version.id)
        return True

    def bench(self, entry: Entry, why: str) -> None:
        """Bench the versions with this entry. If one is active, the last one before it plays."""
        with self._database.transaction() as snapshot:
            entrant = snapshot.by_key[entry.name]
            benched_ids = set()
            fallbacks = {}  # when each was last activated, by id
            for version in snapshot.versions_of(entrant):
                if version.entry and version.entry.version == entry.version:
                    benched_ids.add(version.id)
                    self._database.update("versions", version.id, benched=why)
                elif version.activated is not None and not (version.benched or version.discarded):
                    fallbacks[version.id] = version.activated
            if entrant.active in benched_ids:
                previous = max(fallbacks, key=lambda id: (fallbacks[id], id), default=None)
                active = None if entrant.house else previous
                self._database.update("entrants", entrant.id, active=active)

    def set_house_bots(self, house: Sequence[Entry]) -> None:
        """Make these the config's bots that play, and no others."""
        with self._database.transaction() as snapshot:
            for entry in house:
                self._set_house_bot(entry)
            wanted = {entry.name for entry in house}
            for entrant in snapshot.entrants.values():
                if entrant.house and entrant.active and entrant.key not in wanted:
                    self._database.update("entrants", entrant.id, active=None)

    def _set_house_bot(self, entry: Entry) -> None:
        snapshot = self._database.snapshot()
        name = entry.name
        known = snapshot.by_key.get(name) or snapshot.by_name.get(name)
        if not known:
            entrant = self._database.insert("entrants", key=name, name=name, house=True)
        elif not known.house:
            raise ConfigError(f'an entrant is called "{name}". Give that bot another name.')
        elif known.active and snapshot.versions[known.active].entry == entry:
            return
        else:
            entrant = known.id
        version = self._insert(entrant, file="", uploaded=self._database.clock())
        self._set_verdict(version, "", entry)
        self._set_active(entrant, version)

    def _insert(self, entrant: int, **columns: object) -> int:
        ((earlier,),) = self._database.query(
            "SELECT count(*) FROM versions WHERE entrant = ?", entrant
        )
        return self._database.insert(
            "versions", entrant=entrant, number=earlier + 1, status=Status.QUEUED, **columns
        )

    def _set_verdict(self, version: int, reason: str, entry: Entry | None) -> None:
        status = Status.ACCEPTED if entry else Status.REJECTED
        text = json.dumps(asdict(entry)) if entry else None
        self._database.update("versions", version, status=status, reason=reason, entry=text)

    def _set_active(self, entrant: int, version: int) -> None:
        self._database.update("versions", version, benched="", activated=self._database.clock())
        self._database.update("entrants", entrant, active=version, withdrawn=False)

    def _cancel_pending_activations(self, entrant: int, before: float = float("inf")) -> None:
        """Keep queued uploads with ids below `before` from playing once they are accepted."""
        sql = "UPDATE versions SET will_play = 0 WHERE will_play AND entrant = ? AND id < ?"
        self._database.execute(sql, entrant, before)
