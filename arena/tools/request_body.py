"""Reading the body of an HTTP request, with limits on its size and its time.

FastAPI's own `Form` and `Body` read a body of any size, and do so before the visitor is known.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import TypeVar

import anyio
import msgspec
from fastapi import Request
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.types import Message

from arena.text import size

T = TypeVar("T")
MAX_TEXT_BYTES = 16 << 10  # of JSON, or of a form apart from its file
_MAX_FIELDS = 50
_RECEIVE_TIMEOUT = 60.0  # seconds


class RequestBody:
    """A request's body, as JSON or as a form. One that is refused raises an `HTTPException`."""

    def __init__(self, request: Request) -> None:
        self._request = request

    async def json(self, kind: type[T], example: str = "", max_bytes: int = MAX_TEXT_BYTES) -> T:
        """The body, decoded as a `kind`. The `example` is shown if that fails."""
        request = self._with_limit(max_bytes, _too_large(max_bytes, "JSON"))
        try:
            return msgspec.json.decode(await request.body(), type=kind)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            advice = f"Send JSON such as {example}." if example else "That cannot be read:"
            raise HTTPException(HTTPStatus.BAD_REQUEST, f"{advice} {error}.") from None

    @asynccontextmanager
    async def form(self, max_file_bytes: int = 0, what: str = "a form") -> AsyncIterator[FormData]:
        """The form, which may have one file. `what` names it in the error if it is too large."""
        too_large = _too_large(max_file_bytes or MAX_TEXT_BYTES, what)
        request = self._with_limit(max_file_bytes + MAX_TEXT_BYTES, too_large)
        async with request.form(max_files=1, max_fields=_MAX_FIELDS) as form:
            texts = {name: value for name, value in form.items() if isinstance(value, str)}
            self._request.state.text_fields = texts
            if any(getattr(value, "size", 0) > max_file_bytes for _, value in form.multi_items()):
                raise too_large
            yield form

    @property
    def fields_read(self) -> dict[str, str] | None:
        """The form's text fields, or None if the form has not been read yet."""
        # They are kept in the request's state, since one request may have several readers.
        return getattr(self._request.state, "text_fields", None)

    async def all_fields(self) -> dict[str, str]:
        """The form's text fields. The form is read if it has not been yet."""
        if self.fields_read is None:
            async with self.form():
                pass
        return self.fields_read or {}

    async def fields(self, *names: str) -> list[str]:
        """The values of these text fields. One that is missing is empty."""
        texts = await self.all_fields()
        return [texts.get(name, "") for name in names]

    def _with_limit(self, max_bytes: int, too_large: HTTPException) -> Request:
        """The request, with a body that is refused as soon as it passes `max_bytes`."""
        if int(self._request.headers.get("content-length", 0)) > max_bytes:
            raise too_large
        bytes_left = max_bytes

        async def receive() -> Message:
            nonlocal bytes_left
            message = await receive_with_timeout(self._request)
            bytes_left -= len(message.get("body", b""))
            if bytes_left < 0:
                raise too_large
            return message

        return Request(self._request.scope, receive)


async def receive_with_timeout(request: Request) -> Message:
    """The next part of a request's body."""
    with anyio.move_on_after(_RECEIVE_TIMEOUT):
        return await request.receive()
    raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, "Nothing arrived for a minute. Try again.")


def _too_large(limit: int, what: str) -> HTTPException:
    message = f"That is over the limit of {size(limit)} for {what}."
    return HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)
