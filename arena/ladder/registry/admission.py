"""When an entrant may upload, go back to a version, or be renamed."""

import math
import time
from http import HTTPStatus

from arena.config.ladder import Quota, spelled_moment
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot, Status, Version
from arena.text import count


def recent_uploads(snapshot: RegistrySnapshot, entrant: Entrant, quota: Quota) -> list[Version]:
    """Those that count against the quota. Rejected ones do, since their checks cost as much."""
    since = time.time() - quota.seconds
    return [version for version in snapshot.versions_of(entrant) if version.uploaded > since]


def check_upload(snapshot: RegistrySnapshot, entrant: Entrant, quota: Quota) -> None:
    check_open(snapshot)
    recent = recent_uploads(snapshot, entrant, quota)
    if len(recent) >= quota.uploads:
        wait = recent[-quota.uploads].uploaded + quota.seconds - time.time()
        minutes = math.ceil(wait / 60)
        then = count(minutes, "minute") if minutes < 120 else count(math.ceil(wait / 3600), "hour")
        words = f"You have reached the limit of {quota}. You may upload again in {then}."
        raise Refused(HTTPStatus.TOO_MANY_REQUESTS, words, wait)


def check_activation(snapshot: RegistrySnapshot, version: Version) -> None:
    check_open(snapshot)
    if version.status is not Status.ACCEPTED:
        words = f"Version {version.number} is {version.status}, and only an accepted one can play."
        raise Refused(HTTPStatus.CONFLICT, words)


def check_renaming(snapshot: RegistrySnapshot, entrant: Entrant) -> None:
    """The final's decks follow from the names."""
    if snapshot.is_closed and entrant.active:
        words = "After the deadline a name stays, or that entrant's final would be played again."
        raise Refused(HTTPStatus.CONFLICT, words)


def check_open(snapshot: RegistrySnapshot) -> None:
    if snapshot.closes and snapshot.is_closed:
        raise Refused(
            HTTPStatus.FORBIDDEN, f"The ladder closed at {spelled_moment(snapshot.closes)}."
        )
