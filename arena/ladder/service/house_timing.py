"""Timing the config's own bots before they play, as an upload is timed by its check.

A slow bot that counted as quick would get a job on every worker, and hold them for whole games.
"""

from collections.abc import Collection
from dataclasses import dataclass
from random import Random

from arena.game.engine.cards import DECK
from arena.game.engine.hand import Hand
from arena.game.match.played import FaultKind
from arena.game.match.table import question
from arena.ladder.service.context import ServiceContext
from arena.ladder.service.sharing import SLOW_GAME
from arena.players.entry import Entry
from arena.players.hosting.host import Host
from arena.players.hosting.process import Fault
from arena.tournament.workers.dispatch import Task
from arena.tournament.workers.jobs import Job
from arena.tournament.workers.queues import JobQueue

_OPPONENT = "0" * 12  # the tag by which requests name the opponent


@dataclass
class TimingJob(Job[float]):
    """A bot's seconds a move, from both sides of one hand. It ends once the bot is clearly slow."""

    entry: Entry

    def run(self, host: Host) -> float:
        hand = Hand(tuple(Random(0).sample(DECK, len(DECK))), host.setup.rules)
        times: list[float] = []
        try:
            conversation = host.conversation(self.entry, seat=0)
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
            host.stop_all()
        return sum(times) / len(times)

    @property
    def title(self) -> str:
        return f"the timing of {self.entry.name}"

    @property
    def entries(self) -> Collection[Entry]:
        return [self.entry]


def timing_house_bots(context: ServiceContext) -> Task[None]:
    """Time the house bots and the yardsticks whose speed is not known yet."""
    snapshot = context.snapshot
    timing = context.timing
    entries = [entry for id, entry in snapshot.playing.items() if snapshot.entrants[id].house]
    entries += [mark.yardstick for mark in context.config.marks]
    untimed = {one.version: one for one in entries if timing.move_seconds(one.version) is None}
    queue = JobQueue(
        map(TimingJob, untimed.values()),
        lambda job, result: timing.guess(job.entry.version, result.value),
    )
    while queue.busy:
        yield queue
