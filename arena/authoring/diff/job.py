"""A worker's share of a diff."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from arena.authoring.diff.playing_on import gains_with
from arena.authoring.pricing import Parting
from arena.errors import ArenaError
from arena.hosting.entry import Entry
from arena.hosting.host import Host
from arena.match.kinds import kind_of
from arena.match.records import Decision, Record
from arena.text import one_line
from arena.workers.asking import AskJob
from arena.workers.jobs import Job


@dataclass
class Compared:
    """What came of a `CompareJob`."""

    positions: Counter[str] = field(default_factory=Counter)  # that both answered, by kind
    partings: list[tuple[Parting, float]] = field(default_factory=list)  # with NEW's gains
    faults: int = 0  # positions that a fault left unanswered or unpriced


@dataclass
class CompareJob(Job[Compared]):
    """Put NEW's positions in some games to OLD, and price those in which the two part."""

    records: Sequence[Record]  # whole pairs, in order
    old: Entry

    def run(self, host: Host) -> Compared:
        found = Compared()
        unknown = list(self._unknown(found))
        questions = [decision.question for _, decision in unknown]
        answers = AskJob(self.old, questions, seconds=math.inf).run(host)
        if not answers.starts:
            raise ArenaError(f"{self.old.name} does not start: {one_line(answers.fault)}")
        partings = []
        for (record, decision), answer in zip(unknown, answers.actions, strict=True):
            if answer is None:
                found.faults += 1
                continue
            found.positions[kind_of(decision.hand)] += 1
            if answer != decision.action:
                partings.append(Parting(record, decision, str(decision.action), answer))
        for parting, gain in zip(partings, gains_with(self.old, partings, host), strict=True):
            found.partings.append((parting, gain or 0.0))
            found.faults += gain is None
        return found

    @property
    def title(self) -> str:
        return f"the comparing of game {self.records[0].id}"

    @property
    def entries(self) -> Collection[Entry]:
        return [self.old]

    def _unknown(self, found: Compared) -> Iterator[tuple[Record, Decision]]:
        """NEW's decisions that must be put to OLD. The others are counted at once.

        If both games of a pair went alike, each bot has answered all the positions of either.
        """
        for pair in zip(self.records[::2], self.records[1::2], strict=True):
            first, second = (record.played for record in pair)
            if first.packed == second.packed and not (first.forfeit or second.forfeit):
                found.positions.update(kind_of(decision.hand) for decision in pair[0].decisions())
                continue
            for record in pair:
                for decision in record.decisions():
                    if decision.action is None:
                        found.faults += 1
                    elif decision.player.name != self.old.name:
                        yield record, decision
