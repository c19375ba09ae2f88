"""When an entrant may be added, upload, go back to a version, challenge, or be renamed."""

import math
from collections.abc import Sequence
from http import HTTPStatus

from arena.config.ladder import Quota
from arena.config.moments import spelled_moment
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot, Status, Version
from arena.text import count

MAX_ENTRANTS = 1000


def check_size(snapshot: RegistrySnapshot, new_entrants: int) -> None:
    if new_entrants and len(snapshot.by_name) + new_entrants > MAX_ENTRANTS:
        raise Refused(HTTPStatus.CONFLICT, f"The ladder has a limit of {MAX_ENTRANTS:,} entrants.")


def recent_uploads(snapshot: RegistrySnapshot, entrant: Entrant, quota: Quota) -> list[Version]:
    """Those that count against the quota. Rejected ones do, since their checks cost as much."""
    since = snapshot.clock() - quota.seconds
    return [one for one in snapshot.versions_of(entrant) if one.counted and one.uploaded > since]


def check_upload(
    snapshot: RegistrySnapshot,
    entrant: Entrant,
    quota: Quota,
    arrived: float | None = None,
    practice: bool = False,
) -> None:
    if not practice:
        check_open(snapshot, arrived)
    recent = recent_uploads(snapshot, entrant, quota)
    check_quota(quota, [version.uploaded for version in recent], snapshot.clock())


def check_quota(quota: Quota, recent: Sequence[float], now: float) -> None:
    if len(recent) >= quota.most:
        wait = sorted(recent)[-quota.most] + quota.seconds - now
        minutes = math.ceil(wait / 60)
        then = count(minutes, "minute") if minutes < 120 else count(math.ceil(wait / 3600), "hour")
        words = f"You have reached the limit of {quota}. You may {quota.of} again in {then}."
        raise Refused(HTTPStatus.TOO_MANY_REQUESTS, words, wait)


def check_activation(snapshot: RegistrySnapshot, version: Version) -> None:
    check_open(snapshot)
    _check_playable(version)


def check_challenge(snapshot: RegistrySnapshot, version: Version, opponent: Version) -> None:
    _check_playable(snapshot.versions[version.id])
    if opponent.id == version.id:
        words = f"Version {version.number} cannot challenge itself. Choose another opponent."
        raise Refused(HTTPStatus.BAD_REQUEST, words)
    rival = snapshot.entrants[opponent.entrant]
    if rival.id == version.entrant:
        _check_playable(snapshot.versions[opponent.id])
    elif not (rival.is_public and rival.active == opponent.id):
        raise Refused(HTTPStatus.NOT_FOUND, "No such bot plays on this ladder.")


def check_renaming(snapshot: RegistrySnapshot, entrant: Entrant) -> None:
    """The final's decks follow from the names."""
    if snapshot.is_closed and entrant.active:
        words = "After the deadline a name stays, or that entrant's final would be played again."
        raise Refused(HTTPStatus.CONFLICT, words)


def check_open(snapshot: RegistrySnapshot, when: float | None = None) -> None:
    if snapshot.closes and snapshot.is_closed_at(snapshot.clock() if when is None else when):
        words = f"The ladder closed at {spelled_moment(snapshot.closes)}."
        raise Refused(HTTPStatus.FORBIDDEN, words)


def _check_playable(version: Version) -> None:
    if version.status is not Status.ACCEPTED:
        words = f"Version {version.number} is {version.status}, and only an accepted one can play."
        raise Refused(HTTPStatus.CONFLICT, words)
    if version.discarded:
        words = f"The file of version {version.number} made room for later ones. Upload it again."
        raise Refused(HTTPStatus.CONFLICT, words)
