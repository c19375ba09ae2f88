"""The response to a request that has failed: a page, or JSON for the API."""

import math
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse

from arena.ladder.site.context import RequestContext
from arena.ladder.site.errors import as_refusal
from arena.ladder.site.rendering import page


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
