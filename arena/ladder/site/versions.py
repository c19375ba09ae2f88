"""The pages of one version, for its entrant and the organiser."""

from functools import lru_cache
from http import HTTPStatus

from anyio import to_thread
from fastapi import APIRouter, Response

from arena.errors import ArenaError
from arena.game.match.pairing import Player
from arena.ladder import finals
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Version
from arena.ladder.site.challenges import challenge_details, challenge_log, latest_challenges
from arena.ladder.site.context import OwnVersion, RequestContext, SignedIn
from arena.ladder.site.forms import FormRoute
from arena.ladder.site.game_lists import faults_by_cause
from arena.ladder.site.games import game_lines
from arena.ladder.site.ratings import skill_of
from arena.ladder.site.rendering import Links, page
from arena.ladder.site.state import Site
from arena.tools.review import CAVEAT, Review, review_of
from arena.tournament.results.logs import read_bot_log

router = APIRouter(route_class=FormRoute)
_REVIEWED_GAMES = 400
_LOST_PAIRS_SHOWN = 6
_CHALLENGES_READ = 5  # a version's latest, for their faults and logs


@router.get("/submissions/{id}")
def submission(context: SignedIn, version: OwnVersion) -> Response:
    entrant = context.snapshot.entrants[version.entrant]
    player = context.board.player(version)
    faults = []
    lost = []
    if player:
        faults = context.site.store_reader.read(lambda store: faults_by_cause(store, player))
        lost = game_lines(context, player, None, "lost-both", 0, _LOST_PAIRS_SHOWN)
    challenges = [
        one for one in latest_challenges(context, entrant) if one.version.id == version.id
    ]
    details = [(one, challenge_details(context, one)) for one in challenges[:_CHALLENGES_READ]]
    return page(
        context,
        "version.html",
        f"Version {version.number}",
        entrant=entrant,
        shown=version,
        skill=skill_of(context.board, version),
        challenges=challenges,
        faulty_challenges=[(one, found) for one, found in details if found and found.faults],
        faults=faults,
        lost=lost,
        log=play_log(context, version),
        links=Links(context.root, context.snapshot, version.id),
    )


@router.get("/submissions/{id}/review")
async def review(context: SignedIn, version: OwnVersion) -> Response:
    skill = skill_of(context.board, version)
    player = context.board.player(version)
    if not (skill and player):
        message = f"Version {version.number} has played no game to review."
        raise Refused(HTTPStatus.CONFLICT, message)
    site = context.site
    games = min(skill.games, _REVIEWED_GAMES)
    # With its own limiter, a waiting review holds none of the threads that uploads need.
    found = await to_thread.run_sync(_review, site, player, games, limiter=site.review_limiter)
    title = f"Review of version {version.number}"
    return page(context, "review.html", title, shown=version, review=found, caveat=CAVEAT)


@router.post("/submissions/{id}/activate")
def activate(context: SignedIn, version: OwnVersion) -> Response:
    context.site.registry.versions.activate(version)
    return context.redirect(context.page_of(context.snapshot.entrants[version.entrant]))


def play_log(context: RequestContext, version: Version) -> str:
    """What a version wrote in its latest challenges, on the ladder, and then in the final."""
    if not version.entry:
        return ""
    folder = context.site.config.folder
    entrant = context.snapshot.entrants[version.entrant]
    on_the_ladder = read_bot_log(folder, entrant.key, version.entry.version)
    latest = context.site.registry.challenges.latest(entrant)
    own = [one.id for one in latest if one.version == version.id][:_CHALLENGES_READ]
    in_challenges = "".join(challenge_log(context, id) for id in reversed(own))
    final = folder / finals.FOLDER
    stored_name = finals.stored_names(final, context.snapshot)[entrant.key]
    in_the_final = read_bot_log(final, stored_name, version.entry.version)
    for_a_late_mark = read_bot_log(final / finals.LATE, entrant.key, version.entry.version)
    return in_challenges + on_the_ladder + in_the_final + for_a_late_mark


@lru_cache(maxsize=32)
def _review(site: Site, player: Player, games: int) -> Review:
    try:
        return site.review_reader.read(lambda store: review_of(store, player, games))
    except ArenaError:
        raise Refused(HTTPStatus.CONFLICT, "It has made no decision to review.") from None
