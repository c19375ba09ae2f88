"""An entrant's own pages: their versions, and all that is known of each."""

from functools import lru_cache
from http import HTTPStatus

from fastapi import APIRouter, Response

from arena.authoring.review import CAVEAT, Review, review_of
from arena.errors import ArenaError
from arena.ladder.registry import admission, tokens
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant
from arena.ladder.site.api import play_logs, upload_refusal
from arena.ladder.site.context import Anyone, RequestContext
from arena.ladder.site.forms import FormRoute
from arena.ladder.site.games import game_lines
from arena.ladder.site.history import history, rated, standing_of
from arena.ladder.site.rendering import Links, page
from arena.ladder.site.state import Site
from arena.match.pairing import Player

router = APIRouter(route_class=FormRoute)
_REVIEWED = 100  # games
_LOG_END = 20_000  # letters


@router.get("/me")
def me(context: Anyone) -> Response:
    context.need_token()
    return (
        entrants_page(context, context.entrant)
        if context.entrant
        else context.redirect("organiser")
    )


@router.get("/submissions/{id}")
def submission(context: Anyone, id: str) -> Response:
    version = context.own_version(id)
    entrant, faults, lost = context.snapshot.entrants[version.entrant], [], []
    if player := context.board.player(version):
        faults = context.site.games.read(lambda store: store.faults([player]))
        lost = game_lines(context, player, None, "lost-both", 0, 6)
    return page(
        context,
        "version.html",
        f"Version {version.number}",
        entrant=entrant,
        shown=version,
        skill=rated(context, version).skill,
        faults=faults,
        lost=lost,
        log="".join(play_logs(context, version))[-_LOG_END:],
        links=Links(context.root, context.snapshot, version.id),
    )


@router.get("/submissions/{id}/review")
def review(context: Anyone, id: str) -> Response:
    version, skill = rated(context, context.own_version(id))
    if not (skill and (player := context.board.player(version))):
        raise Refused(
            HTTPStatus.CONFLICT, f"Version {version.number} has played no game to review."
        )
    found = _review(context.site, player, min(skill.games, _REVIEWED))
    title = f"Review of version {version.number}"
    return page(context, "review.html", title, shown=version, review=found, caveat=CAVEAT)


@router.post("/submissions/{id}/activate")
def activate(context: Anyone, id: str) -> Response:
    context.site.registry.versions.activate(version := context.own_version(id))
    return context.redirect("me" if context.entrant else f"organiser/entrants/{version.entrant}")


def entrants_page(context: RequestContext, entrant: Entrant) -> Response:
    quota = context.site.config.ladder.uploads
    return page(
        context,
        "entrant.html",
        entrant.name,
        entrant=entrant,
        row=standing_of(context, entrant),
        versions=history(context, entrant),
        refusal=upload_refusal(context, entrant),
        left=quota.most - len(admission.recent_uploads(context.snapshot, entrant, quota)),
        link=context.entrant and tokens.link(context.url, context.token),
    )


@lru_cache(maxsize=32)
def _review(site: Site, player: Player, games: int) -> Review:
    try:
        return site.reviews.read(lambda store: review_of(store, player, games))
    except ArenaError:
        raise Refused(HTTPStatus.CONFLICT, "It has made no decision to review.") from None
