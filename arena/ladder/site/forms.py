"""The classes of the site's routes: for public pages, and for forms.

A form is safe to submit twice and to reload (Post/Redirect/Get). Each rendered page has a random
id, which `pieces.form` puts in its forms' URLs. A request without an id, as from a script, is
handled as usual.
"""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from hashlib import sha256
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Message

from arena.ladder.registry.refusal import Refused
from arena.ladder.site.context import Anyone, RequestContext, checked_context
from arena.ladder.site.errors import EXPECTED_ERRORS, as_refusal
from arena.ladder.site.form_memory import RefusedForm, ResultPage
from arena.ladder.site.rendering import page
from arena.ladder.site.state import Site
from arena.tools.request_body import MAX_TEXT_BYTES, receive_with_timeout

Handler = Callable[[Request], Coroutine[Any, Any, Response]]
router = APIRouter()


class PublicRoute(APIRoute):
    """A route of which only a few run at once, so that a crowd of readers delays no upload."""

    def get_route_handler(self) -> Handler:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            site: Site = request.app.state.site
            async with site.public_page_limiter:
                return await handler(request)

        return handle


class FormRoute(APIRoute):
    """A route that runs a POST once for the same page and content, and answers by redirect."""

    def get_route_handler(self) -> Handler:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            try:
                if request.method == "POST" and request.query_params.get("page"):
                    context = await run_in_threadpool(checked_context, request)
                    return await _handle_once(handler, context)
                return await handler(request)
            except _EarlyAnswer as early:
                return early.answer

        return handle


def result_page(context: RequestContext, template: str, title: str, **values: Any) -> Response:
    """The page that answers a form, as a redirect to a URL that only this visitor can open."""
    if not context.is_from_a_page:
        return page(context, template, title, **values)
    key = context.form_memory.results.add(ResultPage(context.token, template, title, values))
    return context.redirect(f"sent/{key}")


async def confirm(context: RequestContext, question: str, button: str) -> None:
    """Return if the form is confirmed. Or else end the request, with a page that asks."""
    if context.path.startswith("/organiser/") and not context.is_from_a_page:
        return  # the organiser's scripts cannot answer
    fields = await context.body.all_fields()
    if fields.get("confirmed"):
        return
    asking = result_page(
        context,
        "question.html",
        "Are you sure?",
        question=question,
        button=button,
        action=context.path.removeprefix("/"),
        fields=fields | {"confirmed": "yes"},
        back=_page_of_form(context),
    )
    raise _EarlyAnswer(asking)


@router.get("/sent/{key}")
def sent(context: Anyone, key: str) -> Response:
    result = context.form_memory.results.get(key)
    if not result or result.token != context.token:
        message = "This page is no longer kept. Opening it again has changed nothing."
        raise Refused(HTTPStatus.NOT_FOUND, message)
    return page(context, result.template, result.title, **result.values)


async def _handle_once(handler: Handler, context: RequestContext) -> Response:
    form = _SentForm(context)
    async with form.held:
        try:
            await form.read_ahead()
            answer = await handler(Request(context.request.scope, form.receive))
        except EXPECTED_ERRORS as error:  # it has changed nothing, so it may be tried again
            return _back_to_the_form(context, await form.typed(), as_refusal(error))
        context.form_memory.answers.put(form.key, answer)
        return answer


def _back_to_the_form(context: RequestContext, typed: dict[str, str], refusal: Refused) -> Response:
    action = context.path.removeprefix("/")
    refused = RefusedForm(context.token, action, typed, str(refusal))
    key = context.form_memory.refusals.add(refused)
    return context.redirect(f"{_page_of_form(context)}?refused={key}#refused")


def _page_of_form(context: RequestContext) -> str:
    return quote(context.request.query_params.get("back", "").lstrip("/"))


class _EarlyAnswer(Exception):
    """Ends the handler of a `FormRoute` with this answer."""

    def __init__(self, answer: Response) -> None:
        self.answer = answer


class _SentForm:
    """A form's body as it arrives. Its last part is held back until no equal one is being handled.

    Only the handler knows how large a file may be, so the body is hashed while that reads it.
    """

    def __init__(self, context: RequestContext) -> None:
        request = context.request
        self.held = AsyncExitStack()  # the lock on `key`, once the whole body is there
        self._context = context
        self._hash = sha256(repr((request.query_params["page"], context.path)).encode())
        # A browser picks a new multipart boundary for each submission, so it is left out.
        self._boundary = request.headers.get("content-type", "").partition("boundary=")[2].encode()
        self._unhashed = b""  # what may be the start of a boundary
        self._start = b""  # of the body, as far as it was read ahead
        self._parts: list[Message] = []  # that were read ahead, and are not yet passed on

    @property
    def key(self) -> str:
        return self._hash.hexdigest()

    async def read_ahead(self) -> None:
        """Read all of a form without a file, since the handler of a button never would."""
        while len(self._start) <= MAX_TEXT_BYTES:
            part = await self._next_part()
            self._parts.append(part)
            self._start += part.get("body", b"")
            if not part.get("more_body"):
                return

    async def typed(self) -> dict[str, str]:
        """The form's text fields. If its file was refused unread, they are those before that."""

        async def start() -> Message:
            return {"type": "http.request", "body": self._start[:MAX_TEXT_BYTES]}

        if self._context.body.fields_read is None and self._boundary:
            with suppress(HTTPException, ValueError):  # it is no proper form
                async with Request(self._context.request.scope, start).form() as form:
                    return {name: text for name, text in form.items() if isinstance(text, str)}
        return self._context.body.fields_read or {}

    async def receive(self) -> Message:
        return self._parts.pop(0) if self._parts else await self._next_part()

    async def _next_part(self) -> Message:
        part = await receive_with_timeout(self._context.request)
        if part["type"] == "http.disconnect":
            raise ClientDisconnect
        data = (self._unhashed + part.get("body", b"")).replace(self._boundary, b"")
        is_last = not part.get("more_body")
        end = len(data) if is_last else max(len(data) - len(self._boundary), 0)
        self._hash.update(data[:end])
        self._unhashed = data[end:]
        if is_last:
            await self._wait_for_equal_forms()
        return part

    async def _wait_for_equal_forms(self) -> None:
        context = self._context
        lock = context.form_memory.locks.setdefault(self.key, asyncio.Lock())
        with context.arrival.waiting_for_visitor():  # the visitor's own earlier submission holds it
            await self.held.enter_async_context(lock)
        answer = context.form_memory.answers.get(self.key)
        if answer:
            raise _EarlyAnswer(answer)
