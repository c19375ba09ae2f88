"""`arena serve`: the socket, the site's process, and the service that tells it the status."""

import os
import shlex
import signal
import socket
import sqlite3
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NoReturn

from arena.errors import ArenaError
from arena.ladder.registry import tokens
from arena.ladder.registry.registry import Registry
from arena.ladder.service.loop import Service, opened
from arena.ladder.site import SiteConfig
from arena.ladder.site_process import SiteProcess
from arena.players.hosting import sandbox
from arena.tournament.config.dates import spelled_moment
from arena.tournament.loading import ResolvedConfig
from arena.tournament.runner import Watcher

_REPORT_EVERY = 0.5  # seconds


def serve(
    config: ResolvedConfig,
    folder: Path,
    address: tuple[str, int],
    cluster: str | None,
    terminal: Watcher,
    say: Callable[[str], None],
) -> None:
    """Run the ladder until Ctrl-C or SIGTERM."""
    _check_sandbox(config, terminal)
    for note in config.notes:
        terminal.note(note)
    for bot, why in config.unfit.items():
        terminal.note(f"{bot} is left out: {why}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        # The listener is closed before any worker is forked, which would hold the port.
        with _listen(*address) as listener:
            url = _url(address[0], listener)
            service = stack.enter_context(opened(config, folder, url, cluster, terminal))
            site_config = SiteConfig.of(config, folder, service.setup)
            site = stack.enter_context(closing(SiteProcess(site_config, service.board, listener)))
        addresses = " and ".join(filter(None, [url, config.ladder.url]))
        say(f"The ladder is at {addresses}")
        say(_organisers_link(service.registry, folder))
        say(f"Its results are in {folder}. Ctrl-C stops it, and the same command goes on.")
        snapshot = service.registry.snapshot()
        if snapshot.closes:
            passed = " It has passed." if snapshot.is_closed else ""
            say(f"The deadline for uploads is {spelled_moment(snapshot.closes)}.{passed}")
        _run(service, site)


def _run(service: Service, site: SiteProcess) -> NoReturn:
    board = service.board
    state = None
    report_at = 0.0
    while site.exit_status is None:
        service.step()
        if service.board is not board:
            board = service.board
            site.tell(board)
        if service.state is not state or time.monotonic() > report_at:
            state = service.state
            site.tell(service.activity())
            report_at = time.monotonic() + _REPORT_EVERY
    # Nobody could upload or see anything, so there is no point in playing on.
    raise ArenaError(f"the site's process ended with status {site.exit_status}.")


def _check_sandbox(config: ResolvedConfig, terminal: Watcher) -> None:
    if config.sandbox == "off":
        terminal.note("The sandbox is off: anyone who can upload can do all that this user can.")
    elif sandbox.obstacle():
        raise ArenaError(
            f"a ladder runs strangers' code and needs the sandbox, but {sandbox.obstacle()}. "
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
    """A line with a new link for the organiser, since only the hashes of old ones are kept.

    If the output goes to systemd's journal, which others may read, it says how to get one instead.
    """
    with suppress(sqlite3.OperationalError):  # a full disk must not keep the site from starting
        journal = os.environ.get("JOURNAL_STREAM")
        out = os.fstat(1)
        if journal != f"{out.st_dev}:{out.st_ino}":
            link = tokens.link(registry.snapshot().url, registry.settings.new_organiser_token())
            return f"The organiser's link, to keep to yourself: {link}"
    return f"For the organiser's link, run: arena invite {shlex.quote(str(folder))} --organiser"
