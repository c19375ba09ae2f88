"""One request: who makes it, what they may see, and the forms that they send."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from hashlib import sha256
from http import HTTPStatus
from typing import Annotated, TypeVar
from urllib.parse import urlsplit

import anyio
import msgspec
from fastapi import Depends, Request, Response
from starlette.datastructures import FormData
from starlette.types import Message

from arena.ladder.registry import names
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, Person, RegistrySnapshot, Version
from arena.ladder.registry.tokens import hashed
from arena.ladder.site.arrival import Arrival
from arena.ladder.site.form_memory import FormMemory, RefusedForm
from arena.ladder.site.state import Site
from arena.ladder.status import Board
from arena.text import size

T = TypeVar("T")
_ENVELOPE = 16 << 10  # bytes around a file in a form
_SILENCE = 60.0  # seconds after which an upload is given up
_MAX_FIELDS = 50
_YEAR = 365 * 86_400


class RequestContext:
    """Making one reads the registry, which may wait, so it is never done on the event loop."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.arrival: Arrival = request.state.arrival
        self.site: Site = request.app.state.site
        self.board: Board = self.site.board  # first, so that the snapshot has all who are on it
        self.snapshot: RegistrySnapshot = self.site.registry.snapshot()
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        self._is_bearer = scheme.lower() == "bearer"
        self.token = given.strip() if self._is_bearer else request.cookies.get(self._cookie, "")
        self.entrant: Entrant | None = self.snapshot.entrant_by_token.get(hashed(self.token))
        self.person: Person | None = self.snapshot.person_by_token.get(hashed(self.token))
        self.is_organiser = hashed(self.token) in self.snapshot.organisers
        self.path: str = request.scope["path"]
        # Every address is relative, so the site works under any prefix.
        depth = self.path.count("/") - 1
        self.root = "../" * depth if depth else "./"

    @property
    def is_signed_in(self) -> bool:
        return bool(self.entrant or self.is_organiser)

    @property
    def is_api(self) -> bool:
        return self.path.startswith("/api/")

    @cached_property
    def page_id(self) -> str:
        """For the forms of the page that answers. A live page keeps its id as it refreshes."""
        return self.request.headers.get("x-page-id") or secrets.token_urlsafe(16)

    @property
    def form_memory(self) -> FormMemory:
        """The organiser's is apart, so that no crowd can push new links out of it."""
        return self.site.organisers_forms if self.is_organiser else self.site.others_forms

    @cached_property
    def refused_form(self) -> RefusedForm | None:
        """The form from which the visitor was sent back to this page, if any."""
        found = self.form_memory.refusals.get(self.request.query_params.get("refused", ""))
        return found if found and found.token == self.token else None

    @property
    def typed(self) -> dict[str, str] | None:
        """The text fields of the request's form, once that has been read."""
        return getattr(self.request.state, "typed", None)

    @property
    def url(self) -> str:
        """The site's address, for a link that is passed on."""
        return self.site.config.ladder.url or str(self.request.base_url).rstrip("/")

    @property
    def address(self) -> str:
        return self.request.client.host if self.request.client else ""

    def may_see(self, entrant: Entrant) -> bool:
        """Whether the visitor may see this entrant's code, logs and the words of its faults."""
        return self.is_organiser or bool(self.entrant and self.entrant.id == entrant.id)

    def need_token(self) -> None:
        if self.is_signed_in:
            return
        if not self.is_api:
            words = "Open your personal link first. The organiser can give you a new one."
        elif self.token:
            words = "That token is not valid. The organiser can give you a new link."
        else:
            words = "Send the token of your personal link as Authorization: Bearer."
        raise Refused(HTTPStatus.UNAUTHORIZED, words)

    def acting_entrant(self) -> Entrant:
        """The visitor's entrant, or the one that the organiser names with `?for=`."""
        self.need_token()
        if self.entrant:
            return self.entrant
        entrant = self.snapshot.by_name.get(names.tidy(self.request.query_params.get("for", "")))
        if not entrant or entrant.house:
            words = "The organiser has no bot. Add ?for=NAME to act for an entrant."
            raise Refused(HTTPStatus.BAD_REQUEST, words)
        return entrant

    def own_entrant(self, text: str) -> Entrant:
        """The entrant with this id, if the visitor may act for it."""
        self.need_token()
        entrant = self.snapshot.entrants.get(number(text))
        if not entrant or not self.may_see(entrant) or entrant.house or entrant.removed:
            raise Refused(HTTPStatus.NOT_FOUND, "That is not your bot.")
        return entrant

    def page_of(self, entrant: Entrant) -> str:
        """The address of an entrant's private page, for a visitor who may see it."""
        return "me" if self.entrant else f"organiser/entrants/{entrant.id}"

    def own_version(self, text: str) -> Version:
        """The visitor's version with this id. Another's looks like one that does not exist."""
        self.need_token()
        version = self.snapshot.versions.get(number(text))
        if not version or not self.may_see(self.snapshot.entrants[version.entrant]):
            raise Refused(HTTPStatus.NOT_FOUND, "You have no such submission.")
        return version

    def known_entrant(self, text: str) -> Entrant:
        entrant = self.snapshot.entrants.get(number(text))
        if not entrant or not (entrant.is_public or self.may_see(entrant)):
            raise Refused(HTTPStatus.NOT_FOUND, "There is no such bot on this ladder.")
        return entrant

    def name_of(self, key: str) -> str:
        entrant = self.snapshot.by_key.get(key)
        if not entrant:  # it has joined and played while this request was being answered
            return "(a new entrant)"
        return entrant.name if self.may_see(entrant) else self.snapshot.public_name(key)

    def refuse_other_sites(self) -> None:
        """A browser sends the cookie with a form from anywhere, but also says where that was."""
        if self.request.method in ("GET", "HEAD") or self._is_bearer:
            return
        headers = self.request.headers
        if "sec-fetch-site" in headers:
            is_ours = headers["sec-fetch-site"] == "same-origin"
        elif "origin" in headers:
            ours = headers.get("host"), urlsplit(self.url).netloc
            is_ours = headers["origin"].partition("://")[2] in ours
        else:
            is_ours = not self.token  # no browser, and nothing to misuse
        if not is_ours:
            raise Refused(HTTPStatus.FORBIDDEN, "That request did not come from this site's pages.")

    def limited(self, most: int, too_large: Refused) -> Request:
        """The request, with a body that is refused as soon as it passes `most` bytes."""
        if number(self.request.headers.get("content-length", "")) > most:
            raise too_large
        room = most

        async def receive() -> Message:
            nonlocal room
            message = await receive_in_time(self.request)
            room -= len(message.get("body", b""))
            if room < 0:
                raise too_large
            return message

        return Request(self.request.scope, receive)

    @asynccontextmanager
    async def form(self, most: int = 0, what: str = "a form") -> AsyncIterator[FormData]:
        """The request's form. It may have one file, of `most` bytes."""
        too_large = Refused(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"That is over the limit of {size(most or _ENVELOPE)} for {what}.",
        )
        request = self.limited(most + _ENVELOPE, too_large)
        async with request.form(max_files=1, max_fields=_MAX_FIELDS) as form:
            texts = {name: value for name, value in form.items() if isinstance(value, str)}
            self.request.state.typed = texts
            if any(getattr(value, "size", 0) > most for _, value in form.multi_items()):
                raise too_large
            yield form

    async def json(self, kind: type[T], like: str) -> T:
        """The request's body, decoded. `like` is an example, for when that fails."""
        words = f"That is over the limit of {size(_ENVELOPE)} for JSON."
        request = self.limited(_ENVELOPE, Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, words))
        try:
            return msgspec.json.decode(await request.body(), type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Refused(HTTPStatus.BAD_REQUEST, f"Send JSON such as {like}. {error}.") from None

    async def text_fields(self) -> dict[str, str]:
        if self.typed is None:
            async with self.form():
                pass
        return self.typed or {}

    async def fields(self, *wanted: str) -> list[str]:
        """The texts of these fields. One that is missing is empty."""
        texts = await self.text_fields()
        return [texts.get(name, "") for name in wanted]

    def redirect(self, to: str, token: str | None = None) -> Response:
        """With a token, the visitor is signed in by it. With an empty one, they are signed out."""
        response = Response(None, HTTPStatus.SEE_OTHER, {"Location": self.root + to})
        if token is not None:
            public = urlsplit(self.url)
            response.set_cookie(
                self._cookie,
                token,
                max_age=_YEAR if token else 0,
                path=public.path or "/",
                secure=public.scheme == "https",
                httponly=True,
                samesite="lax",
            )
        return response

    @property
    def _cookie(self) -> str:
        """The cookie's name. Cookies know no ports, and two ladders may share a host."""
        return "arena-" + sha256(self.site.config.name.encode(errors="replace")).hexdigest()[:8]


async def receive_in_time(request: Request) -> Message:
    """The next part of a request's body."""
    with anyio.move_on_after(_SILENCE):
        return await request.receive()
    raise Refused(HTTPStatus.REQUEST_TIMEOUT, "Nothing arrived for a minute. Try again.")


def number(text: str) -> int:
    """The whole number that the text spells, or else 0, which is nobody's id."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else 0


def _context(request: Request) -> RequestContext:
    context = RequestContext(request)
    context.refuse_other_sites()
    return context


Anyone = Annotated[RequestContext, Depends(_context)]


async def _organiser(context: Anyone) -> RequestContext:
    context.need_token()
    if not context.is_organiser:
        raise Refused(HTTPStatus.FORBIDDEN, "Only the organiser may do that.")
    return context


Organiser = Annotated[RequestContext, Depends(_organiser)]
