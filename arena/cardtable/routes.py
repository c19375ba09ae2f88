"""The table's page, and the routes that its script calls. They are no public API.

An app includes `router`, and sets `app.state.card_table` to a `Mount`. A refusal is an
`HTTPException`, whose `detail` the page shows.
"""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any, TypeVar

import anyio
import msgspec
from fastapi import APIRouter, Depends, Request, Response
from starlette.exceptions import HTTPException

from arena.cardtable.game import LiveGame
from arena.cardtable.opponent import Opponent
from arena.cardtable.position import Position, read_position
from arena.cardtable.review import review
from arena.cardtable.tables import OpenTable, Tables, Visitor
from arena.engine.hand import IllegalAction
from arena.errors import ConfigError
from arena.report import web
from arena.search import action_values

T = TypeVar("T")

_ASSETS = Path(__file__).with_name("assets")
_STYLE = web.read_files("play.css", folder=_ASSETS)
_SCRIPT = web.read_files("cards.js") + web.read_files(
    "server.js", "settings.js", "controls.js", "table.js", "review.js", "play.js", folder=_ASSETS
)
_MAX_BODY = 64 << 10
_BODY_SECONDS = 30

router = APIRouter()


@dataclass(frozen=True)
class Mount:
    """What the routes need of the server that they are part of."""

    tables: Tables
    identify: Callable[[Request], Visitor]  # it may wait, and raises to refuse a request
    home: str = ""  # the name of the site at the root address, if there is one


class _Opening(msgspec.Struct):
    opponent: str
    position: str | None = None
    other_seat_of: str | None = None  # the id of a table whose game is over


class _Move(msgspec.Struct):
    stop: int  # which stop it answers, so that it is harmless to send it twice
    action: str


async def _mount(request: Request) -> Mount:
    mount: Mount = request.app.state.card_table
    return mount


ThisMount = Annotated[Mount, Depends(_mount)]


def _visitor(request: Request, mount: ThisMount) -> Visitor:
    return mount.identify(request)


ThisVisitor = Annotated[Visitor, Depends(_visitor)]


async def _table(id: str, mount: ThisMount, visitor: ThisVisitor) -> OpenTable:
    return mount.tables.find(visitor, id)


ThisTable = Annotated[OpenTable, Depends(_table)]


@router.get("/play")
def page(mount: ThisMount, visitor: ThisVisitor) -> Response:
    template = web.templates(_ASSETS).get_template("play.html")
    html = template.render(
        title="Play", assets="assets", home=mount.home, opponents=visitor.opponents()
    )
    return Response(html.encode(errors="replace"), media_type="text/html")


@router.get("/play.css")
async def style() -> Response:
    return Response(_STYLE, media_type="text/css")


@router.get("/play.js")
async def script() -> Response:
    return Response(_SCRIPT, media_type="text/javascript")


@router.post("/api/tables")
async def open_table(request: Request, mount: ThisMount, visitor: ThisVisitor) -> Response:
    tables = mount.tables
    opening = await _body(request, _Opening)
    opponent = _opponent(visitor, opening.opponent)
    if opening.other_seat_of:
        earlier = await tables.find(visitor, opening.other_seat_of).run(_finished)
        table = tables.open_other_seat(visitor, opponent, earlier)
    else:
        table = tables.open(visitor, opponent, _position(opening.position, tables))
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
async def leave(mount: ThisMount, table: ThisTable) -> Response:
    await asyncio.wrap_future(mount.tables.close_table(table))
    return _json({})


@router.post("/api/tables/{id}/moves")
async def move(request: Request, table: ThisTable) -> Response:
    sent = await _body(request, _Move)

    def act(game: LiveGame) -> None:
        if sent.stop == game.stops:
            game.act(sent.action)

    try:
        await table.run(act)
    except IllegalAction as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"Not allowed: the player {error}.") from None
    return await _state(table)


@router.get("/api/tables/{id}/hint")
async def hint(table: ThisTable) -> Response:
    def values(game: LiveGame) -> dict[str, float]:
        if game.is_over or game.hand.over:
            raise HTTPException(HTTPStatus.CONFLICT, "There is nothing to decide now.")
        return action_values(game.hand.view(game.seat))

    return _json(await table.run(values))


@router.get("/api/tables/{id}/review")
async def reviewed(table: ThisTable) -> Response:
    table.review = table.review or await table.run(lambda game: review(_finished(game)))
    return _json(table.review)


@router.get("/api/tables/{id}/record")
async def record(table: ThisTable) -> Response:
    """The game as a line of `arena export`."""

    def exported(game: LiveGame) -> dict[str, Any]:
        line = _finished(game).record().as_json()
        if line["forfeit"] and not game.opponent.is_own:
            line["forfeit"]["detail"] = ""
        return line

    return _json(await table.run(exported))


def _finished(game: LiveGame) -> LiveGame:
    """The game, once its hidden cards may be shown."""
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


async def _body(request: Request, kind: type[T]) -> T:
    body = b""
    with anyio.move_on_after(_BODY_SECONDS):
        async for chunk in request.stream():
            body += chunk
            if len(body) > _MAX_BODY:
                words = "That is over the limit of 64KB for a request."
                raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, words)
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"That cannot be read: {error}.") from None


def _json(value: object) -> Response:
    return Response(json.dumps(value) + "\n", media_type="application/json")
