"""The routes put together, with the headers of every answer and the form of every error."""

import math
from http import HTTPStatus
from urllib.parse import unquote, urlsplit

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.cardtable import routes as card_table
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
    organising,
    play,
    public,
    versions,
)
from arena.ladder.site.arrival import TimingArrivals
from arena.ladder.site.context import RequestContext
from arena.ladder.site.errors import EXPECTED, as_refusal
from arena.ladder.site.rendering import page
from arena.ladder.site.state import Site

ROUTERS = [
    api.router,
    public.router,
    games.router,
    final.router,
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
    app.state.card_table = play.mount(site)
    for router in ROUTERS:
        app.include_router(router)
    for kind in EXPECTED:
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(RegistryDamaged, _explain_damage)
    app.add_middleware(_WithHeaders)
    app.add_middleware(_WithoutPrefix, prefix=urlsplit(site.config.ladder.url).path)
    app.add_middleware(TimingArrivals, clock=site.registry.clock)
    return app


class _WithoutPrefix:
    """Takes the prefix of `ladder.url` off a request's path, unless the proxy has done so."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app = app
        self._prefix = unquote(prefix)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and self._has_prefix(scope):
            scope = {**scope, "path": scope["path"].removeprefix(self._prefix)}
        await self._app(scope, receive, send)

    def _has_prefix(self, scope: Scope) -> bool:
        path = scope["path"]
        if not self._prefix or not path.startswith(f"{self._prefix}/"):
            return False
        if "x-forwarded-prefix" in Headers(scope=scope):  # the proxy says that it took it off
            return False
        # Under the prefix /games, /games/ID is a route of ours, and /games/start is not.
        return _is_routed(scope, path.removeprefix(self._prefix)) or not _is_routed(scope, path)


def _is_routed(scope: Scope, path: str) -> bool:
    routes = (route for router in ROUTERS for route in router.routes)
    return any(route.matches({**scope, "path": path})[0] is Match.FULL for route in routes)


class _WithHeaders:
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


def _explain_damage(request: Request, error: Exception) -> Response:
    """Not as a page, which needs the registry, nor in the error's words, which hold a path."""
    words = "The ladder's list of entrants is damaged. Please tell the organiser."
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": words}, HTTPStatus.SERVICE_UNAVAILABLE)
    return PlainTextResponse(words, HTTPStatus.SERVICE_UNAVAILABLE)


def _explain(request: Request, error: Exception) -> Response:
    refusal = as_refusal(error)
    context = RequestContext(request)
    if context.is_api:
        response: Response = JSONResponse({"detail": str(refusal)}, refusal.status)
    else:
        is_stranger = refusal.status is HTTPStatus.UNAUTHORIZED
        title = "You are not signed in" if is_stranger else refusal.status.phrase.capitalize()
        response = page(context, "refused.html", title, refusal.status, words=str(refusal))
    if refusal.status is HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    if refusal.retry_after:
        response.headers["Retry-After"] = str(math.ceil(refusal.retry_after))
    return response
