"""What a visitor is told when a request fails: a page, or JSON for the API."""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from arena.errors import ConfigError
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.uploads import DISK_FULL
from arena.ladder.site.context import RequestContext
from arena.ladder.site.rendering import page

EXPECTED_ERRORS = (
    Refused,
    HTTPException,
    RequestValidationError,
    ClientDisconnect,
    OSError,
    sqlite3.OperationalError,
)
_NOT_FOUND = "There is nothing at this address."


@contextmanager
def refusing_bad_files() -> Iterator[None]:
    """Turn the `ConfigError` of a visitor's own file into a refusal with its words."""
    try:
        yield
    except ConfigError as error:
        raise Refused(HTTPStatus.BAD_REQUEST, str(error)) from None


def as_refusal(error: Exception) -> Refused:
    """The status and the visitor's message for an error."""
    if not isinstance(error, EXPECTED_ERRORS):
        message = "The ladder has failed on this. Try again, and tell the organiser if it goes on."
        return Refused(HTTPStatus.INTERNAL_SERVER_ERROR, message)
    if isinstance(error, Refused):
        return error
    if isinstance(error, HTTPException):
        is_missing = error.status_code == HTTPStatus.NOT_FOUND
        message = _NOT_FOUND if is_missing else error.detail
        return Refused(HTTPStatus(error.status_code), message)
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        place, name, *_ = problem["loc"]
        if place == "path":
            return Refused(HTTPStatus.NOT_FOUND, _NOT_FOUND)
        return Refused(HTTPStatus.BAD_REQUEST, f"{name}: {problem['msg']}.")
    if isinstance(error, ClientDisconnect):
        return Refused(HTTPStatus.BAD_REQUEST, "The request was cut short.")
    why = str(error.strerror if isinstance(error, OSError) else error)  # without a path
    if any(word in why.lower() for word in ("space", "disk", "quota", "too large")):
        return Refused(HTTPStatus.INSUFFICIENT_STORAGE, DISK_FULL)
    return Refused(HTTPStatus.SERVICE_UNAVAILABLE, f"The ladder cannot do that now: {why}.")


def error_response(request: Request, error: Exception) -> Response:
    refusal = as_refusal(error)
    context = RequestContext(request)
    if context.is_api:
        response: Response = JSONResponse({"detail": str(refusal)}, refusal.status)
    else:
        is_signed_out = refusal.status is HTTPStatus.UNAUTHORIZED
        title = "You are not signed in" if is_signed_out else refusal.status.phrase.capitalize()
        response = page(context, "refused.html", title, refusal.status, words=str(refusal))
    if refusal.status is HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    if refusal.retry_after:
        response.headers["Retry-After"] = str(math.ceil(refusal.retry_after))
    return response


def registry_damaged_response(request: Request, error: Exception) -> Response:
    """A plain response, since a page needs the registry. The error's own message has a path."""
    message = "The ladder's list of entrants is damaged. Please tell the organiser."
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": message}, HTTPStatus.SERVICE_UNAVAILABLE)
    return PlainTextResponse(message, HTTPStatus.SERVICE_UNAVAILABLE)
