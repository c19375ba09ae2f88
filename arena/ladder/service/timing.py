"""How long bots think, and so which of them count as slow."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from random import Random

from arena.game.engine.cards import DECK
from arena.game.engine.hand import Hand
from arena.game.match.played import FaultKind, Series
from arena.game.match.table import question
from arena.players.entry import Entry
from arena.players.hosting.host import Host
from arena.players.hosting.process import Fault
from arena.tournament.runner import Watcher
from arena.tournament.workers.dispatch import Task
from arena.tournament.workers.jobs import Job
from arena.tournament.workers.queues import JobQueue

SLOW_GAME = 1.0  # seconds that a bot thinks in one game, from which it counts as slow
_MOVES = 14  # of one bot in a game
_REFEREE = 0.0003  # seconds a game, for each bot
_UNKNOWN_MOVE = 0.02  # seconds that are assumed for a bot which has not been timed
_RECENT_MOVES = 100  # the most that earlier moves weigh in a mean
_RECENT_USE = 3600.0  # seconds of thinking by all bots, at which every count is halved
_PACE_WINDOW = 10.0  # seconds over which games a second are counted
_OPPONENT = "0" * 12  # the tag by which requests name the opponent


def game_seconds(move_seconds: float | None) -> float:
    """One bot's part of the time that a game takes."""
    return _REFEREE + _MOVES * (move_seconds or _UNKNOWN_MOVE)


class Timing(Watcher):
    """Measures the bots' thinking time, from the games of all the ladder's stores."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.used: dict[str, float] = defaultdict(float)  # recent seconds, by the player's name
        self._clock = clock
        self._moves: dict[str, tuple[float, int]] = {}  # the mean, and of how many; by version
        self._stored: deque[tuple[float, int]] = deque()  # when, and how many games

    def move_seconds(self, version: str) -> float | None:
        return self._moves[version][0] if version in self._moves else None

    def game_seconds(self, version: str) -> float:
        return game_seconds(self.move_seconds(version))

    def is_slow(self, *versions: str) -> bool:
        return any(self.game_seconds(version) >= SLOW_GAME for version in versions)

    def guess(self, version: str, move_seconds: float | None) -> None:
        """Set a version's seconds a move, unless they are known already."""
        if move_seconds:
            self._moves.setdefault(version, (move_seconds, 1))

    def measuring(self, entries: Iterable[Entry]) -> Task[None]:
        """Time those of these bots whose speed is not known yet."""
        untimed = {one.version: one for one in entries if one.version not in self._moves}
        queue = JobQueue(
            map(TimingJob, untimed.values()),
            lambda job, result: self.guess(job.entry.version, result.value),
        )
        while queue.busy:
            yield queue

    def stored(self, played: Iterable[Series]) -> None:
        for series in played:
            self._stored.append((self._clock(), len(series.games)))
            for player, clock in zip(series.pairing, series.clocks, strict=True):
                self.used[player.name] += clock.total
                self._note_moves(player.version, clock.total, clock.moves)
        if sum(self.used.values()) > _RECENT_USE:
            for name in self.used:
                self.used[name] /= 2
        self._forget_old_games()

    def games_a_second(self) -> float:
        self._forget_old_games()
        return sum(games for _, games in self._stored) / _PACE_WINDOW

    def _note_moves(self, version: str, seconds: float, moves: int) -> None:
        if moves:
            mean, earlier = self._moves.get(version, (0, 0))
            mean = (mean * earlier + seconds) / (earlier + moves)
            self._moves[version] = mean, min(earlier + moves, _RECENT_MOVES)

    def _forget_old_games(self) -> None:
        while self._stored and self._stored[0][0] < self._clock() - _PACE_WINDOW:
            self._stored.popleft()


@dataclass
class TimingJob(Job[float]):
    """A bot's seconds a move, from both sides of one hand. It ends once the bot is clearly slow."""

    entry: Entry

    def run(self, host: Host) -> float:
        hand = Hand(tuple(Random(0).sample(DECK, len(DECK))), host.setup.rules)
        times: list[float] = []
        try:
            conversation = host.conversation(self.entry, 0)
            while not hand.over and sum(times) < SLOW_GAME:
                if len(hand.legal) == 1:
                    hand.apply(hand.legal[0])
                    continue
                hand.apply(conversation.ask(question(hand, len(times), _OPPONENT)))
                times.append(conversation.process.took)
        except Fault as fault:  # its games will show that
            host.dismiss(self.entry, 0, fault)
            return host.setup.limits.move if fault.kind is FaultKind.TIMEOUT else 0
        if not conversation.stateless:  # or it would remember this hand in a game that counts
            host.stop(self.entry, 0)
        return sum(times) / len(times)

    @property
    def title(self) -> str:
        return f"the timing of {self.entry.name}"

    @property
    def entries(self) -> Collection[Entry]:
        return [self.entry]
