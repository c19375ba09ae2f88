"""The site's pages, from its own templates and the report's."""

import time
import zlib
from datetime import UTC, datetime
from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import Response
from jinja2 import Environment

from arena import text
from arena.ladder.registry import names
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.site.context import RequestContext
from arena.ladder.status import is_provisional
from arena.report import web
from arena.report.mark_table import requirement
from arena.tournament.config.dates import spelled_moment

_HERE = Path(__file__).parent
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript"}
ASSETS = web.ASSETS | {
    file.name: web.Asset(_MEDIA_TYPES[file.suffix], file.read_text("utf-8"))
    for file in (_HERE / "assets").iterdir()
    if file.suffix in _MEDIA_TYPES
}


class Links:
    """The site's URLs for the report's templates. Lists of games are of `version`, if given."""

    def __init__(self, root: str, snapshot: RegistrySnapshot, version: int | None = None) -> None:
        self._root = root
        self._snapshot = snapshot
        self._version = version

    def bot(self, name: str) -> str | None:
        entrant = self._snapshot.by_name.get(name)
        return f"{self._root}bots/{entrant.id}" if entrant else None

    def games(self, bot: str, opponent: str = "", result: str = "") -> str | None:
        own = self._snapshot.by_name.get(bot)
        other = self._snapshot.by_name.get(opponent)
        if not own or (opponent and not other):
            return None
        query = {
            "bot": own.id,
            "version": self._version,
            "opponent": other and other.id,
            "result": result,
        }
        given = {key: value for key, value in query.items() if value}
        return f"{self._root}games?{urlencode(given)}"

    def game(self, game_id: str) -> str:
        return f"{self._root}games/{game_id}"


@cache
def templates() -> Environment:
    jinja = web.templates(_HERE / "templates")
    jinja.filters |= {
        "size": text.size,
        "requirement": requirement,
        "moment": spelled_moment,
        "by_name": lambda items: sorted(items, key=lambda item: names.sort_key(item.name)),
        "when": lambda seconds: datetime.fromtimestamp(int(seconds), UTC),
    }
    jinja.tests["provisional"] = is_provisional
    jinja.tests["advice"] = lambda line: line.startswith(("warn ", "tip "))
    jinja.globals["now"] = time.time
    return jinja


def page(
    context: RequestContext, template: str, title: str, status: int = 200, **values: Any
) -> Response:
    common = {
        "title": title,
        "context": context,
        "root": context.root,
        "assets": f"{context.root}assets",
        "config": context.site.config,
        "snapshot": context.snapshot,
        "activity": context.site.activity,
        "links": Links(context.root, context.snapshot),
    }
    html = templates().get_template(template).render(common | values)
    if context.refused_form and 'id="refused"' not in html:  # the page no longer has that form
        message = context.refused_form.problem
        html = templates().get_template("refused.html").render(common, words=message)
    response = with_etag(context, html, "text/html", status)
    # Only a page with nothing private and no form may be kept by the browser.
    if not context.is_signed_in and context.page_id not in html:
        response.headers["Cache-Control"] = "private, no-cache"
    return response


def with_etag(context: RequestContext, body: str, media_type: str, status: int = 200) -> Response:
    """A response with this body, or a 304 if the visitor has it already, as a live page may."""
    data = body.encode(errors="replace")
    tag = f'"{len(data):x}-{zlib.crc32(data):x}"'
    if status == HTTPStatus.OK and tag in context.request.headers.get("if-none-match", ""):
        return Response(None, HTTPStatus.NOT_MODIFIED, {"ETag": tag})
    return Response(data, status, {"ETag": tag}, media_type)
