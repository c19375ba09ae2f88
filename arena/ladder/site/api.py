"""The API of an entrant's submissions, for `arena submit`, scripts and the site's own pages."""

import zipfile
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse
from starlette.concurrency import run_in_threadpool

from arena.ladder.registry import uploads
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Version
from arena.ladder.site.context import OwnEntrant, OwnVersion, RequestContext, SignedIn
from arena.ladder.site.downloads import zipped
from arena.ladder.site.entrants import last_benched, receive_upload, upload_refusal
from arena.ladder.site.ratings import skill_of
from arena.ladder.site.versions import play_log

router = APIRouter(prefix="/api/v1")


@router.get("/me")
def me(context: SignedIn, practice: bool = False) -> Response:
    entrant = context.acting_entrant()
    benched = last_benched(context.snapshot, entrant)
    closes = context.snapshot.deadline_of(entrant)
    return JSONResponse(
        {
            "name": entrant.name,
            "size": context.site.config.ladder.size,
            "closes": closes and closes.isoformat(timespec="seconds"),
            "refusal": upload_refusal(context, entrant, practice),
            "hidden": entrant.hidden,
            "benched": benched and f"Version {benched.number} is benched. {benched.benched}",
        }
    )


@router.post("/withdraw")
def withdraw(context: SignedIn) -> Response:
    context.site.registry.versions.withdraw(context.acting_entrant())
    return JSONResponse({"withdrawn": True})


@router.get("/submissions")
def submissions(context: SignedIn) -> Response:
    versions = context.snapshot.versions_of(context.acting_entrant())
    return JSONResponse([_as_json(context, version) for version in reversed(versions)])


@router.post("/submissions")
async def upload(context: SignedIn, practice: bool = False) -> Response:
    return await upload_by_id(context, context.acting_entrant(), practice)


@router.post("/entrants/{id}/submissions")
async def upload_by_id(context: SignedIn, entrant: OwnEntrant, practice: bool = False) -> Response:
    """The upload of the site's own pages, which may stay open while names change."""
    version = await receive_upload(context, entrant, practice)
    body = await run_in_threadpool(_as_fresh_json, context, version)
    return JSONResponse(body, HTTPStatus.ACCEPTED)


@router.get("/submissions/{id}")
def submission(context: SignedIn, version: OwnVersion) -> Response:
    return JSONResponse(_as_json(context, version))


@router.post("/submissions/{id}/activate")
def activate(context: SignedIn, version: OwnVersion) -> Response:
    context.site.registry.versions.activate(version)
    return JSONResponse(_as_fresh_json(context, version.id))


@router.get("/submissions/{id}/log")
def log(context: SignedIn, version: OwnVersion) -> Response:
    benched = version.benched and f"Benched. {version.benched}"
    parts = version.reason, benched, play_log(context, version)
    return PlainTextResponse("\n\n".join(filter(None, parts)) + "\n")


@router.get("/submissions/{id}/files")
def files(context: SignedIn, version: OwnVersion) -> Response:
    path = uploads.path_of(context.site.config.folder, version)
    if version.discarded:
        raise Refused(HTTPStatus.GONE, "That version's file has made room for later ones.")
    if not path.is_file():
        raise Refused(HTTPStatus.NOT_FOUND, "That version has no uploaded file.")
    headers = {"Content-Disposition": f'attachment; filename="version-{version.number}.zip"'}
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        return FileResponse(path, headers=headers, media_type="application/zip")
    return Response(zipped({path.name: path}), headers=headers, media_type="application/zip")


def _as_fresh_json(context: RequestContext, version: int) -> dict[str, Any]:
    """A version as JSON, from a new snapshot, since the request's is from before the change."""
    current = RequestContext(context.request)
    return _as_json(current, current.snapshot.versions[version])


def _as_json(context: RequestContext, version: Version) -> dict[str, Any]:
    entrant = context.snapshot.entrants[version.entrant]
    is_marked = context.snapshot.marked_version(entrant) == version
    skill = skill_of(context.board, version)
    challenge = context.site.registry.challenges.of_practice(version) if version.practice else None
    uploader = context.snapshot.people[version.uploader] if version.uploader else None
    return {
        "id": version.id,
        "version": version.number,
        "status": version.status,
        "reason": version.reason,
        "active": entrant.active == version.id,
        "late": is_marked and entrant.active != version.id,
        "benched": version.benched or None,
        "hidden": entrant.hidden,
        "practice": version.practice,
        "challenge": challenge.id if challenge else None,
        "uploaded": datetime.fromtimestamp(version.uploaded, UTC).isoformat(timespec="seconds"),
        "by": uploader.name if uploader else None,
        "file": version.file,
        "rating": round(skill.rating, 4) if skill else None,
        "games": skill.games if skill else 0,
    }
