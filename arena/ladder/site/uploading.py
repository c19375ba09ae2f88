"""Taking in an upload, from the API or from a page."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from http import HTTPStatus

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from arena.ladder.registry import admission, uploads
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant
from arena.ladder.site.context import RequestContext


async def receive_upload(context: RequestContext, entrant: Entrant, practice: bool | None) -> int:
    """Keep the request's file as a version, and return its id.

    If `practice` is None, the form's field of that name says it.
    """
    config = context.site.config
    _check_upload(context, entrant, practice=practice is not False)
    async with AsyncExitStack() as stack:
        with context.site.arriving.receiving(entrant.id):
            form = await stack.enter_async_context(context.form(config.ladder.size, "an upload"))
        file = form.get("file")
        if not isinstance(file, UploadFile) or not file.filename:
            raise Refused(HTTPStatus.BAD_REQUEST, 'Send the bot as a multipart field "file".')
        if practice is None:
            practice = read_flag(context.typed or {}, "practice")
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
    """Why this entrant cannot upload now, if so."""
    try:
        _check_upload(context, entrant, practice)
    except Refused as refusal:
        return str(refusal)
    return None


def read_flag(values: Mapping[str, str], name: str) -> bool:
    """A switch of a query or a form. A word that is not known is refused, and not taken for no."""
    word = values.get(name, "false").lower()
    if word not in ("true", "1", "yes", "false", "0", "no"):
        raise Refused(HTTPStatus.BAD_REQUEST, f"Write {name}=true or {name}=false.")
    return word in ("true", "1", "yes")


def _check_upload(context: RequestContext, entrant: Entrant, practice: bool) -> None:
    config = context.site.config
    arrived = context.arrival.time
    admission.check_upload(context.snapshot, entrant, config.ladder.uploads, arrived, practice)
    uploads.check_disk_space(config.folder, 0)
