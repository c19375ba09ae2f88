"""Playing for marks: each bot meets each yardstick until the test of its thresholds decides."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from arena.errors import ArenaError
from arena.game.match.pairing import Pairing, Player
from arena.text import quoted_log
from arena.tournament.formats import Wanted
from arena.tournament.results.marks import assess, measure, yardsticks_of
from arena.tournament.results.settings import MarkedPerson, MarkScheme, Threshold
from arena.tournament.results.store import Results, Store
from arena.tournament.runner import Runner
from arena.tournament.schedule import InOrder
from arena.tournament.workers.dispatch import Task
from arena.tournament.yardsticks import ResolvedMark

NOT_STARTED = "it did not start"


class Marking:
    """The format for marks.

    It wants no game past a test's next look, so every run plays the same games.
    """

    def __init__(self, bots: Iterable[Player], thresholds: Sequence[Threshold]) -> None:
        self._thresholds = thresholds
        self._sides = {
            Pairing.of(bot, yardstick): (bot, yardstick)
            for bot in bots
            for yardstick in yardsticks_of(thresholds)
        }
        # In order, so that a bot is done with before its process must make room for another's.
        self._sizes = InOrder.fromkeys(self._sides, 0)

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        due = [  # those that have not begun, or have reached their look
            pairing
            for pairing, size in self._sizes.items()
            if not size or (pairing in results and results[pairing].played(0, size) == size)
        ]
        if due:
            self._sizes = InOrder(self._sizes)  # a new object, so that the runner plans anew
        for pairing in due:
            measurement = measure(*self._sides[pairing], self._thresholds, results)
            if measurement.finished:
                del self._sizes[pairing]
            else:
                self._sizes[pairing] = measurement.games_wanted
        return self._sizes


def marking(
    runner: Runner, store: Store, marks: Sequence[ResolvedMark], people: Sequence[MarkedPerson]
) -> Task[None]:
    """Make these the store's marks, and play what they lack. People's bots must be entered."""
    thresholds = tuple(Threshold(m.mark, store.enter(m.yardstick), m.wins) for m in marks)
    store.set_marks(MarkScheme(thresholds, tuple(people)))
    bots = dict.fromkeys(person.player for person in people if person.player)
    due = [
        bot for bot in bots if not assess(bot, thresholds, runner.results, store.forfeits).finished
    ]
    if not due:
        return
    yardsticks = yardsticks_of(thresholds)
    entries = {player: store.entries[player] for player in (*yardsticks, *due)}
    failures = yield from runner.starting(entries)
    for threshold in thresholds:
        failure = failures.get(threshold.yardstick)
        if failure:
            problem = f"the yardstick {threshold.against} does not start: {failure.reason}"
            raise ArenaError("\n".join([problem, *quoted_log(failure.log)]))
    people = [
        replace(person, player=None, reason=f"{NOT_STARTED}: {failures[person.player].reason}")
        if person.player in failures
        else person
        for person in people
    ]
    store.set_marks(MarkScheme(thresholds, tuple(people)))
    yield from runner.playing(Marking([bot for bot in due if bot not in failures], thresholds))
