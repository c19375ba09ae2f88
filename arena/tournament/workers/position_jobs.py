"""Putting positions to a bot outside any game, for `arena diff` and the search for copies."""

from collections import deque
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from time import monotonic
from typing import Any

from arena.game.match.table import Question
from arena.players.entry import Entry
from arena.players.hosting.host import Host, ProcessSeat
from arena.players.hosting.process import Fault
from arena.tournament.workers.jobs import Job, Result

MAX_FAULTS = 10  # after which a bot is asked no more of a job's questions
_INSTANCE = 2  # games use 0 and 1, so what this process remembers changes no game
_ASKED_SINGLY = 10  # questions, to learn a bot's pace
_MAX_BATCH = 200


@dataclass
class Answers:
    """What a bot has answered so far."""

    actions: list[str | None] = field(default_factory=list)  # None where it gave no legal one
    fault: str = ""  # the last one, in words
    starts: bool = True


@dataclass
class AskJob(Job[Answers]):
    """Ask a bot the questions that `answers` lacks, in order, for about `seconds`."""

    entry: Entry
    questions: Sequence[Question]
    seconds: float
    answers: Answers = field(default_factory=Answers)

    def run(self, host: Host) -> Answers:
        answers = replace(self.answers, actions=self.answers.actions.copy())
        try:
            self._ask(host, answers)
        except Fault as fault:
            answers.fault = fault.detail
            answers.starts = False
        if not answers.starts or answers.actions.count(None) >= MAX_FAULTS:
            answers.actions += [None] * (len(self.questions) - len(answers.actions))
        return answers

    @property
    def title(self) -> str:
        return self.entry.name

    @property
    def key(self) -> Hashable:
        return self.entry.version, len(self.answers.actions)

    @property
    def entries(self) -> Collection[Entry]:
        return [self.entry]

    @property
    def done(self) -> bool:
        return len(self.answers.actions) == len(self.questions)

    def _ask(self, host: Host, answers: Answers) -> None:
        """Add to `answers` until the time is up. A `Fault` means that the bot does not start."""
        actions = answers.actions
        seat = ProcessSeat(host, self.entry, _INSTANCE)
        deadline = monotonic() + self.seconds
        may_batch = True
        while len(actions) < len(self.questions):
            size = _batch_size(seat, host, self.seconds) if may_batch else 1
            asked = self.questions[len(actions) : len(actions) + size]
            try:
                actions += seat.act_many(asked) if size > 1 else [seat.act(asked[0])]
            except Fault as fault:
                may_batch = False  # a batch does not tell which question was at fault
                if size == 1:
                    actions.append(None)
                    answers.fault = fault.detail
                if actions.count(None) >= MAX_FAULTS:
                    return
                seat = ProcessSeat(host, self.entry, _INSTANCE)
            if monotonic() > deadline:
                return


def _batch_size(seat: ProcessSeat, host: Host, seconds: float) -> int:
    """How many questions to ask at once.

    A whole batch gets the time of one move, and should need only a small part of it.
    """
    if not seat.stateless or len(seat.times) < _ASKED_SINGLY:
        return 1
    pace = max(fmean(seat.times), 1e-6)
    fitting = int(min(host.setup.limits.move / 4, seconds) / pace)
    return max(min(fitting, _MAX_BATCH), 1)


class AskQueue:
    """A queue of `AskJob`s, each of which is given out again until it has all its answers."""

    def __init__(self, jobs: Iterable[AskJob]) -> None:
        self.finished: deque[AskJob] = deque()  # with their answers, until the owner takes them
        self.answered = 0
        self._waiting = deque(jobs)
        self.total = sum(len(job.questions) for job in self._waiting)

    @property
    def busy(self) -> bool:
        return self.answered < self.total

    def take(self, worker: Hashable, workers: int) -> AskJob | None:
        return self._waiting.popleft() if self._waiting else None

    def finish(self, worker: Hashable, job: AskJob, result: Result[Any]) -> None:
        """Take a job's answers. What the bot printed is dropped: it could reveal the questions."""
        self.answered += len(result.value.actions) - len(job.answers.actions)
        job = replace(job, answers=result.value)
        if job.done:
            self.finished.append(job)
        else:
            self._waiting.appendleft(job)  # for the same worker, which has the bot running

    def put_back(self, worker: Hashable, job: AskJob) -> None:
        self._waiting.appendleft(job)
