"""Plays the games that a format wants and the store does not have yet."""

import math
from collections.abc import Mapping
from functools import reduce
from time import monotonic

from arena.hosting.entry import Entry
from arena.match.pairing import BLOCK, Block, Player
from arena.match.played import Series, streaks_after
from arena.results import logs
from arena.results.step_logs import keep_step_logs
from arena.results.store import Store
from arena.stats.adjusted import AdjustedOutcomes
from arena.stats.outcomes import Outcomes
from arena.text import count
from arena.tournament import schedule
from arena.tournament.formats import Format, Wanted
from arena.workers.dispatch import Adjustments, Games, Trials, dispatch, wind_down
from arena.workers.jobs import Result, Unfit
from arena.workers.pool import Pool

_SAVE_EVERY = 0.25  # seconds


class Watcher:
    """Hears how a run is going. This one keeps quiet."""

    def note(self, text: str) -> None: ...

    def progress(self, done: int, total: int) -> None:
        """`total` is what has been asked for so far."""

    def stored(self, played: list[Series]) -> None: ...


class Runner:
    """A format may want games of any player whom the store has entered, at any time."""

    def __init__(self, store: Store, pool: Pool, watcher: Watcher) -> None:
        self.results = store.outcomes(store.entries)  # of every version, ranked or not
        self._adjusting = store.settings.luck == "adjusted"
        self._is_prepared = False
        self._store = store
        self._pool = pool
        self._watcher = watcher

    def try_starting(self, bots: Mapping[Player, Entry]) -> dict[Player, Unfit]:
        """Those that do not start. They need not have been entered."""
        unfit: dict[Player, Unfit] = {}
        slow_after = monotonic() + 3
        for results in dispatch(self._pool, Trials(bots)):
            if monotonic() > slow_after:
                self._watcher.note(f"Building and starting {count(len(bots), 'bot')}.")
                slow_after = math.inf
            for result in results:
                unfit |= result.unfit
                self._keep_logs(result)
        return unfit

    def play(self, format: Format) -> None:
        self.prepare()
        deal_source = self._store.settings.deal_source
        games = Games(self._store.entries, deal_source, self._pool.seconds, self._adjusting)
        caught_up = False
        while True:
            self._plan(games, wanted := format.wanted(self.results, caught_up))
            if caught_up and not games:
                break
            caught_up = not games
            if games:
                self._serve(format, games, wanted)
        for result in wind_down(self._pool):
            self._keep_logs(result)

    def prepare(self) -> bool:
        """Bring `results` in line with the setting for luck, once. Whether they changed."""
        if self._is_prepared:
            return False
        adjusting = self._store.settings.luck == "adjusted"
        changed = (adjusting and self._adjust_stored_games()) or adjusting != self._adjusting
        if changed:
            self.results.update(self._store.outcomes(self._store.entries))
        self._adjusting, self._is_prepared = adjusting, True
        return changed

    def _adjust_stored_games(self) -> bool:
        """Whether any were stored without their adjusted scores."""
        done, (total, pages) = 0, self._store.unadjusted(self._store.entries)
        if total:
            self._watcher.note(f"Taking the luck out of {count(total, 'stored game')}.")
            for results in dispatch(self._pool, Adjustments(pages)):
                self._store.add_scores(series for result in results for series in result.played)
                done += sum(result.count for result in results)
                self._watcher.progress(done, total)
        return bool(total)

    def _serve(self, format: Format, games: Games, wanted: Wanted) -> None:
        unsaved: list[Result] = []
        done, saved_at = 0, 0.0
        for results in dispatch(self._pool, games):
            unsaved += results
            done += sum(result.count for result in results)
            if unsaved and (not games.running or monotonic() > saved_at + _SAVE_EVERY):
                self._save(unsaved)
                unsaved, saved_at = [], monotonic()
            if not unsaved and (latest := format.wanted(self.results, False)) is not wanted:
                self._plan(games, wanted := latest)
            self._watcher.progress(done, done + games.left)

    def _plan(self, games: Games, wanted: Wanted) -> None:
        lacking, running = schedule.lacking(wanted, self.results), games.running
        unfinished = {pairing: wanted[pairing] for pairing in lacking}
        if isinstance(wanted, schedule.InOrder):
            unfinished = schedule.InOrder(unfinished)
            unfinished.start = wanted.start
        batches = schedule.batches(unfinished, self.results, {block.place for block in running})
        taken = sum(block.games for block in running if block.pairing in lacking)
        games.plan(
            unfinished,
            (list(map(self._with_streaks, batch)) for batch in batches),
            max(sum(lacking.values()) - taken, 0),
        )

    def _with_streaks(self, block: Block) -> Block:
        """A block that was begun earlier goes on with the faults in a row that it had."""
        if not block.start % BLOCK:
            return block
        earlier = self._store.records(block.pairing, block.start // BLOCK * BLOCK, block.start)
        return block._replace(streaks=reduce(streaks_after, (r.played for r in earlier), (0, 0)))

    def _save(self, results: list[Result]) -> None:
        played = [series for result in results for series in result.played]
        self._store.add(played, (result.sandboxed for result in results))
        for series in played:
            none = AdjustedOutcomes() if self._adjusting else Outcomes()
            outcomes = self.results.setdefault(series.pairing, none)
            for game in series.games:
                outcomes.add(game.number, game.winner, game.adjusted, bool(game.forfeit))
        self._watcher.stored(played)
        for result in results:
            self._keep_logs(result)

    def _keep_logs(self, result: Result) -> None:
        for (name, version), data in result.logs.items():
            logs.append_bot_log(self._store.folder, name, version, data)
        for series in result.played:
            keep_step_logs(self._store.folder, series)
