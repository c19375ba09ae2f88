"""The classes of the site's routes: for public pages, and for forms.

A form is safe to submit twice and to reload (Post/Redirect/Get). Each rendered page has a random
id, which `pieces.form` puts in its forms' URLs. A request without an id, as from a script, is
handled as usual.
"""

from collections.abc import Callable, Coroutine
from hashlib import sha256
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.types import Message

from arena.ladder.registry.refusal import Refused
from arena.ladder.site.context import Anyone, RequestContext
from arena.ladder.site.errors import EXPECTED_ERRORS, as_refusal
from arena.ladder.site.form_memory import RefusedForm, ResultPage
from arena.ladder.site.rendering import page
from arena.ladder.site.state import Site
from arena.tools.request_body import receive_with_timeout

Handler = Callable[[Request], Coroutine[Any, Any, Response]]
router = APIRouter()
_HASHED_BYTES = 64 << 10  # two submissions count as the same if they begin with the same bytes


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
                context = await run_in_threadpool(RequestContext, request)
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
    context.check_same_origin()
    request, digest = await _with_digest(context.request)
    page_id = request.query_params["page"]
    key = sha256(repr((page_id, context.path, digest)).encode()).hexdigest()
    lock = context.site.form_locks.of(key)
    with context.arrival.waiting_for_visitor():  # the visitor's own earlier submission holds it
        await lock.acquire()
    try:
        answer = context.form_memory.answers.get(key) or await handler(request)
        context.form_memory.answers.put(key, answer)
        return answer
    except EXPECTED_ERRORS as error:  # it has changed nothing, so it may be tried again
        return _back_to_the_form(context, as_refusal(error))
    finally:
        lock.release()


def _back_to_the_form(context: RequestContext, refusal: Refused) -> Response:
    action = context.path.removeprefix("/")
    refused = RefusedForm(context.token, action, context.body.fields_read or {}, str(refusal))
    key = context.form_memory.refusals.add(refused)
    return context.redirect(f"{_page_of_form(context)}?refused={key}#refused")


def _page_of_form(context: RequestContext) -> str:
    return quote(context.request.query_params.get("back", "").lstrip("/"))


async def _with_digest(request: Request) -> tuple[Request, bytes]:
    """The request with its body still to be read, and a hash of that body's start."""
    received: list[Message] = []
    start = b""
    while len(start) < 2 * _HASHED_BYTES and (not received or received[-1].get("more_body")):
        received.append(await receive_with_timeout(request))
        start += received[-1].get("body", b"")
    # A browser picks a new multipart boundary for each submission, so it is left out.
    boundary = request.headers.get("content-type", "").partition("boundary=")[2]
    content = start.replace(boundary.encode(), b"")[:_HASHED_BYTES]

    async def receive() -> Message:
        return received.pop(0) if received else await request.receive()

    return Request(request.scope, receive), sha256(content).digest()
