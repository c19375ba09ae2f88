"""What inviting a list of people would do, and doing it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from http import HTTPStatus

from arena.ladder.registry import admission, names
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.registry import Registry
from arena.ladder.registry.roster.listing import ListedPerson, Listing, Skipped, id_key
from arena.ladder.registry.roster.recognition import recognise
from arena.ladder.registry.snapshot import Entrant, Person, RegistrySnapshot


@dataclass(frozen=True)
class Invitation:
    listed: ListedPerson
    entrant: str  # its name
    known: Person | None = None  # None for someone new
    token: str = ""  # once it has been made


@dataclass
class Invitations:
    has_members: bool
    invited: list[Invitation] = field(default_factory=list)  # those who get a link
    kept: list[Invitation] = field(default_factory=list)  # those who keep the one they have
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def plan(
    snapshot: RegistrySnapshot, listing: Listing, typed: Sequence[str] = (), reissue: bool = False
) -> Invitations:
    """Who would be invited, of a roster and of typed names. Nothing is changed."""
    planner = _Planner(snapshot, listing, reissue)
    planner.add_typed(list(map(names.tidy, typed)))
    planner.add_listed(listing.people)
    admission.check_entrant_limit(snapshot, len(planner.taken_names) - len(snapshot.by_name))
    planner.result.skipped.sort()
    return planner.result


def invite(
    registry: Registry, listing: Listing, typed: Sequence[str] = (), reissue: bool = False
) -> Invitations:
    """Carry out the plan, all of it or nothing, and return it with the tokens."""
    with registry.transaction() as snapshot:
        planned = plan(snapshot, listing, typed, reissue)
        entrants = {name: entrant.id for name, entrant in snapshot.by_name.items()}
        new = {one.entrant: one.listed for one in planned.invited if one.entrant not in entrants}
        added = registry.entrants.add(list(new), [name for name in new if new[name].team])
        entrants.update(zip(new, added, strict=True))

        invited = []
        for one in planned.invited:
            person = one.known.id if one.known else _add(registry, entrants[one.entrant], one)
            invited.append(replace(one, token=registry.people.give_token(person)))
        for one in [*planned.invited, *planned.kept]:
            if one.known:
                _update(registry, one.known, one.listed)
        return replace(planned, invited=invited)


def _add(registry: Registry, entrant: int, invitation: Invitation) -> int:
    one = invitation.listed
    return registry.people.add(entrant, one.name, one.roster_id, one.email, one.columns)


def _update(registry: Registry, person: Person, listed: ListedPerson) -> None:
    """Update a person from their row. An id is kept: a spreadsheet may have dropped its zeros."""
    registry.update(
        "people",
        person.id,
        roster_id=person.roster_id or listed.roster_id,
        email=listed.email or person.email,
        columns=json.dumps(person.columns | listed.columns),
    )


class _Planner:
    def __init__(self, snapshot: RegistrySnapshot, listing: Listing, reissue: bool) -> None:
        self.result = Invitations(listing.has_members)
        self.result.skipped += listing.skipped
        self.result.notes += listing.notes
        self.taken_names = set(snapshot.by_name)
        self._snapshot = snapshot
        self._reissue = reissue
        self._lists_members = listing.has_members
        self._teams: dict[str, str] = {}  # entrants' names, by the roster's teams in lower case
        self._planned: set[int] = set()  # the ids of known people

    def add_typed(self, typed: Sequence[str]) -> None:
        for name in typed:
            if typed.count(name) > 1:
                message = f'"{name}" is listed twice. Tell the two apart, or leave one out.'
                raise Refused(HTTPStatus.BAD_REQUEST, message)
            people = self._people_called(name)
            for person in people:
                self._add_known(ListedPerson(person.name, columns=person.columns), person)
            if not people:
                # What looks like an entrant's name is more likely a typo than someone new.
                self._add_new(ListedPerson(names.validate(name, self._snapshot.by_name)))
                self._warn_if_duplicate(name)

    def add_listed(self, listed: Sequence[ListedPerson]) -> None:
        known = recognise(listed, self._snapshot)
        self._find_teams(listed, known)
        owners = {id_key(person.roster_id): person for person in self._snapshot.people.values()}
        for position, one in enumerate(listed):
            person = known.get(position)
            owner = owners.get(id_key(one.roster_id)) if one.roster_id else None
            if person and person.removed:
                self._skip(one, "they were removed. To bring them back, invite them by name")
            elif person:
                self._add_known(one, person)
            elif owner:
                self._skip(one, f"on the ladder, the id {one.roster_id} is that of {owner.name}")
            elif one.team and not self._lists_members and one.team.casefold() in self._teams:
                self._add_known(one, self._owner_of_shared_link(one.team))
            else:
                self._add_new(one)

    def _owner_of_shared_link(self, team: str) -> Person:
        """The person who represents a team whose members share one link."""
        entrant = self._snapshot.by_name[self._teams[team.casefold()]]
        for member in self._snapshot.members(entrant):
            if member.listed_as == entrant.key:
                return member
        raise Refused(
            HTTPStatus.CONFLICT,
            f'The members of "{entrant.name}" each have a link of their own. '
            "Give the roster with --teams and the teams' column, or on the organiser's page.",
        )

    def _warn_if_duplicate(self, name: str) -> None:
        """Warn if a typed name is that of a team's member, or an entrant's before a rename."""
        entrant = self._entrants_by_other_name.get(names.fold(name))
        if entrant:
            self.result.notes.append(
                f'Warning: "{name}" is new, but may be on the ladder already, as "{entrant.name}". '
                "If so, remove the new one on the organiser's page."
            )

    @cached_property
    def _entrants_by_other_name(self) -> dict[str, Entrant]:
        found = {}
        for entrant in self._snapshot.by_name.values():
            members = self._snapshot.members(entrant)
            for name in entrant.key, *(member.listed_as for member in members):
                found[names.fold(name)] = entrant
        return found

    def _people_called(self, name: str) -> list[Person]:
        """An entrant's members, or else the one member of a team who has this name."""
        entrant = self._snapshot.by_name.get(name)
        if entrant:
            return self._snapshot.members(entrant)
        present = (person for person in self._snapshot.people.values() if not person.removed)
        found = [one for one in present if one.name == name and self._entrant_of(one).team]
        if len(found) > 1:
            message = (
                f'{len(found)} people are called "{name}". Use their teams\' pages on the site.'
            )
            raise Refused(HTTPStatus.CONFLICT, message)
        return found

    def _find_teams(self, listed: Sequence[ListedPerson], known: dict[int, Person]) -> None:
        """Match the roster's teams to the ladder's, by name, by original name, or by members."""
        teams = [entrant for entrant in self._snapshot.by_name.values() if entrant.team]
        self._teams = {team.key.casefold(): team.name for team in teams}
        self._teams |= {team.name.casefold(): team.name for team in teams}
        for position, person in known.items():
            team = listed[position].team
            entrant = self._entrant_of(person)
            has_numbered_name = entrant.key.startswith(f"{team} ")  # by `names.make_unique`
            if team and entrant in teams and has_numbered_name:
                self._teams.setdefault(team.casefold(), entrant.name)

    def _add_known(self, one: ListedPerson, person: Person) -> None:
        if person.id in self._planned:
            return
        self._planned.add(person.id)
        entrant = self._entrant_of(person)
        if entrant.team and person.listed_as != entrant.key:
            self.result.has_members = True
        invitation = Invitation(one, entrant.name, person)
        (self.result.invited if self._reissue else self.result.kept).append(invitation)
        team = self._teams.get(one.team.casefold())
        if one.team not in ("", one.name) and team != entrant.name:
            self.result.notes.append(
                f"{one.name} is in {one.team} in the roster, but stays in {entrant.name}. "
                "The organiser's page moves a member."
            )
        elif one.name not in (person.listed_as, person.name, entrant.name):
            self.result.notes.append(f"{one.name} is on the ladder already, as {person.name}.")

    def _add_new(self, one: ListedPerson) -> None:
        name = self._teams.get(one.team.casefold()) if one.team else None
        if not name:
            wanted = one.team or one.bot_name or one.name
            name = names.make_unique(wanted, self.taken_names)
            self.taken_names.add(name)
            if self._lists_members:
                self._teams[one.team.casefold()] = name
            if name != wanted:
                why = "is taken" if len(wanted) <= names.MAX_NAME else "is too long"
                self.result.notes.append(f'"{wanted}" {why}, so row {one.row} enters as "{name}".')
        if self._reissue:
            self.result.notes.append(f'Warning: "{one.name}" was not on the ladder, and is new.')
        self.result.invited.append(Invitation(one, name))

    def _entrant_of(self, person: Person) -> Entrant:
        return self._snapshot.entrants[person.entrant]

    def _skip(self, one: ListedPerson, reason: str) -> None:
        self.result.skipped.append(Skipped(one.row, one.name, reason))
