"""The classes of the site's routes: for public pages, and for forms.

A form is safe to submit twice and to reload (Post/Redirect/Get). Each rendered page has a random
id, which `pieces.form` puts in its forms' URLs. A request without an id, as from a script, is
handled as usual.
"""

from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from hashlib import sha256
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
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
            if request.method == "POST" and request.query_params.get("page"):
                context = await run_in_threadpool(checked_context, request)
                return await _handle_once(handler, context)
            return await handler(request)

        return handle


def result_page(context: RequestContext, template: str, title: str, **values: Any) -> Response:
    """The page that answers a form, as a redirect to a URL that only this visitor can open."""
    if not context.request.query_params.get("page"):
        return page(context, template, title, **values)
    key = context.form_memory.results.add(ResultPage(context.token, template, title, values))
    return context.redirect(f"sent/{key}")


async def confirmation_page(context: RequestContext, question: str, button: str) -> Response | None:
    """A page that asks and then submits the form again, or None if it is already confirmed."""
    fields = await context.body.all_fields()
    if fields.get("confirmed"):
        return None
    return result_page(
        context,
        "question.html",
        "Are you sure?",
        question=question,
        button=button,
        action=context.path.removeprefix("/"),
        fields=fields | {"confirmed": "yes"},
        back=_page_of_form(context),
    )


@router.get("/sent/{key}")
def sent(context: Anyone, key: str) -> Response:
    result = context.form_memory.results.get(key)
    if not result or result.token != context.token:
        message = "This page is no longer kept. Opening it again has changed nothing."
        raise Refused(HTTPStatus.NOT_FOUND, message)
    return page(context, result.template, result.title, **result.values)


async def _handle_once(handler: Handler, context: RequestContext) -> Response:
    submission = _Submission(context)
    async with submission.held:
        try:
            await submission.read_ahead()
            answer = await handler(Request(context.request.scope, submission.receive))
        except _AlreadyAnswered as earlier:
            return earlier.answer
        except EXPECTED_ERRORS as error:  # it has changed nothing, so it may be tried again
            return _back_to_the_form(context, as_refusal(error))
        context.form_memory.answers.put(submission.key, answer)
        return answer


def _back_to_the_form(context: RequestContext, refusal: Refused) -> Response:
    action = context.path.removeprefix("/")
    refused = RefusedForm(context.token, action, context.body.fields_read or {}, str(refusal))
    key = context.form_memory.refusals.add(refused)
    return context.redirect(f"{_page_of_form(context)}?refused={key}#refused")


def _page_of_form(context: RequestContext) -> str:
    return quote(context.request.query_params.get("back", "").lstrip("/"))


class _AlreadyAnswered(Exception):
    def __init__(self, answer: Response) -> None:
        self.answer = answer


class _Submission:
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
        self._parts: list[Message] = []  # that were read ahead

    @property
    def key(self) -> str:
        return self._hash.hexdigest()

    async def read_ahead(self) -> None:
        """Read all of a form without a file, since the handler of a button never would."""
        while sum(len(part.get("body", b"")) for part in self._parts) <= MAX_TEXT_BYTES:
            self._parts.append(await self._next_part())
            if not self._parts[-1].get("more_body"):
                return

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
            await self._take_turn()
        return part

    async def _take_turn(self) -> None:
        context = self._context
        with context.arrival.waiting_for_visitor():  # the visitor's own earlier submission holds it
            await self.held.enter_async_context(context.site.form_locks.of(self.key))
        answer = context.form_memory.answers.get(self.key)
        if answer:
            raise _AlreadyAnswered(answer)
