"""A worker's share of a diff."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from arena.errors import ArenaError
from arena.game.match.kinds import kind_of
from arena.game.match.records import Decision, Record
from arena.players.entry import Entry
from arena.players.hosting.host import Host
from arena.text import one_line
from arena.tools.diff.playing_on import gains_with
from arena.tools.pricing import Parting
from arena.tournament.workers.asking import AskJob
from arena.tournament.workers.jobs import Job


@dataclass
class Compared:
    """What came of a `CompareJob`."""

    positions: Counter[str] = field(default_factory=Counter)  # that both answered, by kind
    partings: list[tuple[Parting, float]] = field(default_factory=list)  # with NEW's gains
    unanswered: int = 0  # positions, because of a fault
    unpriced: int = 0  # partings, because of a fault. Their gain is given as 0


@dataclass
class CompareJob(Job[Compared]):
    """Put NEW's positions in some games to OLD, and price those in which the two part."""

    records: Sequence[Record]  # whole pairs, in order
    old: Entry

    def run(self, host: Host) -> Compared:
        found = Compared()
        asked = self._to_ask(found)
        questions = [decision.question for _, decision in asked]
        answers = AskJob(self.old, questions, seconds=math.inf).run(host)
        if not answers.starts:
            raise ArenaError(f"{self.old.name} does not start: {one_line(answers.fault)}")
        partings = []
        for (record, decision), answer in zip(asked, answers.actions, strict=True):
            if answer is None:
                found.unanswered += 1
                continue
            found.positions[kind_of(decision.hand)] += 1
            if answer != decision.action:
                partings.append(Parting(record, decision, str(decision.action), answer))
        gains = gains_with(self.old, partings, host)
        found.unpriced = gains.count(None)
        found.partings = [(one, gain or 0.0) for one, gain in zip(partings, gains, strict=True)]
        return found

    @property
    def title(self) -> str:
        return f"the comparing of game {self.records[0].id}"

    @property
    def entries(self) -> Collection[Entry]:
        return [self.old]

    def _to_ask(self, found: Compared) -> list[tuple[Record, Decision]]:
        """NEW's decisions that must be put to OLD. The others are counted in `found`.

        If both games of a pair went alike, each bot has answered all the positions of either.
        """
        asked = []
        for pair in zip(self.records[::2], self.records[1::2], strict=True):
            first, second = (record.played for record in pair)
            if first.packed == second.packed and not (first.forfeit or second.forfeit):
                found.positions.update(kind_of(decision.hand) for decision in pair[0].decisions())
                continue
            for record in pair:
                for decision in record.decisions():
                    if decision.action is None:
                        found.unanswered += 1
                    elif decision.player.name != self.old.name:
                        asked.append((record, decision))
        return asked
