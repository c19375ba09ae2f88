"""The organiser's pages and switches."""

import shutil
from datetime import UTC, datetime
from http import HTTPStatus

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from arena.config.ladder import moment
from arena.ladder.registry import roster
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant
from arena.ladder.site.context import Organiser, RequestContext
from arena.ladder.site.entrants import entrants_page
from arena.ladder.site.forms import FormRoute, result_page
from arena.ladder.site.rendering import page
from arena.text import printable
from arena.workers.log import WORKERS_LOG

router = APIRouter(prefix="/organiser", route_class=FormRoute)
_LOG_END = 1 << 20  # bytes


@router.get("")
def overview(context: Organiser) -> Response:
    return page(
        context,
        "organiser.html",
        "Organiser",
        checking=context.site.activity.checking,
        free=shutil.disk_usage(context.site.config.folder).free,
        ranks={row.bot: row.rank for row in context.board.standings.ranking},
    )


@router.get("/log")
def log(context: Organiser) -> Response:
    with (context.site.config.folder / WORKERS_LOG).open("rb") as file:
        file.seek(max(file.seek(0, 2) - _LOG_END, 0))
        return PlainTextResponse(printable(file.read().decode(errors="replace")))


@router.post("/invite")
async def invite(context: Organiser) -> Response:
    async with context.form(roster.MAX_BYTES, "a roster") as form:
        file, typed = form.get("roster"), form.get("names")
        lines = typed.splitlines() if isinstance(typed, str) else []
        wanted = [line for line in lines if line.strip()]
        if isinstance(file, UploadFile) and file.filename:
            wanted += roster.read_roster(await file.read(), file.filename)
    if not wanted:
        raise Refused(HTTPStatus.BAD_REQUEST, "Type some names, or choose a roster.")
    invited, present = await run_in_threadpool(
        roster.invite, context.site.registry, wanted, context.url
    )
    return _invitations(context, invited, present)


@router.post("/pause")
def pause(context: Organiser) -> Response:
    context.site.registry.settings.pause(True)
    return context.redirect("organiser")


@router.post("/resume")
def resume(context: Organiser) -> Response:
    context.site.registry.settings.pause(False)
    return context.redirect("organiser")


@router.post("/deadline")
async def move_deadline(context: Organiser) -> Response:
    """`now` closes the ladder, and nothing leaves it open for good."""
    (text,) = await context.fields("closes")
    try:
        if text.strip().lower() == "now":
            closes: datetime | None = datetime.now(UTC)
        else:
            closes = moment(text) if text.strip() else None
    except ValueError as error:
        raise Refused(HTTPStatus.BAD_REQUEST, str(error)) from None
    await run_in_threadpool(context.site.registry.settings.move_deadline, closes)
    return context.redirect("organiser")


@router.get("/entrants/{id}")
def entrant(context: Organiser, id: str) -> Response:
    return entrants_page(context, context.known_entrant(id))


@router.post("/entrants/{id}/reissue")
def reissue(context: Organiser, id: str) -> Response:
    name = _person(context, id).name
    return _invitations(
        context, *roster.invite(context.site.registry, [name], context.url, reissue=True)
    )


@router.post("/entrants/{id}/revoke")
def revoke(context: Organiser, id: str) -> Response:
    for person in context.snapshot.members(_person(context, id)):
        context.site.registry.people.revoke(person)
    return context.redirect(f"organiser/entrants/{id}")


@router.post("/entrants/{id}/rename")
async def rename(context: Organiser, id: str) -> Response:
    (name,) = await context.fields("name")
    await run_in_threadpool(context.site.registry.entrants.rename, _person(context, id), name)
    return context.redirect(f"organiser/entrants/{id}")


@router.post("/entrants/{id}/hide")
def hide(context: Organiser, id: str) -> Response:
    context.site.registry.entrants.hide(context.known_entrant(id), True)
    return context.redirect(f"organiser/entrants/{id}")


@router.post("/entrants/{id}/show")
def show(context: Organiser, id: str) -> Response:
    context.site.registry.entrants.hide(context.known_entrant(id), False)
    return context.redirect(f"organiser/entrants/{id}")


@router.post("/entrants/{id}/remove")
def remove(context: Organiser, id: str) -> Response:
    context.site.registry.entrants.remove(_person(context, id))
    return context.redirect("organiser")


def _person(context: RequestContext, id: str) -> Entrant:
    entrant = context.known_entrant(id)
    if entrant.house or entrant.removed:
        why = "is one of the config's bots" if entrant.house else "has been removed"
        raise Refused(HTTPStatus.CONFLICT, f"{entrant.name} {why}.")
    return entrant


def _invitations(
    context: RequestContext, invited: list[roster.Invitation], present: list[str]
) -> Response:
    csv = roster.as_csv(invited)
    return result_page(
        context, "invited.html", "Personal links", invited=invited, present=present, csv=csv
    )
