"""Checks that raise `Refused`: the deadline, the quotas, and whether a version can play."""

import math
from collections.abc import Sequence
from datetime import datetime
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
    check_open(snapshot, entrant=snapshot.entrants[version.entrant])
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


def check_open(
    snapshot: RegistrySnapshot,
    when: float | None = None,
    outcome: str = "",
    entrant: Entrant | None = None,
) -> None:
    """Refuse if the deadline, or this entrant's own, had passed at `when`, by default now."""
    deadline = snapshot.deadline_of(entrant)
    if deadline and snapshot.is_closed_for(entrant, when):
        what = "The ladder closed" if deadline == snapshot.closes else "Your extension ended"
        message = f"{what} at {spelled_moment(deadline)}. {outcome}"
        raise Refused(HTTPStatus.FORBIDDEN, message.strip())


def check_extension(snapshot: RegistrySnapshot, entrant: Entrant, until: datetime) -> None:
    if entrant.house:
        raise Refused(HTTPStatus.CONFLICT, f"{entrant.name} is one of the config's bots.")
    if not snapshot.closes:
        raise Refused(HTTPStatus.CONFLICT, "The ladder has no deadline to extend. Set one first.")
    if until.timestamp() <= snapshot.closes.timestamp():
        message = (
            f"{spelled_moment(until)} is not later than everyone's deadline, "
            f"which is {spelled_moment(snapshot.closes)}."
        )
        raise Refused(HTTPStatus.CONFLICT, message)


def _check_playable(version: Version) -> None:
    if version.status is not Status.ACCEPTED:
        message = (
            f"Version {version.number} is {version.status}, and only an accepted one can play."
        )
        raise Refused(HTTPStatus.CONFLICT, message)
    if version.discarded:
        message = f"The file of version {version.number} made room for later ones. Upload it again."
        raise Refused(HTTPStatus.CONFLICT, message)
