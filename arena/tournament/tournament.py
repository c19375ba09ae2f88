"""A config's tournament: which of its bots may play, and the format that it asks for."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from arena.errors import ArenaError
from arena.game.match.pairing import Pairing, Player
from arena.game.match.played import FaultKind
from arena.players.entry import Entry
from arena.text import quoted_log
from arena.tournament.formats import Format, Gauntlet, RoundRobin, Settling
from arena.tournament.loading import ResolvedConfig
from arena.tournament.marking import marking
from arena.tournament.results.settings import StoredSettings
from arena.tournament.results.standings import among
from arena.tournament.results.store import Field, Results, Store
from arena.tournament.runner import Runner, Watcher
from arena.tournament.schedule import lacking
from arena.tournament.workers.dispatch import Dispatcher, Task
from arena.tournament.workers.jobs import StartFailure
from arena.tournament.workers.pool import Pool

_START_ATTEMPTS = 3  # for a bot that has played before, and whose start now times out


class Tournament:
    """A config, its store and a runner. The methods that end in -ing give tasks."""

    def __init__(self, config: ResolvedConfig, store: Store, pool: Pool, watcher: Watcher) -> None:
        self.config = config
        self.store = store
        self.runner = Runner(store, pool, watcher)
        self.interrupted = False
        self.pool = pool
        self._watcher = watcher
        if not store.has_games():  # there is no ranking to lose
            store.rank([], settings_for(config, store.settings, config.unfit))

    @property
    def results(self) -> Results:
        """The results of the ranked players."""
        return among(self.store.field, self.runner.results)

    @contextmanager
    def until_interrupted(self) -> Iterator[None]:
        """Catch Ctrl-C and note it in `interrupted`. Then end the workers and their bots."""
        try:
            yield
        except KeyboardInterrupt:
            self.interrupted = True
        self.pool.close()
        if self.interrupted:  # it may have come in the middle of a write
            self.store.reload()
            self.runner.reload()

    def admit(self) -> None:
        Dispatcher(self.pool).run(self.admitting())

    def play(self) -> None:
        self.admit()
        self._play_to_end(self._schedule(self.store.field))

    def play_until_settled(self, top: int, max_games: int | None) -> None:
        self.admit()
        self._play_to_end(self.until_settled(top, max_games))

    def admitting(self, however_few: bool = False) -> Task[None]:
        """Start the config's bots, and rank those that do start.

        It fails if too few are left for any game, unless `however_few`. The stored ranking then
        stays as it was.
        """
        bots = {self.store.player_for(entry): entry for entry in self.config.bots}
        left_out = dict(self.config.unfit)
        failures = yield from self._starting(bots)
        for player, failure in sorted(failures.items()):
            del bots[player]
            left_out[player.name] = failure.reason
            lines = f"{player.name} is left out: {failure.reason}", *quoted_log(failure.log)
            self._watcher.note("\n".join(lines))
        has_games = self._schedule(bots).sizes or (bots and self.config.marks)
        if not (has_games or however_few):
            few = "no challenger" if len(bots) > 1 else "fewer than two bots"
            reasons = "".join(f"\n  {name}: {why}" for name, why in sorted(left_out.items()))
            raise ArenaError(f"{few} can play.{reasons}")
        self.store.rank(bots.values(), settings_for(self.config, self.store.settings, left_out))

    def until_settled(self, top: int, max_games: int | None) -> Settling:
        """The format that plays the admitted bots' schedule, and then until the top is sure."""
        sizes = self._schedule(self.store.field).sizes
        max_games = max_games or 100 * self.config.games * len(sizes)
        return Settling(sizes, self.store, top, max_games, self._watcher.note)

    def _play_to_end(self, format: Format) -> None:
        """Play the marks and a format. Until then the store says that games are missing."""
        missing = lacking(format.wanted(self.runner.results, False), self.runner.results)
        self.store.set_unfinished(bool(missing))
        self._mark()
        self.runner.play(format)
        self.store.set_unfinished(False)

    def _mark(self) -> None:
        """Play for the marks. This comes first, so that a broken yardstick is noticed at once."""
        players = {player.name: player for player in self.store.field}
        left_out = self.store.settings.left_out
        people = [
            replace(one, player=players.get(one.entrant), reason=left_out.get(one.entrant, ""))
            for one in self.config.people
        ]
        self._watcher.counted = "games for the marks"
        Dispatcher(self.pool).run(marking(self.runner, self.store, self.config.marks, people))
        self._watcher.counted = "games"

    def _schedule(self, field: Field) -> RoundRobin:
        """The config's format, with any more games that an earlier run's settling asked for."""
        games = self.config.games
        challengers = self.config.challengers
        schedule = Gauntlet(field, games, challengers) if challengers else RoundRobin(field, games)
        players = {player.name: player for player in field}
        for spec in self.config.pairings:
            if players.keys() >= set(spec.names):
                pairing = Pairing(*(players[name] for name in spec.names))
                schedule.sizes[pairing] = spec.games
                if not spec.games:
                    del schedule.sizes[pairing]
        for pairing, size in self.store.extensions(field).items():
            if pairing in schedule.sizes:
                schedule.sizes[pairing] = max(schedule.sizes[pairing], size)
        return schedule

    def _starting(self, bots: dict[Player, Entry]) -> Task[dict[Player, StartFailure]]:
        """Start the bots that have games to play, and return those that fail."""
        unfinished = lacking(self._schedule(bots).sizes, self.runner.results)
        due = sorted({player for pairing in unfinished for player in pairing})
        have_played = {player for pairing in self.runner.results for player in pairing}
        # A ladder's final also plays versions that were accepted earlier.
        handed_in = {self.store.player_for(one.entry) for one in self.config.submissions}
        new = handed_in - have_played
        failures: dict[Player, StartFailure] = {}
        for _ in range(_START_ATTEMPTS):
            failures = {player: why for player, why in failures.items() if player not in due}
            entries = {player: bots[player] for player in due}
            failures |= yield from self.runner.starting(entries, new)
            slow = {player for player, why in failures.items() if why.kind is FaultKind.TIMEOUT}
            due = sorted(slow & have_played)
        return failures


def settings_for(
    config: ResolvedConfig, stored: StoredSettings, left_out: dict[str, str]
) -> StoredSettings:
    """The stored settings, brought up to date with a config."""
    return replace(
        stored,
        name=config.name,
        seed=config.seed or stored.seed or secrets.token_hex(16),
        rules=config.rules,
        limits=config.limits,
        deals=config.deals,
        games=config.games,
        challengers=config.challengers,
        ranking=config.ranking,
        luck=config.luck,
        sandbox=config.sandbox,
        config=config.file,
        left_out=left_out,
        unfinished=False,
    )
