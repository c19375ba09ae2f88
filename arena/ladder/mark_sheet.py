"""A ladder's marks, with a row for every person: provisional until the final has ended."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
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
from arena.tournament.results.settings import MarkedPerson
from arena.tournament.results.standings import Standings
from arena.tournament.results.store import Store

FOLDER = "marks"  # the results folder of the provisional marks' games
HIDDEN = "hidden by the organiser"
ALL_REJECTED = "every upload was rejected"
NO_LATE_BOT = "no version played at the end of their extension"


def people_of(snapshot: RegistrySnapshot, players: Mapping[int, Player]) -> list[MarkedPerson]:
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
            known_by = list(filter(None, identifiers(member)))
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


def people_as_stored(
    snapshot: RegistrySnapshot, players: Mapping[int, Player], stored_names: Mapping[str, str]
) -> list[MarkedPerson]:
    """`people_of`, with the names that their entrants have in a store, which are given by key."""
    return [
        replace(person, entrant=stored_names[snapshot.by_name[person.entrant].key])
        for person in people_of(snapshot, players)
    ]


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
            sheet = _sheet_in(store, snapshot, *_players_in(store, snapshot))
        elif snapshot.has_final:
            sheet = final_ranks(games, snapshot)
        else:
            raise no_marks
        yardsticks = [store.entries[player] for player in yardsticks_of(sheet.thresholds)]
    with closing(Store(folder, audited=True)) as store:
        name = store.settings.name
        rows = with_resemblances(sheet, ladder_likenesses(store, snapshot, yardsticks)).rows
        if sheet.thresholds and snapshot.extended:
            bots = late_bots(snapshot)
            late = _late_sheet(games / finals.LATE, snapshot, sheet, bots)
            late = with_resemblances(late, ladder_likenesses(store, snapshot, yardsticks, bots))
            extended = {entrant.name for entrant in snapshot.extended}
            rows = [*(row for row in rows if row.person.entrant not in extended), *late.rows]
    by_name = sorted(rows, key=lambda row: (names.sort_key(row.person.name), row.person.entrant))
    return replace(sheet, name=name, rows=by_name)


def final_ranks(final: Path, snapshot: RegistrySnapshot) -> MarkSheet:
    """Each person with their entrant's rank in a final that has ended."""
    standings = finals.standings_in(final, snapshot)
    finalists = {row.bot for row in standings.ranking}
    players = {one.id: Player(name) for name, one in snapshot.by_name.items() if name in finalists}
    return ranked_sheet(people_of(snapshot, players), standings)


def late_bots(snapshot: RegistrySnapshot) -> dict[int, Entry]:
    """The bots whose extensions are over, by the entrant's id. None is marked before the final."""
    entrants = (entrant for entrant in snapshot.extended if not snapshot.is_awaited(entrant))
    versions = filter(None, map(snapshot.marked_version, entrants)) if snapshot.has_final else ()
    return {version.entrant: version.entry for version in versions if version.entry}


def _why_not_marked(snapshot: RegistrySnapshot, entrant: Entrant) -> str:
    if entrant.hidden:
        return HIDDEN
    statuses = {version.status for version in snapshot.versions_of(entrant)}
    return ALL_REJECTED if statuses == {Status.REJECTED} else why_not_playing(snapshot, entrant)


def _players_in(
    store: Store, snapshot: RegistrySnapshot
) -> tuple[dict[int, Player], dict[str, Entrant]]:
    """Each entrant's player by its id, and the entrants by their stored names.

    A final keeps the bots that it has marked, until its successor is ready.
    """
    entrants = finals.entrants_in(store.folder, snapshot) if snapshot.has_final else snapshot.by_key
    marked = {person.entrant: person.player for person in store.settings.marks.people}
    players = {}
    for name, entrant in entrants.items():
        entry = snapshot.playing.get(entrant.id)
        player = marked.get(name) or (entry and store.player_for(replace(entry, name=name)))
        if player:
            players[entrant.id] = player
    return players, entrants


def _sheet_in(
    store: Store,
    snapshot: RegistrySnapshot,
    players: Mapping[int, Player],
    entrants: Mapping[str, Entrant],
) -> MarkSheet:
    """The marks of today's people, so that a member who was moved gets the new team's mark."""
    failed = {
        entrants[person.entrant].id: person.reason
        for person in store.settings.marks.people
        if person.reason.startswith(NOT_STARTED) and person.entrant in entrants
    }
    people = []
    for person in people_of(snapshot, players):
        reason = failed.get(snapshot.by_name[person.entrant].id) if person.player else None
        people.append(replace(person, player=None, reason=reason) if reason else person)
    return mark_sheet(store, people)


def _late_sheet(
    folder: Path, snapshot: RegistrySnapshot, sheet: MarkSheet, bots: Mapping[int, Entry]
) -> MarkSheet:
    """The rows of those with an extension. `sheet` has everyone's, as at the ladder's deadline."""
    played: Iterable[MarkRow] = ()
    # A store that is still being made counts as holding no results.
    with suppress(ConfigError), closing(Store(folder, audited=True)) as store:
        if store.settings.marks.thresholds == sheet.thresholds:
            players = {entrant: store.player_for(bot) for entrant, bot in bots.items()}
            played = _sheet_in(store, snapshot, players, snapshot.by_key).rows
    finished = defaultdict(list)  # rows, by the entrant's name
    for row in played:
        if not row.assessment or row.assessment.finished:
            finished[row.person.entrant].append(row)
    people = people_of(snapshot, {})
    rows = []
    for entrant in snapshot.extended:
        members = [person for person in people if person.entrant == entrant.name]
        if entrant.id in bots and entrant.name in finished:
            rows += finished[entrant.name]
        elif snapshot.is_awaited(entrant) or snapshot.marked_version(entrant):
            assert entrant.extension
            reason = f"their own deadline is {spelled_moment(entrant.extension)}"
            rows += [MarkRow(replace(one, reason=reason), awaited=True) for one in members]
        else:
            rows += [MarkRow(replace(one, reason=NO_LATE_BOT)) for one in members]
    return replace(sheet, rows=[replace(r, person=replace(r.person, late=True)) for r in rows])
