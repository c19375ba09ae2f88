"""The search for copies: each version that comes into use answers the same positions."""

from typing import NamedTuple

from arena.ladder.service.context import ServiceContext
from arena.ladder.service.work import Purpose, WorkSource
from arena.players.entry import Entry
from arena.tools.similarity.answers import KeptAnswers, asking
from arena.tournament.results.store import Store
from arena.tournament.runner import Watcher
from arena.tournament.workers.dispatch import Task


class _Batch(NamedTuple):
    """Bots that are asked in one task."""

    versions: frozenset[str]
    is_slow: bool


class CopySearch(WorkSource[_Batch]):
    """Asks each version once: the quick ones together, and the slow ones one at a time."""

    purpose = Purpose.COPIES

    def __init__(self, context: ServiceContext, store: Store) -> None:
        super().__init__(context)
        self._kept = KeptAnswers(store)
        self._asked: set[str] = set()  # versions, with those that did not start

    def finishing(self) -> Task[None]:
        """Ask all who have not answered yet."""
        return self._asking(list(self._compared().values()))

    def _begin_what_is_due(self) -> None:
        begun = self._asked.union(*(batch.versions for batch in self._works))
        unasked = [entry for version, entry in self._compared().items() if version not in begun]
        timing = self._context.timing
        for is_slow in {False, True} - {batch.is_slow for batch in self._works}:
            entries = [entry for entry in unasked if timing.is_slow(entry.version) == is_slow]
            if is_slow:
                entries = entries[:1]
            if entries:
                batch = _Batch(frozenset(entry.version for entry in entries), is_slow)
                self._begin(batch, self._asking(entries))

    def _is_wanted(self, batch: _Batch) -> bool:
        """A batch ends once it has a replaced version, which is about to lose its files."""
        return self._compared().keys() >= batch.versions

    def _is_slow(self, batch: _Batch) -> bool:
        return batch.is_slow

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
