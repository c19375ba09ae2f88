"""Everyone's marks, for the organiser: the table, the files for a gradebook, and publishing."""

from http import HTTPStatus

from fastapi import APIRouter, Response

from arena.errors import ConfigError
from arena.ladder.marks import ladder_sheet
from arena.ladder.registry import names
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.roster.gradebooks import gradebook_id
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.site.context import Organiser, RequestContext
from arena.ladder.site.forms import FormRoute
from arena.ladder.site.rendering import page
from arena.report.marks import (
    GRADEBOOKS,
    SPREADSHEETS,
    marks_file,
    name_and_entrant,
    row_as_json,
    warnings,
)
from arena.results.marks import MarkSheet

router = APIRouter(prefix="/organiser", route_class=FormRoute)


@router.get("/marks")
def marks(context: Organiser) -> Response:
    sheet = _sheet(context)
    return page(
        context,
        "organiser_marks.html",
        "Marks",
        sheet=sheet,
        rows=list(map(row_as_json, sheet.rows)),
        warnings=list(warnings(sheet, "csv")),
        gradebooks=_gradebooks(context.snapshot),
        has_final=context.snapshot.has_final,
    )


@router.get("/marks.csv")
def download(context: Organiser) -> Response:
    file_format = context.request.query_params.get("for", "csv")
    if file_format not in SPREADSHEETS:
        raise Refused(HTTPStatus.NOT_FOUND, "There is no such kind of file.")
    name = "marks" if context.snapshot.has_final else "provisional-marks"
    name += "" if file_format == "csv" else f"-{file_format}"
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    file = marks_file(_sheet(context, file_format), file_format)
    return Response(file, headers=headers, media_type="text/csv")


@router.post("/publish")
def publish(context: Organiser) -> Response:
    context.site.registry.settings.publish_marks(True)
    return context.redirect("organiser")


@router.post("/unpublish")
def unpublish(context: Organiser) -> Response:
    context.site.registry.settings.publish_marks(False)
    return context.redirect("organiser")


def _gradebooks(snapshot: RegistrySnapshot) -> dict[str, list[str]]:
    """The gradebooks that a roster came from, each with the people who have no id in it."""
    people = [one for entrant in snapshot.by_name.values() for one in snapshot.members(entrant)]
    found = {}
    for gradebook in GRADEBOOKS:
        lacking = [one for one in people if not gradebook_id(one.columns, gradebook)]
        if len(lacking) < len(people):
            labels = [
                name_and_entrant(one.name, snapshot.entrants[one.entrant].name) for one in lacking
            ]
            found[gradebook] = sorted(labels, key=names.sort_key)
    return found


def _sheet(context: RequestContext, file_format: str = "csv") -> MarkSheet:
    try:
        return ladder_sheet(context.site.config.folder, context.snapshot, file_format)
    except ConfigError:
        message = 'There are no marks yet. They need "marks:" in the config.'
        raise Refused(HTTPStatus.NOT_FOUND, message) from None
