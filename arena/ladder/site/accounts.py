"""Signing in by a personal link, joining with a name and the code, and signing out."""

import secrets
from http import HTTPStatus

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool

from arena.ladder.registry import admission, names
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.tokens import hashed
from arena.ladder.site.context import Anyone, RequestContext
from arena.ladder.site.forms import FormRoute, confirm
from arena.ladder.site.rendering import page

router = APIRouter(route_class=FormRoute)
_NEED_LINK = "You will need your personal link to get back in."


@router.get("/enter/{token}")
async def enter(context: Anyone, token: str) -> Response:
    """Sign in: the link's token goes into a cookie, and a redirect takes it out of the URL."""
    owner, home = _account(context, token)
    if not context.is_signed_in or _account(context, context.token)[0] == owner:
        return context.redirect(home, token)
    return page(
        context,
        "question.html",
        "Change accounts?",
        question=f"{_signed_in_as(context)} This link is that of {owner}. {_NEED_LINK}",
        button=f"Sign in as {owner}",
        action="enter",
        fields={"token": token},
        back="me",
    )


@router.post("/enter")
async def change_accounts(context: Anyone) -> Response:
    (token,) = await context.body.fields("token")
    _, home = _account(context, token)
    return context.redirect(home, token)


@router.get("/join")
async def join_form(context: Anyone) -> Response:
    return page(context, "join.html", "Join the ladder")


@router.post("/join")
async def join(context: Anyone) -> Response:
    name, code = await context.body.fields("name", "code")
    _check_may_join(context, code)
    if context.is_signed_in:
        question = f"{_signed_in_as(context)} Joining makes another account, and signs you out."
        await confirm(context, f"{question} {_NEED_LINK}", "Join again")
    context.site.join_throttle.record(context.client_ip)
    token = await run_in_threadpool(context.site.registry.people.join, name)
    return context.redirect("me?joined", token)


@router.get("/leave")
async def leave_form(context: Anyone) -> Response:
    if not context.is_signed_in:
        return context.redirect("")
    return page(
        context,
        "question.html",
        "Sign out?",
        question=f"{_signed_in_as(context)} {_NEED_LINK}",
        button="Sign out",
        action="leave",
        fields={},
        back="me",
    )


@router.post("/leave")
async def leave(context: Anyone) -> Response:
    return context.redirect("", token="")


def _account(context: RequestContext, token: str) -> tuple[str, str]:
    """Whose token it is, and the address of their own page."""
    if hashed(token) in context.snapshot.organisers:
        return "the organiser", "organiser"
    person = context.snapshot.person_by_token.get(hashed(token))
    if person:
        entrant = context.snapshot.entrants[person.entrant]
        return f'"{person.name}" of "{entrant.name}"' if entrant.team else f'"{entrant.name}"', "me"
    message = "This link is not valid, or has been replaced. The organiser can give you a new one."
    raise Refused(HTTPStatus.UNAUTHORIZED, message)


def _signed_in_as(context: RequestContext) -> str:
    return f"You are signed in as {_account(context, context.token)[0]}."


def _check_may_join(context: RequestContext, code: str) -> None:
    site = context.site
    ladder = site.config.ladder
    if ladder.join == "invite":
        raise Refused(HTTPStatus.FORBIDDEN, "This ladder is by invitation: ask the organiser.")
    admission.check_open(context.snapshot)
    site.wrong_code_throttle.check(context.client_ip)
    given = hashed(names.tidy(code).casefold())
    expected = hashed(names.tidy(ladder.code).casefold())
    if ladder.join == "code" and not secrets.compare_digest(given, expected):
        site.wrong_code_throttle.record(context.client_ip)
        raise Refused(HTTPStatus.FORBIDDEN, "That is not the join code.")
    site.join_throttle.check(context.client_ip)
