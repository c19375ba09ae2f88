"""Inviting: typed names, a roster with its preview, and the page of new links."""

import base64
import re
from dataclasses import replace
from http import HTTPStatus
from typing import Any, NamedTuple

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams, UploadFile

from arena.errors import ConfigError
from arena.ladder.registry import tokens
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.roster import invitations
from arena.ladder.registry.roster.invitations import Invitations
from arena.ladder.registry.roster.listing import ColumnChoice, Columns, Listing, list_people
from arena.ladder.site.context import Organiser, RequestContext
from arena.ladder.site.errors import refusing_bad_files
from arena.ladder.site.form_memory import ExpiringCache
from arena.ladder.site.forms import FormRoute, result_page
from arena.ladder.site.rendering import page
from arena.spreadsheets import CODE_PAGES, MAX_BYTES, read_sheets
from arena.text import one_line

router = APIRouter(prefix="/organiser", route_class=FormRoute)
_LINKS_TEMPLATE = "invited.html"
_SEVERAL_CELLS = re.compile(r"\S[\t;]\s*\S|,\S|, \d+\b")  # in a line that was typed as a name


class _Draft(NamedTuple):
    """A roster whose preview is open, and the names that were typed beside it."""

    data: bytes
    label: str  # the file's name
    typed: list[str]


_drafts = ExpiringCache[_Draft]()


@router.post("/invite")
async def invite(context: Organiser) -> Response:
    data, label = b"", ""
    async with context.body.form(MAX_BYTES, "a roster") as form:
        file = form.get("roster")
        if isinstance(file, UploadFile) and file.filename:
            data, label = await file.read(), one_line(file.filename, 100)
    (text,) = await context.body.fields("names")
    typed = [line for line in text.splitlines() if line.strip()]
    if not (label or typed):
        raise Refused(HTTPStatus.BAD_REQUEST, "Type some names, or choose a roster.")
    if not label and any(map(_SEVERAL_CELLS.search, typed)):
        data, label, typed = text.encode(errors="replace"), "What you pasted", []

    def make() -> Response:
        listing = Listing([])
        if label:
            with refusing_bad_files():
                sheets = read_sheets(data, label)
                if context.is_from_a_page:
                    key = _drafts.add(_Draft(data, label, typed))
                    return context.redirect(f"organiser/roster/{key}")
                if sheets[0].letters_in_doubt:
                    raise ConfigError(f'{label} has letters in doubt. Save it as "CSV UTF-8".')
                columns = Columns(sheets, label, ColumnChoice())
                if columns.bots_or_marks:
                    raise ConfigError(f'{label}: "Bot" may hold marks. Names need "Bot name".')
                listing = list_people(columns, "use the organiser's page")
        return links_page(context, invitations.invite(context.site.registry, listing, typed))

    return await run_in_threadpool(make)


@router.get("/roster/{key}")
def preview(context: Organiser, key: str) -> Response:
    draft = _draft(key)
    query = context.request.query_params
    columns = _columns(draft, query)
    shown: dict[str, Any] = {"plan": None, "problem": "", "code_pages": CODE_PAGES}
    try:
        listing = _listing(columns, query)
        shown["plan"] = invitations.plan(context.snapshot, listing, draft.typed, "reissue" in query)
    except Refused as refusal:
        shown["problem"] = str(refusal)
    return page(context, "roster.html", "Check the roster", key=key, columns=columns, **shown)


@router.post("/roster/{key}")
async def invite_as_previewed(context: Organiser, key: str) -> Response:
    draft = _draft(key)
    (text,) = await context.body.fields("choice")
    query = QueryParams(text)

    def make() -> Response:
        listing = _listing(_columns(draft, query), query)
        made = invitations.invite(context.site.registry, listing, draft.typed, "reissue" in query)
        return links_page(context, made)

    return await run_in_threadpool(make)


def links_page(context: RequestContext, made: Invitations, back: str = "organiser") -> Response:
    """Show new links. The organiser's first page leads back to them while they are kept."""
    table = invitations.links_table(made, context.site_url)
    return result_page(
        context,
        _LINKS_TEMPLATE,
        "Personal links",
        made=made,
        urls=[tokens.link(context.site_url, one.token) for one in made.invited],
        csv=base64.b64encode(invitations.as_csv_file(table)).decode(),
        workbook=base64.b64encode(invitations.as_workbook(table)).decode(),
        back=back,
    )


def recent_links(context: RequestContext) -> list[tuple[str, int]]:
    """The visitor's pages of new links that are still kept: each one's key and count of links."""
    return [
        (key, len(result.values["made"].invited))
        for key, result in context.form_memory.results.items()
        if result.token == context.token
        and result.template == _LINKS_TEMPLATE
        and result.values["made"].invited
    ]


def _draft(key: str) -> _Draft:
    draft = _drafts.get(key)
    if not draft:
        raise Refused(HTTPStatus.NOT_FOUND, "That roster is no longer kept. Choose its file again.")
    return draft


@refusing_bad_files()
def _listing(columns: Columns, query: QueryParams) -> Listing:
    return replace(list_people(columns, "pick it here"), replaces_ids="replace_ids" in query)


@refusing_bad_files()
def _columns(draft: _Draft, query: QueryParams) -> Columns:
    """The columns that the preview's form has picked. By default each member gets a link."""
    sheets = read_sheets(draft.data, draft.label, query.get("encoding"))
    names = [text for text in query.getlist("name") if text]
    choice = ColumnChoice(names, query.get("teams"), query.get("id"), "headed" in query)
    picked = Columns(sheets, draft.label, choice)
    known = Columns(sheets, draft.label, choice._replace(names=()))
    # The form sends the known columns back. Only other ones count as the organiser's pick.
    if names and picked.name != known.name:
        return picked
    if known.shared_teams is None:
        return known
    return Columns(
        sheets, draft.label, choice._replace(names=(), teams=f"#{known.shared_teams + 1}")
    )
