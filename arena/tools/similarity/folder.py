"""The search for copies in a results folder, for a command that has no workers of its own."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace

from arena.players.entry import Entry, Setup
from arena.players.hosting import sandbox
from arena.players.hosting.machine import cores
from arena.text import count
from arena.tools.similarity.answers import KeptAnswers, asking
from arena.tools.similarity.matches import (
    MIN_AGREEMENT,
    Likeness,
    closest_first,
    likenesses,
    likenesses_in_games,
    resemblances,
    unanswered,
)
from arena.tools.similarity.positions import POSITIONS
from arena.tournament.opening import check_sandbox, stored_setup
from arena.tournament.results.marks import MarkSheet, yardsticks_of
from arena.tournament.results.store import Store
from arena.tournament.runner import Watcher
from arena.tournament.workers.dispatch import Dispatcher
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.log_file import WORKERS_LOG


def find_similar(store: Store, watcher: Watcher, least: float = MIN_AGREEMENT) -> list[Likeness]:
    """The likenesses among ranked bots and yardsticks. Any that has not answered is asked first."""
    field = _compared(store)
    kept = KeptAnswers(store)
    setup = stored_setup(store)
    unasked = [entry for entry in field if not kept.of(entry)]
    runnable = _runnable(unasked, setup, watcher)
    if runnable:
        watcher.note(f"Putting {POSITIONS} positions to {count(len(runnable), 'bot')}.")
        check_sandbox(runnable, setup.sandbox, watcher)
    entries = [entry for entry in field if kept.of(entry)] + runnable
    with closing(LocalPool(cores(), setup, store.folder / WORKERS_LOG)) as pool:
        Dispatcher(pool).run(asking(kept, entries, pool.seconds, watcher))

    found = likenesses(kept, field, least)
    names = unanswered(kept, field)
    if names:
        listed = ", ".join(names)
        watcher.note(f"For lack of answers, these are compared by their games alone: {listed}.")
        found += likenesses_in_games(store, names, least)
    return closest_first(found)


def with_resemblances(sheet: MarkSheet, found: Iterable[Likeness]) -> MarkSheet:
    names = resemblances(found)
    rows = [replace(row, resembles=tuple(names.get(row.person.entrant, ()))) for row in sheet.rows]
    return replace(sheet, rows=rows)


def _compared(store: Store) -> list[Entry]:
    """The ranked bots, and the yardsticks that are neither ranked nor built in."""
    field = [store.entries[player] for player in store.field]
    ranked = {entry.version for entry in field}
    yardsticks = map(store.entries.__getitem__, yardsticks_of(store.settings.marks.thresholds))
    return field + [one for one in yardsticks if one.version not in ranked and not one.built_in]


def _runnable(entries: Sequence[Entry], setup: Setup, watcher: Watcher) -> list[Entry]:
    allowed = [entry for entry in entries if sandbox.may_run(entry, setup.sandbox)]
    if len(allowed) < len(entries):
        refused = count(len(entries) - len(allowed), "bot")
        watcher.note(f"{refused} cannot be asked without the sandbox, and {sandbox.obstacle()}.")
    present = [entry for entry in allowed if (setup.copies / entry.digest).is_dir()]
    if len(present) < len(allowed):
        lacking = count(len(allowed) - len(present), "bot")
        watcher.note(f"{setup.copies} lacks the files of {lacking}.")
    return present
