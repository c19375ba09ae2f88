"""A ladder's marks, with a row for every person: provisional until the final has ended."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from arena.errors import ConfigError
from arena.files import STORE_FILE
from arena.game.match.pairing import Player
from arena.ladder import finals
from arena.ladder.registry import names
from arena.ladder.registry.roster.recognition import identifiers
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot, Status
from arena.ladder.status import why_not_playing
from arena.players.entry import Entry
from arena.report.ranking import ranking_cells
from arena.tools.similarity.answers import KeptAnswers
from arena.tools.similarity.folder import with_resemblances
from arena.tools.similarity.matches import Likeness, likenesses
from arena.tournament.config.dates import spelled_moment
from arena.tournament.marking import NOT_STARTED
from arena.tournament.results.marks import MarkRow, MarkSheet, mark_sheet, yardsticks_of
from arena.tournament.results.settings import MarkedPerson, Threshold
from arena.tournament.results.store import Store

FOLDER = "marks"  # the results folder of the provisional marks' games


def ladder_sheet(folder: Path, snapshot: RegistrySnapshot) -> MarkSheet:
    """The marks that count if `snapshot.has_final`, and else the provisional ones.

    It reads up to three stores: the final's or the provisional marks' for the games, the ladder's
    own for who resembles whom, and the late marks' for the rows of those with an extension.
    """
    games = folder / (finals.FOLDER if snapshot.has_final else FOLDER)
    no_marks = ConfigError(f'{folder} has no marks. Add "marks:" to its config, and serve it.')
    if not (games / STORE_FILE).exists():
        raise no_marks
    with closing(Store(games, audited=True)) as store:
        if store.settings.marks.thresholds:
            sheet = _sheet_without_extensions(store, snapshot)
        elif snapshot.has_final:
            sheet = final_ranks(games, snapshot)
        else:
            raise no_marks
        yardsticks = [store.entries[player] for player in yardsticks_of(sheet.thresholds)]
    with closing(Store(folder, audited=True)) as store:
        name = store.settings.name
        rows = with_resemblances(sheet, ladder_likenesses(store, snapshot, yardsticks)).rows
        if sheet.thresholds and snapshot.extended:
            alike = ladder_likenesses(store, snapshot, yardsticks, late_bots(snapshot))
            late = replace(sheet, rows=_late_rows(games / finals.LATE, snapshot, sheet.thresholds))
            extended = {entrant.name for entrant in snapshot.extended}
            on_time = [row for row in rows if row.person.entrant not in extended]
            rows = [*on_time, *with_resemblances(late, alike).rows]
    by_name = sorted(rows, key=lambda row: (names.sort_key(row.person.name), row.person.entrant))
    return replace(sheet, name=name, rows=by_name)


def final_ranks(final: Path, snapshot: RegistrySnapshot) -> MarkSheet:
    """The marks of a ladder without thresholds: each person with their entrant's final rank."""
    standings = finals.standings_in(final, snapshot)
    finalists = {row.bot for row in standings.ranking}
    players = {one.id: Player(name) for name, one in snapshot.by_name.items() if name in finalists}
    headings, *lines = ranking_cells(standings, elo=False, with_left_out=True)
    ranked = [dict(zip(headings, line, strict=True)) for line in lines]
    by_entrant = {cells["bot"]: cells for cells in ranked}
    rows = []
    for person in sorted(_people(snapshot, players), key=lambda one: names.sort_key(one.name)):
        unranked = dict.fromkeys(headings) | {"bot": person.entrant, "reason": person.reason}
        cells = by_entrant.get(person.entrant, unranked)
        rows.append(MarkRow(replace(person, reason=cells["reason"] or ""), ranking=cells))
    return MarkSheet(standings.name, (), rows)


def ladder_likenesses(
    store: Store,
    snapshot: RegistrySnapshot,
    yardsticks: Iterable[Entry] = (),
    late: Mapping[int, Entry] | None = None,
) -> list[Likeness]:
    """Which playing versions resemble each other, under today's names.

    `store` is the ladder's own.
    A yardstick that also plays, or is built in, is compared with under that name.
    `late` has bots to compare in place of those that play, by the entrant's id.
    """
    entries = [
        replace(entry, name=snapshot.entrants[entrant].name)
        for entrant, entry in {**snapshot.playing, **(late or {})}.items()
    ]
    playing = {entry.version for entry in entries}
    entries += [one for one in yardsticks if one.version not in playing and not one.built_in]
    return likenesses(KeptAnswers(store), entries)


def late_bots(snapshot: RegistrySnapshot) -> dict[int, Entry]:
    """The bots whose extensions are over, by the entrant's id. None is marked before the final."""
    if not snapshot.has_final:
        return {}
    entrants = (entrant for entrant in snapshot.extended if not snapshot.is_awaited(entrant))
    versions = map(snapshot.marked_version, entrants)
    return {version.entrant: version.entry for version in versions if version and version.entry}


def people_as_stored(
    snapshot: RegistrySnapshot, players: Mapping[int, Player], stored_names: Mapping[str, str]
) -> list[MarkedPerson]:
    """The people to keep in a store, where each entrant has the name that its key leads to."""
    return [
        replace(person, entrant=stored_names[snapshot.by_name[person.entrant].key])
        for person in _people(snapshot, players)
    ]


def _people(snapshot: RegistrySnapshot, players: Mapping[int, Player]) -> list[MarkedPerson]:
    """Every member of every entrant, with their bot from `players`, by the entrant's id."""
    # Addresses stand in for ids only if nobody has one, so that the column is of one kind.
    has_ids = any(one.roster_id for one in snapshot.people.values() if not one.removed)
    people = []
    for entrant in snapshot.by_name.values():
        if entrant.house:
            continue
        player = None if entrant.hidden else players.get(entrant.id)
        reason = "" if player else _why_not_marked(snapshot, entrant)
        for member in snapshot.members(entrant):
            known_by = identifiers(member)
            person = MarkedPerson(
                member.name,
                (member.roster_id if has_ids else member.email) or None,
                entrant.name,
                player,
                reason=reason,
                ids=tuple(text for text in known_by if "@" not in text),
                addresses=tuple(text for text in known_by if "@" in text),
            )
            people.append(person)
    return people


def _why_not_marked(snapshot: RegistrySnapshot, entrant: Entrant) -> str:
    if entrant.hidden:
        return "hidden by the organiser"
    if {version.status for version in snapshot.versions_of(entrant)} == {Status.REJECTED}:
        return "every upload was rejected"
    return why_not_playing(snapshot, entrant)


def _sheet_without_extensions(store: Store, snapshot: RegistrySnapshot) -> MarkSheet:
    """Everyone's marks in the final's store, or in that of the provisional marks."""
    entrants = finals.entrants_in(store.folder, snapshot) if snapshot.has_final else snapshot.by_key
    # A final keeps the bots that it has marked, until its successor is ready.
    marked = {person.entrant: person.player for person in store.settings.marks.people}
    players = {}
    for name, entrant in entrants.items():
        if player := marked.get(name):
            players[entrant.id] = player
        elif entry := snapshot.playing.get(entrant.id):
            players[entrant.id] = store.player_for(replace(entry, name=name))
    return _sheet_of_players(store, snapshot, players, entrants)


def _sheet_of_players(
    store: Store,
    snapshot: RegistrySnapshot,
    players: Mapping[int, Player],
    by_stored_name: Mapping[str, Entrant],
) -> MarkSheet:
    """The marks of today's people, so that a member who was moved gets the new team's mark."""
    not_started = {
        by_stored_name[person.entrant].id: person.reason
        for person in store.settings.marks.people
        if person.reason.startswith(NOT_STARTED) and person.entrant in by_stored_name
    }
    people = []
    for person in _people(snapshot, players):
        reason = person.player and not_started.get(snapshot.by_name[person.entrant].id)
        people.append(replace(person, player=None, reason=reason) if reason else person)
    return mark_sheet(store, people)


def _late_rows(
    folder: Path, snapshot: RegistrySnapshot, thresholds: Sequence[Threshold]
) -> list[MarkRow]:
    """The rows of those with an extension: marked, still awaited, or without a bot."""
    bots = late_bots(snapshot)
    finished: list[MarkRow] = []
    # A store that is still being made counts as holding no results.
    with suppress(ConfigError), closing(Store(folder, audited=True)) as store:
        if store.settings.marks.thresholds == thresholds:
            players = {entrant: store.player_for(bot) for entrant, bot in bots.items()}
            played = _sheet_of_players(store, snapshot, players, snapshot.by_key).rows
            finished = [row for row in played if not row.assessment or row.assessment.finished]
    people = _people(snapshot, {})
    rows = []
    for entrant in snapshot.extended:
        members = [person for person in people if person.entrant == entrant.name]
        marked = [row for row in finished if row.person.entrant == entrant.name]
        if entrant.id in bots and marked:
            rows += marked
        elif snapshot.is_awaited(entrant) or snapshot.marked_version(entrant):
            assert entrant.extension
            reason = f"their own deadline is {spelled_moment(entrant.extension)}"
            rows += [MarkRow(replace(one, reason=reason), awaited=True) for one in members]
        else:
            reason = "no version played at the end of their extension"
            rows += [MarkRow(replace(one, reason=reason)) for one in members]
    return [replace(row, person=replace(row.person, late=True)) for row in rows]
