"""The table's page, and the routes that its script calls. They are not a public API.

An app includes `router`, and sets `app.state.card_table` to a `TableServer`. A refusal is an
`HTTPException`, whose `detail` the page shows.
"""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Depends, Request, Response
from starlette.exceptions import HTTPException

from arena.errors import ConfigError
from arena.game.engine.hand import IllegalAction
from arena.game.master.player import favourite
from arena.report import web
from arena.search import action_values
from arena.tools.cardtable.game import LiveGame
from arena.tools.cardtable.opponent import Opponent
from arena.tools.cardtable.position import Position, read_position
from arena.tools.cardtable.review import review
from arena.tools.cardtable.tables import OpenTable, Tables, Visitor
from arena.tools.request_body import RequestBody

_ASSETS = Path(__file__).with_name("assets")
_STYLE = web.read_files("play.css", folder=_ASSETS)
_SCRIPT = web.read_files("cards.js") + web.read_files(
    "server.js", "settings.js", "controls.js", "table.js", "review.js", "play.js", folder=_ASSETS
)
_MAX_BODY = 64 << 10

router = APIRouter()


@dataclass(frozen=True)
class TableServer:
    """What the routes need of the server that they are part of."""

    tables: Tables
    identify: Callable[[Request], Visitor]  # it may block, and raises to refuse a request
    home: str = ""  # the name of the site at the root address, if there is one


class _OpenRequest(msgspec.Struct):
    opponent: str
    position: str | None = None
    other_seat_of: str | None = None  # the id of a table whose game is over


class _MoveRequest(msgspec.Struct):
    stop: int  # which stop it answers, so that it is harmless to send it twice
    action: str


async def _server(request: Request) -> TableServer:
    server: TableServer = request.app.state.card_table
    return server


ThisServer = Annotated[TableServer, Depends(_server)]


def _visitor(request: Request, server: ThisServer) -> Visitor:
    return server.identify(request)


ThisVisitor = Annotated[Visitor, Depends(_visitor)]


async def _table(id: str, server: ThisServer, visitor: ThisVisitor) -> OpenTable:
    return server.tables.find(visitor, id)


ThisTable = Annotated[OpenTable, Depends(_table)]


@router.get("/play")
def page(server: ThisServer, visitor: ThisVisitor) -> Response:
    template = web.templates(_ASSETS).get_template("play.html")
    html = template.render(
        title="Play",
        assets="assets",
        home=server.home,
        opponents=visitor.opponents(),
        tables=[table.id for table in server.tables.unfinished(visitor)],
    )
    return Response(html.encode(errors="replace"), media_type="text/html")


@router.get("/play.css")
async def style() -> Response:
    return Response(_STYLE, media_type="text/css")


@router.get("/play.js")
async def script() -> Response:
    return Response(_SCRIPT, media_type="text/javascript")


@router.post("/api/tables")
async def open_table(request: Request, server: ThisServer, visitor: ThisVisitor) -> Response:
    tables = server.tables
    body = await RequestBody(request).json(_OpenRequest, max_bytes=_MAX_BODY)
    opponent = _opponent(visitor, body.opponent)
    if body.other_seat_of:
        earlier = await tables.find(visitor, body.other_seat_of).run(_require_finished)
        table = tables.open_other_seat(visitor, opponent, earlier)
    else:
        table = tables.open(visitor, opponent, _position(body.position, tables))
    try:
        await table.run(LiveGame.begin)
    except Exception:
        tables.close_table(table)
        raise
    return await _state(table)


@router.get("/api/tables/{id}")
async def state(table: ThisTable) -> Response:
    return await _state(table)


@router.delete("/api/tables/{id}")
async def leave(server: ThisServer, table: ThisTable) -> Response:
    await asyncio.wrap_future(server.tables.close_table(table))
    return _json({})


@router.post("/api/tables/{id}/moves")
async def move(request: Request, table: ThisTable) -> Response:
    body = await RequestBody(request).json(_MoveRequest, max_bytes=_MAX_BODY)

    def act(game: LiveGame) -> None:
        was_sent_twice = (body.stop + 1, body.action) == (game.stops_passed, game.last_action)
        if not was_sent_twice:
            _require_stop(game, body.stop)
            game.act(body.action)

    try:
        await table.run(act)
    except IllegalAction as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"Not allowed: the player {error}.") from None
    return await _state(table)


@router.get("/api/tables/{id}/hint")
async def hint(table: ThisTable, stop: int = 0) -> Response:
    def advice(game: LiveGame) -> dict[str, object]:
        _require_stop(game, stop)
        if game.is_over or game.hand.over:
            raise HTTPException(HTTPStatus.CONFLICT, "There is nothing to decide now.")
        view = game.hand.view(game.seat)
        return {"choice": favourite(view), "chances": action_values(view)}

    return _json(await table.run(advice))


@router.get("/api/tables/{id}/review")
async def get_review(table: ThisTable) -> Response:
    table.review = table.review or await table.run(lambda game: review(_require_finished(game)))
    return _json(table.review)


@router.get("/api/tables/{id}/record")
async def record(table: ThisTable) -> Response:
    """The game as a line of `arena export`."""

    def exported(game: LiveGame) -> dict[str, Any]:
        line = _require_finished(game).record().as_json()
        if line["forfeit"] and not game.opponent.is_own:
            line["forfeit"]["detail"] = ""
        return line

    return _json(await table.run(exported))


def _require_stop(game: LiveGame, stop: int) -> None:
    """Refuse a page that shows an earlier stop than the game has reached."""
    if stop != game.stops_passed:
        raise HTTPException(HTTPStatus.CONFLICT, "This game has gone on in another tab.")


def _require_finished(game: LiveGame) -> LiveGame:
    """Return the game if it is over. Until then its hidden cards may not be shown."""
    if not game.is_over:
        raise HTTPException(HTTPStatus.CONFLICT, "That must wait until the game is over.")
    return game


def _opponent(visitor: Visitor, opponent_id: str) -> Opponent:
    for opponent in visitor.opponents():
        if opponent.id == opponent_id:
            return opponent
    raise HTTPException(HTTPStatus.FORBIDDEN, "You cannot play that bot. Choose another.")


def _position(text: str | None, tables: Tables) -> Position | None:
    try:
        return read_position(text, tables.setup.rules) if text else None
    except ConfigError as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, str(error)) from None


async def _state(table: OpenTable) -> Response:
    return _json(await table.run(LiveGame.state) | {"id": table.id})


def _json(value: object) -> Response:
    return Response(json.dumps(value) + "\n", media_type="application/json")
