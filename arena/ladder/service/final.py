"""The final: an ordinary tournament among the active versions, with its own folder and decks."""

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
from arena.ladder.mark_sheet import people_of, ranked_sheet
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.service import final_format
from arena.ladder.service.context import ServiceContext
from arena.ladder.service.copy_search import CopySearch
from arena.ladder.service.final_format import FinalLimits, TimedRoundRobin
from arena.ladder.service.rating import Rating
from arena.ladder.service.sharing import Purpose, Work
from arena.ladder.service.works import Works
from arena.ladder.status import Board
from arena.report.mark_table import render_marks
from arena.report.page import report_page
from arena.tournament.marking import NOT_STARTED, marking
from arena.tournament.results.folder import claimed, move_aside
from arena.tournament.results.standings import LeftOut, standings_of
from arena.tournament.results.store import Store
from arena.tournament.runner import Watcher
from arena.tournament.tournament import Tournament
from arena.tournament.workers.dispatch import Task

_SECONDS_SPENT = "seconds-spent"  # a file, so that `within` holds over a restart
_SAVE_TIME_EVERY = 2.0  # seconds


class Plan(NamedTuple):
    """A final: what it starts from, and who is in it."""

    deadline: Deadline
    earlier: Path | None  # where it is, if it was put aside
    lineup: final_format.Lineup
    fingerprint: str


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
        entrants = final_format.finalists(snapshot, self._rating.board.ranks, terms.finalists)
        versions = (snapshot.playing[entrant.id].version for entrant in entrants)
        seconds = list(map(self._context.timing.game_seconds, versions))
        return final_format.duration(seconds, final_format.first_games(config), terms, workers)

    def put_aside(self) -> None:
        """Move the final's folder away. The next gets new decks, since people have seen these."""
        self._planned = None
        earlier = move_aside(self._folder)
        if earlier:
            self.note(f"The earlier final is now in {earlier}.")

    def keep_deadline(self) -> None:
        """Note in the final's folder how the ladder stood, so that it can be restored."""
        if self._folder.exists() and finals.read_deadline(self._folder) != self.plan.deadline:
            finals.write_deadline(self._folder, self.plan.deadline)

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
        chosen = final_format.lineup_of(snapshot, deadline.ranks, config.ladder.final.finalists)
        return Plan(deadline, earlier, chosen, final_format.fingerprint(chosen, config))

    def _playing(self, plan: Plan) -> Task[None]:
        """Play the final to its end, going on from whatever its folder holds."""
        context = self._context
        context.registry.settings.invalidate_final()
        if plan.earlier:
            self.put_aside()
            plan.earlier.rename(self._folder)
            self.note(f"The final in {plan.earlier} is restored.")
        config = replace(
            context.with_new_decks(),
            name=f"{context.config.name}: the final",
            bots=plan.lineup.bots,
            unfit=plan.lineup.left_out,
            games=final_format.first_games(context.config),
        )
        with claimed(self._folder), closing(Store(self._folder, writing=True)) as store:
            tournament = Tournament(config, store, context.pool, self)
            finals.write_deadline(self._folder, plan.deadline)
            (self._folder / finals.STANDINGS).unlink(missing_ok=True)
            if not (self._folder / "bots").is_symlink():
                (self._folder / "bots").symlink_to("../bots")  # for `arena debug`
            yield from tournament.admitting(however_few=True)
            yield from self._marking(tournament)
            if len(store.field) > 1:
                yield from self._ranking(tournament)
            yield from tournament.runner.stopping()
            self._publish(tournament)
        context.registry.settings.set_final_fingerprint(plan.fingerprint)
        self.note(f"The final has ended: {context.snapshot.url}/final")

    def _marking(self, tournament: Tournament) -> Task[None]:
        """Play for the marks of everyone who has a bot, whether it is a finalist or not."""
        store = tournament.store
        marks = tournament.config.marks
        snapshot = self._context.snapshot
        people = []
        if marks:
            people = people_of(snapshot, lambda one, bot: store.enter(replace(bot, name=one.name)))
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

    def _publish(self, tournament: Tournament) -> None:
        """Write the organiser's CSV, and the public report and standings."""
        store = tournament.store
        snapshot = self._context.snapshot
        standings = standings_of(store, tournament.results)
        # Why a bot did not start is told in its own words, which are not for the public.
        reasons = tournament.config.unfit
        left_out = [
            LeftOut(out.bot, reasons.get(out.bot, NOT_STARTED)) for out in standings.left_out
        ]
        everyone = replace(standings, left_out=tuple(left_out))
        people = people_of(snapshot, lambda _, bot: store.player_for(bot))
        table = render_marks(ranked_sheet(people, everyone), "csv")
        write_whole(self._folder / finals.MARKS, table + "\n")

        uploaders = {name for name, one in snapshot.by_name.items() if snapshot.versions_of(one)}
        public = replace(standings, left_out=tuple(out for out in left_out if out.bot in uploaders))
        write_whole(self._folder / finals.PAGE, report_page(store, public, tournament.results))
        write_whole(self._folder / finals.STANDINGS, msgspec.json.encode(public).decode())
