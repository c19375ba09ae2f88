"""The routes put together, with the headers of every answer and the form of every error."""

import math
import sqlite3
from http import HTTPStatus
from urllib.parse import urlsplit

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.uploads import DISK_FULL
from arena.ladder.site import accounts, api, games, organising, public, versions
from arena.ladder.site.rendering import page
from arena.ladder.site.state import Site
from arena.ladder.site.visit import Visit

ROUTERS = [part.router for part in (api, public, games, accounts, versions, organising)]
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


def make_app(site: Site) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.site = site
    for router in ROUTERS:
        app.include_router(router)
    for kind in Refused, HTTPException, ClientDisconnect, OSError, sqlite3.OperationalError:
        app.add_exception_handler(kind, _explain)
    app.add_middleware(_WithHeaders)
    app.add_middleware(_UnderPrefix, prefix=urlsplit(site.plan.ladder.url).path)
    return app


class _UnderPrefix:
    """Unlike uvicorn's `root_path`, this works whether or not the proxy takes the prefix off."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app = app
        self._prefix = prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app({**scope, "root_path": self._prefix}, receive, send)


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


async def _explain(request: Request, error: Exception) -> Response:
    refusal, visit = _as_refusal(error), Visit(request)
    if visit.path.startswith("/api/"):
        response: Response = JSONResponse({"detail": str(refusal)}, refusal.status)
    else:
        title = refusal.status.phrase.capitalize()
        response = page(visit, "refused.html", title, refusal.status, words=str(refusal))
    if refusal.status is HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    if refusal.retry_after:
        response.headers["Retry-After"] = str(math.ceil(refusal.retry_after))
    return response


def _as_refusal(error: Exception) -> Refused:
    if isinstance(error, Refused):
        return error
    if isinstance(error, HTTPException):
        is_missing = error.status_code == HTTPStatus.NOT_FOUND
        words = "There is nothing at this address." if is_missing else error.detail
        return Refused(HTTPStatus(error.status_code), words)
    if isinstance(error, ClientDisconnect):
        return Refused(HTTPStatus.BAD_REQUEST, "The request was cut short.")
    why = str(error.strerror if isinstance(error, OSError) else error)  # without a path
    if any(word in why.lower() for word in ("space", "disk", "quota", "too large")):
        return Refused(HTTPStatus.INSUFFICIENT_STORAGE, DISK_FULL)
    return Refused(HTTPStatus.SERVICE_UNAVAILABLE, f"The ladder cannot do that now: {why}.")
