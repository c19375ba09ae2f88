"""Bots' answers to the positions: asking for those that a results folder lacks, and keeping them.

Each version and each reference has a small file. They are outside the store, since any command may
add to them and all can be had again by asking.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from hashlib import sha256

import msgspec

from arena import __version__
from arena.files import write_whole
from arena.game.match.table import Question
from arena.players.entry import Entry
from arena.text import one_line
from arena.tools.similarity.positions import FORMAT, POSITIONS, positions
from arena.tools.similarity.references import BUILT_IN, STARTERS, ReferenceJob
from arena.tournament.results.store import Store
from arena.tournament.runner import Watcher
from arena.tournament.workers.dispatch import Task
from arena.tournament.workers.jobs import Result
from arena.tournament.workers.position_jobs import AskJob, AskQueue
from arena.tournament.workers.queues import JobQueue

FOLDER = "answers"
Actions = Sequence[str | None]  # by position; None where the bot gave no legal answer

# Some built-in bots are slow. So each answers a sample first, and the rest only if a bot is close.
_SAMPLE = 30
_MAX_MISSES = 9  # two bots that agree in 90% of all positions have more once in 2,000 times
_SLACK = 2  # a reference with so many more misses than the closest may yet overtake it
_SEARCHER = "builtin:searcher"  # too slow even for a sample
_QUESTIONS_PER_JOB = 10  # for a reference


class KeptAnswers:
    """Answers by bot, which is an entry or the name of a reference."""

    def __init__(self, store: Store) -> None:
        self.rules = store.settings.rules
        self.seed = store.settings.seed
        asked = sha256(repr((FORMAT, self.rules, self.seed)).encode()).hexdigest()[:12]
        self._folder = store.folder / FOLDER / asked
        self._known: dict[str, Actions] = {}  # by the file's name

    @property
    def questions(self) -> Sequence[Question]:
        return positions(self.rules, self.seed)

    def of(self, bot: Entry | str) -> Actions:
        """A bot's answers, which are empty if it has not been asked."""
        name = _file_name(bot)
        if name not in self._known:
            with suppress(FileNotFoundError, msgspec.DecodeError):
                data = (self._folder / name).read_bytes()
                self._known[name] = msgspec.json.decode(data, type=list[str | None])
        return self._known.get(name, ())

    def keep(self, bot: Entry | str, actions: Actions) -> None:
        """Save a bot's answers. If the folder cannot be written, only this object keeps them."""
        name = _file_name(bot)
        self._known[name] = actions
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            write_whole(self._folder / name, json.dumps(actions))


def _file_name(bot: Entry | str) -> str:
    if isinstance(bot, Entry):
        return f"{bot.version}.json"
    return f"{bot.replace(':', '-')}-{__version__}.json"


def asking(
    kept: KeptAnswers, entries: Collection[Entry], seconds: float, watcher: Watcher
) -> Task[None]:
    """Get what it takes to compare these versions, in jobs of about so many seconds."""
    yield from _asking_bots(kept, entries, seconds, watcher)
    if not any(map(kept.of, entries)):
        return
    references = [name for name in (*BUILT_IN, *STARTERS) if name != _SEARCHER]
    yield from _asking_references(kept, references, _SAMPLE)
    close = {name for entry in entries for name in _closest(kept, entry, references)}
    yield from _asking_references(kept, {*close, *STARTERS}, POSITIONS)
    if any(_may_be_the_searcher(kept, entry) for entry in entries):
        yield from _asking_references(kept, [_SEARCHER], POSITIONS)


def _asking_bots(
    kept: KeptAnswers, entries: Collection[Entry], seconds: float, watcher: Watcher
) -> Task[None]:
    """Ask those with no answers. One that does not start keeps none, and is tried next time."""
    unasked = {entry.version: entry for entry in entries if not kept.of(entry)}
    queue = AskQueue(AskJob(entry, kept.questions, seconds) for entry in unasked.values())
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
    """Ask each reference until it has answered the first `size` positions."""
    jobs = [
        ReferenceJob(reference, start, kept.questions[start : start + _QUESTIONS_PER_JOB])
        for reference in references
        for start in range(len(kept.of(reference)), size, _QUESTIONS_PER_JOB)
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


def _closest(kept: KeptAnswers, entry: Entry, references: Iterable[str]) -> list[str]:
    """The references that may turn out to be its closest, to judge by the sample."""
    answers = kept.of(entry)[:_SAMPLE]
    if not any(answers):
        return []
    misses = {name: _differences(answers, kept.of(name)) for name in references}
    most = min(_MAX_MISSES, min(misses.values()) + _SLACK)
    return [name for name, missed in misses.items() if missed <= most]


def _may_be_the_searcher(kept: KeptAnswers, entry: Entry) -> bool:
    """Whether it plays nearly as the expert, from which the searcher differs once in ten."""
    answers = kept.of(entry)
    experts = kept.of("builtin:expert")
    if entry.built_in or len(experts) < POSITIONS:
        return False
    legal_answers = sum(map(bool, answers))
    return 0 < _differences(answers, experts) <= legal_answers / 5


def _differences(bot: Actions, reference: Actions) -> int:
    """In how many positions the bot gave a legal answer that is not the reference's."""
    pairs = zip(bot, reference, strict=False)
    return sum(action not in (other, None) for action, other in pairs)
