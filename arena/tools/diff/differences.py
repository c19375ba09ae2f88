"""Running a diff: rounds of games, and the disagreements in them, grouped by what NEW does."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.errors import ArenaError
from arena.game.match.pairing import Pairing, Player
from arena.game.match.records import Record
from arena.report.progress import Progress
from arena.tools.diff.job import Compared, CompareJob
from arena.tools.disagreements import Change, Disagreement, Totals
from arena.tools.mean_score import MeanScore
from arena.tournament.formats import RoundRobin
from arena.tournament.tournament import Tournament
from arena.tournament.workers.dispatch import Dispatcher, Task
from arena.tournament.workers.jobs import Result
from arena.tournament.workers.queues import JobQueue

_ENOUGH_COVERAGE = 0.9
_GAMES_PER_JOB = 100
_FIRST_ROUND = 2 * _GAMES_PER_JOB
_MAX_ROUND = 20 * _GAMES_PER_JOB
_CLEAR_MARGINS = 1.5  # from 0. That is three standard errors, since the gain is looked at often
_NARROW_MARGIN = 0.0035  # in which no gain that matters can hide


class _Extremes(NamedTuple):
    """The disagreements of one change that gained least and most, each with its gain."""

    least: tuple[Disagreement, float]
    most: tuple[Disagreement, float]


@dataclass
class Diff:
    """The disagreements of two bots that have been found so far, and what they are worth."""

    new: Player
    old: Player
    positions: Counter[str] = field(default_factory=Counter)  # that both answered, by kind
    gains: Totals = field(default_factory=Totals)  # NEW's, by change
    examples: dict[Change, _Extremes] = field(default_factory=dict)
    unanswered: int = 0  # positions, because of a fault
    unpriced: int = 0  # disagreements, because of a fault

    @property
    def faults(self) -> int:
        return self.unanswered + self.unpriced

    @property
    def coverage(self) -> float:
        """The share of the play that the figures cover. What a fault hides counts as 0."""
        answered = 1 - self.unanswered / max(self.positions.total() + self.unanswered, 1)
        priced = 1 - self.unpriced / max(self.gains.counts.total(), 1)
        return answered * priced

    @property
    def has_too_many_faults(self) -> bool:
        return self.coverage < _ENOUGH_COVERAGE

    @property
    def agreement(self) -> float:
        return 1 - self.gains.counts.total() / self.positions.total()

    @property
    def changes(self) -> list[Change]:
        """The ways in which NEW differs, those that matter most first."""
        return sorted(self.examples, key=lambda change: -abs(self.gains.effect(change).mean))

    def example(self, change: Change) -> Disagreement:
        """The disagreement that shows a change's effect best."""
        extremes = self.examples[change]
        disagreement, _ = extremes.most if self.gains.effect(change).mean > 0 else extremes.least
        return disagreement

    def add(self, records: Sequence[Record], compared: Compared) -> None:
        for record in records:
            self.gains.add_game(record)
        self.positions += compared.positions
        self.unanswered += compared.unanswered
        self.unpriced += compared.unpriced
        for disagreement, gain in compared.gains:
            self._add_disagreement(disagreement, gain)

    def _add_disagreement(self, disagreement: Disagreement, gain: float) -> None:
        change = disagreement.change
        self.gains.add(disagreement.record, change, gain)
        known = [*self.examples.get(change, ()), (disagreement, gain)]
        known.sort(key=lambda priced: priced[1])
        self.examples[change] = _Extremes(least=known[0], most=known[-1])


class DiffProgress(Progress):
    """Counts the games of all the rounds, of which the runner knows only the latest."""

    def __init__(self, max_games: int) -> None:
        super().__init__("games compared")
        self.earlier = 0
        self._max_games = max_games

    def progress(self, done: int, total: int) -> None:
        super().progress(min(self.earlier + done, self._max_games - 1), self._max_games)


def run_diff(tournament: Tournament, until_clear: bool, progress: DiffProgress) -> Diff:
    """Compare the tournament's two bots, the new one first. Its `games` are the most to use."""
    tournament.admit()
    dispatcher = Dispatcher(tournament.pool)
    found = dispatcher.run(_rounds(tournament, until_clear, progress))
    dispatcher.run(tournament.runner.stopping())
    if not found.positions:
        raise ArenaError(
            f"{found.new.name} and {found.old.name} have answered no position in common. "
            "`arena check` shows what is wrong with a bot."
        )
    return found


def _rounds(tournament: Tournament, until_clear: bool, progress: DiffProgress) -> Task[Diff]:
    store = tournament.store
    new, old = map(store.player_for, tournament.config.bots)
    progress.set_status("no estimate yet", may_stop_early=until_clear)
    found = Diff(new, old)
    start = 0
    while True:
        stop = min(start + _round_size(start), tournament.config.games)
        progress.progress(0, 0)
        yield from tournament.runner.playing(RoundRobin([new, old], stop))
        records = list(store.records(Pairing.of(new, old), start, stop))
        yield from _comparing(tournament, found, records)

        gain = found.gains.total()
        if stop == tournament.config.games:
            return found
        if until_clear and (_is_clear(gain) or found.has_too_many_faults):
            return found
        progress.earlier = stop
        progress.set_status(f"gain {gain}", may_stop_early=until_clear)
        start = stop


def _round_size(played: int) -> int:
    """About a quarter of the games so far, as a multiple of the first round."""
    multiple = max(played // 4 // _FIRST_ROUND, 1)
    return min(multiple * _FIRST_ROUND, _MAX_ROUND)


def _comparing(tournament: Tournament, found: Diff, records: Sequence[Record]) -> Task[None]:
    """Add these games to `found`, in their own order, so that the workers cannot sway it."""
    old = tournament.store.entries[found.old]
    starts = range(0, len(records), _GAMES_PER_JOB)
    jobs = [CompareJob(records[start : start + _GAMES_PER_JOB], old) for start in starts]
    results: dict[str, Compared] = {}

    def on_result(job: CompareJob, result: Result[Compared]) -> None:
        results[job.title] = result.value

    queue = JobQueue(jobs, on_result)
    while queue.busy:
        yield queue
    for job in jobs:
        found.add(job.records, results[job.title])


def _is_clear(gain: MeanScore) -> bool:
    return gain.margin <= _NARROW_MARGIN or abs(gain.mean) >= _CLEAR_MARGINS * gain.margin
