"""The final: an ordinary tournament among the active versions, with its own folder and decks.

A final that has ended is left as it is while a successor is played, on a copy of its games.
"""

import math
import shutil
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.files import STORE_FILE, write_whole
from arena.game.match.played import Series
from arena.ladder import finals
from arena.ladder.finals import Deadline
from arena.ladder.mark_sheet import final_ranks, people_as_stored
from arena.ladder.registry import uploads
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.service.context import ServiceContext
from arena.ladder.service.copy_search import CopySearch
from arena.ladder.service.lineup import Lineup, finalists, fingerprints, first_games, lineup_of
from arena.ladder.service.rating import Rating
from arena.ladder.service.sharing import Purpose, Work
from arena.ladder.service.timed_final import FinalLimits, TimedRoundRobin, duration
from arena.ladder.service.works import Works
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
_FINGERPRINT = "fingerprint"  # a file, so that a restored final is known to have ended
_SUCCESSOR = "next"  # a folder
_SAVE_TIME_EVERY = 2.0  # seconds


class Plan(NamedTuple):
    """A final: what it starts from, and who is in it."""

    deadline: Deadline
    earlier: Path | None  # where it is, if it was put aside
    lineup: Lineup
    names: dict[str, str]  # those in its store, by the entrant's key
    fingerprint: str
    older_fingerprint: str  # as registry format 2 had it

    def has_ended(self, snapshot: RegistrySnapshot) -> bool:
        return not self.earlier and snapshot.final in (self.fingerprint, self.older_fingerprint)


def deadline_of(snapshot: RegistrySnapshot, board: Board) -> Deadline:
    assert snapshot.closes
    entrants = (entrant for entrant in snapshot.entrants.values() if not entrant.house)
    active = {entrant.id: entrant.active for entrant in entrants if entrant.active}
    return Deadline(snapshot.closes, active, board.ranks)


def is_same_deadline(kept: Deadline, now: Deadline) -> bool:
    """Whether a final was begun for this deadline and these versions."""
    return kept.closes.timestamp() == now.closes.timestamp() and kept.active == now.active


class FinalRunner(Watcher):
    """Plans the final, plays it and publishes it.

    `play_clock` counts only the seconds in which games may be played.
    """

    def __init__(
        self,
        context: ServiceContext,
        rating: Rating,
        copies: CopySearch,
        play_clock: Callable[[], float],
    ) -> None:
        self.games = 0, 0  # played and asked for, in the current round
        self._context = context
        self._rating = rating
        self._copies = copies
        self._play_clock = play_clock
        self._folder = context.folder / finals.FOLDER
        self._planned: tuple[RegistrySnapshot, Board, Plan] | None = None
        self._works = Works[str]()  # at most one, by its fingerprint
        self._followed: RegistrySnapshot | None = None
        self._written: tuple[str, Standings, MarkSheet] | None = None  # what its pages show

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

    def keep_record(self) -> None:
        """Note in the folder of a final that has ended what it takes to restore it."""
        plan = self.plan
        if not self._folder.exists():
            return
        if finals.read_deadline(self._folder) != plan.deadline:
            finals.write_deadline(self._folder, plan.deadline)
        if self._stored_fingerprint() != plan.fingerprint:
            self._set_fingerprint(plan.fingerprint)

    def update_pages(self) -> None:
        """Keep the report and the CSV of the final that stands in step with people's names."""
        snapshot = self._context.snapshot
        if snapshot is not self._followed and snapshot.has_final and finals.has_ended(self._folder):
            self._write_pages(snapshot, snapshot.final)
        self._followed = snapshot

    def work(self) -> list[Work]:
        self._works.prune()
        if not self._works:
            self._works[self.plan.fingerprint] = Work(Purpose.FINAL, self._playing(self.plan))
        return list(self._works.values())

    def stop(self) -> None:
        self._works.stop()
        self.games = 0, 0

    def note(self, text: str) -> None:
        self._context.note(text)

    def progress(self, done: int, total: int) -> None:
        self.games = done, total

    def stored(self, played: list[Series]) -> None:
        self._context.timing.stored(played)

    def _make_plan(self, snapshot: RegistrySnapshot, board: Board) -> Plan:
        """A final that was begun keeps the ranks of that time, though the ladder has played on."""
        deadline = deadline_of(snapshot, board)
        earlier = None
        for folder in self._folder, *finals.put_aside(self._context.folder):
            kept = finals.read_deadline(folder)
            if kept and is_same_deadline(kept, deadline):
                deadline = replace(kept, ranks=deadline.ranks | kept.ranks)
                earlier = None if folder == self._folder else folder
                break
        config = self._context.config
        names = finals.stored_names(earlier or self._folder, snapshot)
        most = config.ladder.final.finalists
        lineup = lineup_of(snapshot, deadline.ranks, most, names)
        return Plan(deadline, earlier, lineup, names, *fingerprints(lineup, config))

    def _playing(self, plan: Plan) -> Task[None]:
        """Play the final to its end, going on from whatever its folder holds."""
        context = self._context
        if plan.earlier:
            self._restore(plan.earlier)
            return
        config = replace(
            context.with_new_decks(),
            name=f"{context.config.name}: the final",
            bots=plan.lineup.bots,
            unfit=plan.lineup.left_out,
            games=first_games(context.config),
        )
        with claimed(self._folder):
            folder = self._copy_for_successor() if finals.has_ended(self._folder) else self._folder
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
            write_whole(folder / finals.STANDINGS, msgspec.json.encode(standings).decode())
        self._write_pages(context.snapshot, plan.fingerprint)
        self._set_fingerprint(plan.fingerprint)
        self.note(f"The final has ended: {context.snapshot.url}/final")

    def _restore(self, earlier: Path) -> None:
        """Bring back a final that was put aside. If it had ended, it stands at once."""
        settings = self._context.registry.settings
        settings.set_final_fingerprint("")
        self.put_aside()
        earlier.rename(self._folder)
        if finals.has_ended(self._folder):
            fingerprint = self._stored_fingerprint() or "unknown"
            self._write_pages(self._context.snapshot, fingerprint)
            settings.set_final_fingerprint(fingerprint)
        self.note(f"The final in {earlier} is restored.")

    def _copy_for_successor(self) -> Path:
        """The folder in which the successor is played. It shares the final's logs."""
        folder = self._folder / _SUCCESSOR
        if not (folder / STORE_FILE).exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            (self._folder / "logs").mkdir(exist_ok=True)
            (folder / "logs").symlink_to("../logs")
            draft = folder / "draft"
            shutil.copy(self._folder / STORE_FILE, draft)
            uploads.fsync(draft)
            draft.rename(folder / STORE_FILE)
        return folder

    def _take_over_successor(self) -> None:
        """Put a successor that has ended in the final's place. After a kill, this goes on."""
        folder = self._folder / _SUCCESSOR
        if finals.has_ended(folder):
            for name in STORE_FILE, finals.STANDINGS:
                with suppress(FileNotFoundError):
                    (folder / name).replace(self._folder / name)
            shutil.rmtree(folder)

    def _stored_fingerprint(self) -> str:
        file = self._folder / _FINGERPRINT
        return file.read_text() if file.exists() else ""

    def _set_fingerprint(self, fingerprint: str) -> None:
        self._context.registry.settings.set_final_fingerprint(fingerprint)
        write_whole(self._folder / _FINGERPRINT, fingerprint)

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
        yield from marking(tournament.runner, store, marks, people)
        if marks:  # each mark comes with the bots that its bot resembles
            yield from self._copies.finishing()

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

    def _write_pages(self, snapshot: RegistrySnapshot, fingerprint: str) -> None:
        """Write the public report and the organiser's CSV with today's names, if they changed."""
        self._take_over_successor()
        standings = finals.standings_in(self._folder, snapshot)
        ranks = final_ranks(self._folder, snapshot)
        if self._written == (fingerprint, standings, ranks):
            return
        write_whole(self._folder / finals.MARKS, render_marks(ranks, "csv") + "\n")
        renaming = finals.renaming(self._folder, snapshot)
        with closing(RenamedStore(self._folder, renaming, audited=True)) as store:
            results = among(store.field, stored_results(store))
            write_whole(self._folder / finals.PAGE, report_page(store, standings, results))
        self._written = fingerprint, standings, ranks
