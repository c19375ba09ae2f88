"""Getting in, by a link or by a name and the code, and leaving."""

import secrets
from http import HTTPStatus

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool

from arena.ladder.registry import admission, names
from arena.ladder.registry.database import hashed
from arena.ladder.registry.refusal import Refused
from arena.ladder.site.rendering import page
from arena.ladder.site.visit import Anyone, Visit

router = APIRouter()


@router.get("/enter/{token}")
async def enter(visit: Anyone, token: str) -> Response:
    """The link is traded for a cookie, and so leaves the address bar."""
    if hashed(token) in visit.snapshot.organisers:
        return visit.redirect("organiser", token)
    if hashed(token) in visit.snapshot.by_token:
        return visit.redirect("me", token)
    words = "This link is not valid, or has been replaced. The organiser can give you a new one."
    raise Refused(HTTPStatus.UNAUTHORIZED, words)


@router.get("/join")
async def join_form(visit: Anyone) -> Response:
    return page(visit, "join.html", "Join the ladder", name="", problem="")


@router.post("/join")
async def join(visit: Anyone) -> Response:
    name, code = await visit.fields("name", "code")
    try:
        _admit(visit, code)
        (token,) = (await run_in_threadpool(visit.site.registry.invite, [name])).values()
    except Refused as refusal:
        if refusal.retry_after:
            raise
        return page(
            visit, "join.html", "Join the ladder", refusal.status, name=name, problem=refusal
        )
    return visit.redirect("me?joined", token)


@router.post("/leave")
async def leave(visit: Anyone) -> Response:
    return visit.redirect("", token="")


def _admit(visit: Visit, code: str) -> None:
    site, ladder = visit.site, visit.site.plan.ladder
    if ladder.join == "invite":
        raise Refused(HTTPStatus.FORBIDDEN, "This ladder is by invitation: ask the organiser.")
    admission.check_open(visit.snapshot)
    site.guesses.check(visit.address)
    given, right = (hashed(names.tidy(text).casefold()) for text in (code, ladder.code))
    if ladder.join == "code" and not secrets.compare_digest(given, right):
        site.guesses.note(visit.address)
        raise Refused(HTTPStatus.FORBIDDEN, "That is not the join code.")
    site.joins.check(visit.address)
    site.joins.note(visit.address)
