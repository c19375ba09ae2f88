"""An entrant's own pages: their versions, and all that is known of each."""

from functools import lru_cache
from http import HTTPStatus

from fastapi import APIRouter, Response

from arena.authoring.review import CAVEAT, Review, review_of
from arena.errors import ArenaError
from arena.ladder.registry import admission, roster
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Entrant
from arena.ladder.site.api import play_logs, upload_refusal
from arena.ladder.site.games import game_lines
from arena.ladder.site.history import history, rated, standing_of
from arena.ladder.site.rendering import Links, page
from arena.ladder.site.state import Site
from arena.ladder.site.visit import Anyone, Visit
from arena.match.pairing import Player

router = APIRouter()
_REVIEWED = 100  # games
_LOG_END = 20_000  # letters


@router.get("/me")
def me(visit: Anyone) -> Response:
    visit.need_token()
    return entrants_page(visit, visit.entrant) if visit.entrant else visit.redirect("organiser")


@router.get("/submissions/{id}")
def submission(visit: Anyone, id: str) -> Response:
    version = visit.own_version(id)
    entrant, faults, lost = visit.snapshot.entrants[version.entrant], [], []
    if player := visit.board.player(version):
        faults = visit.site.games.read(lambda store: store.faults([player]))
        lost = game_lines(visit, player, None, "lost-both", 0, 6)
    return page(
        visit,
        "version.html",
        f"Version {version.number}",
        entrant=entrant,
        shown=version,
        skill=rated(visit, version).skill,
        faults=faults,
        lost=lost,
        log="".join(play_logs(visit, version))[-_LOG_END:],
        links=Links(visit.root, visit.snapshot, version.id),
    )


@router.get("/submissions/{id}/review")
def review(visit: Anyone, id: str) -> Response:
    version, skill = rated(visit, visit.own_version(id))
    if not (skill and (player := visit.board.player(version))):
        raise Refused(
            HTTPStatus.CONFLICT, f"Version {version.number} has played no game to review."
        )
    found = _review(visit.site, player, min(skill.games, _REVIEWED))
    title = f"Review of version {version.number}"
    return page(visit, "review.html", title, shown=version, review=found, caveat=CAVEAT)


@router.post("/submissions/{id}/activate")
def activate(visit: Anyone, id: str) -> Response:
    visit.site.registry.activate(version := visit.own_version(id))
    return visit.redirect("me" if visit.entrant else f"organiser/entrants/{version.entrant}")


def entrants_page(visit: Visit, entrant: Entrant) -> Response:
    quota = visit.site.plan.ladder.uploads
    return page(
        visit,
        "entrant.html",
        entrant.name,
        entrant=entrant,
        row=standing_of(visit, entrant),
        versions=history(visit, entrant),
        refusal=upload_refusal(visit, entrant),
        left=quota.uploads - len(admission.recent_uploads(visit.snapshot, entrant, quota)),
        link=visit.entrant and roster.link(visit.url, visit.token),
    )


@lru_cache(maxsize=32)
def _review(site: Site, player: Player, games: int) -> Review:
    try:
        return site.reviews.read(lambda store: review_of(store, player, games))
    except ArenaError:
        raise Refused(HTTPStatus.CONFLICT, "It has made no decision to review.") from None
