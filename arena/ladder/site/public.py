"""The pages that anyone may read: the ranking, how to start, and each bot's own."""

from collections import Counter
from dataclasses import asdict
from functools import lru_cache

from fastapi import APIRouter, Response
from markupsafe import Markup

from arena.game.match.pairing import Player
from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.site.context import Anyone, RequestContext, VisibleEntrant
from arena.ladder.site.downloads import own_wheel
from arena.ladder.site.forms import PublicRoute
from arena.ladder.site.ratings import pairings_of, public_standings, rated_versions, standing_of
from arena.ladder.site.rendering import Links, page, templates, with_etag
from arena.ladder.status import Board
from arena.report.profile import Profile, profile_of
from arena.report.ranking import Versus, render_ranking
from arena.tools import scaffold
from arena.tournament.results.store import Store

router = APIRouter(route_class=PublicRoute)


@router.get("/")
def ranking(context: Anyone) -> Response:
    return page(
        context,
        "ranking.html",
        context.site.config.name,
        standings=public_standings(context.board, context.snapshot),
        table=_ranking_table(context.board, context.snapshot),
    )


@router.get("/api/v1/ranking")
def ranking_as_json(context: Anyone) -> Response:
    return with_etag(context, _ranking_json(context.board, context.snapshot), "application/json")


@router.get("/start")
def start(context: Anyone) -> Response:
    return page(
        context,
        "start.html",
        "How to take part",
        rules=asdict(context.site.config.setup.rules),
        languages=scaffold.languages(),
        wheel=own_wheel().name,
    )


@router.get("/bots/{id}")
def bot(context: Anyone, entrant: VisibleEntrant) -> Response:
    player = context.board.player(context.snapshot.active(entrant))
    profile = None
    if player:
        profile = context.site.store_reader.read(lambda store: _profile(context, store, player))
    rated = (one for one in rated_versions(context, entrant) if one.skill)
    return page(
        context,
        "bot.html",
        entrant.name,
        entrant=entrant,
        row=standing_of(context, entrant),
        versions=[one for one in rated if context.snapshot.is_in_history(one.version)],
        profile=profile,
    )


@lru_cache(maxsize=1)
def _ranking_table(board: Board, snapshot: RegistrySnapshot) -> Markup:
    """The ranking's HTML. It is the same for every visitor, so it is cached."""
    rows = public_standings(board, snapshot).ranking
    template = templates().get_template("ranking_table.html")
    return Markup(template.render(rows=rows, links=Links("./", snapshot), snapshot=snapshot))


@lru_cache(maxsize=1)
def _ranking_json(board: Board, snapshot: RegistrySnapshot) -> str:
    return render_ranking(public_standings(board, snapshot), "json")


def _profile(context: RequestContext, store: Store, player: Player) -> Profile:
    """A bot's profile from the stored totals. Faults are left out: counting them is slow."""
    habits = store.habits([player])[player]
    return profile_of(player.name, _head_to_head(context, player), habits, store.clock(player), [])


def _head_to_head(context: RequestContext, player: Player) -> dict[str, Versus]:
    """The results against each entrant's versions together, in the order of rank."""
    wins = Counter[str]()
    games = Counter[str]()
    for pairing in pairings_of(context.board, player):
        side = pairing.index(player)
        opponent = pairing[1 - side].name
        wins[opponent] += context.board.wins[pairing][side]
        games[opponent] += sum(context.board.wins[pairing])
    ranks = context.board.ranks
    met = (key for key in games if games[key])
    keys = sorted(met, key=lambda key: ranks.get(key, len(ranks) + 1))
    return {context.name_of(key): Versus(wins[key], games[key]) for key in keys}
