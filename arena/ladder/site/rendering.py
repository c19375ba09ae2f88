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
from arena.config.ladder import spelled_moment
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.site.visit import Visit
from arena.ladder.status import is_provisional
from arena.report import web

_HERE = Path(__file__).parent
ASSETS = web.ASSETS | {
    name: web.Asset(kind, (_HERE / "assets" / name).read_text("utf-8"))
    for name, kind in (("ladder.css", "text/css"), ("ladder.js", "text/javascript"))
}


class Links:
    """As the report's parts ask for them. A `version` is that of the bot whose page it is."""

    def __init__(self, root: str, snapshot: RegistrySnapshot, version: int | None = None) -> None:
        self._root = root
        self._roll = snapshot
        self._version = version

    def bot(self, name: str) -> str | None:
        entrant = self._roll.by_name.get(name)
        return f"{self._root}bots/{entrant.id}" if entrant else None

    def games(self, bot: str, opponent: str = "", result: str = "") -> str | None:
        own, other = (self._roll.by_name.get(name) for name in (bot, opponent))
        if not own or (opponent and not other):
            return None
        query = {"bot": own.id, "version": self._version, "opponent": other and other.id}
        given = {key: value for key, value in (query | {"result": result}).items() if value}
        return f"{self._root}games?{urlencode(given)}"

    def game(self, game_id: str) -> str:
        return f"{self._root}games/{game_id}"


@cache
def templates() -> Environment:
    jinja = web.templates(_HERE / "templates")
    jinja.filters |= {
        "size": text.size,
        "moment": spelled_moment,
        "when": lambda seconds: datetime.fromtimestamp(int(seconds), UTC),
    }
    jinja.tests["provisional"] = is_provisional
    jinja.globals["now"] = time.time
    return jinja


def page(visit: Visit, template: str, title: str, status: int = 200, **values: Any) -> Response:
    common = {
        "title": title,
        "visit": visit,
        "root": visit.root,
        "assets": f"{visit.root}assets",
        "plan": visit.site.plan,
        "snapshot": visit.snapshot,
        "activity": visit.site.activity,
        "links": Links(visit.root, visit.snapshot),
    }
    html = templates().get_template(template).render(common | values)
    return unless_known(visit, html, "text/html", status)


def unless_known(visit: Visit, body: str, kind: str, status: int = 200) -> Response:
    """A live page asks again and again, and is mostly told that nothing has changed."""
    data = body.encode(errors="replace")
    tag = f'"{len(data):x}-{zlib.crc32(data):x}"'
    if status == HTTPStatus.OK and tag in visit.request.headers.get("if-none-match", ""):
        return Response(None, HTTPStatus.NOT_MODIFIED, {"ETag": tag})
    return Response(data, status, {"ETag": tag}, kind)
