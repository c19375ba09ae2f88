"""Inviting people: the `plan` of who is new, known or skipped, `invite`, and the table of links."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from itertools import compress

from arena.ladder.registry import admission, names, tokens
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.registry import Registry
from arena.ladder.registry.roster import recognition
from arena.ladder.registry.roster.headings import has_value, is_private
from arena.ladder.registry.roster.listing import ListedPerson, Listing, Skipped, with_address_apart
from arena.ladder.registry.roster.recognition import KnownPeople, id_key, is_whole_team
from arena.ladder.registry.snapshot import Person, RegistrySnapshot
from arena.report.tables import spreadsheet

_OWN_HEADINGS = "name", "token", "link", "member"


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


def plan(
    snapshot: RegistrySnapshot, listing: Listing, typed: Sequence[str] = (), reissue: bool = False
) -> Invitations:
    """Who would be invited, of a roster and of typed names. Nothing is changed."""
    planner = _Planner(snapshot, listing, reissue)
    lines = [names.tidy(line.strip().replace("\t", ";")) for line in typed]
    rows = list(listing.people)
    for line in lines:
        if lines.count(line) > 1:
            message = f'"{line}" is listed twice. Tell the two apart, or leave one out.'
            raise Refused(HTTPStatus.BAD_REQUEST, message)
        if called := _people_called(line, snapshot):
            for person in called:
                planner.add_known(ListedPerson(person.name, columns=person.columns), person)
        else:
            rows.append(_typed_person(line, snapshot))
    planner.add_rows(rows)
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
    """Fills `result`. A `row` is someone who is listed, and a `person` is on the ladder."""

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

    def add_rows(self, rows: list[ListedPerson]) -> None:
        people = KnownPeople(self._snapshot)
        known = people.recognise(rows)
        pairs = [(rows[position], person) for position, person in known.items()]
        for row, person in pairs:  # the roster's "Red" is "Red (2)" if that name was taken
            entrant = self._snapshot.entrants[person.entrant]
            if entrant.team and not entrant.removed and entrant.key.startswith(f"{row.team} ("):
                self._teams.setdefault(row.team.casefold(), entrant.name)
        id_heading = self._heading_of_ladders_ids(pairs)
        by_id = {id_key(person.roster_id): person for person in self._snapshot.people.values()}
        for position, listed in enumerate(rows):
            found = known.get(position)
            row = self._with_id_under(id_heading, listed, found)
            if found and found.removed and row.row:  # in a roster, and not typed
                reason = "they were removed. To bring them back, invite them by name"
                self.result.skipped.append(Skipped(row.row, row.name, reason))
            elif found and found.removed:
                self._bring_back(row.name, found)
            elif found:
                self.add_known(row, found)
            elif row.roster_id and (owner := by_id.get(id_key(row.roster_id))):
                reason = f"on the ladder, the id {row.roster_id} is that of {owner.name}"
                self.result.skipped.append(Skipped(row.row, row.name, reason))
            elif not self._listing.has_members and row.team.casefold() in self._teams:
                self.add_known(row, self._owner_of_shared_link(row.team))
            else:
                self._add_new(row, people.similar(row))

    def add_known(self, row: ListedPerson, person: Person) -> None:
        if person in self._planned:
            return
        self._planned.add(person)
        entrant = self._snapshot.entrants[person.entrant]
        self.result.has_members |= entrant.team and not is_whole_team(person, entrant)
        team = self._teams.get(row.team.casefold())
        has_other_team = row.team not in ("", row.name, entrant.name) and team != entrant.name
        has_no_bot_to_lose = not (entrant.team or self._snapshot.versions_of(entrant))
        invitation = Invitation(row, entrant.name, person)
        if has_other_team and has_no_bot_to_lose and team not in self._snapshot.by_name:
            invitation = Invitation(row, self._entrant_for(row), person)
            self.result.moved.append(invitation)
            self._note(f"{row.name} moves to the new team {row.team}, with the same link.")
        elif has_other_team:
            self._note(f"{row.name} is in {row.team} in the roster, but stays in {entrant.name}.")
        elif row.name not in (person.listed_as, person.name, entrant.name):
            self._note(f"{row.name} is on the ladder already, as {person.name}.")
        (self.result.invited if self._reissue else self.result.kept).append(invitation)
        if (updated := recognition.updated(person, row, self._listing.replaces_ids)) != person:
            self.result.updated.append(updated)
        if recognition.ids_differ(row, person):
            self.result.has_other_ids = True
            ids = f"{person.roster_id}, and {row.roster_id} in the roster"
            self._note(f"{row.name} has {ids}. {updated.roster_id} counts.")

    def _bring_back(self, name: str, old: Person) -> None:
        self._note(f'"{name}" was removed, and is back as {old.roster_id or old.email or name}.')
        self._add_new(ListedPerson(old.name, 0, old.roster_id, old.email, "", name, old.columns))

    def _add_new(self, row: ListedPerson, similar: Sequence[Person] = ()) -> None:
        present = (self._snapshot.entrants[old.entrant].name for old in similar if not old.removed)
        if other := next(present, self._teams.get(row.name.casefold())):
            self._note(f'Warning: "{row.name}" may be on the ladder already, as "{other}".')
        elif self._reissue:
            self._note(f'Warning: "{row.name}" was not on the ladder, and is new.')
        name = self._entrant_for(row)
        if team := self._snapshot.by_name.get(name):
            members = "; ".join(member.name for member in self._snapshot.members(team))
            self._note(f"{row.name} joins {name}, which has {members or 'nobody'}.")
        self.result.invited.append(Invitation(row, name))

    def _entrant_for(self, row: ListedPerson) -> str:
        """The name of the row's team, or else a free name, which is then taken."""
        if row.team.casefold() in self._teams:
            return self._teams[row.team.casefold()]
        wanted = row.team or row.bot_name or row.name
        name = names.make_unique(wanted, self.taken_names)
        self.taken_names.add(name)
        if row.team and self._listing.has_members:
            self._teams[row.team.casefold()] = name
        if name != wanted:
            who = f"row {row.row}" if row.row else row.email
            self._note(f'"{wanted}" is taken or too long, so {who} enters as "{name}".')
        return name

    def _owner_of_shared_link(self, team: str) -> Person:
        entrant = self._snapshot.by_name[self._teams[team.casefold()]]
        for member in self._snapshot.members(entrant):
            if is_whole_team(member, entrant):
                return member
        message = f'The members of "{entrant.name}" each have a link of their own. '
        raise Refused(HTTPStatus.CONFLICT, message + "Name the teams' column with --teams.")

    def _heading_of_ladders_ids(self, known: list[tuple[ListedPerson, Person]]) -> str:
        """The heading under which the roster has the ladder's kind of id, or "" for none."""
        chosen = self._listing.id_heading
        ids = [(row.columns, person.roster_id) for row, person in known if person.roster_id]
        if not ids:  # the earlier rosters show which heading it is
            ids = [(p.columns, p.roster_id) for p in self._snapshot.people.values() if p.roster_id]

        def has_most_ids(heading: str) -> bool:
            same = sum(id_key(cells.get(heading, "")) == id_key(id) for cells, id in ids)
            return 2 * same >= len(ids)

        if self._listing.replaces_ids or not chosen or has_most_ids(chosen):
            return chosen
        heading = next(filter(has_most_ids, self._listing.people[0].columns), "")
        source = f'They come from "{heading}"' if heading else "Nobody gets one from this file"
        self._note(f'The ladder\'s ids are not those in "{chosen}". {source}.')
        self.result.has_other_ids = True
        return heading

    def _with_id_under(self, heading: str, row: ListedPerson, known: Person | None) -> ListedPerson:
        """The row with its id from this column. With none, it keeps one for a note to compare."""
        if heading == self._listing.id_heading or (not heading and known and known.roster_id):
            return row
        cell = row.columns.get(heading, "")
        return replace(row, roster_id=cell if has_value(cell) else "")


def links_table(
    invitations: Invitations, url: str | None, with_columns: bool = True
) -> list[list[str]]:
    """The headings, and a row for each link. With no `url`, tokens and links are left out."""
    invited = invitations.invited
    cells = [cell for one in invited for cell in one.listed.columns.items()] if with_columns else []
    filled = {heading for heading, text in cells if text}
    others = [heading for heading in dict(cells) if heading in filled]
    is_shown = True, url is not None, url is not None, invitations.has_members
    renamed = [f"{text} (roster)" if text.lower() in _OWN_HEADINGS else text for text in others]
    table = [[*compress(_OWN_HEADINGS, is_shown), *renamed]]
    for one in invited:
        own = one.entrant, one.token, tokens.link(url or "", one.token), one.listed.name
        table.append([*compress(own, is_shown), *(one.listed.columns.get(h, "") for h in others)])
    return table


def as_csv_file(table: list[list[str]]) -> bytes:
    """The table as CSV, with the byte order mark that Excel needs to read it as UTF-8."""
    return (spreadsheet(table) + "\n").replace("\n", "\r\n").encode("utf-8-sig", "replace")


def as_workbook(table: list[list[str]]) -> bytes:
    """The table as .xlsx. Every cell is text, so ids keep their zeros and none is a formula."""
    from openpyxl import Workbook

    book = Workbook()
    sheet = book.worksheets[0]
    for number, row in enumerate(table, 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, text)
            cell.data_type, cell.number_format = "s", "@"
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
