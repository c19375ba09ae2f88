"""The pages that anyone may read: the ranking, how to start, a bot, and the final."""

from collections import Counter
from dataclasses import asdict, replace
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path

import msgspec
from fastapi import APIRouter, Response
from markupsafe import Markup

from arena.authoring import scaffold
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.service import final
from arena.ladder.site.api import zipped
from arena.ladder.site.context import Anyone, RequestContext
from arena.ladder.site.history import history, standing_of
from arena.ladder.site.rendering import ASSETS, Links, page, templates, with_etag
from arena.ladder.site.state import public_standings
from arena.ladder.status import Board
from arena.match.pairing import Player
from arena.report.profile import Profile, profile_of
from arena.report.publish import PAGE
from arena.report.ranking import Versus, verdict
from arena.results.standings import Standings
from arena.results.store import Store

router = APIRouter()
_REPORT_POLICY = (
    "default-src 'none'; img-src data:; base-uri 'none'; frame-ancestors 'none'; "
    f"style-src '{ASSETS['arena.css'].digest}'; script-src '{ASSETS['arena.js'].digest}'"
)


@router.get("/")
async def ranking(context: Anyone) -> Response:
    standings, table = (
        public_standings(context.board, context.snapshot),
        _table(context.board, context.snapshot),
    )
    return page(context, "ranking.html", context.site.config.name, standings=standings, table=table)


@router.get("/start")
async def start(context: Anyone) -> Response:
    rules = asdict(context.site.config.setup.rules)
    return page(
        context, "start.html", "How to take part", rules=rules, languages=scaffold.languages()
    )


@router.get("/starters/{language}.zip")
def starter(language: str) -> Response:
    if language not in scaffold.languages():
        raise Refused(HTTPStatus.NOT_FOUND, "There is no starter in that language.")
    files = {f"my_bot/{file.name}": file for file in scaffold.starter(language)}
    return Response(zipped(files), media_type="application/zip")


@router.get("/bots/{id}")
def bot(context: Anyone, id: str) -> Response:
    entrant = context.known_entrant(id)
    player = context.board.player(context.snapshot.active(entrant))
    profile = player and context.site.games.read(lambda store: _profile(context, store, player))
    versions = [row for row in history(context, entrant) if row.skill]
    row = standing_of(context, entrant)
    return page(
        context,
        "bot.html",
        entrant.name,
        entrant=entrant,
        row=row,
        versions=versions,
        profile=profile,
    )


@router.get("/final")
def the_final(context: Anyone) -> Response:
    standings = None
    if context.snapshot.final and context.snapshot.is_closed:
        standings = msgspec.json.decode(_of_the_final(context, final.STANDINGS), type=Standings)
    words = standings and verdict(standings)
    return page(context, "final.html", "The final", standings=standings, verdict=words)


@router.get(f"/final/{PAGE}")
def report(context: Anyone) -> Response:
    response = with_etag(context, _of_the_final(context, PAGE), "text/html")
    response.headers["Content-Security-Policy"] = _REPORT_POLICY
    return response


@router.get(f"/final/{final.MARKS}")
def marks(context: Anyone) -> Response:
    return Response(_of_the_final(context, final.MARKS), media_type="text/csv")


@router.get("/assets/{name}")
async def asset(context: Anyone, name: str) -> Response:
    if name not in ASSETS:
        raise Refused(HTTPStatus.NOT_FOUND, "There is no such file.")
    response = with_etag(context, ASSETS[name].text, ASSETS[name].media_type)
    response.headers["Cache-Control"] = "max-age=300"
    return response


@lru_cache(maxsize=1)
def _table(board: Board, snapshot: RegistrySnapshot) -> Markup:
    """The same for every reader, so it is made once for each rating."""
    values = {"rows": public_standings(board, snapshot).ranking, "links": Links("./", snapshot)}
    return Markup(templates().get_template("table.html").render(values, snapshot=snapshot))


def _profile(context: RequestContext, store: Store, player: Player) -> Profile:
    """An opponent's versions count as one. Opponents are in the order of rank."""
    wins, games = Counter[str](), Counter[str]()
    for pairing, outcomes in store.outcomes_of(player).items():
        side = pairing.index(player)
        wins[pairing[1 - side].name] += outcomes.wins[side]
        games[pairing[1 - side].name] += sum(outcomes.wins)
    ranks = {row.bot: row.rank for row in context.board.standings.ranking}
    keys = sorted(games, key=lambda key: ranks.get(key, len(ranks) + 1))
    met = {context.name_of(key): Versus(wins[key], games[key]) for key in keys}
    habits = store.habits([player])[player]
    profile = profile_of(player.name, met, habits, store.clock(player), store.faults([player]))
    return replace(profile, bot=context.name_of(player.name))


def _of_the_final(context: RequestContext, name: str) -> str:
    if not (context.snapshot.final and context.snapshot.is_closed):
        raise Refused(HTTPStatus.NOT_FOUND, "The final has not been played yet.")
    return Path(context.site.config.folder, final.FOLDER, name).read_text("utf-8")
