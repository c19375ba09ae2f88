"""Inviting a list of people, as it was planned."""

import json
from collections.abc import Sequence
from dataclasses import replace

from arena.ladder.registry.registry import Registry
from arena.ladder.registry.roster.listing import Listing
from arena.ladder.registry.roster.planning import Invitations, plan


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
            facts = one.listed.name, one.listed.roster_id, one.listed.email, one.listed.columns
            id = one.known.id if one.known else registry.people.add(entrants[one.entrant], *facts)
            invited.append(replace(one, token=registry.people.give_token(id)))
        for person in planned.updated:
            ids = {"roster_id": person.roster_id, "email": person.email}
            registry.update("people", person.id, columns=json.dumps(person.columns), **ids)
        for one in planned.moved:
            if one.known:
                registry.people.move(one.known, registry.snapshot().by_name[one.entrant])
        return replace(planned, invited=invited)
