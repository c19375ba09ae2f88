"""Any game of the ladder or the final: lists of them, and their replays."""

import time
from collections.abc import Iterator
from contextlib import closing
from http import HTTPStatus
from itertools import chain, islice, zip_longest
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from arena.errors import ConfigError
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant
from arena.ladder.service import final
from arena.ladder.site.context import Anyone, RequestContext, number
from arena.ladder.site.rendering import page
from arena.ladder.site.state import public_standings
from arena.match.pairing import Pairing, Player, parse_game_id
from arena.match.records import Record
from arena.report.frames import GameData, GameLine, game_data, mirror_of
from arena.results.lookup import find_game
from arena.results.store import Store
from arena.stats.outcomes import Outcomes

router = APIRouter()
_PAGE = 25
_RESULTS = "won", "lost", "lost-both", "forfeited"
_NO_GAME = HTTPStatus.NOT_FOUND, "There is no such game."


@router.get("/games")
def games(context: Anyone) -> Response:
    query, snapshot = dict(context.request.query_params), context.snapshot
    ranked = [
        snapshot.by_name[row.bot] for row in public_standings(context.board, snapshot).ranking
    ]
    entrant, opponent = (
        context.known_entrant(query[key]) if query.get(key) else None for key in ("bot", "opponent")
    )
    entrant = entrant or next((one for one in ranked if one != opponent), None)
    version = snapshot.versions.get(number(query.get("version", "")))
    if not (version and entrant and version.entrant == entrant.id):
        version = snapshot.active(entrant) if entrant else None
    result = query.get("result", "") if query.get("result") in _RESULTS else ""
    turn, lines = min(number(query.get("page", "")), 10_000), []
    if player := context.board.player(version):
        lines = game_lines(context, player, opponent, result, turn * _PAGE, _PAGE + 1)
    return page(
        context,
        "games.html",
        "Games",
        bots=[
            (one.id, one.name) for one in dict.fromkeys(filter(None, [*ranked, entrant, opponent]))
        ],
        entrant=entrant,
        shown=version,
        opponent=opponent,
        result=result,
        games=lines[:_PAGE],
        earlier=turn > 0 and urlencode(query | {"page": turn - 1}),
        later=len(lines) > _PAGE and urlencode(query | {"page": turn + 1}),
    )


@router.get("/games/{id}")
def replay(context: Anyone, id: str) -> Response:
    return _replay(context, _ladder_game(context, id), "api/v1/games")


@router.get("/final/games/{id}")
def final_replay(context: Anyone, id: str) -> Response:
    return _replay(context, _final_game(context, id), "api/v1/final/games")


@router.get("/api/v1/games/{id}")
def game(context: Anyone, id: str) -> Response:
    return JSONResponse(_ladder_game(context, id))


@router.get("/api/v1/final/games/{id}")
def final_game(context: Anyone, id: str) -> Response:
    return JSONResponse(_final_game(context, id))


def game_lines(
    context: RequestContext,
    player: Player,
    opponent: Entrant | None,
    result: str,
    skip: int,
    most: int,
) -> list[GameLine]:
    """Its opponents take turns, each with its latest games first."""

    def read(store: Store) -> list[Record | None]:
        each = [
            _fitting(store, pairing, outcomes, pairing.index(player), result)
            for pairing, outcomes in store.outcomes_of(player).items()
            if not opponent or pairing[1 - pairing.index(player)].name == opponent.key
        ]
        found = list(
            islice(filter(None, chain.from_iterable(zip_longest(*each))), skip, skip + most)
        )
        _index.pairings |= {pairing.code: pairing for pairing, _ in found}
        return [store.record(*game) for game in found]

    lines = [GameLine.of(record) for record in context.site.games.read(read) if record]
    return [
        line._replace(bots=(context.name_of(line.bots[0]), context.name_of(line.bots[1])))
        for line in lines
    ]


def _fitting(
    store: Store, pairing: Pairing, outcomes: Outcomes, side: int, result: str
) -> Iterator[tuple[Pairing, int]]:
    forfeits = store.forfeits(pairing) if result == "forfeited" else None
    for game, winner in reversed(list(outcomes.winners())):
        if result and (winner == side) != (result == "won"):
            continue
        if result == "lost-both" and (game % 2 or not outcomes.pair(game // 2)[1 - side]):
            continue
        if forfeits is None or game in forfeits:
            yield pairing, game


class _Index:
    """Pairings by their codes. Listing them all takes a while, so that is done seldom."""

    def __init__(self) -> None:
        self.pairings: dict[str, Pairing] = {}
        self._due = 0.0

    def find(self, store: Store, code: str) -> Pairing | None:
        if code not in self.pairings and (began := time.monotonic()) > self._due:
            self.pairings = {pairing.code: pairing for pairing in store.pairings(store.counted)}
            self._due = began + 10 * (time.monotonic() - began)
        return self.pairings.get(code)


_index = _Index()


def _ladder_game(context: RequestContext, game_id: str) -> GameData:
    def read(store: Store) -> GameData:
        code, game = parse_game_id(game_id) or ("", 0)
        pairing = _index.find(store, code) if code else None
        if not (record := pairing and store.record(pairing, game)):
            raise Refused(*_NO_GAME)
        own = [key for key, one in context.snapshot.by_key.items() if context.may_see(one)]
        names = list(map(context.name_of, record.bots))
        return game_data(record, mirror_of(store, record), own) | {"bots": names}

    return context.site.games.read(read)


def _final_game(context: RequestContext, game_id: str) -> GameData:
    if not (context.snapshot.final and context.snapshot.is_closed):
        raise Refused(*_NO_GAME)
    with closing(Store(context.site.config.folder / final.FOLDER, audited=True)) as store:
        try:
            record = find_game(store, game_id)
        except ConfigError:
            raise Refused(*_NO_GAME) from None
        mirror = mirror_of(store, record)
    # A name may have passed to someone else since, so the version decides whose it is.
    own = [
        player.name
        for player in record.players
        if context.is_organiser or _has_uploaded(context, player)
    ]
    return game_data(record, mirror, own)


def _has_uploaded(context: RequestContext, player: Player) -> bool:
    if not context.entrant or context.entrant.name != player.name:
        return False
    entries = (version.entry for version in context.snapshot.versions_of(context.entrant))
    return any(entry and entry.version == player.version for entry in entries)


def _replay(context: RequestContext, game: GameData, source: str) -> Response:
    source = f"{context.root}{source}/{{id}}"
    return page(context, "game.html", " against ".join(game["bots"]), game=game, source=source)
