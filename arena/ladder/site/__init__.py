"""The ladder's site: a process of its own, which reads games and never writes one."""

import socket
from dataclasses import dataclass
from pathlib import Path

from arena.config.ladder import Ladder
from arena.hosting.setup import Setup
from arena.ladder.service import children
from arena.ladder.status import Board


@dataclass(frozen=True)
class SiteConfig:
    """All that the site is told of the config."""

    name: str
    folder: Path
    ladder: Ladder
    setup: Setup
    packages: frozenset[str] | None


def run_site(config: SiteConfig, board: Board, listener: int) -> None:
    import uvicorn  # here, so that the process that plays does without

    from arena.ladder.site.app import make_app
    from arena.ladder.site.state import Site

    site = Site(config, board)
    children.listen(site.receive_status)
    site.check_queue.start()
    # No access log, since a personal link holds a token.
    settings = uvicorn.Config(
        make_app(site), access_log=False, log_level="error", server_header=False
    )
    uvicorn.Server(settings).run([socket.socket(fileno=listener)])
