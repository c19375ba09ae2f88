"""Playing and comparing in rounds, until the gain is clear."""

from collections.abc import Sequence

from arena.errors import ArenaError
from arena.game.match.pairing import Pairing
from arena.game.match.records import Record
from arena.report.progress import Progress
from arena.tools.diff.differences import Diff
from arena.tools.diff.job import Compared, CompareJob
from arena.tools.pricing import Effect
from arena.tournament.formats import RoundRobin
from arena.tournament.tournament import Tournament
from arena.tournament.workers.dispatch import Dispatcher, Task
from arena.tournament.workers.jobs import Result
from arena.tournament.workers.queues import JobQueue

_JOB = 100  # games
_FIRST_ROUND = 2 * _JOB
_MAX_ROUND = 20 * _JOB
_CLEAR = 1.5  # margins from 0. That is three standard errors, since the gain is looked at often
_NARROW = 0.0035  # a margin in which no gain that matters can hide


class DiffProgress(Progress):
    """Counts the games of all the rounds, of which the runner knows only the latest."""

    def __init__(self, max_games: int) -> None:
        super().__init__()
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
        if until_clear and (_is_clear(gain) or found.is_spoilt_by_faults):
            return found
        progress.earlier = stop
        progress.set_status(f"gain {gain}", may_stop_early=until_clear)
        start = stop


def _round_size(played: int) -> int:
    """About a quarter of the games so far, as a multiple of the first round."""
    multiple = max(played // 4 // _FIRST_ROUND, 1)
    return min(multiple * _FIRST_ROUND, _MAX_ROUND)


def _comparing(tournament: Tournament, found: Diff, records: Sequence[Record]) -> Task[None]:
    """The results are added in the order of the games, so that the workers cannot sway them."""
    old = tournament.store.entries[found.old]
    starts = range(0, len(records), _JOB)
    jobs = [CompareJob(records[start : start + _JOB], old) for start in starts]
    results: dict[str, Compared] = {}

    def on_result(job: CompareJob, result: Result[Compared]) -> None:
        results[job.title] = result.value

    queue = JobQueue(jobs, on_result)
    while queue.busy:
        yield queue
    for job in jobs:
        found.add(job.records, results[job.title])


def _is_clear(gain: Effect) -> bool:
    return gain.margin <= _NARROW or abs(gain.mean) >= _CLEAR * gain.margin
