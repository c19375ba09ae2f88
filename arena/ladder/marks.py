"""A ladder's marks, with a row for every person: provisional until the final has ended."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from arena.errors import ConfigError
from arena.hosting.entry import Entry
from arena.ladder import finals
from arena.ladder.registry import names
from arena.ladder.registry.roster.gradebooks import gradebook_id
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot
from arena.ladder.status import why_not_playing
from arena.match.pairing import Player
from arena.report.marks import GRADEBOOKS
from arena.results.mark_scheme import MarkedPerson
from arena.results.marks import MarkSheet, mark_sheet, yardsticks_of
from arena.results.store import Store
from arena.similarity.answers import KeptAnswers
from arena.similarity.matches import Likeness, likenesses, resemblances
from arena.submissions.files import STORE_FILE
from arena.tournament.marking import NOT_STARTED

FOLDER = "marks"  # the results folder of the provisional marks' games
HIDDEN = "hidden by the organiser"


def people_of(
    snapshot: RegistrySnapshot, player_for: Callable[[Entrant, Entry], Player], form: str = "csv"
) -> list[MarkedPerson]:
    """Every member of every entrant, with the player that `player_for` makes of their bot.

    If `form` is a gradebook's, the ids are that platform's own.
    """
    people = []
    for entrant in snapshot.by_name.values():
        if entrant.house:
            continue
        entry = snapshot.playing.get(entrant.id)
        player = player_for(entrant, entry) if entry else None
        reason = HIDDEN if entrant.hidden else why_not_playing(snapshot, entrant)
        for member in snapshot.members(entrant):
            id = member.roster_id or member.email or None
            if form in GRADEBOOKS:
                id = gradebook_id(member.columns, form) or None
            people.append(
                MarkedPerson(member.name, id, entrant.name, player, "" if player else reason)
            )
    return people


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


def ladder_sheet(folder: Path, snapshot: RegistrySnapshot, form: str = "csv") -> MarkSheet:
    """The marks that count if `snapshot.has_final`, and else the provisional ones."""
    is_final = snapshot.has_final
    games = folder / (finals.FOLDER if is_final else FOLDER)
    no_marks = ConfigError(f'{folder} has no marks. Add "marks:" to its config, and serve it.')
    if not (games / STORE_FILE).exists():
        raise no_marks
    with closing(Store(games, audited=True)) as store:
        if not store.settings.marks.thresholds:
            raise no_marks
        sheet = mark_sheet(store, _people_in(store, snapshot, is_final, form))
        yardsticks = [store.entries[player] for player in yardsticks_of(sheet.thresholds)]
    with closing(Store(folder, audited=True)) as store:
        name = store.settings.name
        alike = resemblances(ladder_likenesses(store, snapshot, yardsticks))
    rows = [replace(row, resembles=tuple(alike.get(row.person.entrant, ()))) for row in sheet.rows]
    rows.sort(key=lambda row: names.sort_key(row.person.name))
    return replace(sheet, name=name, rows=rows)


def _people_in(
    store: Store, snapshot: RegistrySnapshot, is_final: bool, form: str
) -> list[MarkedPerson]:
    """As the registry has them today, so that a member who was moved gets the new team's mark."""

    def player_for(entrant: Entrant, entry: Entry) -> Player:
        return store.player_for(replace(entry, name=entrant.name) if is_final else entry)

    failed = {one.entrant for one in store.settings.marks.people if one.reason == NOT_STARTED}
    return [
        replace(person, player=None, reason=NOT_STARTED) if person.entrant in failed else person
        for person in people_of(snapshot, player_for, form)
    ]
