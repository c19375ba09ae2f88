"""Versions: uploads, their verdicts, and which one of an entrant's plays."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import BinaryIO

from arena.errors import ConfigError
from arena.ladder.registry import admission, uploads
from arena.ladder.registry.challenges import Challenges
from arena.ladder.registry.database import Database
from arena.ladder.registry.snapshot import Choice, Entrant, Person, Status, Version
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
                    outcome = f"{file} came later, and was not taken."
                    admission.check_open(snapshot, arrived, outcome, snapshot.entrants[entrant.id])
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
            playing = snapshot.marked_version(snapshot.entrants[version.entrant])
            if entry and version.will_play:
                self._choose(version.entrant, version.id, version.uploaded, before=version.id)
            elif entry and version.practice and playing:
                self._challenges.add_for_practice(version, playing.id)

    def renew(self, version: Version, reason: str, entry: Entry) -> None:
        """Replace an accepted version's entry, after the arena is upgraded. It is rated anew."""
        self._set_verdict(version.id, reason, entry)

    def activate(self, version: Version) -> None:
        """Make this version play. Uploads that are still being checked will not replace it."""
        with self._database.transaction() as snapshot:
            admission.check_activation(snapshot, snapshot.versions[version.id])
            self._choose(version.entrant, version.id, self._database.clock())

    def withdraw(self, entrant: Entrant) -> None:
        """Stop playing, until the entrant uploads or activates a version."""
        with self._database.transaction() as snapshot:
            admission.check_open(snapshot, entrant=snapshot.entrants[entrant.id])
            self._choose(entrant.id, None, self._database.clock())

    def apply_deadline(self, earlier: datetime | None) -> None:
        """Make those versions play that were chosen in time, now that the deadline has moved."""
        with self._database.transaction() as snapshot:
            for entrant in snapshot.entrants.values():
                if snapshot.has_chosen_between(entrant, earlier, snapshot.closes):
                    self._apply_choice(entrant, snapshot.choice_at(entrant, snapshot.closes))

    def restore(self, active: Mapping[int, int]) -> None:
        """Make these the versions that were chosen by the deadline. The keys are entrants' ids."""
        with self._database.transaction() as snapshot:
            assert snapshot.closes
            for entrant in snapshot.entrants.values():
                version = active.get(entrant.id)
                if not entrant.house and version != entrant.active:
                    self._choose(entrant.id, version, snapshot.closes.timestamp())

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
            benched = [
                version.id
                for version in snapshot.versions_of(entrant)
                if version.entry and version.entry.version == entry.version
            ]
            for id in benched:
                self._database.update("versions", id, benched=why)
            if entrant.active in benched:
                choice = self._database.snapshot().choice_at(entrant, snapshot.closes)
                self._apply_choice(entrant, choice)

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
        self._database.update("versions", version, activated=self._database.clock())
        self._database.update("entrants", entrant, active=version)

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

    def _choose(
        self, entrant: int, version: int | None, made: float, before: float = math.inf
    ) -> None:
        """Record a choice. It replaces the queued uploads with ids below `before`.

        One that is made after the deadline changes nothing that counts for the ranking.
        """
        database = self._database
        snapshot = database.snapshot()
        is_in_time = snapshot.is_in_time(made)
        database.insert("choices", entrant=entrant, version=version, made=made)
        for queued in snapshot.queue:
            is_replaced = queued.entrant == entrant and queued.id < before
            if is_replaced and snapshot.is_in_time(queued.uploaded) == is_in_time:
                database.update("versions", queued.id, will_play=False)
        if version:
            database.update("versions", version, benched="")
        if is_in_time:
            if version:
                database.update("versions", version, activated=database.clock())
            database.update("entrants", entrant, active=version, withdrawn=not version)

    def _apply_choice(self, entrant: Entrant, choice: Choice | None) -> None:
        """Make an earlier choice the one that counts. With None, no version plays."""
        version = choice.version if choice else None
        withdrawn = bool(choice and not version)
        self._database.update("entrants", entrant.id, active=version, withdrawn=withdrawn)
        sql = "UPDATE versions SET activated = ? WHERE id = ? AND activated IS NULL"
        self._database.execute(sql, self._database.clock(), version)
