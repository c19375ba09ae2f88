"""Checks that raise `Refused`: the deadline, the quotas, and whether a version can play."""

import math
from collections.abc import Sequence
from http import HTTPStatus

from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot, Status, Version
from arena.text import count
from arena.tournament.config.dates import spelled_moment
from arena.tournament.config.ladder import Quota

MAX_ENTRANTS = 1000


def check_entrant_limit(snapshot: RegistrySnapshot, new_entrants: int) -> None:
    if new_entrants and len(snapshot.by_name) + new_entrants > MAX_ENTRANTS:
        raise Refused(HTTPStatus.CONFLICT, f"The ladder has a limit of {MAX_ENTRANTS:,} entrants.")


def uploads_in_quota(snapshot: RegistrySnapshot, entrant: Entrant, quota: Quota) -> list[Version]:
    """The uploads that count against the quota. Rejected ones do: their checks cost as much."""
    since = snapshot.clock() - quota.seconds
    return [one for one in snapshot.versions_of(entrant) if one.counted and one.uploaded > since]


def check_upload_quota(snapshot: RegistrySnapshot, entrant: Entrant, quota: Quota) -> None:
    recent = uploads_in_quota(snapshot, entrant, quota)
    check_quota(quota, [version.uploaded for version in recent], snapshot.clock())


def check_quota(quota: Quota, recent: Sequence[float], now: float) -> None:
    """Refuse if the quota is used up. `recent` has the times of the uses that count."""
    if len(recent) >= quota.most:
        wait = sorted(recent)[-quota.most] + quota.seconds - now
        minutes = math.ceil(wait / 60)
        hours = math.ceil(wait / 3600)
        delay = count(minutes, "minute") if minutes < 120 else count(hours, "hour")
        message = f"You have reached the limit of {quota}. You may {quota.of} again in {delay}."
        raise Refused(HTTPStatus.TOO_MANY_REQUESTS, message, wait)


def check_activation(snapshot: RegistrySnapshot, version: Version) -> None:
    check_open(snapshot)
    _check_playable(version)


def check_challenge(snapshot: RegistrySnapshot, version: Version, opponent: Version) -> None:
    _check_playable(snapshot.versions[version.id])
    if opponent.id == version.id:
        message = f"Version {version.number} cannot challenge itself. Choose another opponent."
        raise Refused(HTTPStatus.BAD_REQUEST, message)
    opposing_entrant = snapshot.entrants[opponent.entrant]
    if opposing_entrant.id == version.entrant:
        _check_playable(snapshot.versions[opponent.id])
    elif not (opposing_entrant.is_public and opposing_entrant.active == opponent.id):
        raise Refused(HTTPStatus.NOT_FOUND, "No such bot plays on this ladder.")


def check_renaming(snapshot: RegistrySnapshot, entrant: Entrant) -> None:
    """Refuse to rename a finalist after the deadline: the final's decks depend on the names."""
    if snapshot.is_closed and entrant.active:
        message = "After the deadline a name stays, or that entrant's final would be played again."
        raise Refused(HTTPStatus.CONFLICT, message)


def check_open(snapshot: RegistrySnapshot, when: float | None = None, outcome: str = "") -> None:
    """Refuse if the deadline had passed at `when`, which is now by default."""
    if snapshot.closes and snapshot.is_closed_at(snapshot.clock() if when is None else when):
        message = f"The ladder closed at {spelled_moment(snapshot.closes)}. {outcome}"
        raise Refused(HTTPStatus.FORBIDDEN, message.strip())


def _check_playable(version: Version) -> None:
    if version.status is not Status.ACCEPTED:
        message = (
            f"Version {version.number} is {version.status}, and only an accepted one can play."
        )
        raise Refused(HTTPStatus.CONFLICT, message)
    if version.discarded:
        message = f"The file of version {version.number} made room for later ones. Upload it again."
        raise Refused(HTTPStatus.CONFLICT, message)
