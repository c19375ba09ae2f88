"""The site's FastAPI app: its routers and middleware."""

from collections.abc import Callable, Sequence
from urllib.parse import unquote, urlsplit

from fastapi import APIRouter, FastAPI
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.errors import ServerErrorMiddleware
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.ladder.registry.database import RegistryDamaged
from arena.ladder.site import (
    accounts,
    api,
    challenges,
    downloads,
    entrants,
    final,
    forms,
    games,
    mark_games,
    organising,
    play,
    public,
    versions,
)
from arena.ladder.site.errors import EXPECTED_ERRORS, error_response, registry_damaged_response
from arena.ladder.site.state import Arrival, Site
from arena.tools.cardtable import routes as card_table

ROUTERS = [
    api.router,
    public.router,
    games.router,
    final.router,
    mark_games.router,
    downloads.router,
    accounts.router,
    forms.router,
    entrants.router,
    versions.router,
    challenges.router,
    *organising.ROUTERS,
    card_table.router,
]
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "strict-origin",  # a page's address may hold a token
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",  # or Back would show a private page after signing out
}


def make_app(site: Site) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.site = site
    app.state.card_table = play.table_server(site)
    for router in ROUTERS:
        app.router.routes += router.routes  # `include_router` would analyse each route again
    for kind in EXPECTED_ERRORS:
        app.add_exception_handler(kind, error_response)
    app.add_exception_handler(RegistryDamaged, registry_damaged_response)
    prefix = urlsplit(site.config.ladder.url).path
    # FastAPI's own is outside the middleware below, which a page needs. The error is still logged.
    app.add_middleware(ServerErrorMiddleware, handler=error_response)
    app.add_middleware(AddSecurityHeaders)
    app.add_middleware(StripPrefix, prefix=prefix, routers=ROUTERS)
    app.add_middleware(RecordArrival, clock=site.registry.clock)
    return app


class StripPrefix:
    """Takes the prefix of `ladder.url` off a request's path, unless the proxy has done so."""

    def __init__(self, app: ASGIApp, prefix: str, routers: Sequence[APIRouter]) -> None:
        self._app = app
        self._routers = routers
        self._prefix = unquote(prefix)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and self._still_has_prefix(scope):
            scope = {**scope, "path": scope["path"].removeprefix(self._prefix)}
        await self._app(scope, receive, send)

    def _still_has_prefix(self, scope: Scope) -> bool:
        path = scope["path"]
        if not self._prefix or not path.startswith(f"{self._prefix}/"):
            return False
        if "x-forwarded-prefix" in Headers(scope=scope):  # the proxy says that it took it off
            return False
        # A route may begin like the prefix. With the prefix /games, /games/start still has it,
        # while /games/ID is a route already.
        stripped = path.removeprefix(self._prefix)
        return self._has_route(scope, stripped) or not self._has_route(scope, path)

    def _has_route(self, scope: Scope, path: str) -> bool:
        routes = (route for router in self._routers for route in router.routes)
        return any(route.matches({**scope, "path": path})[0] is Match.FULL for route in routes)


class AddSecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, with_headers)


class RecordArrival:
    """Gives each request its `state.arrival`."""

    def __init__(self, app: ASGIApp, clock: Callable[[], float]) -> None:
        self._app = app
        self._clock = clock

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        arrival = Arrival(self._clock)
        scope.setdefault("state", {})["arrival"] = arrival

        async def timed_receive() -> Message:
            with arrival.waiting_for_visitor():
                return await receive()

        await self._app(scope, timed_receive, send)
