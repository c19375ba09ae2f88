"""Plays the games of a config that its results folder does not have yet."""

import math
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import reduce
from time import monotonic

from arena.config.load import Config
from arena.errors import ArenaError
from arena.match.pairing import BLOCK, Block, Pairing
from arena.results import logs
from arena.results.standings import tally_of
from arena.results.store import Store
from arena.stats import settling
from arena.stats.intervals import certainty
from arena.text import count, quoted_log
from arena.tournament.schedule import batches, missing_blocks, pairings
from arena.workers.dispatch import Games, Trials, dispatch, wind_down
from arena.workers.jobs import Result, streaks_after
from arena.workers.pool import Pool

_SAVE_EVERY = 0.25  # seconds


class Watcher:
    """Hears how a run is going. This one keeps quiet."""

    def note(self, text: str) -> None: ...

    def progress(self, done: int, total: int) -> None: ...


class Run:
    def __init__(self, config: Config, store: Store, pool: Pool, watcher: Watcher) -> None:
        self.config, self.store, self._pool, self._watcher = config, store, pool, watcher
        self.left_out = dict(config.unfit)
        self.interrupted = False
        self._enter()

    @contextmanager
    def until_interrupted(self) -> Iterator[None]:
        """Catch Ctrl-C. However the play ends, the workers and their bots are ended with it."""
        try:
            yield
        except KeyboardInterrupt:
            self.interrupted = True
        self._pool.close()
        if self.interrupted:
            self.outcomes = self.store.outcomes()

    def play(self, enough: Callable[[], bool] = lambda: False) -> None:
        """Play what is missing. `enough` is asked whenever games have been stored."""
        if not enough():
            self._try_bots()
            self._play_missing(enough)

    def settle(self, top: int, max_games: int | None) -> None:
        """Add games to the pairings that can change the top places, until those are sure."""
        names, look = list(self.store.bots), self.store.settings.get("look", 1)
        max_games = max_games or 100 * self.config.games * len(self.outcomes)
        self.store.extend({}, look)
        while True:
            ranges = certainty(tally_of(names, self.outcomes)).rank_ranges(settling.alpha_at(look))
            contenders = {names[bot] for bot in settling.contenders(ranges, top)}
            sizes = {
                two: len(self.outcomes[two]) for two in pairings(names, self.config.challengers)
            }
            wanted = settling.next_sizes(sizes, contenders, max_games)
            if not wanted:
                return
            look += 1
            self.store.extend(wanted, look)
            self._watcher.note(f"Look {look - 1}: {count(len(contenders), 'bot')} still in doubt.")
            self._play_missing(lambda: False)

    def _enter(self) -> None:
        config = self.config
        self.store.enter(
            [entry for entry in config.bots if entry.name not in self.left_out],
            {
                "name": config.name,
                "seed": config.seed or self.store.settings.get("seed") or secrets.token_hex(16),
                "rules": asdict(config.rules),
                "limits": asdict(config.limits),
                "games": config.games,
                "challengers": config.challengers,
                "ranking": config.ranking,
                "sandbox": config.sandbox,
                "config": config.file,
                "left_out": self.left_out,
            },
        )
        self.outcomes = self.store.outcomes()

    def _missing(self) -> tuple[dict[Pairing, int], dict[Pairing, int]]:
        """The games that each unfinished pairing should have, and how many of them it lacks."""
        wanted, lacking, extended = {}, {}, self.store.extensions()
        for two in pairings(self.store.bots, self.config.challengers):
            size = max(self.config.games, extended.get(two, 0))
            games = self.outcomes.get(two, b"")[:size]
            if lacks := size - len(games) + games.count(0):
                wanted[two], lacking[two] = size, lacks
        return wanted, lacking

    def _try_bots(self) -> None:
        names = sorted({name for pairing in self._missing()[0] for name in pairing})
        unfit: dict[str, tuple[str, str]] = {}
        slow_after = monotonic() + 3
        for results in dispatch(self._pool, Trials(self.store.bots[name] for name in names)):
            if monotonic() > slow_after:
                self._watcher.note(f"Building and starting {count(len(names), 'bot')}.")
                slow_after = math.inf
            for result in results:
                unfit |= result.unfit
                self._keep_logs(result)
        for name, (reason, log) in sorted(unfit.items()):
            self.left_out[name] = reason
            self._watcher.note("\n".join([f"{name} is left out: {reason}", *quoted_log(log)]))
        if unfit:
            self._enter()
        if not pairings(self.store.bots, self.config.challengers):
            few = "no challenger" if len(self.store.bots) > 1 else "fewer than two bots"
            reasons = "".join(f"\n  {name}: {why}" for name, why in sorted(self.left_out.items()))
            raise ArenaError(f"{few} can play.{reasons}")

    def _play_missing(self, enough: Callable[[], bool]) -> None:
        wanted, lacking = self._missing()
        done, total = 0, sum(lacking.values())
        blocks = map(self._with_streaks, missing_blocks(wanted, self.outcomes))
        work = Games(
            batches(blocks, len(self.store.bots)),
            total,
            self.store.bots,
            self.store.settings["seed"],
            self._pool.seconds,
        )
        unsaved: list[Result] = []
        saved_at = 0.0
        for results in dispatch(self._pool, work):
            unsaved += results
            done += sum(result.count for result in results)
            if unsaved and (done == total or monotonic() > saved_at + _SAVE_EVERY):
                self._save(unsaved)
                unsaved, saved_at = [], monotonic()
                if enough():
                    return
            if total:
                self._watcher.progress(done, total)
        for result in wind_down(self._pool):
            self._keep_logs(result)

    def _with_streaks(self, block: Block) -> Block:
        """A block that an earlier run began goes on with the faults in a row that it had."""
        if not block.start % BLOCK:
            return block
        earlier = self.store.records(block.pairing, block.start // BLOCK * BLOCK, block.start)
        return block._replace(streaks=reduce(streaks_after, (r.played for r in earlier), (0, 0)))

    def _save(self, results: list[Result]) -> None:
        self.store.add(results)
        for result in results:
            self._keep_logs(result)
            for pairing, games in result.games.items():
                outcomes = self.outcomes.setdefault(pairing, bytearray())
                outcomes += bytes(max(0, max(game.number for game in games) + 1 - len(outcomes)))
                for game in games:
                    outcomes[game.number] = 1 + (game.winner != game.number % 2)

    def _keep_logs(self, result: Result) -> None:
        for name, data in result.logs.items():
            logs.append_bot_log(self.store.folder, name, data)
