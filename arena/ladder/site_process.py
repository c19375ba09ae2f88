"""The site's process. It is a new interpreter, since it has threads and the service forks."""

import pickle
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from subprocess import PIPE, Popen

from arena.ladder.site import SiteConfig
from arena.ladder.status import Activity, Board
from arena.players.hosting.reaper import Reaper


class SiteProcess:
    """Starts the site, and sends it the service's status through its standard input."""

    def __init__(self, config: SiteConfig, board: Board, listener: socket.socket) -> None:
        self._reaper = Reaper()
        self._reaper.start()
        self._process = Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=PIPE,
            pass_fds=[listener.fileno()],
            start_new_session=True,  # so that Ctrl-C reaches only the service
        )
        self._reaper.watch(self._process.pid)
        self.tell((config, board, listener.fileno()))

    @property
    def exit_status(self) -> int | None:
        return self._process.poll()

    def tell(self, message: object) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def close(self) -> None:
        self._process.kill()
        self._reaper.close()
        with suppress(BrokenPipeError):
            self._process.communicate()


def _main() -> None:
    import uvicorn  # here, so that the service does without

    from arena.ladder.site.app import make_app
    from arena.ladder.site.state import Site

    config, board, listener = pickle.load(sys.stdin.buffer)
    site = Site(config, board)
    threading.Thread(target=_pass_on_status, args=[site.receive_status], daemon=True).start()
    # No access log, since a personal link holds a token.
    settings = uvicorn.Config(
        make_app(site), access_log=False, log_level="error", server_header=False
    )
    uvicorn.Server(settings).run([socket.socket(fileno=listener)])


def _pass_on_status(receive: Callable[[Board | Activity], None]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):  # the service has gone, and the reaper comes
        while True:
            receive(pickle.load(sys.stdin.buffer))


if __name__ == "__main__":
    _main()
