"""The games of the ladder and of the final: lists of them, and their replays."""

from contextlib import closing
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from arena.errors import ConfigError
from arena.files import STORE_FILE
from arena.game.match.pairing import Pairing, Player, parse_game_id
from arena.game.match.records import Record
from arena.ladder import finals
from arena.ladder.registry import names
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant, Version
from arena.ladder.site.context import Anyone, RequestContext, int_or_zero
from arena.ladder.site.forms import PublicRoute
from arena.ladder.site.game_lists import RESULTS, latest_games
from arena.ladder.site.ratings import pairings_of
from arena.ladder.site.rendering import page
from arena.ladder.status import Board
from arena.report.frames import GameData, GameLine, game_data, mirror_of
from arena.tournament.results.store import Store

router = APIRouter(route_class=PublicRoute)
_GAMES_PER_PAGE = 25
_MAX_PAGES = 200
NO_GAME = HTTPStatus.NOT_FOUND, "There is no such game."


@router.get("/games")
def games(context: Anyone) -> Response:
    query = dict(context.request.query_params)
    entrant = context.visible_entrant(int_or_zero(query["bot"])) if query.get("bot") else None
    opponent = (
        context.visible_entrant(int_or_zero(query["opponent"])) if query.get("opponent") else None
    )
    version = _chosen_version(context, entrant, query.get("version", ""))
    player = context.board.player(version)
    result = query["result"] if query.get("result") in RESULTS else ""
    page_number = min(int_or_zero(query.get("page", "")), _MAX_PAGES)
    lines = []
    if player or not entrant:
        skip = page_number * _GAMES_PER_PAGE
        lines = game_lines(context, player, opponent, result, skip, _GAMES_PER_PAGE + 1)
    has_more = len(lines) > _GAMES_PER_PAGE and page_number < _MAX_PAGES
    playing = (context.snapshot.entrants[id] for id in context.snapshot.playing)
    choices = {one.id: one.name for one in (*playing, entrant, opponent) if one}
    return page(
        context,
        "games.html",
        "Games",
        bots=sorted(choices.items(), key=lambda choice: names.sort_key(choice[1])),
        entrant=entrant,
        shown=version,
        opponent=opponent,
        result=result,
        games=lines[:_GAMES_PER_PAGE],
        newer=page_number > 0 and urlencode(query | {"page": page_number - 1}),
        older=has_more and urlencode(query | {"page": page_number + 1}),
    )


@router.get("/games/{id}")
def replay(context: Anyone, id: str) -> Response:
    return replay_page(context, _ladder_game(context, id), "api/v1/games")


@router.get("/final/games/{id}")
def final_replay(context: Anyone, id: str) -> Response:
    return replay_page(context, _final_game(context, id), "api/v1/final/games")


@router.get("/api/v1/games/{id}")
def game(context: Anyone, id: str) -> Response:
    return JSONResponse(_ladder_game(context, id))


@router.get("/api/v1/final/games/{id}")
def final_game(context: Anyone, id: str) -> Response:
    return JSONResponse(_final_game(context, id))


def game_lines(
    context: RequestContext,
    player: Player | None,
    opponent: Entrant | None,
    result: str,
    skip: int,
    limit: int,
) -> list[GameLine]:
    """Games of the ladder, with the names that the visitor may see. No player means any."""
    pairings = pairings_of(context.board, player) if player else list(context.board.wins)
    if opponent:
        pairings = [pairing for pairing in pairings if _has_opponent(pairing, player, opponent)]
    newest_first = pairings[::-1]
    lines = context.site.store_reader.read(
        lambda store: latest_games(store, newest_first, player, result, skip, limit)
    )
    return [
        line._replace(bots=(context.name_of(line.bots[0]), context.name_of(line.bots[1])))
        for line in lines
    ]


def game_in_folder(folder: Path, game_id: str) -> tuple[Record, Record | None]:
    """A game of a final or a challenge, and the other game of its pair."""
    try:
        store = Store(folder, audited=True)
    except ConfigError:
        raise Refused(*NO_GAME) from None
    with closing(store):
        modified_ns = (folder / STORE_FILE).stat().st_mtime_ns
        return _find(store, _stored_pairings(folder, modified_ns), game_id)


def replay_page(context: RequestContext, game: GameData, source: str) -> Response:
    """The page of one game. `source` is the route from which its viewer fetches other games."""
    title = " against ".join(game["bots"])
    return page(context, "game.html", title, game=game, source=f"{context.root}{source}/{{id}}")


def _chosen_version(context: RequestContext, entrant: Entrant | None, text: str) -> Version | None:
    """The version with this id if it is the entrant's, and otherwise the one that plays."""
    if not entrant:
        return None
    version = context.snapshot.versions.get(int_or_zero(text))
    is_visible = version and (context.may_see(entrant) or context.snapshot.is_in_history(version))
    if version and is_visible and version.entrant == entrant.id and context.board.player(version):
        return version
    return context.snapshot.active(entrant)


def _has_opponent(pairing: Pairing, player: Player | None, opponent: Entrant) -> bool:
    return any(other.name == opponent.key for other in pairing if other != player)


@lru_cache(maxsize=1)
def _pairings_by_code(board: Board) -> dict[str, Pairing]:
    return {pairing.code: pairing for pairing in board.wins}


@lru_cache(maxsize=32)
def _stored_pairings(folder: Path, modified_ns: int) -> dict[str, Pairing]:
    """A store's pairings by code. It reads every game, so it is cached until the file changes."""
    with closing(Store(folder, audited=True)) as store:
        return {pairing.code: pairing for pairing in store.pairings(store.counted)}


def _find(store: Store, pairings: dict[str, Pairing], game_id: str) -> tuple[Record, Record | None]:
    code, game_number = parse_game_id(game_id) or ("", 0)
    record = store.record(pairings[code], game_number) if code in pairings else None
    if not record:
        raise Refused(*NO_GAME)
    return record, mirror_of(store, record)


def _ladder_game(context: RequestContext, game_id: str) -> GameData:
    pairings = _pairings_by_code(context.board)
    record, mirror = context.site.store_reader.read(lambda store: _find(store, pairings, game_id))
    own = [key for key, one in context.snapshot.by_key.items() if context.may_see(one)]
    return game_data(record, mirror, own) | {"bots": list(map(context.name_of, record.bots))}


def _final_game(context: RequestContext, game_id: str) -> GameData:
    if not context.snapshot.has_final:
        raise Refused(*NO_GAME)
    folder = context.site.config.folder / finals.FOLDER
    record, mirror = game_in_folder(folder, game_id)  # a ranked one, and so of no yardstick
    entrants = finals.entrants_in(folder, context.snapshot)
    own = [name for name, entrant in entrants.items() if context.may_see(entrant)]
    shown = finals.renaming(folder, context.snapshot).name
    bots = [entrants[bot].name if bot in own else shown(bot) for bot in record.bots]
    return game_data(record, mirror, own) | {"bots": bots}
