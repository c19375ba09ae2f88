"""The marks of entrants with an extension. They have a store and decks of their own."""

from contextlib import closing
from dataclasses import replace

from arena.ladder import finals
from arena.ladder.mark_sheet import late_bots, people_as_stored
from arena.ladder.service.context import ServiceContext
from arena.ladder.service.work import Purpose, WorkSource
from arena.players.entry import Entry
from arena.tournament.marking import marking
from arena.tournament.results.settings import YARDSTICK
from arena.tournament.results.store import Store
from arena.tournament.runner import Runner
from arena.tournament.tournament import settings_for
from arena.tournament.workers.dispatch import Task


class LateMarks(WorkSource[frozenset[str]]):
    """Plays an entrant's mark once the final has ended, and their own deadline has passed.

    One task marks all who are due, since they share a store. Its key is their bots' versions.
    """

    purpose = Purpose.MARKS

    def __init__(self, context: ServiceContext) -> None:
        super().__init__(context)
        self._final = context.folder / finals.FOLDER
        self._marked: dict[int, Entry] = {}  # what `_due` gave for the last task that ended

    def stop(self) -> None:
        super().stop()
        self._marked = {}

    def _begin_what_is_due(self) -> None:
        due = self._due()
        if due and due != self._marked and not self._works:
            self._begin(frozenset(bot.version for bot in due.values()), self._marking(due))

    def _is_slow(self, versions: frozenset[str]) -> bool:
        return self._context.timing.is_slow(*versions)

    def _due(self) -> dict[int, Entry]:
        """The bots to mark that have their files, by the entrant's id."""
        snapshot = self._context.snapshot
        unready = [snapshot.versions[id].entry for id in self._context.missing]
        return {entrant: bot for entrant, bot in late_bots(snapshot).items() if bot not in unready}

    def _marking(self, due: dict[int, Entry]) -> Task[None]:
        context = self._context
        snapshot = context.snapshot
        config = replace(context.with_new_decks(), name=f"{context.config.name}: late marks")
        folder = self._final / finals.LATE
        folder.mkdir(exist_ok=True)
        with closing(Store(folder, writing=True)) as store:
            store.rank([], settings_for(config, store.settings, {}))
            self._enter_yardsticks(store)
            players = {entrant: store.enter(bot) for entrant, bot in due.items()}
            keys = {key: key for key in snapshot.by_key}
            people = [one for one in people_as_stored(snapshot, players, keys) if one.player]
            runner = Runner(store, context.pool, context.timing)
            late = [replace(one, late=True) for one in people]
            yield from marking(runner, store, config.marks, late)
        self._marked = due

    def _enter_yardsticks(self, store: Store) -> None:
        """Enter all their versions in the final's order, so both stores have the same players."""
        with closing(Store(self._final, audited=True)) as final:
            for player in sorted(final.entries, key=lambda player: player.edition):
                if player.name.startswith(YARDSTICK):
                    store.enter(final.entries[player])
