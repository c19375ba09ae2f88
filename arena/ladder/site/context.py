"""The context of one request: who makes it, and what they may see.

A route says who may call it, and what its address names, by the annotations at the end.
"""

import secrets
from functools import cached_property
from hashlib import sha256
from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Path, Request, Response

from arena.ladder.registry import names
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, Person, RegistrySnapshot, Version
from arena.ladder.registry.tokens import hashed
from arena.ladder.site.form_memory import FormMemory, RefusedForm
from arena.ladder.site.state import Arrival, Site
from arena.ladder.status import Board
from arena.tools.request_body import RequestBody

_YEAR = 365 * 86_400


class RequestContext:
    """The visitor and the ladder's state, for one request.

    Making one reads the registry, which may block, so never make one on the event loop.
    """

    def __init__(self, request: Request) -> None:
        self.request = request
        self.body = RequestBody(request)
        self.arrival: Arrival = request.state.arrival
        self.site: Site = request.app.state.site
        # The board is read before the snapshot, so that the snapshot has everyone on the board.
        self.board: Board = self.site.board
        self.snapshot: RegistrySnapshot = self.site.registry.snapshot()
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        self._is_bearer = scheme.lower() == "bearer"
        self.token = (
            given.strip() if self._is_bearer else request.cookies.get(self._cookie_name, "")
        )
        token_hash = hashed(self.token)
        self.entrant: Entrant | None = self.snapshot.entrant_by_token.get(token_hash)
        self.person: Person | None = self.snapshot.person_by_token.get(token_hash)
        self.is_organiser = token_hash in self.snapshot.organisers
        self.path: str = request.scope["path"]
        # Links begin with this relative path to the root, so the site works under any prefix.
        depth = self.path.count("/") - 1
        self.root = "../" * depth if depth else "./"

    @property
    def is_signed_in(self) -> bool:
        return bool(self.entrant or self.is_organiser)

    @property
    def is_api(self) -> bool:
        return self.path.startswith("/api/")

    @property
    def is_from_a_page(self) -> bool:
        """Whether the request is from one of the site's forms, and not from a script."""
        return bool(self.request.query_params.get("page"))

    @cached_property
    def page_id(self) -> str:
        """The random id that this page's forms carry. A live page keeps its id as it refreshes."""
        return self.request.headers.get("x-page-id") or secrets.token_urlsafe(16)

    @property
    def form_memory(self) -> FormMemory:
        """The organiser has a separate one, so that others' forms cannot evict new links."""
        return (
            self.site.organiser_form_memory if self.is_organiser else self.site.visitor_form_memory
        )

    @cached_property
    def refused_form(self) -> RefusedForm | None:
        """The form from which the visitor was sent back to this page, if any."""
        found = self.form_memory.refusals.get(self.request.query_params.get("refused", ""))
        return found if found and found.token == self.token else None

    @property
    def site_url(self) -> str:
        """The site's absolute URL, for links that are used outside it."""
        return self.site.config.ladder.url or str(self.request.base_url).rstrip("/")

    @property
    def client_ip(self) -> str:
        return self.request.client.host if self.request.client else ""

    def may_see(self, entrant: Entrant) -> bool:
        """Whether the visitor may see this entrant's code, logs and fault details."""
        return self.is_organiser or bool(self.entrant and self.entrant.id == entrant.id)

    def require_sign_in(self) -> None:
        if self.is_signed_in:
            return
        if not self.is_api:
            message = "Open your personal link first. The organiser can give you a new one."
        elif self.token:
            message = "That token is not valid. The organiser can give you a new link."
        else:
            message = "Send the token of your personal link as Authorization: Bearer."
        raise Refused(HTTPStatus.UNAUTHORIZED, message)

    def may_act_for(self, entrant: Entrant) -> bool:
        """Whether the visitor may see this entrant, and has not named another with `?for=`."""
        return self.may_see(entrant) and all(name == entrant.name for name in self._named)

    def acting_entrant(self) -> Entrant:
        """The visitor's entrant, or the one that the organiser names with `?for=`."""
        entrant = self.entrant or self.snapshot.by_name.get(next(iter(self._named), ""))
        if not entrant or entrant.house or not self.may_act_for(entrant):
            message = "The organiser has no bot. Add ?for=NAME to act for an entrant."
            raise Refused(HTTPStatus.BAD_REQUEST, message)
        return entrant

    def check_named_entrant(self) -> None:
        """Refuse an entrant who names another, so that nothing is done to their own bot instead."""
        if self.entrant and not self.may_act_for(self.entrant):
            message = f'That is not your bot. This link or token is that of "{self.entrant.name}".'
            raise Refused(HTTPStatus.NOT_FOUND, message)

    def page_of(self, entrant: Entrant) -> str:
        """The address of an entrant's private page, for a visitor who may see it."""
        return "me" if self.entrant else f"organiser/entrants/{entrant.id}"

    def own_version(self, id: int) -> Version:
        """The visitor's version with this id. Someone else's is a 404, like a missing one."""
        version = self.snapshot.versions.get(id)
        if not version or not self.may_act_for(self.snapshot.entrants[version.entrant]):
            raise Refused(HTTPStatus.NOT_FOUND, "You have no such submission.")
        return version

    def visible_entrant(self, id: int) -> Entrant:
        """The entrant with this id, if it is public or the visitor may see it."""
        entrant = self.snapshot.entrants.get(id)
        if not entrant or not (entrant.is_public or self.may_see(entrant)):
            raise Refused(HTTPStatus.NOT_FOUND, "There is no such bot on this ladder.")
        return entrant

    def name_of(self, key: str) -> str:
        """The name that the visitor may see for the entrant with this key."""
        entrant = self.snapshot.by_key.get(key)
        if not entrant:  # it has joined and played while this request was being answered
            return "(a new entrant)"
        return entrant.name if self.may_see(entrant) else self.snapshot.public_name(key)

    def check_same_origin(self) -> None:
        """Refuse a change that another site's page has sent with the visitor's cookie (CSRF)."""
        if self.request.method in ("GET", "HEAD") or self._is_bearer:
            return
        headers = self.request.headers
        if "sec-fetch-site" in headers:
            is_same_origin = headers["sec-fetch-site"] == "same-origin"
        elif "origin" in headers:
            own_hosts = headers.get("host"), urlsplit(self.site_url).netloc
            is_same_origin = headers["origin"].partition("://")[2] in own_hosts
        else:
            is_same_origin = not self.token  # a script, which is harmless without a cookie
        if not is_same_origin:
            raise Refused(HTTPStatus.FORBIDDEN, "That request did not come from this site's pages.")

    def redirect(self, to: str, token: str | None = None) -> Response:
        """Redirect to a path of the site. A token signs the visitor in, and an empty one out."""
        response = Response(None, HTTPStatus.SEE_OTHER, {"Location": self.root + to})
        if token is not None:
            public = urlsplit(self.site_url)
            response.set_cookie(
                self._cookie_name,
                token,
                max_age=_YEAR if token else 0,
                path=public.path or "/",
                secure=public.scheme == "https",
                httponly=True,
                samesite="lax",
            )
        return response

    @property
    def _named(self) -> list[str]:
        return [names.tidy(name) for name in self.request.query_params.getlist("for")]

    @property
    def _cookie_name(self) -> str:
        """A name for each ladder, since two on one host share cookies whatever their ports."""
        return "arena-" + sha256(self.site.config.name.encode(errors="replace")).hexdigest()[:8]


def int_or_zero(text: str) -> int:
    """The id that a menu has sent, or 0 if it is not one. No row has the id 0."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else 0


def checked_context(request: Request) -> RequestContext:
    """The context of a request that has passed the checks of every route."""
    context = RequestContext(request)
    context.check_same_origin()
    context.check_named_entrant()
    return context


Id = Annotated[int, Path(ge=1, lt=1 << 63)]  # as SQLite has them. Any other text is a 404
Anyone = Annotated[RequestContext, Depends(checked_context)]


async def _signed_in(context: Anyone) -> RequestContext:
    context.require_sign_in()
    return context


SignedIn = Annotated[RequestContext, Depends(_signed_in)]


async def _organiser(context: SignedIn) -> RequestContext:
    if not context.is_organiser:
        raise Refused(HTTPStatus.FORBIDDEN, "Only the organiser may do that.")
    return context


async def _visible_entrant(context: Anyone, id: Id) -> Entrant:
    return context.visible_entrant(id)


async def _own_entrant(context: SignedIn, id: Id) -> Entrant:
    entrant = context.snapshot.entrants.get(id)
    if not entrant or not context.may_act_for(entrant) or entrant.house or entrant.removed:
        raise Refused(HTTPStatus.NOT_FOUND, "That is not your bot.")
    return entrant


async def _own_version(context: SignedIn, id: Id) -> Version:
    return context.own_version(id)


Organiser = Annotated[RequestContext, Depends(_organiser)]
VisibleEntrant = Annotated[Entrant, Depends(_visible_entrant)]
OwnEntrant = Annotated[Entrant, Depends(_own_entrant)]
OwnVersion = Annotated[Version, Depends(_own_version)]
