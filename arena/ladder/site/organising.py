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
from arena.ladder.site.rendering import page
from arena.ladder.site.versions import entrants_page
from arena.ladder.site.visit import Organiser, Visit
from arena.text import printable
from arena.workers.log import WORKERS_LOG

router = APIRouter(prefix="/organiser")
_LOG_END = 1 << 20  # bytes


@router.get("")
def overview(visit: Organiser) -> Response:
    return page(
        visit,
        "organiser.html",
        "Organiser",
        checking=visit.site.check_queue.checking.copy(),
        free=shutil.disk_usage(visit.site.plan.folder).free,
        ranks={row.bot: row.rank for row in visit.board.standings.ranking},
    )


@router.get("/log")
def log(visit: Organiser) -> Response:
    with (visit.site.plan.folder / WORKERS_LOG).open("rb") as file:
        file.seek(max(file.seek(0, 2) - _LOG_END, 0))
        return PlainTextResponse(printable(file.read().decode(errors="replace")))


@router.post("/invite")
async def invite(visit: Organiser) -> Response:
    async with visit.form(roster.MAX_BYTES, "a roster") as form:
        file, typed = form.get("roster"), form.get("names")
        lines = typed.splitlines() if isinstance(typed, str) else []
        wanted = [line for line in lines if line.strip()]
        if isinstance(file, UploadFile) and file.filename:
            wanted += roster.read_roster(await file.read(), file.filename)
    if not wanted:
        raise Refused(HTTPStatus.BAD_REQUEST, "Type some names, or choose a roster.")
    invited, present = await run_in_threadpool(
        roster.invite, visit.site.registry, wanted, visit.url
    )
    return _invitations(visit, invited, present)


@router.post("/pause")
def pause(visit: Organiser) -> Response:
    visit.site.registry.pause(True)
    return visit.redirect("organiser")


@router.post("/resume")
def resume(visit: Organiser) -> Response:
    visit.site.registry.pause(False)
    return visit.redirect("organiser")


@router.post("/deadline")
async def move_deadline(visit: Organiser) -> Response:
    """`now` closes the ladder, and nothing leaves it open for good."""
    (text,) = await visit.fields("closes")
    try:
        if text.strip().lower() == "now":
            closes: datetime | None = datetime.now(UTC)
        else:
            closes = moment(text) if text.strip() else None
    except ValueError as error:
        raise Refused(HTTPStatus.BAD_REQUEST, str(error)) from None
    await run_in_threadpool(visit.site.registry.move_deadline, closes)
    return visit.redirect("organiser")


@router.get("/entrants/{id}")
def entrant(visit: Organiser, id: str) -> Response:
    return entrants_page(visit, visit.known_entrant(id))


@router.post("/entrants/{id}/reissue")
def reissue(visit: Organiser, id: str) -> Response:
    name = _person(visit, id).name
    return _invitations(visit, *roster.invite(visit.site.registry, [name], visit.url, reissue=True))


@router.post("/entrants/{id}/revoke")
def revoke(visit: Organiser, id: str) -> Response:
    visit.site.registry.revoke(_person(visit, id))
    return visit.redirect(f"organiser/entrants/{id}")


@router.post("/entrants/{id}/rename")
async def rename(visit: Organiser, id: str) -> Response:
    (name,) = await visit.fields("name")
    await run_in_threadpool(visit.site.registry.rename, _person(visit, id), name)
    return visit.redirect(f"organiser/entrants/{id}")


@router.post("/entrants/{id}/hide")
def hide(visit: Organiser, id: str) -> Response:
    visit.site.registry.hide(visit.known_entrant(id), True)
    return visit.redirect(f"organiser/entrants/{id}")


@router.post("/entrants/{id}/show")
def show(visit: Organiser, id: str) -> Response:
    visit.site.registry.hide(visit.known_entrant(id), False)
    return visit.redirect(f"organiser/entrants/{id}")


@router.post("/entrants/{id}/remove")
def remove(visit: Organiser, id: str) -> Response:
    visit.site.registry.remove(_person(visit, id))
    return visit.redirect("organiser")


def _person(visit: Visit, id: str) -> Entrant:
    entrant = visit.known_entrant(id)
    if entrant.house or entrant.removed:
        why = "is one of the config's bots" if entrant.house else "has been removed"
        raise Refused(HTTPStatus.CONFLICT, f"{entrant.name} {why}.")
    return entrant


def _invitations(visit: Visit, invited: list[roster.Invitation], present: list[str]) -> Response:
    csv = roster.as_csv(invited)
    response = page(
        visit, "invited.html", "Personal links", invited=invited, present=present, csv=csv
    )
    response.headers["Cache-Control"] = "no-store"
    return response
