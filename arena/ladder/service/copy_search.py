"""The search for copies: each version that comes into use answers the same positions."""

from arena.ladder.service.context import ServiceContext
from arena.ladder.service.sharing import Purpose, Work
from arena.ladder.service.works import Works
from arena.players.entry import Entry
from arena.tools.similarity.answers import KeptAnswers, asking
from arena.tournament.results.store import Store
from arena.tournament.runner import Watcher
from arena.tournament.workers.dispatch import Task


class CopySearch:
    """Asks each version once: the quick ones together, and the slow ones one at a time."""

    def __init__(self, context: ServiceContext, store: Store) -> None:
        self._context = context
        self._kept = KeptAnswers(store)
        self._asked: set[str] = set()  # versions, with those that did not start
        self._works = Works[bool]()  # by whether they are slow

    def work(self) -> list[Work]:
        compared = self._compared()
        # A version that has been replaced is about to lose its files.
        self._works.prune(
            wanted=[
                is_slow
                for is_slow, work in self._works.items()
                if all(entry.version in compared for entry in work.entries)
            ]
        )
        begun = {entry.version for work in self._works.values() for entry in work.entries}
        unasked = [compared[version] for version in compared.keys() - self._asked - begun]
        timing = self._context.timing
        for is_slow in {False, True} - self._works.keys():
            entries = [entry for entry in unasked if timing.is_slow(entry.version) == is_slow]
            if is_slow:
                entries = entries[:1]
            if entries:
                self._works[is_slow] = Work(Purpose.COPIES, self._asking(entries), is_slow, entries)
        return list(self._works.values())

    def stop(self) -> None:
        self._works.stop()

    def finishing(self) -> Task[None]:
        """Ask all who have not answered yet."""
        return self._asking(list(self._compared().values()))

    def _compared(self) -> dict[str, Entry]:
        """The bots to compare, by version. There are none until an entrant has one."""
        context = self._context
        snapshot = context.snapshot
        versions = [snapshot.versions[id] for id in snapshot.versions_in_use - context.missing]
        if not any(one.entry and not snapshot.entrants[one.entrant].house for one in versions):
            return {}
        entries = [version.entry for version in versions if version.entry]
        entries += [mark.yardstick for mark in context.config.marks]
        return {entry.version: entry for entry in entries}

    def _asking(self, entries: list[Entry]) -> Task[None]:
        """Get those answers of these bots that the store lacks."""
        yield from asking(self._kept, entries, self._context.pool.seconds, Watcher())
        self._asked.update(entry.version for entry in entries)
