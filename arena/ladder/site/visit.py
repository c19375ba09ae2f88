"""One request: who makes it, what they may see, and the forms that they send."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hashlib import sha256
from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlsplit

import anyio
from fastapi import Depends, Request, Response
from starlette.datastructures import FormData
from starlette.types import Message

from arena.ladder.registry.database import hashed
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot, Version
from arena.ladder.site.state import Site
from arena.ladder.status import Board
from arena.text import size

_ENVELOPE = 16 << 10  # bytes around a file in a form
_SILENCE = 60.0  # seconds after which an upload is given up
_YEAR = 365 * 86_400


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.board: Board = self.site.board  # first, so that the snapshot has all who are on it
        self.snapshot: RegistrySnapshot = self.site.registry.snapshot()
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        self._is_bearer = scheme.lower() == "bearer"
        self.token = given.strip() if self._is_bearer else request.cookies.get(self._cookie, "")
        self.entrant: Entrant | None = self.snapshot.by_token.get(hashed(self.token))
        self.is_organiser = hashed(self.token) in self.snapshot.organisers
        self.path = request.url.path.removeprefix(self._prefix_in_path) or "/"
        # Every address is relative, so the site works under any prefix.
        self.root = "../" * (self.path.count("/") - 1) or "./"

    @property
    def url(self) -> str:
        """The site's, for a link that is passed on."""
        return self.site.plan.ladder.url or str(self.request.base_url).rstrip("/")

    @property
    def address(self) -> str:
        return self.request.client.host if self.request.client else ""

    def may_see(self, entrant: Entrant) -> bool:
        """Its code, its logs and the words of its faults."""
        return self.is_organiser or bool(self.entrant and self.entrant.id == entrant.id)

    def need_token(self) -> None:
        if not (self.entrant or self.is_organiser):
            wrong = "That token is not valid. The organiser can give you a new link."
            missing = "Open your personal link first, or send its token as Authorization: Bearer."
            raise Refused(HTTPStatus.UNAUTHORIZED, wrong if self.token else missing)

    def own_version(self, text: str) -> Version:
        """Someone else's looks just like one that does not exist."""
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

    @asynccontextmanager
    async def form(self, most: int = 0, what: str = "a form") -> AsyncIterator[FormData]:
        """It may have one file, of `most` bytes. More is refused as it arrives."""
        too_large = Refused(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"That is over the limit of {size(most or _ENVELOPE)} for {what}.",
        )
        room = most + _ENVELOPE
        if number(self.request.headers.get("content-length", "")) > room:
            raise too_large

        async def receive() -> Message:
            nonlocal room
            with anyio.move_on_after(_SILENCE):
                message = await self.request.receive()
                room -= len(message.get("body", b""))
                if room < 0:
                    raise too_large
                return message
            raise Refused(HTTPStatus.REQUEST_TIMEOUT, "Nothing arrived for a minute. Try again.")

        async with Request(self.request.scope, receive).form(max_files=1, max_fields=10) as form:
            if any(getattr(value, "size", 0) > most for _, value in form.multi_items()):
                raise too_large
            yield form

    async def fields(self, *names: str) -> list[str]:
        async with self.form() as form:
            return [text if isinstance(text := form.get(name), str) else "" for name in names]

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
        """Cookies know no ports, and two ladders may share a host."""
        return "arena-" + sha256(self.site.plan.name.encode(errors="replace")).hexdigest()[:8]

    @property
    def _prefix_in_path(self) -> str:
        """A proxy may take the prefix off, or leave it on."""
        prefix = self.request.scope.get("root_path", "")
        return str(prefix) if self.request.url.path.startswith(f"{prefix}/") else ""


def number(text: str) -> int:
    """0, which is nobody's id, for what is not one."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else 0


async def _visit(request: Request) -> Visit:
    visit = Visit(request)
    visit.refuse_other_sites()
    return visit


Anyone = Annotated[Visit, Depends(_visit)]


async def _organiser(visit: Anyone) -> Visit:
    visit.need_token()
    if not visit.is_organiser:
        raise Refused(HTTPStatus.FORBIDDEN, "Only the organiser may do that.")
    return visit


Organiser = Annotated[Visit, Depends(_organiser)]
