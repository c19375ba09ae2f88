"""The games behind one entrant's mark: for the organiser, and for the team once it is published."""

from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Response
from fastapi.responses import JSONResponse, PlainTextResponse

from arena.errors import ConfigError
from arena.game.match.records import Record
from arena.ladder.mark_games import opened_games
from arena.ladder.mark_sheet import ladder_sheet
from arena.ladder.registry.refusal import Refused
from arena.ladder.site.context import OwnEntrant, SignedIn, int_or_zero
from arena.ladder.site.final import result_of
from arena.ladder.site.forms import PublicRoute
from arena.ladder.site.game_lists import RESULTS, ReplayLinks, count_by_cause
from arena.ladder.site.games import NO_GAME, replay_page
from arena.ladder.site.rendering import page
from arena.report.frames import GameData, GameLine, game_data, mirror_of
from arena.tournament.results.logs import read_bot_log
from arena.tournament.results.lookup import games_that_fit, with_id
from arena.tournament.results.marks import MarkRow
from arena.tournament.results.settings import YARDSTICK
from arena.tournament.results.store import FaultCount

router = APIRouter(route_class=PublicRoute)
_GAMES_PER_PAGE = 40


def _own_row(context: SignedIn, entrant: OwnEntrant) -> MarkRow:
    """The entrant's row of the marks, if it has games and the visitor may see them."""
    row = None
    result = result_of(context, entrant)
    if result:
        row = result.marked
    elif context.is_organiser:
        with suppress(ConfigError):  # there are no marks
            rows = ladder_sheet(context.site.config.folder, context.snapshot).rows
            row = next((row for row in rows if row.person.entrant == entrant.name), None)
    if not (row and row.assessment):
        raise Refused(HTTPStatus.NOT_FOUND, "There is no mark whose games could be shown.")
    return row


OwnRow = Annotated[MarkRow, Depends(_own_row)]


@router.get("/entrants/{id}/mark")
def overview(context: SignedIn, entrant: OwnEntrant, row: OwnRow) -> Response:
    query = dict(context.request.query_params)
    result = query["result"] if query.get("result") in RESULTS else ""
    against = query.get("against", "")
    page_number = int_or_zero(query.get("page", ""))
    filters = {"fault": "any"} if result == "forfeited" else {"result": result}
    with opened_games([row], audited=True) as selection:
        forfeited = list(games_that_fit(selection, fault="any"))
        opponent = YARDSTICK + against if against else None
        fitting = list(games_that_fit(selection, entrant.name, opponent, **filters))
    start = page_number * _GAMES_PER_PAGE
    stop = start + _GAMES_PER_PAGE
    faults = _faults(forfeited)
    return page(
        context,
        "mark.html",
        "The games behind a mark",
        entrant=entrant,
        row=row,
        faults=[fault for fault in faults if fault.bot == entrant.name],
        yardstick_faults=[fault for fault in faults if fault.bot != entrant.name],
        results=RESULTS,
        result=result,
        against=against,
        total=len(fitting),
        games=list(map(GameLine.of, fitting[start:stop])),
        earlier=page_number > 0 and urlencode(query | {"page": page_number - 1}),
        later=stop < len(fitting) and urlencode(query | {"page": page_number + 1}),
        log=_log(row),
        links=ReplayLinks(f"{context.root}entrants/{entrant.id}/mark/games"),
    )


@router.get("/entrants/{id}/mark/games/{game_id}")
def replay(context: SignedIn, entrant: OwnEntrant, row: OwnRow, game_id: str) -> Response:
    source = f"api/v1/entrants/{entrant.id}/mark/games"
    return replay_page(context, _game(row, game_id, context.is_organiser), source)


@router.get("/api/v1/entrants/{id}/mark/games/{game_id}")
def game(context: SignedIn, row: OwnRow, game_id: str) -> Response:
    return JSONResponse(_game(row, game_id, context.is_organiser))


@router.get("/api/v1/entrants/{id}/mark/log")
def log(row: OwnRow) -> Response:
    return PlainTextResponse(_log(row))


def _faults(forfeited: Iterable[Record]) -> list[FaultCount]:
    return count_by_cause(
        (record.bots[forfeit.seat], record.id, forfeit)
        for record in forfeited
        if (forfeit := record.played.forfeit)
    )


def _log(row: MarkRow) -> str:
    player = row.person.player
    assert row.folder and player
    return read_bot_log(row.folder, player.name, player.version)


def _game(row: MarkRow, game_id: str, is_organiser: bool) -> GameData:
    """A yardstick may be private, so only the organiser gets the words of its fault."""
    with opened_games([row], audited=True) as selection:
        found = with_id(selection, game_id)
        if len(found) != 1:
            raise Refused(*NO_GAME)
        record = found[0]
        mirror = mirror_of(selection[0].store, record)
    return game_data(record, mirror, record.bots if is_organiser else [row.person.entrant])
