"""A ladder's marks, with a row for every person: provisional until the final has ended."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import msgspec

from arena.errors import ConfigError
from arena.files import STORE_FILE
from arena.game.match.pairing import Player
from arena.ladder import finals
from arena.ladder.registry import names
from arena.ladder.registry.roster.recognition import identifiers
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot
from arena.ladder.status import why_not_playing
from arena.players.entry import Entry
from arena.report.ranking import ranking_cells
from arena.tools.similarity.answers import KeptAnswers
from arena.tools.similarity.matches import Likeness, likenesses, resemblances
from arena.tournament.marking import NOT_STARTED
from arena.tournament.results.marks import MarkRow, MarkSheet, mark_sheet, yardsticks_of
from arena.tournament.results.settings import MarkedPerson
from arena.tournament.results.standings import Standings
from arena.tournament.results.store import Store

FOLDER = "marks"  # the results folder of the provisional marks' games
HIDDEN = "hidden by the organiser"


def people_of(
    snapshot: RegistrySnapshot, player_for: Callable[[Entrant, Entry], Player]
) -> list[MarkedPerson]:
    """Every member of every entrant, with the player that `player_for` makes of their bot."""
    # Addresses stand in for ids only if nobody has one, so that the column is of one kind.
    has_ids = any(one.roster_id for one in snapshot.people.values() if not one.removed)
    people = []
    for entrant in snapshot.by_name.values():
        if entrant.house:
            continue
        entry = snapshot.playing.get(entrant.id)
        player = player_for(entrant, entry) if entry else None
        reason = HIDDEN if entrant.hidden else why_not_playing(snapshot, entrant)
        for member in snapshot.members(entrant):
            known_by = list(filter(None, identifiers(member)))
            person = MarkedPerson(
                member.name,
                (member.roster_id if has_ids else member.email) or None,
                entrant.name,
                player,
                reason="" if player else reason,
                ids=tuple(text for text in known_by if "@" not in text),
                addresses=tuple(text for text in known_by if "@" in text),
            )
            people.append(person)
    return people


def ranked_sheet(people: Iterable[MarkedPerson], standings: Standings) -> MarkSheet:
    """The marks of a ladder without thresholds: each person with their entrant's final rank."""
    headings, *lines = ranking_cells(standings, elo=False, with_left_out=True)
    ranked = [dict(zip(headings, line, strict=True)) for line in lines]
    by_entrant = {cells["bot"]: cells for cells in ranked}
    rows = []
    for person in sorted(people, key=lambda person: names.sort_key(person.name)):
        left_out = dict.fromkeys(headings) | {"bot": person.entrant, "reason": person.reason}
        cells = by_entrant.get(person.entrant, left_out)
        rows.append(MarkRow(replace(person, reason=cells["reason"] or ""), ranking=cells))
    return MarkSheet(standings.name, (), rows)


def ladder_likenesses(
    store: Store, snapshot: RegistrySnapshot, yardsticks: Iterable[Entry] = ()
) -> list[Likeness]:
    """Among the playing versions, under today's names. `store` is the ladder's own.

    A yardstick that also plays, or is built in, is compared with under that name.
    """
    entries = [
        replace(entry, name=snapshot.entrants[entrant].name)
        for entrant, entry in snapshot.playing.items()
    ]
    playing = {entry.version for entry in entries}
    entries += [one for one in yardsticks if one.version not in playing and not one.built_in]
    return likenesses(KeptAnswers(store), entries)


def ladder_sheet(folder: Path, snapshot: RegistrySnapshot) -> MarkSheet:
    """The marks that count if `snapshot.has_final`, and else the provisional ones."""
    is_final = snapshot.has_final
    games = folder / (finals.FOLDER if is_final else FOLDER)
    no_marks = ConfigError(f'{folder} has no marks. Add "marks:" to its config, and serve it.')
    if not (games / STORE_FILE).exists():
        raise no_marks
    with closing(Store(games, audited=True)) as store:
        if store.settings.marks.thresholds:
            sheet = mark_sheet(store, _people_in(store, snapshot, is_final))
        elif is_final:
            standings = msgspec.json.decode((games / finals.STANDINGS).read_bytes(), type=Standings)
            sheet = ranked_sheet(_people_in(store, snapshot, is_final), standings)
        else:
            raise no_marks
        yardsticks = [store.entries[player] for player in yardsticks_of(sheet.thresholds)]
    with closing(Store(folder, audited=True)) as store:
        name = store.settings.name
        alike = resemblances(ladder_likenesses(store, snapshot, yardsticks))
    rows = [replace(row, resembles=tuple(alike.get(row.person.entrant, ()))) for row in sheet.rows]
    rows.sort(key=lambda row: names.sort_key(row.person.name))
    return replace(sheet, name=name, rows=rows)


def _people_in(store: Store, snapshot: RegistrySnapshot, is_final: bool) -> list[MarkedPerson]:
    """As the registry has them today, so that a member who was moved gets the new team's mark."""

    def player_for(entrant: Entrant, entry: Entry) -> Player:
        return store.player_for(replace(entry, name=entrant.name) if is_final else entry)

    stored = store.settings.marks.people
    failed = {one.entrant: one.reason for one in stored if one.reason.startswith(NOT_STARTED)}
    return [
        replace(person, player=None, reason=failed[person.entrant])
        if person.entrant in failed
        else person
        for person in people_of(snapshot, player_for)
    ]
