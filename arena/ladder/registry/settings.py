"""The ladder's settings: its address, its deadline, the state of its final, and its organisers."""

from collections.abc import Mapping
from datetime import datetime
from http import HTTPStatus

from arena.ladder.registry import tokens
from arena.ladder.registry.database import Database
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import read_moment, stored_moment
from arena.ladder.registry.versions import Versions


class Settings:
    def __init__(self, database: Database, versions: Versions) -> None:
        self._database = database
        self._versions = versions

    def configure(self, url: str, closes: datetime | None) -> None:
        """Store the config's address and deadline.

        A deadline that the organiser has moved is kept, unless the config's own has changed.
        """
        with self._database.transaction():
            self._set("url", url)
            if read_moment(self._get("configured")) != closes:
                self._set("configured", stored_moment(closes))
                self.move_deadline(closes)

    def pause(self, paused: bool) -> None:
        self._set("paused", "yes" if paused else "")

    def move_deadline(self, closes: datetime | None) -> None:
        """Set the deadline. If that reopens the ladder, its final no longer counts."""
        with self._database.transaction() as snapshot:
            self._set("closes", stored_moment(closes))
            self._versions.apply_deadline(earlier=snapshot.closes)
            if not self._database.snapshot().is_closed:
                self._set("final", "")
                self._set("published", "")

    def set_final_fingerprint(self, fingerprint: str) -> None:
        """Record that the final with this fingerprint has ended. An empty one means none."""
        with self._database.transaction() as snapshot:
            if snapshot.is_closed:  # or the deadline was moved on while the final was ending
                self._set("final", fingerprint)

    def restore_final(self, closes: datetime, active: Mapping[int, int]) -> None:
        """Go back to an earlier final's deadline, and to the version that each entrant had."""
        with self._database.transaction():
            self.move_deadline(closes)
            self._versions.restore(active)
            self._set("final", "")
            self._set("published", "")

    def publish_marks(self, published: bool) -> None:
        with self._database.transaction() as snapshot:
            if published and not snapshot.has_final:
                raise Refused(HTTPStatus.CONFLICT, "There are no marks until the final has ended.")
            self._set("published", "yes" if published else "")

    def new_organiser_token(self, revoke_others: bool = False) -> str:
        token = tokens.new_token()
        with self._database.transaction():
            if revoke_others:
                self._database.execute("DELETE FROM organisers")
            self._database.insert("organisers", token=tokens.hashed(token))
        return token

    def _get(self, key: str) -> str:
        rows = self._database.query("SELECT value FROM settings WHERE key = ?", key)
        return rows[0][0] if rows else ""

    def _set(self, key: str, value: str) -> None:
        """Write a setting only if it changes, so that a ladder can start on a full disk."""
        if value != self._get(key):
            self._database.execute("REPLACE INTO settings VALUES (?, ?)", key, value)
