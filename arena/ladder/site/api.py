"""The API, for `arena submit`, scripts and the site's own pages."""

import io
import zipfile
from collections.abc import Iterator
from functools import lru_cache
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
from arena.ladder.site.context import Anyone, RequestContext
from arena.ladder.site.rendering import with_etag
from arena.ladder.site.state import public_standings
from arena.ladder.status import Board
from arena.report.ranking import render_ranking
from arena.results.logs import bot_log

router = APIRouter(prefix="/api/v1")


@router.get("/ranking")
async def ranking(context: Anyone) -> Response:
    return with_etag(context, _ranking_json(context.board, context.snapshot), "application/json")


@router.get("/me")
async def me(context: Anyone) -> Response:
    entrant = _uploader(context)
    refusal = upload_refusal(context, entrant)
    return JSONResponse(
        {"name": entrant.name, "size": context.site.config.ladder.size, "refusal": refusal}
    )


@router.post("/submissions")
async def upload(context: Anyone) -> Response:
    entrant, site = _uploader(context), context.site
    folder, ladder = site.config.folder, site.config.ladder
    async with site.uploading[entrant.id]:  # or one entrant could fill the disk with halves
        admission.check_upload(site.registry.snapshot(), entrant, ladder.uploads)
        uploads.check_room(folder, 0)
        async with context.form(ladder.size, "an upload") as form:
            if not isinstance(file := form.get("file"), UploadFile) or not file.filename:
                raise Refused(HTTPStatus.BAD_REQUEST, 'Send the bot as a multipart field "file".')
            uploads.check_room(folder, file.size or 0)
            name = uploads.plain_name(file.filename)
            added = await run_in_threadpool(
                site.registry.versions.add, entrant, name, file.file, ladder.uploads
            )
    site.check_queue.wake()
    snapshot = site.registry.snapshot()
    return JSONResponse(_facts(snapshot, snapshot.versions[added]), HTTPStatus.ACCEPTED)


@router.get("/submissions/{id}")
async def submission(context: Anyone, id: str) -> Response:
    return JSONResponse(_facts(context.snapshot, context.own_version(id)))


@router.post("/submissions/{id}/activate")
def activate(context: Anyone, id: str) -> Response:
    context.site.registry.versions.activate(version := context.own_version(id))
    snapshot = context.site.registry.snapshot()
    return JSONResponse(_facts(snapshot, snapshot.versions[version.id]))


@router.get("/submissions/{id}/log")
def log(context: Anyone, id: str) -> Response:
    version = context.own_version(id)
    parts = version.reason, version.benched and f"Benched. {version.benched}"
    return PlainTextResponse(
        "\n\n".join(filter(None, [*parts, *play_logs(context, version)])) + "\n"
    )


@router.get("/submissions/{id}/files")
def files(context: Anyone, id: str) -> Response:
    version = context.own_version(id)
    path = uploads.path_of(context.site.config.folder, version)
    if not path.is_file():
        raise Refused(HTTPStatus.NOT_FOUND, "That version has no uploaded file.")
    headers = {"Content-Disposition": f'attachment; filename="version-{version.number}.zip"'}
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        return FileResponse(path, headers=headers, media_type="application/zip")
    return Response(zipped({path.name: path}), headers=headers, media_type="application/zip")


def upload_refusal(context: RequestContext, entrant: Entrant) -> str | None:
    """Why this entrant cannot upload now, if so."""
    try:
        admission.check_upload(context.snapshot, entrant, context.site.config.ladder.uploads)
        uploads.check_room(context.site.config.folder, 0)
    except Refused as refusal:
        return str(refusal)
    return None


def play_logs(context: RequestContext, version: Version) -> Iterator[str]:
    """What it wrote on the ladder, and in the final."""
    folder, entrant = context.site.config.folder, context.snapshot.entrants[version.entrant]
    for home, name in (folder, entrant.key), (folder / final.FOLDER, entrant.name):
        if version.entry and (path := bot_log(home, name, version.entry.version)).exists():
            yield path.read_text("utf-8", "replace")


def zipped(files: dict[str, Path]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        for name, path in files.items():
            archive.write(path, name)
    return buffer.getvalue()


def _uploader(context: RequestContext) -> Entrant:
    context.need_token()
    if context.entrant:
        return context.entrant
    entrant = context.snapshot.by_name.get(names.tidy(context.request.query_params.get("for", "")))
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
