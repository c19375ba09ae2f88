"""The server of `arena play --browser`: one bot, for the person at this machine."""

import os
import signal
import socket
import tempfile
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from threading import Thread

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException

from arena.errors import ArenaError
from arena.players.entry import Entry
from arena.report import web
from arena.tools.cardtable import routes
from arena.tools.cardtable.opponent import Opponent
from arena.tools.cardtable.position import read_position
from arena.tools.cardtable.tables import TableLimits, Tables
from arena.tournament.loading import ResolvedConfig
from arena.tournament.opening import setup_for

HOST = "127.0.0.1"
DEFAULT_PORT = 8032  # a browser keeps the person's settings by port
LIMITS = TableLimits(per_visitor=20, total=20, idle_minutes=12 * 60)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class _Author:
    """The one visitor, whose bot it is."""

    entry: Entry
    account: str = "author"
    limit_key: str = "author"

    def opponents(self) -> list[Opponent]:
        return [Opponent("bot", self.entry.name, self.entry, is_own=True)]


def serve(
    config: ResolvedConfig, port: int | None, position: str | None, open_browser: bool
) -> None:
    """Serve the table until Ctrl-C or SIGTERM. With `open_browser`, show it in a browser."""
    if position:
        read_position(position, config.rules)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        _listen(port) as listener,
        tempfile.TemporaryDirectory(prefix="arena-") as folder,
        closing(Tables(setup_for(config, Path(folder)), LIMITS, config.seed)) as tables,
    ):
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        if position:
            address += f"play#from={position.strip()}"
        print(f"The table is at {address}\nCtrl-C closes it.", flush=True)
        if open_browser:  # on a thread, since a browser that runs in the terminal would block
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        app = make_app(tables, config.bots[0])
        uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


def make_app(tables: Tables, entry: Entry) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.card_table = routes.TableServer(tables, identify=lambda request: _Author(entry))
    app.include_router(routes.router)
    app.get("/")(_redirect_to_page)
    app.get("/assets/{name}")(_asset)
    app.middleware("http")(_reject_other_sites)
    return app


async def _redirect_to_page() -> Response:
    return RedirectResponse("play")


async def _asset(name: str) -> Response:
    if name not in web.ASSETS:
        raise HTTPException(HTTPStatus.NOT_FOUND)
    return Response(web.ASSETS[name].text, media_type=web.ASSETS[name].media_type)


async def _reject_other_sites(
    request: Request, call_next: Callable[[Request], Awaitable[Response]]
) -> Response:
    if not _is_from_own_page(request):
        return JSONResponse({"detail": "This table answers only its own page."}, 403)
    response = await call_next(request)
    response.headers.update(_HEADERS)
    return response


def _is_from_own_page(request: Request) -> bool:
    """Whether it is from the table's page or a plain link, and not another site's script."""
    headers = request.headers
    host = headers.get("host", "")
    if host.partition(":")[0] not in (HOST, "localhost"):  # DNS rebinding
        return False
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return False
    is_link = request.method == "GET" and not request.url.path.startswith("/api/")
    return is_link or headers.get("sec-fetch-site", "none") in ("same-origin", "none")


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((HOST, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        why = os.strerror(error.errno or 0)
        raise ArenaError(f"cannot listen on port {port}: {why}. Choose another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener
