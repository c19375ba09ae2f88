"""Taking in an upload, from the API or from a page."""

from contextlib import AsyncExitStack
from http import HTTPStatus

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from arena.ladder.registry import admission, uploads
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant
from arena.ladder.site.context import RequestContext
from arena.ladder.site.parsing import read_flag


async def receive_upload(context: RequestContext, entrant: Entrant, practice: bool | None) -> int:
    """Keep the request's file as a version, and return its id.

    If `practice` is None, the form's field of that name says it.
    """
    config = context.site.config
    # Refuse early, before the body is read. A practice upload is allowed after the deadline.
    _check_upload(context, entrant, practice=practice is not False)
    async with AsyncExitStack() as stack:
        with context.site.arriving_uploads.receiving(entrant.id):
            form = await stack.enter_async_context(
                context.body.form(config.ladder.size, "an upload")
            )
        file = form.get("file")
        if not isinstance(file, UploadFile) or not file.filename:
            raise Refused(HTTPStatus.BAD_REQUEST, 'Send the bot as a multipart field "file".')
        if practice is None:
            practice = read_flag(context.body.fields_read or {}, "practice")
        uploads.check_disk_space(config.folder, file.size or 0)
        version = await run_in_threadpool(
            context.site.registry.versions.add,
            entrant,
            uploads.safe_file_name(file.filename),
            file.file,
            config.ladder.uploads,
            arrived=context.arrival.time,
            uploader=context.person,
            practice=practice,
        )
    return version


def upload_refusal(context: RequestContext, entrant: Entrant, practice: bool) -> str | None:
    """Why this entrant cannot upload now, or None if it can."""
    try:
        _check_upload(context, entrant, practice)
    except Refused as refusal:
        return str(refusal)
    return None


def _check_upload(context: RequestContext, entrant: Entrant, practice: bool) -> None:
    config = context.site.config
    if not practice:
        admission.check_open(context.snapshot, context.arrival.time)
    admission.check_upload_quota(context.snapshot, entrant, config.ladder.uploads)
    uploads.check_disk_space(config.folder, 0)
