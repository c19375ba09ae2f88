"""Reading a request's body as a form or as JSON, with limits on its size and its time."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import TypeVar

import anyio
import msgspec
from fastapi import Request
from starlette.datastructures import FormData
from starlette.types import Message

from arena.ladder.registry.refusal import Refused
from arena.text import size


def int_or_zero(text: str) -> int:
    """The text as a whole number, or 0 if it is not one. No row has the id 0."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else 0


def read_flag(values: Mapping[str, str], name: str) -> bool:
    """A true-or-false parameter. An unknown value is refused, so that a typo is not false."""
    word = values.get(name, "false").lower()
    if word not in ("true", "1", "yes", "false", "0", "no"):
        raise Refused(HTTPStatus.BAD_REQUEST, f"Write {name}=true or {name}=false.")
    return word in ("true", "1", "yes")


T = TypeVar("T")
_MAX_TEXT_BYTES = 16 << 10  # of JSON, or of a form apart from its file
_RECEIVE_TIMEOUT = 60.0  # seconds
_MAX_FIELDS = 50


class RequestBody:
    def __init__(self, request: Request) -> None:
        self._request = request

    @property
    def fields_read(self) -> dict[str, str] | None:
        """The form's text fields, or None if the form has not been read yet."""
        # They are kept in the request's state, since one request may have several contexts.
        return getattr(self._request.state, "text_fields", None)

    @asynccontextmanager
    async def form(self, max_file_bytes: int = 0, what: str = "a form") -> AsyncIterator[FormData]:
        """The form, which may have one file. `what` names it in the error if it is too large."""
        too_large = _too_large(max_file_bytes or _MAX_TEXT_BYTES, what)
        request = self._with_limit(max_file_bytes + _MAX_TEXT_BYTES, too_large)
        async with request.form(max_files=1, max_fields=_MAX_FIELDS) as form:
            texts = {name: value for name, value in form.items() if isinstance(value, str)}
            self._request.state.text_fields = texts
            if any(getattr(value, "size", 0) > max_file_bytes for _, value in form.multi_items()):
                raise too_large
            yield form

    async def json(self, kind: type[T], example: str) -> T:
        """The body, decoded as a `kind`. The `example` is shown if that fails."""
        request = self._with_limit(_MAX_TEXT_BYTES, _too_large(_MAX_TEXT_BYTES, "JSON"))
        try:
            return msgspec.json.decode(await request.body(), type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            message = f"Send JSON such as {example}. {error}."
            raise Refused(HTTPStatus.BAD_REQUEST, message) from None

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

    def _with_limit(self, max_bytes: int, too_large: Refused) -> Request:
        """The request, with a body that is refused as soon as it passes `max_bytes`."""
        if int_or_zero(self._request.headers.get("content-length", "")) > max_bytes:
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
    raise Refused(HTTPStatus.REQUEST_TIMEOUT, "Nothing arrived for a minute. Try again.")


def _too_large(limit: int, what: str) -> Refused:
    message = f"That is over the limit of {size(limit)} for {what}."
    return Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)
