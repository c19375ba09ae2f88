"""Inviting a list of people, as it was planned."""

import json
from collections.abc import Sequence
from dataclasses import replace

from arena.ladder.registry.registry import Registry
from arena.ladder.registry.roster.listing import Listing
from arena.ladder.registry.roster.planning import Invitation, Invitations, plan
from arena.ladder.registry.roster.recognition import updated
from arena.ladder.registry.snapshot import Person


def invite(
    registry: Registry, listing: Listing, typed: Sequence[str] = (), reissue: bool = False
) -> Invitations:
    """Carry out the plan, all of it or nothing, and return it with the tokens."""
    with registry.transaction() as snapshot:
        planned = plan(snapshot, listing, typed, reissue)
        entrants = {name: entrant.id for name, entrant in snapshot.by_name.items()}
        entering = [*planned.invited, *planned.moved]
        new = {one.entrant: one.listed for one in entering if one.entrant not in entrants}
        added = registry.entrants.add(list(new), [name for name in new if new[name].team])
        entrants.update(zip(new, added, strict=True))

        invited = []
        for one in planned.invited:
            person = one.known.id if one.known else _add(registry, entrants[one.entrant], one)
            invited.append(replace(one, token=registry.people.give_token(person)))
        for one in [*planned.invited, *planned.kept]:
            if one.known:
                _store(registry, updated(one.known, one.listed, listing.replaces_ids))
        for one in planned.moved:
            if one.known:
                registry.people.move(one.known, registry.snapshot().by_name[one.entrant])
        return replace(planned, invited=invited)


def _add(registry: Registry, entrant: int, invitation: Invitation) -> int:
    one = invitation.listed
    return registry.people.add(entrant, one.name, one.roster_id, one.email, one.columns)


def _store(registry: Registry, person: Person) -> None:
    columns = json.dumps(person.columns)
    registry.update(
        "people", person.id, roster_id=person.roster_id, email=person.email, columns=columns
    )
