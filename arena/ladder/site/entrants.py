"""An entrant's own page, which the organiser sees too, and the uploads from it or the API."""

from contextlib import AsyncExitStack
from http import HTTPStatus

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from arena.ladder.registry import admission, names, tokens, uploads
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot, Version
from arena.ladder.site import final
from arena.ladder.site.challenges import challenge_form, latest_challenges
from arena.ladder.site.context import OwnEntrant, RequestContext, SignedIn
from arena.ladder.site.forms import FormRoute, confirm
from arena.ladder.site.ratings import rated_versions, standing_of
from arena.ladder.site.rendering import page

router = APIRouter(route_class=FormRoute)


@router.get("/me")
def me(context: SignedIn) -> Response:
    if not context.entrant:
        return context.redirect("organiser")
    return entrant_page(context, context.entrant)


@router.post("/entrants/{id}/upload")
async def upload(context: SignedIn, entrant: OwnEntrant) -> Response:
    await receive_upload(context, entrant, practice=None)
    return context.redirect(context.page_of(entrant))


@router.post("/entrants/{id}/withdraw")
async def withdraw(context: SignedIn, entrant: OwnEntrant) -> Response:
    admission.check_open(context.snapshot, entrant=entrant)
    question = (
        f'"{entrant.name}" then leaves the ranking, and has no part in the final. '
        "Until the deadline, an upload or Play this one brings it back."
    )
    if context.snapshot.is_closed:
        question = "No version then counts for the mark, until you upload or choose one in time."
    await confirm(context, question, "Withdraw")
    await run_in_threadpool(context.site.registry.versions.withdraw, entrant)
    return context.redirect(context.page_of(entrant))


def entrant_page(context: RequestContext, entrant: Entrant) -> Response:
    snapshot = context.snapshot
    marks = context.site.activity.marks  # this may still list an entrant who has just left
    has_bot = entrant.is_public and snapshot.marked_version(entrant)
    quota = context.site.config.ladder.uploads
    return page(
        context,
        "entrant.html",
        entrant.name,
        entrant=entrant,
        members=sorted((one.name for one in snapshot.members(entrant)), key=names.sort_key),
        row=standing_of(context, entrant),
        final_result=final.result_of(context, entrant),
        assessment=marks.get(entrant.key) if has_bot else None,
        benched=last_benched(snapshot, entrant),
        versions=rated_versions(context, entrant),
        refusal=upload_refusal(context, entrant, practice=True),
        uploads_left=quota.most - len(admission.uploads_in_quota(snapshot, entrant, quota)),
        challenges=latest_challenges(context, entrant),
        challenge_form=challenge_form(context, entrant),
        link=context.entrant and tokens.link(context.site_url, context.token),
    )


def last_benched(snapshot: RegistrySnapshot, entrant: Entrant) -> Version | None:
    """The version that the entrant last chose to play, if that has been benched."""
    chosen = (version for version in snapshot.versions_of(entrant) if version.activated)
    last = max(chosen, key=lambda version: (version.activated, version.id), default=None)
    return last if last and last.benched and not entrant.withdrawn else None


async def receive_upload(context: RequestContext, entrant: Entrant, practice: bool | None) -> int:
    """Keep the request's file as a version, and return its id.

    If `practice` is None, the form's checkbox of that name says it.
    """
    config = context.site.config
    # Refuse early, before the body is read. A practice upload is allowed after the deadline.
    _check_upload(context, entrant, practice=practice is not False)
    async with AsyncExitStack() as stack:  # so that the form stays open after it has arrived
        with context.site.arriving_uploads.receiving(entrant.id):
            form = await stack.enter_async_context(
                context.body.form(config.ladder.size, "an upload")
            )
        file = form.get("file")
        if not isinstance(file, UploadFile) or not file.filename:
            raise Refused(HTTPStatus.BAD_REQUEST, 'Send the bot as a multipart field "file".')
        if practice is None:
            practice = "practice" in form
        uploads.check_disk_space(config.folder, file.size or 0)
        return await run_in_threadpool(
            context.site.registry.versions.add,
            entrant,
            uploads.safe_file_name(file.filename),
            file.file,
            config.ladder.uploads,
            arrived=context.arrival.time,
            uploader=context.person,
            practice=practice,
        )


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
        admission.check_open(context.snapshot, context.arrival.time, entrant=entrant)
    admission.check_upload_quota(context.snapshot, entrant, config.ladder.uploads)
    uploads.check_disk_space(config.folder, 0)
