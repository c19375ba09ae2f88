"""Putting the positions of the search for copies to each version that comes into use."""

from arena.hosting.entry import Entry
from arena.ladder.service.context import Context
from arena.ladder.service.sharing import Purpose, Work
from arena.results.store import Store
from arena.similarity.answers import KeptAnswers
from arena.similarity.asking import asking
from arena.tournament.runner import Watcher
from arena.workers.dispatch import Task


class CopySearch:
    """The quick versions are asked together, and the slow ones one at a time beside them."""

    def __init__(self, context: Context, store: Store) -> None:
        self._context = context
        self._kept = KeptAnswers(store)
        self._asked: set[str] = set()  # versions, with those that did not start
        self._works: dict[bool, Work] = {}  # by whether they are slow

    def work(self) -> list[Work]:
        self._works = {slow: work for slow, work in self._works.items() if not work.has_ended}
        unasked = self._unasked()
        for is_slow in {False, True} - self._works.keys():
            timing = self._context.timing
            entries = [entry for entry in unasked if timing.is_slow(entry.version) == is_slow]
            if is_slow:
                entries = entries[:1]
            if entries:
                self._works[is_slow] = Work(Purpose.COPIES, self._asking(entries), is_slow, entries)
        return list(self._works.values())

    def stop(self) -> None:
        self._works = {}

    def _unasked(self) -> list[Entry]:
        """The house and the yardsticks are asked only once there is an entrant to compare."""
        snapshot = self._context.snapshot
        versions = [
            snapshot.versions[id] for id in snapshot.versions_in_use - self._context.missing
        ]
        accepted = {version.id: version.entry for version in versions if version.entry}
        if all(snapshot.entrants[snapshot.versions[id].entrant].house for id in accepted):
            return []
        yardsticks = [mark.yardstick for mark in self._context.config.marks]
        begun = {entry.version for work in self._works.values() for entry in work.entries}
        return [
            entry
            for entry in (*accepted.values(), *yardsticks)
            if entry.version not in self._asked and entry.version not in begun
        ]

    def _asking(self, entries: list[Entry]) -> Task[None]:
        """Answers that are kept are not asked for again."""
        yield from asking(self._kept, entries, self._context.pool.seconds, Watcher())
        self._asked.update(entry.version for entry in entries)
