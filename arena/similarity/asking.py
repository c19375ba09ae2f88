"""Getting the answers that a results folder lacks."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from arena.hosting.entry import Entry
from arena.similarity.answers import Actions, KeptAnswers
from arena.similarity.positions import POSITIONS, positions
from arena.similarity.references import BUILT_IN, STARTERS, ReferenceJob
from arena.text import one_line
from arena.tournament.runner import Watcher
from arena.workers.asking import AskJob, AskQueue
from arena.workers.dispatch import Task
from arena.workers.jobs import Result
from arena.workers.queues import JobQueue

# Some built-in bots are slow. So each answers a sample first, and the rest only if a bot is close.
_SAMPLE = 30
_CLOSE = 21  # answers of the sample. Two bots that agree in 90% fall short once in 2,000 times
_AT_ONCE = 10  # questions in a reference's job


def asking(
    kept: KeptAnswers, entries: Collection[Entry], seconds: float, watcher: Watcher
) -> Task[None]:
    """Get what it takes to compare these versions, in jobs of about so many seconds."""
    yield from _asking_bots(kept, entries, seconds, watcher)
    if not any(map(kept.of, entries)):
        return
    references = *BUILT_IN, *STARTERS
    yield from _asking_references(kept, references, _SAMPLE)
    close = [
        reference
        for reference in references
        if any(_is_close(kept.of(reference), kept.of(entry)) for entry in entries)
    ]
    yield from _asking_references(kept, {*close, *STARTERS}, POSITIONS)


def _asking_bots(
    kept: KeptAnswers, entries: Collection[Entry], seconds: float, watcher: Watcher
) -> Task[None]:
    """A bot that does not start is asked again next time, since the machine may be at fault."""
    unasked = {entry.version: entry for entry in entries if not kept.of(entry)}
    queue = AskQueue(
        AskJob(entry, positions(kept.rules, kept.seed), seconds) for entry in unasked.values()
    )
    while queue.busy:
        watcher.progress(queue.answered, queue.total)
        yield queue
        while queue.finished:
            job = queue.finished.popleft()
            if job.answers.starts:
                kept.keep(job.entry, job.answers.actions)
            else:
                watcher.note(f"{job.entry.name} does not start: {one_line(job.answers.fault)}")
    if unasked:
        watcher.progress(queue.total, queue.total)


def _asking_references(kept: KeptAnswers, references: Iterable[str], size: int) -> Task[None]:
    """Bring each one's answers up to so many."""
    jobs = [
        ReferenceJob(reference, start, positions(kept.rules, kept.seed)[start : start + _AT_ONCE])
        for reference in references
        for start in range(len(kept.of(reference)), size, _AT_ONCE)
    ]
    answered: dict[str, dict[int, str]] = defaultdict(dict)  # by reference, and then by position

    def on_result(job: ReferenceJob, result: Result[list[str]]) -> None:
        answered[job.reference].update(enumerate(result.value, job.start))

    queue = JobQueue(jobs, on_result)
    while queue.busy:
        yield queue
    for reference, actions in answered.items():
        everything = dict(enumerate(kept.of(reference))) | actions
        kept.keep(reference, [everything[number] for number in sorted(everything)])


def _is_close(reference: Actions, bot: Actions) -> bool:
    """A fault counts as an agreement, or a copy that often faults would be missed."""
    pairs = list(zip(reference[:_SAMPLE], bot, strict=False))
    return any(bot) and sum(action in (wanted, None) for wanted, action in pairs) >= _CLOSE
