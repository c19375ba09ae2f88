"""The final: an ordinary tournament among the active versions, with its own folder and decks.

A final that has ended stays as it is. If its line-up changes, as when a finalist is hidden, a
successor is played on a copy of its games, and then takes its place.
"""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.files import write_whole
from arena.game.match.played import Series
from arena.ladder import finals
from arena.ladder.finals import Deadline
from arena.ladder.mark_sheet import final_ranks, people_as_stored
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.service.context import ServiceContext
from arena.ladder.service.copy_search import CopySearch
from arena.ladder.service.lineup import Lineup, finalists, fingerprints, first_games, lineup_of
from arena.ladder.service.rating import Rating
from arena.ladder.service.timed_final import FinalLimits, TimedRoundRobin, duration
from arena.ladder.service.work import Purpose, WorkSource
from arena.ladder.status import Board
from arena.report.mark_table import render_marks
from arena.report.page import report_page
from arena.tournament.marking import NOT_STARTED, marking
from arena.tournament.results.folder import claimed, move_aside
from arena.tournament.results.marks import MarkSheet
from arena.tournament.results.renaming import RenamedStore
from arena.tournament.results.standings import (
    LeftOut,
    Standings,
    among,
    standings_of,
    stored_results,
)
from arena.tournament.results.store import Store
from arena.tournament.runner import Watcher
from arena.tournament.tournament import Tournament
from arena.tournament.workers.dispatch import Task

_SECONDS_SPENT = "seconds-spent"  # a file, so that `within` holds over a restart
_SAVE_TIME_EVERY = 2.0  # seconds


class Plan(NamedTuple):
    """The final that should be played: what it starts from, and who is in it."""

    deadline: Deadline
    to_restore: Path | None  # its folder, if it was begun earlier and put aside
    lineup: Lineup
    names: dict[str, str]  # those in its store, by the entrant's key
    fingerprint: str
    older_fingerprint: str  # as registry format 2 had it


class FinalRunner(WorkSource[str], Watcher):
    """Plans the final, plays it and publishes it.

    `play_clock` counts only the seconds in which games may be played.
    """

    purpose = Purpose.FINAL

    def __init__(
        self,
        context: ServiceContext,
        rating: Rating,
        copies: CopySearch,
        play_clock: Callable[[], float],
    ) -> None:
        super().__init__(context)
        self.games = 0, 0  # played and asked for, in the current round
        self.is_marking = False  # the marks come first, and those games are not the final's own
        self._rating = rating
        self._copies = copies
        self._play_clock = play_clock
        self._folder = context.folder / finals.FOLDER
        self._planned: tuple[RegistrySnapshot, Board, Plan] | None = None
        self._last_seen: RegistrySnapshot | None = None
        self._written: tuple[str, str, Standings, MarkSheet] | None = None  # what its pages show

    @property
    def plan(self) -> Plan:
        """The final that should be played now. The deadline must have passed."""
        snapshot = self._context.snapshot
        board = self._rating.board
        if not self._planned or self._planned[:2] != (snapshot, board):
            self._planned = snapshot, board, self._make_plan(snapshot, board)
        return self._planned[2]

    def duration(self, workers: int) -> tuple[float, float]:
        """The least and the most seconds that its round robin would take now."""
        config = self._context.config
        snapshot = self._context.snapshot
        terms = config.ladder.final
        entrants = finalists(snapshot, self._rating.board.ranks, terms.finalists)
        versions = (snapshot.playing[entrant.id].version for entrant in entrants)
        seconds = list(map(self._context.timing.game_seconds, versions))
        return duration(seconds, first_games(config), terms, workers)

    def put_aside(self) -> None:
        """Move the final's folder away. The next gets new decks, since people have seen these."""
        self._planned = None
        self._written = None
        earlier = move_aside(self._folder)
        if earlier:
            self.note(f"The earlier final is now in {earlier}.")

    def has_ended(self) -> bool:
        """Whether the final that stands is the planned one."""
        plan = self.plan
        noted = self._context.snapshot.final
        if plan.to_restore or not noted:
            return False
        # The folder knows best: after a kill, the registry may not have heard of a successor yet.
        fingerprint = finals.read_fingerprint(self._folder) or noted
        return fingerprint in (plan.fingerprint, plan.older_fingerprint)

    def make_restorable(self) -> None:
        """Give the folder of a final that has ended its deadline and its fingerprint."""
        plan = self.plan
        if not self._folder.exists():
            return
        if finals.read_deadline(self._folder) != plan.deadline:
            finals.write_deadline(self._folder, plan.deadline)
        if finals.read_fingerprint(self._folder) != plan.fingerprint:
            finals.write_fingerprint(self._folder, plan.fingerprint)

    def update_pages(self) -> None:
        """Keep the report and the CSV of the final that stands in step with people's names."""
        snapshot = self._context.snapshot
        if (
            snapshot is not self._last_seen
            and snapshot.has_final
            and finals.has_ended(self._folder)
        ):
            self._publish(snapshot.final)
        self._last_seen = snapshot

    def stop(self) -> None:
        super().stop()
        self.games = 0, 0
        self.is_marking = False

    def note(self, text: str) -> None:
        self._context.note(text)

    def progress(self, done: int, total: int) -> None:
        self.games = done, total

    def stored(self, played: list[Series]) -> None:
        self._context.timing.stored(played)

    def _begin_what_is_due(self) -> None:
        if not self._works:
            self._begin(self.plan.fingerprint, self._playing(self.plan))

    def _make_plan(self, snapshot: RegistrySnapshot, board: Board) -> Plan:
        """A final that was begun keeps the ranks of that time, though the ladder has played on."""
        assert snapshot.closes
        deadline = Deadline(snapshot.closes, finals.active_versions(snapshot), board.ranks)
        to_restore = None
        for folder in self._folder, *finals.earlier_folders(self._context.folder):
            kept = finals.read_deadline(folder)
            if kept and kept.is_same(deadline):
                deadline = replace(kept, ranks=board.ranks | kept.ranks)
                to_restore = None if folder == self._folder else folder
                break
        config = self._context.config
        names = finals.stored_names(to_restore or self._folder, snapshot)
        lineup = lineup_of(snapshot, deadline.ranks, config.ladder.final.finalists, names)
        return Plan(deadline, to_restore, lineup, names, *fingerprints(lineup, config))

    def _playing(self, plan: Plan) -> Task[None]:
        """Play the final to its end, going on from whatever its folder holds."""
        context = self._context
        if plan.to_restore:
            self._restore(plan.to_restore)
            return
        config = replace(
            context.with_new_decks(),
            name=f"{context.config.name}: the final",
            bots=plan.lineup.bots,
            unfit=plan.lineup.left_out,
            games=first_games(context.config),
        )
        with claimed(self._folder):
            folder = finals.folder_to_play_in(self._folder)
            with closing(Store(folder, writing=True)) as store:
                finals.write_names(self._folder, plan.names)
                tournament = Tournament(config, store, context.pool, self)
                finals.write_deadline(self._folder, plan.deadline)
                if not (self._folder / "bots").is_symlink():
                    (self._folder / "bots").symlink_to("../bots")  # for `arena debug`
                yield from tournament.admitting(however_few=True)
                yield from self._marking(tournament, plan)
                if len(store.field) > 1:
                    yield from self._ranking(tournament)
                yield from tournament.runner.stopping()
                standings = self._public_standings(tournament, plan)
            finals.write_fingerprint(folder, plan.fingerprint)
            write_whole(folder / finals.STANDINGS, msgspec.json.encode(standings).decode())
        self._publish(plan.fingerprint)
        self.note(f"The final has ended: {context.snapshot.url}/final")

    def _restore(self, earlier: Path) -> None:
        """Bring back a final that was put aside. If it had ended, it stands at once."""
        self._context.registry.settings.set_final_fingerprint("")
        self.put_aside()
        earlier.rename(self._folder)
        if finals.has_ended(self._folder):
            self._publish("unknown")
        self.note(f"The final in {earlier} is restored.")

    def _marking(self, tournament: Tournament, plan: Plan) -> Task[None]:
        """Play for the marks of everyone who has a bot, whether it is a finalist or not."""
        store = tournament.store
        marks = tournament.config.marks
        people = []
        if marks:
            snapshot = self._context.snapshot
            players = {entrant: store.enter(bot) for entrant, bot in plan.lineup.marked.items()}
            names = finals.stored_names(self._folder, snapshot)
            people = people_as_stored(snapshot, players, names)
        self.is_marking = bool(marks)
        yield from marking(tournament.runner, store, marks, people)
        if marks:  # each mark comes with the bots that its bot resembles
            yield from self._copies.finishing()
        self.is_marking = False
        self.games = 0, 0

    def _ranking(self, tournament: Tournament) -> Task[None]:
        store = tournament.store
        terms = tournament.config.ladder.final
        if terms.within:
            limits = FinalLimits(tournament.config.games, terms.games, terms.within)
            yield from self._ranking_in_time(tournament, limits)
        else:
            most = terms.games * math.comb(len(store.field), 2)
            yield from tournament.runner.playing(tournament.until_settled(terms.top, most))

    def _ranking_in_time(self, tournament: Tournament, limits: FinalLimits) -> Task[None]:
        store = tournament.store
        runner = tournament.runner
        file = self._folder / _SECONDS_SPENT
        saved = float(file.read_text()) if file.exists() else 0.0
        began = self._play_clock() - saved

        def spent() -> float:
            return self._play_clock() - began

        top = tournament.config.ladder.final.top
        format = TimedRoundRobin(store, runner.results, top, limits, spent)
        for queue in runner.playing(format):
            yield queue
            if spent() > saved + _SAVE_TIME_EVERY:
                saved = spent()
                write_whole(file, str(saved))
        write_whole(file, str(spent()))
        entries = [store.entries[player] for player in store.field]
        store.rank(entries, replace(store.settings, games=format.size))

    def _public_standings(self, tournament: Tournament, plan: Plan) -> Standings:
        """The standings under stored names. Of those left out, they list who uploaded in time."""
        snapshot = self._context.snapshot
        standings = standings_of(tournament.store, tournament.results)
        in_time = (one for one in snapshot.versions.values() if snapshot.is_in_time(one.uploaded))
        listed = {plan.names.get(snapshot.entrants[version.entrant].key) for version in in_time}
        listed.update(bot.name for bot in plan.lineup.bots)
        # Why a bot did not start is told in its own words, which are not for the public.
        left_out = [
            LeftOut(out.bot, plan.lineup.left_out.get(out.bot, NOT_STARTED))
            for out in standings.left_out
            if out.bot in listed
        ]
        return replace(standings, left_out=tuple(left_out))

    def _publish(self, fingerprint: str) -> None:
        """Make the final that ended last the one that stands. Repeating it is safe, after a kill.

        `fingerprint` is for a folder that has none, as one from registry format 2.
        """
        finals.swap_in_successor(self._folder)
        fingerprint = finals.read_fingerprint(self._folder) or fingerprint
        self._write_pages(fingerprint)
        self._context.registry.settings.set_final_fingerprint(fingerprint)

    def _write_pages(self, fingerprint: str) -> None:
        """Write the public report and the organiser's CSV with today's names, if they changed."""
        snapshot = self._context.snapshot
        standings = finals.standings_in(self._folder, snapshot)
        ranks = final_ranks(self._folder, snapshot)
        stamp = finals.names_stamp(snapshot)
        if self._written == (fingerprint, stamp, standings, ranks):
            return
        write_whole(self._folder / finals.MARKS, render_marks(ranks, "csv") + "\n")
        renaming = finals.renaming(self._folder, snapshot)
        with closing(RenamedStore(self._folder, renaming, audited=True)) as store:
            results = among(store.field, stored_results(store))
            write_whole(self._folder / finals.PAGE, report_page(store, standings, results) + stamp)
        self._written = fingerprint, stamp, standings, ranks
