"""Everyone's marks, for the organiser: the table, filling in a gradebook, and publishing."""

from http import HTTPStatus
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from arena.errors import ConfigError
from arena.ladder.mark_sheet import ladder_sheet
from arena.ladder.registry.refusal import Refused
from arena.ladder.site.context import Organiser, RequestContext
from arena.ladder.site.errors import refusing_bad_files
from arena.ladder.site.form_memory import ExpiringCache
from arena.ladder.site.forms import FormRoute
from arena.ladder.site.rendering import page
from arena.report.gradebook import Gradebook, fill
from arena.report.mark_table import marks_file, row_as_json, warnings
from arena.spreadsheets import MAX_BYTES, find_column
from arena.text import one_line
from arena.tournament.results.marks import MarkSheet

router = APIRouter(prefix="/organiser", route_class=FormRoute)
_gradebooks = ExpiringCache[Gradebook]()  # those whose preview is open


@router.get("/marks")
def marks(context: Organiser) -> Response:
    sheet = _sheet(context)
    return page(
        context,
        "organiser_marks.html",
        "Marks",
        sheet=sheet,
        rows=list(map(row_as_json, sheet.rows)),
        warnings=list(warnings(sheet)),
    )


@router.get("/marks.csv")
def download(context: Organiser) -> Response:
    name = "marks.csv" if context.snapshot.has_final else "provisional-marks.csv"
    return _attachment(marks_file(_sheet(context), "csv"), name)


@router.post("/gradebook")
async def upload_gradebook(context: Organiser) -> Response:
    async with context.body.form(MAX_BYTES, "a gradebook") as form:
        file = form.get("gradebook")
        if not (isinstance(file, UploadFile) and file.filename):
            raise Refused(HTTPStatus.BAD_REQUEST, "Choose the file that your platform exported.")
        label = one_line(file.filename, 100)
        with refusing_bad_files():
            gradebook = await run_in_threadpool(Gradebook, await file.read(), label)
    return context.redirect(f"organiser/gradebook/{_gradebooks.add(gradebook)}")


@router.get("/gradebook/{key}")
def filled_gradebook(context: Organiser, key: str, column: str = "", save: str = "") -> Response:
    """What filling in a column would do, or with `save` the file itself."""
    gradebook = _gradebooks.get(key)
    if not gradebook:
        raise Refused(HTTPStatus.NOT_FOUND, "That gradebook is no longer kept. Choose it again.")
    sheet = _sheet(context)
    headings = gradebook.headings
    chosen = find_column(headings, column) if column else gradebook.certain_column(sheet.name)
    shown: dict[str, Any] = {"gradebook": gradebook, "chosen": chosen, "filling": None}
    problem = ""
    if chosen is not None:
        try:
            filling = fill(gradebook, sheet, chosen)
            data = gradebook.with_cells(chosen, filling.cells)
        except ConfigError as error:
            problem = str(error)
        else:
            if save:
                name = PurePath(gradebook.label)
                return _attachment(data, f"{name.stem}-filled{name.suffix}")
            shown["filling"] = filling
    shown |= {"problem": problem, "warnings": list(warnings(sheet))}
    return page(context, "gradebook.html", "Fill in the gradebook", **shown)


@router.post("/publish")
def publish(context: Organiser) -> Response:
    context.site.registry.settings.publish_marks(True)
    return context.redirect("organiser")


@router.post("/unpublish")
def unpublish(context: Organiser) -> Response:
    context.site.registry.settings.publish_marks(False)
    return context.redirect("organiser")


def _attachment(data: bytes, name: str) -> Response:
    disposition = f'attachment; filename="{name}"'
    if quote(name) != name:
        disposition = f"attachment; filename*=utf-8''{quote(name, safe='')}"
    return Response(data, headers={"Content-Disposition": disposition}, media_type="text/csv")


def _sheet(context: RequestContext) -> MarkSheet:
    try:
        return ladder_sheet(context.site.config.folder, context.snapshot)
    except ConfigError:
        message = 'There are no marks yet. They need "marks:" in the config.'
        raise Refused(HTTPStatus.NOT_FOUND, message) from None
