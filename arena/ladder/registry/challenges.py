"""Challenges: duels that entrants ask for. A snapshot has only those without a result."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from arena.ladder.registry import admission
from arena.ladder.registry.database import Database
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Challenge, Entrant, Version, read_challenge
from arena.tournament.config.ladder import Quota

MAX_GAMES = 10_000


class Challenges:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self, version: Version, against: Version, quota: Quota | None, games: int | None = None
    ) -> int:
        """Queue a challenge, and return its id. A quota of None means that they are off."""
        if not quota:
            raise Refused(HTTPStatus.FORBIDDEN, "The organiser has turned challenges off.")
        if games is not None:
            if not 2 <= games <= MAX_GAMES:
                raise Refused(HTTPStatus.BAD_REQUEST, f"A challenge has 2 to {MAX_GAMES:,} games.")
            games += games % 2  # whole pairs
        with self._database.transaction() as snapshot:
            admission.check_challenge(snapshot, version, against)
            recent = self.in_quota(snapshot.entrants[version.entrant], quota)
            admission.check_quota(quota, [one.asked for one in recent], self._database.clock())
            return self._insert(version, against.id, games=games)

    def add_for_practice(self, version: Version, playing: int) -> None:
        self._insert(version, playing, practice=True)

    def finish(self, id: int, result: Mapping[str, Any]) -> None:
        self._database.update("challenges", id, result=json.dumps(result))

    def get(self, id: int) -> Challenge | None:
        return next(iter(self._where("id = ?", id)), None)

    def latest(self, entrant: Entrant, limit: int = 50) -> list[Challenge]:
        """The entrant's latest challenges, the newest first."""
        return self._where("entrant = ? ORDER BY id DESC LIMIT ?", entrant.id, limit)

    def of_practice(self, version: Version) -> Challenge | None:
        """The challenge that was queued for this practice upload."""
        found = self._where("entrant = ? AND version = ? AND practice", version.entrant, version.id)
        return next(iter(found), None)

    def in_quota(self, entrant: Entrant, quota: Quota) -> list[Challenge]:
        """The entrant's challenges that count against the quota."""
        since = self._database.clock() - quota.seconds
        return self._where("entrant = ? AND asked > ? AND NOT practice", entrant.id, since)

    def _where(self, condition: str, *values: object) -> list[Challenge]:
        rows = self._database.query(f"SELECT * FROM challenges WHERE {condition}", *values)
        return [read_challenge(row) for row in rows]

    def _insert(self, version: Version, against: int, **columns: object) -> int:
        return self._database.insert(
            "challenges",
            entrant=version.entrant,
            version=version.id,
            against=against,
            asked=self._database.clock(),
            **columns,
        )
