"""The errors that a request is expected to end in, and the visitor's message for each."""

import sqlite3
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.uploads import DISK_FULL

EXPECTED_ERRORS = Refused, HTTPException, ClientDisconnect, OSError, sqlite3.OperationalError


def as_refusal(error: Exception) -> Refused:
    if isinstance(error, Refused):
        return error
    if isinstance(error, HTTPException):
        is_missing = error.status_code == HTTPStatus.NOT_FOUND
        message = "There is nothing at this address." if is_missing else error.detail
        return Refused(HTTPStatus(error.status_code), message)
    if isinstance(error, ClientDisconnect):
        return Refused(HTTPStatus.BAD_REQUEST, "The request was cut short.")
    why = str(error.strerror if isinstance(error, OSError) else error)  # without a path
    if any(word in why.lower() for word in ("space", "disk", "quota", "too large")):
        return Refused(HTTPStatus.INSUFFICIENT_STORAGE, DISK_FULL)
    return Refused(HTTPStatus.SERVICE_UNAVAILABLE, f"The ladder cannot do that now: {why}.")
