"""What inviting a list of people would do: who gets a link, who is known, and who is skipped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from http import HTTPStatus

from arena.ladder.registry import admission, names
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.roster.columns import has_value
from arena.ladder.registry.roster.headings import is_email
from arena.ladder.registry.roster.listing import ListedPerson, Listing, Skipped, with_address_apart
from arena.ladder.registry.roster.recognition import (
    Recognition,
    heading_of_ids,
    id_key,
    identifiers,
    ids_differ,
    name_key,
    updated,
)
from arena.ladder.registry.snapshot import Entrant, Person, RegistrySnapshot

SEVERAL_CELLS = re.compile(r"\S[\t;]\s*\S|,\S|, \d+\b")  # in a line that was typed as a name


@dataclass(frozen=True)
class Invitation:
    listed: ListedPerson
    entrant: str  # its name
    known: Person | None = None  # None for someone new
    token: str = ""  # once it has been made


@dataclass
class Invitations:
    has_members: bool
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    invited: list[Invitation] = field(default_factory=list)  # those who get a link
    kept: list[Invitation] = field(default_factory=list)  # those who keep the one they have
    moved: list[Invitation] = field(default_factory=list)  # those who go to a new team
    updated: list[Invitation] = field(default_factory=list)  # those with a new id or address
    has_other_ids: bool = False  # the roster's ids are not those on the ladder


def plan(
    snapshot: RegistrySnapshot, listing: Listing, typed: Sequence[str] = (), reissue: bool = False
) -> Invitations:
    """Who would be invited, of a roster and of typed names. Nothing is changed."""
    planner = _Planner(snapshot, listing, reissue)
    lines = [names.tidy(line.strip().replace("\t", ";")) for line in typed]
    with_addresses = []
    for line in lines:
        if lines.count(line) > 1:
            message = f'"{line}" is listed twice. Tell the two apart, or leave one out.'
            raise Refused(HTTPStatus.BAD_REQUEST, message)
        one = with_address_apart(ListedPerson(line))
        if one.email and line not in snapshot.by_name and not SEVERAL_CELLS.search(one.name):
            with_addresses.append(one)
        else:
            planner.add_typed(line)
    planner.add_listed(replace(listing, people=[*listing.people, *with_addresses]))
    admission.check_entrant_limit(snapshot, len(planner.taken_names) - len(snapshot.by_name))
    planner.result.skipped.sort()
    return planner.result


class _Planner:
    def __init__(self, snapshot: RegistrySnapshot, listing: Listing, reissue: bool) -> None:
        self.result = Invitations(listing.has_members, [*listing.skipped], [*listing.notes])
        self.taken_names = set(snapshot.by_name)
        self._note = self.result.notes.append
        self._snapshot = snapshot
        self._listing = listing
        self._reissue = reissue
        self._present = [person for person in snapshot.people.values() if not person.removed]
        self._planned: set[int] = set()  # the ids of known people
        teams = [entrant for entrant in snapshot.by_name.values() if entrant.team]
        # Entrants' names, by what a roster may call the team, in lower case.
        self._teams = {team.key.casefold(): team.name for team in teams}
        self._teams |= {team.name.casefold(): team.name for team in teams}
        self._nobody_listed = Recognition(snapshot, [])

    def add_typed(self, name: str) -> None:
        """Add an entrant's members, one member of a team, or someone new."""
        entrant = self._snapshot.by_name.get(name)
        people = [one for one in self._present if one.name == name and self._entrant_of(one).team]
        if entrant:
            people = self._snapshot.members(entrant)
        elif len(people) > 1:
            message = f'{len(people)} people are called "{name}". Use their teams\' pages.'
            raise Refused(HTTPStatus.CONFLICT, message)
        for person in people:
            self._add_known(ListedPerson(person.name, columns=person.columns), person)
        if people:
            return
        if is_email(name) or SEVERAL_CELLS.search(name):
            message = f'"{name}" seems to hold an address or an id, which would become public. '
            way_out = 'Type a name, as in "Sam Roe <sam@example.org>", or give a roster.'
            raise Refused(HTTPStatus.BAD_REQUEST, message + way_out)
        # What looks like an entrant's name is more likely a typo than someone new.
        names.validate(name, self._snapshot.by_name)
        self._add_new(self._as_before_removal(name))
        self._warn_of_double(ListedPerson(name), self._nobody_listed)

    def add_listed(self, listing: Listing) -> None:
        recognition = Recognition(self._snapshot, listing.people)
        known = recognition.known
        for position, person in known.items():
            team = listing.people[position].team
            entrant = self._entrant_of(person)
            has_numbered_name = entrant.key.startswith(f"{team} ")  # by `names.make_unique`
            if team and entrant.team and not entrant.removed and has_numbered_name:
                self._teams.setdefault(team.casefold(), entrant.name)
        heading = heading_of_ids(listing, known, self._present)
        owners = {id_key(person.roster_id): person for person in self._snapshot.people.values()}
        for position, one in enumerate(listing.people):
            if heading != listing.id_heading:
                cell = one.columns.get(heading, "")
                one = replace(one, roster_id=cell if has_value(cell) else "")
            found = known.get(position)
            owner = owners.get(id_key(one.roster_id)) if one.roster_id else None
            if found and found.removed:
                self._skip(one, "they were removed. To bring them back, invite them by name")
            elif found:
                self._add_known(one, found)
            elif owner:
                self._skip(one, f"on the ladder, the id {one.roster_id} is that of {owner.name}")
            elif not listing.has_members and one.team.casefold() in self._teams:
                self._add_known(one, self._owner_of_shared_link(one.team))
            else:
                self._add_new(one)
                self._warn_of_double(one, recognition)
        self._note_ids(listing, known, heading)

    def _note_ids(self, listing: Listing, known: dict[int, Person], heading: str) -> None:
        if self.result.updated:
            people = "; ".join(one.listed.name for one in self.result.updated)
            self._note(f"The roster has a new id or address for: {people}.")
        differences = "; ".join(
            f"{one.name} has {known[n].roster_id}, and {one.roster_id} in the roster"
            for n, one in enumerate(listing.people)
            if n in known and ids_differ(one, known[n])
        )
        is_other_kind = bool(listing.id_heading) and heading != listing.id_heading
        self.result.has_other_ids = bool(differences) or is_other_kind
        if listing.replaces_ids and differences:
            self._note(f"The roster's ids replace the ladder's: {differences}.")
        elif differences and not (is_other_kind and heading):
            self._note(f"People keep their ids: {differences}.")
        if is_other_kind:
            source = f'They come from "{heading}"' if heading else "Nobody gets one from it"
            self._note(f'The ladder\'s ids are not those in "{listing.id_heading}". {source}.')

    def _as_before_removal(self, name: str) -> ListedPerson:
        """Someone of this name, with the id and address that they had if they were removed."""
        present = {"", *(one.roster_id or one.email for one in self._present)}
        everyone = self._snapshot.people.values()
        gone = [one for one in everyone if (one.roster_id or one.email) not in present]
        # Namesakes who entered alone differ in their entrants' names.
        alone = [one for one in gone if not self._entrant_of(one).team]
        called = [one for one in alone if self._entrant_of(one).name == name]
        called = called or [one for one in gone if one.name == name]
        removed = {one.roster_id or one.email: one for one in called}
        if len(removed) > 1:
            self._note(f'Warning: several people called "{name}" were removed. This one has no id.')
        if len(removed) != 1:
            return ListedPerson(name)
        identity, old = removed.popitem()
        self._note(f'"{name}" was removed, and is back as {identity}.')
        return ListedPerson(old.name, 0, old.roster_id, old.email, "", name, old.columns)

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

    def _warn_of_double(self, one: ListedPerson, recognition: Recognition) -> None:
        person = recognition.possible_double(one)
        entrant = self._entrant_of(person).name if person else self._teams.get(one.name.casefold())
        if entrant and (person or entrant in self._snapshot.by_name):
            self._note(
                f'Warning: "{one.name}" is new, but may be on the ladder already, as "{entrant}". '
                "If so, remove the new one on the organiser's page."
            )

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
        if _ids(updated(person, one, self._listing.replaces_ids)) != _ids(person):
            self.result.updated.append(invitation)

        team = self._teams.get(one.team.casefold())
        if is_moved:
            self.result.moved.append(invitation)
            self._note(f"{one.name} moves to the new team {team}, with the same link.")
        elif one.team not in ("", one.name) and team != entrant.name:
            self._note(
                f"{one.name} is in {one.team} in the roster, but stays in {entrant.name}. "
                "The organiser's page moves a member."
            )
        elif name_key(one.name) not in map(name_key, (person.listed_as, person.name, entrant.name)):
            self._note(f"{one.name} is on the ladder already, as {person.name}.")

    def _forms_new_team(self, one: ListedPerson, entrant: Entrant) -> bool:
        """Whether someone who is alone, and has no bot to lose, is listed in a new team."""
        if not self._listing.has_members or one.team in ("", one.name, entrant.name):
            return False
        is_new_team = self._teams.get(one.team.casefold()) not in self._snapshot.by_name
        return is_new_team and not entrant.team and not self._snapshot.versions_of(entrant)

    def _add_new(self, one: ListedPerson) -> None:
        name = self._entrant_for(one)
        if team := self._snapshot.by_name.get(name):
            members = "; ".join(member.name for member in self._snapshot.members(team))
            self._note(f"{one.name} joins {name}, which has {members or 'nobody'}.")
        if self._reissue:
            self._note(f'Warning: "{one.name}" was not on the ladder, and is new.')
        self.result.invited.append(Invitation(one, name))

    def _entrant_for(self, one: ListedPerson) -> str:
        """The name of this person's team, or else a free name, which is then taken."""
        if one.team.casefold() in self._teams:
            return self._teams[one.team.casefold()]
        wanted = one.team or one.bot_name or one.name
        name = names.make_unique(wanted, self.taken_names)
        self.taken_names.add(name)
        if one.team and self._listing.has_members:
            self._teams[one.team.casefold()] = name
        if name != wanted:
            why = "is taken" if len(wanted) <= names.MAX_NAME else "is too long"
            who = f"row {one.row}" if one.row else one.email
            self._note(f'"{wanted}" {why}, so {who} enters as "{name}".')
        return name

    def _entrant_of(self, person: Person) -> Entrant:
        return self._snapshot.entrants[person.entrant]

    def _skip(self, one: ListedPerson, reason: str) -> None:
        self.result.skipped.append(Skipped(one.row, one.name, reason))


def _ids(person: Person) -> tuple[str, set[str]]:
    return person.roster_id, set(map(id_key, identifiers(person)))
