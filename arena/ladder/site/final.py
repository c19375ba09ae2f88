"""The final's pages and marks. Only the organiser sees the marks until they are published."""

from collections.abc import Hashable
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from fastapi import APIRouter, Response

from arena.files import STORE_FILE
from arena.ladder import finals
from arena.ladder.mark_sheet import ladder_sheet
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot
from arena.ladder.site.context import Anyone, RequestContext
from arena.ladder.site.forms import PublicRoute
from arena.ladder.site.rendering import ASSETS, page, with_etag
from arena.report.mark_table import marks_file
from arena.report.page import PageLinks
from arena.report.ranking import render_ranking, verdict
from arena.tournament.results.marks import MarkRow, MarkSheet
from arena.tournament.results.standings import Standings

router = APIRouter(prefix="/final", route_class=PublicRoute)
_REWRITE_SECONDS = 10
_REPORT_POLICY = (
    "default-src 'none'; img-src data:; base-uri 'none'; frame-ancestors 'none'; "
    f"style-src '{ASSETS['arena.css'].digest}'; script-src '{ASSETS['arena.js'].digest}'"
)


class FinalResult(NamedTuple):
    """How one entrant has done in a final that has ended."""

    rank: int | None  # None if it had no part in it
    finalists: int
    marked: MarkRow | None  # if there are marks, and the visitor may see them


class _Links:
    """Links to the final's report, since the bots' own pages show the ladder's games."""

    def bot(self, name: str) -> str:
        return f"final/{finals.PAGE}#bot-{PageLinks.key(name)}"

    def games(self, bot: str, opponent: str = "", result: str = "") -> None:
        return None


@router.get("")
def overview(context: Anyone) -> Response:
    standings = _standings(context) if context.snapshot.has_final else None
    return page(
        context,
        "final.html",
        "The final",
        standings=standings,
        verdict=standings and verdict(standings),
        has_csv=context.is_organiser or _has_public_marks(context),
        links=_Links(),
    )


@router.get(f"/{finals.PAGE}")
def report(context: Anyone) -> Response:
    """The service writes this page. One with a name that has since changed is withheld."""
    html = (_folder(context) / finals.PAGE).read_text("utf-8")
    if not html.endswith(finals.names_stamp(context.snapshot)):
        message = "The report is being written again. Try again in a moment."
        raise Refused(HTTPStatus.SERVICE_UNAVAILABLE, message, _REWRITE_SECONDS)
    response = with_etag(context, html, "text/html")
    response.headers["Content-Security-Policy"] = _REPORT_POLICY
    return response


@router.get(f"/{finals.MARKS}")
def marks(context: Anyone) -> Response:
    """The marks as CSV. The public gets another file, since the organiser's names everyone."""
    standings = _standings(context)
    if context.is_organiser:  # not the stored file: a member may have been moved since the final
        return Response(marks_file(_mark_sheet(context), "csv"), media_type="text/csv")
    if not context.snapshot.marks_published:
        raise Refused(HTTPStatus.FORBIDDEN, "The organiser has not published the marks.")
    if not _has_public_marks(context):
        raise Refused(HTTPStatus.FORBIDDEN, "Each entrant sees their own mark, on their own page.")
    table = render_ranking(standings, "csv", with_left_out=True)
    return Response(f"{table}\n", media_type="text/csv")


def result_of(context: RequestContext, entrant: Entrant) -> FinalResult | None:
    """The entrant's result in the final, or None until that has ended."""
    if not context.snapshot.has_final:
        return None
    ranking = _standings(context).ranking
    rank = next((row.rank for row in ranking if row.bot == entrant.name), None)
    marked = None
    config = context.site.config
    if config.thresholds and (context.is_organiser or context.snapshot.marks_published):
        rows = _mark_sheet(context).rows
        marked = next((row for row in rows if row.person.entrant == entrant.name), None)
    return FinalResult(rank, len(ranking), marked)


def _mark_sheet(context: RequestContext) -> MarkSheet:
    """The marks of the final, cached until the registry or a late mark changes."""
    folder = context.site.config.folder
    late = folder / finals.FOLDER / finals.LATE / STORE_FILE
    modified_ns = late.stat().st_mtime_ns if late.exists() else 0
    awaited = tuple(filter(context.snapshot.is_awaited, context.snapshot.extended))
    return _cached_sheet(folder, context.snapshot, (modified_ns, awaited))


@lru_cache(maxsize=1)
def _cached_sheet(folder: Path, snapshot: RegistrySnapshot, late_marks: Hashable) -> MarkSheet:
    return ladder_sheet(folder, snapshot)


def _has_public_marks(context: RequestContext) -> bool:
    """Whether anyone may see the marks. Those by threshold stay private even when published."""
    return context.snapshot.marks_published and not context.site.config.thresholds


def _standings(context: RequestContext) -> Standings:
    return finals.standings_in(_folder(context), context.snapshot)


def _folder(context: RequestContext) -> Path:
    if not context.snapshot.has_final:
        raise Refused(HTTPStatus.NOT_FOUND, "The final has not been played yet.")
    return context.site.config.folder / finals.FOLDER
