"""The organiser's first page, the workers' log, and pausing play."""

import os
import shutil

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse

from arena.ladder import finals
from arena.ladder.mark_sheet import ladder_likenesses
from arena.ladder.registry import names
from arena.ladder.site.context import Organiser
from arena.ladder.site.forms import FormRoute
from arena.ladder.site.organising.inviting import recent_links
from arena.ladder.site.rendering import page
from arena.text import printable, rough_duration
from arena.tools.similarity.matches import HINT
from arena.tournament.workers.log_file import WORKERS_LOG

router = APIRouter(prefix="/organiser", route_class=FormRoute)
_LOG_TAIL_BYTES = 1 << 20
_TIME_USERS_SHOWN = 5


@router.get("")
def overview(context: Organiser) -> Response:
    site = context.site
    snapshot = context.snapshot
    entrants = sorted(snapshot.by_name.values(), key=lambda e: (e.house, names.sort_key(e.name)))
    time_use = sorted(site.activity.time_use.items(), key=lambda item: -item[1].share)
    lengths = dict.fromkeys(map(rough_duration, site.activity.final_seconds or ()))
    return page(
        context,
        "organiser.html",
        "Organiser",
        entrants=entrants,
        ranks=context.board.ranks,
        free=shutil.disk_usage(site.config.folder).free,
        time_use=time_use[:_TIME_USERS_SHOWN],
        final_length=" to ".join(lengths),
        earlier_finals=finals.earlier(site.config.folder, snapshot),
        recent_links=recent_links(context),
        likenesses=site.store_reader.read(lambda store: ladder_likenesses(store, snapshot)),
        likeness_hint=HINT,
    )


@router.get("/log")
def log(context: Organiser) -> Response:
    with (context.site.config.folder / WORKERS_LOG).open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - _LOG_TAIL_BYTES, 0))
        return PlainTextResponse(printable(file.read().decode(errors="replace")))


@router.post("/pause")
def pause(context: Organiser) -> Response:
    context.site.registry.settings.pause(True)
    return context.redirect("organiser")


@router.post("/resume")
def resume(context: Organiser) -> Response:
    context.site.registry.settings.pause(False)
    return context.redirect("organiser")
