"""What inviting a list of people would do: who gets a link, who is known, and who is skipped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from http import HTTPStatus

from arena.ladder.registry import admission, names
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.roster.listing import ListedPerson, Listing, Skipped, id_key
from arena.ladder.registry.roster.recognition import (
    identity,
    name_key,
    recognise,
    removed_people_called,
    unlisted_people,
)
from arena.ladder.registry.roster.updates import identifiers, ids_differ, updated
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
    moved: list[Invitation] = field(default_factory=list)  # those who go to a new team
    updated: list[Invitation] = field(default_factory=list)  # those with a new id or address
    other_ids: list[Invitation] = field(default_factory=list)  # those whose row has another id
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
    planner.result.notes += _notes_on_ids(planner.result, listing.replaces_ids)
    return planner.result


def _notes_on_ids(planned: Invitations, replaces_ids: bool) -> Iterator[str]:
    if planned.updated:
        people = "; ".join(one.listed.name for one in planned.updated)
        yield f"The roster has a new id or address for: {people}."
    differences = "; ".join(
        f"{one.listed.name} has {one.known.roster_id}, and {one.listed.roster_id} in the roster"
        for one in planned.other_ids
        if one.known
    )
    if differences:
        whose = "The roster's ids replace the ladder's" if replaces_ids else "People keep their ids"
        yield f"{whose}: {differences}."


class _Planner:
    def __init__(self, snapshot: RegistrySnapshot, listing: Listing, reissue: bool) -> None:
        self.result = Invitations(listing.has_members)
        self.result.skipped += listing.skipped
        self.result.notes += listing.notes
        self.taken_names = set(snapshot.by_name)
        self._snapshot = snapshot
        self._reissue = reissue
        self._lists_members = listing.has_members
        self._replaces_ids = listing.replaces_ids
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
                names.validate(name, self._snapshot.by_name)
                self._add_typed_newcomer(name)
                self._warn_if_duplicate(name)

    def add_listed(self, listed: Sequence[ListedPerson]) -> None:
        known = recognise(listed, self._snapshot)
        self._find_teams(listed, known)
        unlisted = unlisted_people(self._snapshot, known.values())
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
                similar = unlisted.get(one.email.lower()) or unlisted.get(name_key(one.name))
                if similar:
                    self._warn_of_double(one.name, self._entrant_of(similar))

    def _add_typed_newcomer(self, name: str) -> None:
        """Add someone new, or someone who was removed, with the id and address that they had."""
        listed = ListedPerson(name)
        removed = removed_people_called(name, self._snapshot)
        if len(removed) == 1:
            (person,) = removed
            listed = ListedPerson(
                person.name,
                roster_id=person.roster_id,
                email=person.email,
                bot_name=name,
                columns=person.columns,
            )
            self.result.notes.append(f'"{name}" was removed, and is back as {identity(person)}.')
        elif removed:
            self.result.notes.append(
                f'Warning: {len(removed)} people called "{name}" were removed. This one has no id.'
            )
        self._add_new(listed)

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
            self._warn_of_double(name, entrant)

    def _warn_of_double(self, name: str, entrant: Entrant) -> None:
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
        is_moved = self._forms_new_team(one, entrant)
        invitation = Invitation(one, self._entrant_for(one) if is_moved else entrant.name, person)
        (self.result.invited if self._reissue else self.result.kept).append(invitation)
        if ids_differ(one, person):
            self.result.other_ids.append(invitation)
        if identifiers(updated(person, one, self._replaces_ids)) != identifiers(person):
            self.result.updated.append(invitation)

        team = self._teams.get(one.team.casefold())
        if is_moved:
            self.result.moved.append(invitation)
            self.result.notes.append(
                f"{one.name} moves to the new team {team}, with the same link."
            )
        elif one.team not in ("", one.name) and team != entrant.name:
            self.result.notes.append(
                f"{one.name} is in {one.team} in the roster, but stays in {entrant.name}. "
                "The organiser's page moves a member."
            )
        elif name_key(one.name) not in map(name_key, (person.listed_as, person.name, entrant.name)):
            self.result.notes.append(f"{one.name} is on the ladder already, as {person.name}.")

    def _forms_new_team(self, one: ListedPerson, entrant: Entrant) -> bool:
        """Whether someone who is alone, and has no bot to lose, is listed in a new team."""
        if not self._lists_members or one.team in ("", one.name, entrant.name):
            return False
        is_new_team = self._teams.get(one.team.casefold()) not in self._snapshot.by_name
        return is_new_team and not entrant.team and not self._snapshot.versions_of(entrant)

    def _add_new(self, one: ListedPerson) -> None:
        name = self._entrant_for(one)
        team = self._snapshot.by_name.get(name)
        if team:
            members = "; ".join(member.name for member in self._snapshot.members(team))
            self.result.notes.append(f"{one.name} joins {name}, which has {members or 'nobody'}.")
        if self._reissue:
            self.result.notes.append(f'Warning: "{one.name}" was not on the ladder, and is new.')
        self.result.invited.append(Invitation(one, name))

    def _entrant_for(self, one: ListedPerson) -> str:
        """The name of this person's team, or else a free name, which is then taken."""
        if one.team and one.team.casefold() in self._teams:
            return self._teams[one.team.casefold()]
        wanted = one.team or one.bot_name or one.name
        name = names.make_unique(wanted, self.taken_names)
        self.taken_names.add(name)
        if self._lists_members:
            self._teams[one.team.casefold()] = name
        if name != wanted:
            why = "is taken" if len(wanted) <= names.MAX_NAME else "is too long"
            self.result.notes.append(f'"{wanted}" {why}, so row {one.row} enters as "{name}".')
        return name

    def _entrant_of(self, person: Person) -> Entrant:
        return self._snapshot.entrants[person.entrant]

    def _skip(self, one: ListedPerson, reason: str) -> None:
        self.result.skipped.append(Skipped(one.row, one.name, reason))
