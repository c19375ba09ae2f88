import socket
from contextlib import ExitStack, closing
from threading import Thread
from types import SimpleNamespace

import pytest
import uvicorn
from fastapi.testclient import TestClient

from arena.tools.cardtable.local import LIMITS, make_app
from arena.tools.cardtable.tables import Tables
from arena.tournament.loading import config_from_flags
from arena.tournament.opening import setup_for
from tests.browsing import browser  # noqa: F401
from tests.tools.cardtable.playing import VARIED


@pytest.fixture
def local(desk):
    """Makes the server of `arena play --browser` in this process, for a bot's source."""
    with ExitStack() as stack:

        def local(source=VARIED, limits=LIMITS, seed="the-secret-seed", rules=None, listens=False):
            bot = str(desk.write("rival.py", source))
            config = config_from_flags([bot], {"rules": rules, "move": "30s", "startup": "60s"})
            setup = setup_for(config, desk.path)
            tables = stack.enter_context(closing(Tables(setup, limits, seed)))
            app = make_app(tables, config.bots[0])
            client = stack.enter_context(TestClient(app, "http://127.0.0.1"))
            url = listen(app, stack) if listens else None
            return SimpleNamespace(tables=tables, client=client, url=url)

        yield local


def listen(app, stack):
    listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    thread = Thread(target=server.run, args=[[listener]])
    thread.start()
    stack.callback(thread.join)
    stack.callback(setattr, server, "should_exit", True)
    return f"http://127.0.0.1:{listener.getsockname()[1]}"
