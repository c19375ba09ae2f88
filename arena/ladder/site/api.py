"""The API, for `arena submit`, scripts and the site's own pages."""

import io
import zipfile
from collections.abc import Iterator
from functools import lru_cache, partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from arena.ladder.registry import admission, names, uploads
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot, Version
from arena.ladder.service import final
from arena.ladder.site.rendering import unless_known
from arena.ladder.site.state import public_standings
from arena.ladder.site.visit import Anyone, Visit
from arena.ladder.status import Board
from arena.report.ranking import render_ranking
from arena.results.logs import bot_log

router = APIRouter(prefix="/api/v1")


@router.get("/ranking")
async def ranking(visit: Anyone) -> Response:
    return unless_known(visit, _ranking_json(visit.board, visit.snapshot), "application/json")


@router.get("/me")
async def me(visit: Anyone) -> Response:
    entrant = _uploader(visit)
    refusal = upload_refusal(visit, entrant)
    return JSONResponse(
        {"name": entrant.name, "size": visit.site.plan.ladder.size, "refusal": refusal}
    )


@router.post("/submissions")
async def upload(visit: Anyone) -> Response:
    entrant, site = _uploader(visit), visit.site
    folder, ladder = site.plan.folder, site.plan.ladder
    async with site.uploading[entrant.id]:  # or one entrant could fill the disk with halves
        admission.check_upload(site.registry.snapshot(), entrant, ladder.uploads)
        uploads.check_room(folder, 0)
        async with visit.form(ladder.size, "an upload") as form:
            if not isinstance(file := form.get("file"), UploadFile) or not file.filename:
                raise Refused(HTTPStatus.BAD_REQUEST, 'Send the bot as a multipart field "file".')
            uploads.check_room(folder, file.size or 0)
            name = uploads.plain_name(file.filename)
            keep = partial(uploads.keep, folder, name=name, content=file.file)
            added = await run_in_threadpool(
                site.registry.add_upload, entrant, name, ladder.uploads, keep
            )
    site.check_queue.wake()
    snapshot = site.registry.snapshot()
    return JSONResponse(_facts(snapshot, snapshot.versions[added]), HTTPStatus.ACCEPTED)


@router.get("/submissions/{id}")
async def submission(visit: Anyone, id: str) -> Response:
    return JSONResponse(_facts(visit.snapshot, visit.own_version(id)))


@router.post("/submissions/{id}/activate")
def activate(visit: Anyone, id: str) -> Response:
    visit.site.registry.activate(version := visit.own_version(id))
    snapshot = visit.site.registry.snapshot()
    return JSONResponse(_facts(snapshot, snapshot.versions[version.id]))


@router.get("/submissions/{id}/log")
def log(visit: Anyone, id: str) -> Response:
    version = visit.own_version(id)
    parts = version.reason, version.benched and f"Benched. {version.benched}"
    return PlainTextResponse("\n\n".join(filter(None, [*parts, *play_logs(visit, version)])) + "\n")


@router.get("/submissions/{id}/files")
def files(visit: Anyone, id: str) -> Response:
    version = visit.own_version(id)
    path = uploads.path_of(visit.site.plan.folder, version)
    if not path.is_file():
        raise Refused(HTTPStatus.NOT_FOUND, "That version has no uploaded file.")
    headers = {"Content-Disposition": f'attachment; filename="version-{version.number}.zip"'}
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        return FileResponse(path, headers=headers, media_type="application/zip")
    return Response(zipped({path.name: path}), headers=headers, media_type="application/zip")


def upload_refusal(visit: Visit, entrant: Entrant) -> str | None:
    """Why this entrant cannot upload now, if so."""
    try:
        admission.check_upload(visit.snapshot, entrant, visit.site.plan.ladder.uploads)
        uploads.check_room(visit.site.plan.folder, 0)
    except Refused as refusal:
        return str(refusal)
    return None


def play_logs(visit: Visit, version: Version) -> Iterator[str]:
    """What it wrote on the ladder, and in the final."""
    folder, entrant = visit.site.plan.folder, visit.snapshot.entrants[version.entrant]
    for home, name in (folder, entrant.key), (folder / final.FOLDER, entrant.name):
        if version.entry and (path := bot_log(home, name, version.entry.version)).exists():
            yield path.read_text("utf-8", "replace")


def zipped(files: dict[str, Path]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        for name, path in files.items():
            archive.write(path, name)
    return buffer.getvalue()


def _uploader(visit: Visit) -> Entrant:
    visit.need_token()
    if visit.entrant:
        return visit.entrant
    entrant = visit.snapshot.by_name.get(names.tidy(visit.request.query_params.get("for", "")))
    if not entrant or entrant.house:
        words = "The organiser has no bot. Add ?for=NAME to upload for an entrant."
        raise Refused(HTTPStatus.BAD_REQUEST, words)
    return entrant


def _facts(snapshot: RegistrySnapshot, version: Version) -> dict[str, Any]:
    return {
        "id": version.id,
        "version": version.number,
        "status": version.status,
        "reason": version.reason,
        "active": snapshot.entrants[version.entrant].active == version.id,
        "benched": version.benched or None,
    }


@lru_cache(maxsize=1)
def _ranking_json(board: Board, snapshot: RegistrySnapshot) -> str:
    return render_ranking(public_standings(board, snapshot), "json")
