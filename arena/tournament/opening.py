"""Opening a tournament: the checks of the machine, the folder and the store, and the pool."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from arena.errors import ConfigError
from arena.players.entry import Entry, Setup
from arena.players.hosting import machine, sandbox
from arena.players.packages.locking import lock_packages
from arena.players.submissions.copies import keep_copy
from arena.tournament.loading import ResolvedConfig
from arena.tournament.results.database import LADDER_FILE
from arena.tournament.results.folder import claimed, explaining_disk_errors, move_aside
from arena.tournament.results.store import Store
from arena.tournament.runner import Watcher
from arena.tournament.tournament import Tournament
from arena.tournament.workers.local import FORKS, LocalPool
from arena.tournament.workers.log_file import WORKERS_LOG, workers_log
from arena.tournament.workers.pool import InlinePool, Pool

_OLD_DECKS = "With the same seed the same decks are dealt again, and a bot may have seen them."


@contextmanager
def running(
    config: ResolvedConfig,
    folder: Path,
    watcher: Watcher,
    fresh: bool = False,
    cluster: str | None = None,
) -> Iterator[Tournament]:
    """Open a config's tournament in a folder. On the way out, every worker and bot is ended."""
    for note in config.notes:
        watcher.note(note)
    if not cluster:
        _check_machine(config, watcher)
    with explaining_disk_errors(folder), ExitStack() as stack:
        if (folder / LADDER_FILE).exists():
            raise _holds_a_ladder(folder)
        old = move_aside(folder) if fresh else None
        if old:
            watcher.note(f"The old results are now in {old}.")
            if config.seed:
                watcher.note(_OLD_DECKS)
        stack.enter_context(claimed(folder))
        store = stack.enter_context(closing(Store(folder, writing=True)))
        if store.settings.count_retired:
            raise _holds_a_ladder(folder)
        check_unchanged(config, store)
        stack.enter_context(workers_log(folder / WORKERS_LOG, FORKS))
        pool = open_pool(config, setup_for(config, folder), folder, cluster, watcher)
        yield Tournament(config, store, stack.enter_context(closing(pool)), watcher)


def open_pool(
    config: ResolvedConfig, setup: Setup, folder: Path, cluster: str | None, watcher: Watcher
) -> Pool:
    if cluster:
        from arena.tournament.workers.cluster import connect

        if setup.sandbox == "auto" and any(entry.untrusted for entry in _entries(config)):
            setup = replace(setup, sandbox="required")  # so a worker that has none is passed over
        return connect(cluster, setup, watcher.note)
    if not config.workers:
        return InlinePool(setup)
    return LocalPool(config.workers, setup, folder / WORKERS_LOG)


def setup_for(config: ResolvedConfig, folder: Path) -> Setup:
    """Copy the bots into `folder`, and say how to run the copies."""
    copies = folder.resolve() / "bots"
    for submission in config.submissions:
        keep_copy(submission, copies)
    lock_packages(_entries(config), copies, config.packages, config.limits.build)
    homes = [submission.home.resolve() for submission in config.submissions]
    private = _private_paths(folder, config.file, homes)
    return Setup(config.rules, config.limits, config.sandbox, copies, private)


def stored_setup(store: Store) -> Setup:
    """How to run the copies of the bots that a results folder keeps."""
    settings = store.settings
    mode = settings.sandbox
    # Bots that have only ever run in the sandbox are not let out of it on another machine.
    if mode == "auto" and settings.sandboxed == (True,):
        mode = "required"
    folder = store.folder.resolve()
    if not (folder / "bots").exists():  # it may be a ladder's, for its marks
        folder = next((up for up in folder.parents if (up / LADDER_FILE).exists()), folder)
    private = _private_paths(folder, settings.config, homes=[])
    return Setup(settings.rules, settings.limits, mode, folder / "bots", private)


def check_sandbox(entries: Sequence[Entry], mode: str, watcher: Watcher) -> None:
    """Where there is no sandbox, refuse these bots at once, or say that they run without it."""
    sandbox.check_may_run(entries, mode)
    if mode == "auto" and sandbox.obstacle():
        watcher.note(f"Bots run without a sandbox, because {sandbox.obstacle()}.")


def _entries(config: ResolvedConfig) -> list[Entry]:
    return [*config.bots, *(mark.yardstick for mark in config.marks)]


def _private_paths(
    results: Path, config_file: str | None, homes: Sequence[Path]
) -> tuple[Path, ...]:
    """What no bot may read: the results, the config with its seed, and the bots' own places."""
    config = [Path(config_file), Path(config_file).parent] if config_file else []
    return tuple({results.resolve(), *config, *homes})


def _holds_a_ladder(folder: Path) -> ConfigError:
    return ConfigError(f"{folder} holds a ladder. Choose another folder with --out.")


def _check_machine(config: ResolvedConfig, watcher: Watcher) -> None:
    check_sandbox(_entries(config), config.sandbox, watcher)
    risk = ""
    if not machine.SHOWS_PROCESSES:  # moves are then timed by the wall clock
        risk = ", and bots may run out of time through no fault of their own"
    cores = machine.cores()
    if config.workers > cores:
        watcher.note(f"There are more workers ({config.workers}) than cores ({cores}){risk}.")
    elif risk and os.getloadavg()[0] > cores - config.workers + 0.5:
        watcher.note(f"Other programs are keeping this machine busy{risk}.")


def check_unchanged(config: ResolvedConfig, store: Store) -> None:
    """Refuse a config whose games could not be ranked together with the stored ones."""
    stored = store.settings
    if not store.has_games():
        return
    groups = {"rules": (stored.rules, config.rules), "limits": (stored.limits, config.limits)}
    changes = [
        f"{group}.{key} was {value} and is now {getattr(now, key)}"
        for group, (before, now) in groups.items()
        for key, value in vars(before).items()
        if getattr(now, key) != value
    ]
    if stored.deals != config.deals:
        changes.append(f"deals was {stored.deals} and is now {config.deals}")
    if config.seed and config.seed != stored.seed:
        changes.append("the seed is another")
    if changes:
        fresh = "" if stored.count_retired else " Or start anew with --fresh."
        raise ConfigError(
            f"{store.folder} holds games played under other settings: {'; '.join(changes)}. "
            f"Change that back, or choose another folder with --out.{fresh}"
        )
