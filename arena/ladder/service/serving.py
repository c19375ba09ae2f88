"""Starting a ladder: its folder, its socket, the site's process and the play."""

import os
import signal
import socket
import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

from arena.errors import ArenaError, ConfigError
from arena.hosting.starting import sandbox
from arena.ladder.registry import tokens
from arena.ladder.registry.registry import Registry
from arena.ladder.service.children import Child
from arena.ladder.service.contest import Contest, SiteEnded
from arena.ladder.service.pool import ReopeningPool
from arena.ladder.site import SiteConfig, run_site
from arena.results.folder import claimed, explained
from arena.results.store import Store
from arena.tournament.loading import ResolvedConfig
from arena.tournament.opening import check_unchanged, open_pool, setup_for
from arena.tournament.runner import Watcher
from arena.workers.local import FORKS
from arena.workers.log import WORKERS_LOG, workers_log


def serve(
    config: ResolvedConfig,
    folder: Path,
    address: tuple[str, int],
    cluster: str | None,
    terminal: Watcher,
    say: Callable[[str], None],
) -> None:
    """Until Ctrl-C or SIGTERM."""
    _check_sandbox(config, terminal)
    for note in *config.notes, *(f"{bot} is left out: {why}" for bot, why in config.unfit.items()):
        terminal.note(note)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), explained(folder), ExitStack() as stack:
        stack.enter_context(claimed(folder))
        listener = stack.enter_context(_listen(*address))
        store = stack.enter_context(closing(Store(folder, writing=True)))
        if store.has_games() and not store.settings.count_retired:
            raise ConfigError(f"{folder} holds a tournament. Choose another folder with --out.")
        check_unchanged(config, store)
        registry = stack.enter_context(closing(Registry(folder, create=True)))
        setup, local = setup_for(config, folder), _url(address[0], listener)
        registry.configure(config.ladder.url or local, config.ladder.closes, config.bots)
        stack.enter_context(workers_log(folder / WORKERS_LOG, FORKS))
        pool = ReopeningPool(partial(open_pool, config, setup, folder, cluster, terminal))
        stack.callback(pool.close)
        contest = Contest(config, store, registry, pool, terminal)

        site_config = SiteConfig(
            config.name, folder.resolve(), config.ladder, setup, config.packages
        )
        descriptor = listener.fileno()
        site = Child(run_site, site_config, contest.board, descriptor, fds=[descriptor])
        stack.callback(site.close)
        listener.close()  # or each worker would inherit it, and hold the port
        say(f"The ladder is at {local}" + f" and {config.ladder.url}" * bool(config.ladder.url))
        say(_organisers_link(registry, folder))
        say(f"Its results are in {folder}. Ctrl-C stops it, and the same command goes on.")
        try:
            contest.run(site)
        except SiteEnded as ended:
            raise ArenaError(f"the site's process ended with status {ended}.") from None


def _check_sandbox(config: ResolvedConfig, terminal: Watcher) -> None:
    if config.sandbox == "off":
        terminal.note("The sandbox is off: anyone who can upload can do all that this user can.")
    elif obstacle := sandbox.obstacle():
        raise ArenaError(
            f"a ladder runs strangers' code and needs the sandbox, but {obstacle}. "
            'If you trust every entrant, write "sandbox: off" in the config.'
        )


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        why = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise ArenaError(
            f"cannot listen on {host}, port {port}: {why}. Choose another with --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def _url(host: str, listener: socket.socket) -> str:
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
    return f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"


def _organisers_link(registry: Registry, folder: Path) -> str:
    """A new one at each start, since only hashes are kept. But none for systemd's journal."""
    with suppress(sqlite3.OperationalError):  # a full disk must not keep the site from starting
        journal, out = os.environ.get("JOURNAL_STREAM"), os.fstat(1)
        if journal != f"{out.st_dev}:{out.st_ino}":
            link = tokens.link(registry.snapshot().url, registry.settings.new_organiser_token())
            return f"The organiser's link, to keep to yourself: {link}"
    return f"For the organiser's link, run: arena invite {folder} --organiser"
