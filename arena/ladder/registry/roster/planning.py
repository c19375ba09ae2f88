"""What inviting a list of people would do: who gets a link, who is known, and who is skipped."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from http import HTTPStatus

from arena.ladder.registry import admission, names
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.roster.headings import has_value, is_private
from arena.ladder.registry.roster.listing import ListedPerson, Listing, Skipped, with_address_apart
from arena.ladder.registry.roster.recognition import Recognition, id_key, ids_differ, updated
from arena.ladder.registry.snapshot import Person, RegistrySnapshot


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
    updated: list[Person] = field(default_factory=list)  # as they are with what their rows add
    has_other_ids: bool = False  # the roster's ids are not those on the ladder


def plan(
    snapshot: RegistrySnapshot, listing: Listing, typed: Sequence[str] = (), reissue: bool = False
) -> Invitations:
    """Who would be invited, of a roster and of typed names. Nothing is changed."""
    planner = _Planner(snapshot, listing, reissue)
    lines = [names.tidy(line.strip().replace("\t", ";")) for line in typed]
    people = list(listing.people)
    for line in lines:
        if lines.count(line) > 1:
            message = f'"{line}" is listed twice. Tell the two apart, or leave one out.'
            raise Refused(HTTPStatus.BAD_REQUEST, message)
        called = _people_called(line, snapshot)
        for person in called:
            planner.add_known(ListedPerson(person.name, columns=person.columns), person)
        people += [] if called else [_typed_person(line, snapshot)]
    planner.add_all(people)
    admission.check_entrant_limit(snapshot, len(planner.taken_names) - len(snapshot.by_name))
    planner.result.skipped.sort()
    return planner.result


def _people_called(name: str, snapshot: RegistrySnapshot) -> list[Person]:
    """An entrant's members, or one member of a team."""
    if name in snapshot.by_name:
        return snapshot.members(snapshot.by_name[name])
    people = [one for one in snapshot.people.values() if one.name == name and not one.removed]
    members = [one for one in people if snapshot.entrants[one.entrant].team]
    if len(members) > 1:
        message = f'{len(members)} people are called "{name}". Use their teams\' pages.'
        raise Refused(HTTPStatus.CONFLICT, message)
    return members


def _typed_person(line: str, snapshot: RegistrySnapshot) -> ListedPerson:
    one = with_address_apart(ListedPerson(line))
    if is_private(one.name):
        message = f'"{line}" seems to hold an address or an id, which would become public. '
        way_out = 'Type a name, as in "Sam Roe <sam@example.org>", or give a roster.'
        raise Refused(HTTPStatus.BAD_REQUEST, message + way_out)
    if not one.email:  # what looks like an entrant's name is more likely a typo than someone new
        names.validate(line, snapshot.by_name)
    return one


class _Planner:
    def __init__(self, snapshot: RegistrySnapshot, listing: Listing, reissue: bool) -> None:
        self.result = Invitations(listing.has_members, [*listing.skipped], [*listing.notes])
        self.taken_names = set(snapshot.by_name)
        self._note = self.result.notes.append
        self._snapshot = snapshot
        self._listing = listing
        self._reissue = reissue
        self._planned: set[Person] = set()
        # Teams' names by what a roster may call them: their first name or today's, in lower case.
        teams = [entrant for entrant in snapshot.by_name.values() if entrant.team]
        self._teams = {team.key.casefold(): team.name for team in teams}
        self._teams |= {team.name.casefold(): team.name for team in teams}

    def add_all(self, people: list[ListedPerson]) -> None:
        recognition = Recognition(self._snapshot, people)
        known = [(people[position], person) for position, person in recognition.known.items()]
        for one, person in known:  # a team whose name was taken has a number after it
            entrant = self._snapshot.entrants[person.entrant]
            if entrant.team and not entrant.removed and entrant.key.startswith(f"{one.team} ("):
                self._teams.setdefault(one.team.casefold(), entrant.name)
        heading = self._heading_of_ids(known)
        owners = {id_key(person.roster_id): person for person in self._snapshot.people.values()}
        for position, one in enumerate(people):
            found = recognition.known.get(position)
            # A known person keeps the other kind of id, so that a note can show both.
            if heading != self._listing.id_heading and (heading or not (found and found.roster_id)):
                cell = one.columns.get(heading, "")
                one = replace(one, roster_id=cell if has_value(cell) else "")
            if found and found.removed and one.row:
                reason = "they were removed. To bring them back, invite them by name"
                self.result.skipped.append(Skipped(one.row, one.name, reason))
            elif found and found.removed:
                self._bring_back(one.name, found)
            elif found:
                self.add_known(one, found)
            elif one.roster_id and (owner := owners.get(id_key(one.roster_id))):
                reason = f"on the ladder, the id {one.roster_id} is that of {owner.name}"
                self.result.skipped.append(Skipped(one.row, one.name, reason))
            elif not self._listing.has_members and one.team.casefold() in self._teams:
                self.add_known(one, self._owner_of_shared_link(one.team))
            else:
                self._add_new(one, recognition.similar(one))

    def _heading_of_ids(self, known: list[tuple[ListedPerson, Person]]) -> str:
        """The heading of the column with the ladder's kind of id, or "" if it has none."""
        own = self._listing.id_heading
        rows = [(one.columns, person) for one, person in known if person.roster_id]
        rows = rows or [(p.columns, p) for p in self._snapshot.people.values() if p.roster_id]

        def agrees(heading: str) -> bool:
            same = [id_key(cells.get(heading, "")) == id_key(p.roster_id) for cells, p in rows]
            return 2 * sum(same) >= len(same)

        if self._listing.replaces_ids or not own or agrees(own):
            return own
        heading = next(filter(agrees, self._listing.people[0].columns), "")
        source = f'They come from "{heading}"' if heading else "Nobody gets one from this file"
        self._note(f'The ladder\'s ids are not those in "{own}". {source}.')
        self.result.has_other_ids = True
        return heading

    def _owner_of_shared_link(self, team: str) -> Person:
        entrant = self._snapshot.by_name[self._teams[team.casefold()]]
        for member in self._snapshot.members(entrant):
            if member.listed_as == entrant.key:
                return member
        message = f'The members of "{entrant.name}" each have a link of their own. '
        raise Refused(HTTPStatus.CONFLICT, message + "Name the teams' column with --teams.")

    def add_known(self, one: ListedPerson, person: Person) -> None:
        if person in self._planned:
            return
        self._planned.add(person)
        entrant = self._snapshot.entrants[person.entrant]
        self.result.has_members |= entrant.team and person.listed_as != entrant.key
        team = self._teams.get(one.team.casefold())
        is_elsewhere = one.team not in ("", one.name, entrant.name) and team != entrant.name
        has_no_bot_to_lose = not (entrant.team or self._snapshot.versions_of(entrant))
        invitation = Invitation(one, entrant.name, person)
        if is_elsewhere and has_no_bot_to_lose and team not in self._snapshot.by_name:
            invitation = Invitation(one, self._entrant_for(one), person)
            self.result.moved.append(invitation)
            self._note(f"{one.name} moves to the new team {one.team}, with the same link.")
        elif is_elsewhere:
            self._note(f"{one.name} is in {one.team} in the roster, but stays in {entrant.name}.")
        elif one.name not in (person.listed_as, person.name, entrant.name):
            self._note(f"{one.name} is on the ladder already, as {person.name}.")
        (self.result.invited if self._reissue else self.result.kept).append(invitation)
        if (new := updated(person, one, self._listing.replaces_ids)) != person:
            self.result.updated.append(new)
        if ids_differ(one, person):
            self.result.has_other_ids = True
            ids = f"{person.roster_id}, and {one.roster_id} in the roster"
            self._note(f"{one.name} has {ids}. {new.roster_id} counts.")

    def _bring_back(self, name: str, old: Person) -> None:
        self._note(f'"{name}" was removed, and is back as {old.roster_id or old.email or name}.')
        self._add_new(ListedPerson(old.name, 0, old.roster_id, old.email, "", name, old.columns))

    def _add_new(self, one: ListedPerson, similar: Sequence[Person] = ()) -> None:
        present = (self._snapshot.entrants[old.entrant].name for old in similar if not old.removed)
        if other := next(present, self._teams.get(one.name.casefold())):
            self._note(f'Warning: "{one.name}" may be on the ladder already, as "{other}".')
        elif self._reissue:
            self._note(f'Warning: "{one.name}" was not on the ladder, and is new.')
        name = self._entrant_for(one)
        if team := self._snapshot.by_name.get(name):
            members = "; ".join(member.name for member in self._snapshot.members(team))
            self._note(f"{one.name} joins {name}, which has {members or 'nobody'}.")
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
            who = f"row {one.row}" if one.row else one.email
            self._note(f'"{wanted}" is taken or too long, so {who} enters as "{name}".')
        return name
