"""The routes of challenges, for the API and pages. Only the challenger and organiser see one."""

from http import HTTPStatus
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.concurrency import run_in_threadpool

from arena.errors import suggest
from arena.ladder.registry import names, uploads
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Challenge, Entrant, RegistrySnapshot, Version
from arena.ladder.site.challenge_views import (
    challenge_details,
    challenge_game,
    challenge_log,
    challenge_view,
    playable_versions,
)
from arena.ladder.site.context import Id, OwnEntrant, RequestContext, SignedIn, int_or_zero
from arena.ladder.site.forms import FormRoute
from arena.ladder.site.games import replay_page
from arena.ladder.site.rendering import page
from arena.text import one_line

router = APIRouter(route_class=FormRoute)


class ChallengeRequest(msgspec.Struct, forbid_unknown_fields=True):
    against: str = ""  # the name of a bot that plays
    against_submission: int | None = None  # or one of the challenger's own versions
    submission: int | None = None
    games: int | None = None


def _own_challenge(context: SignedIn, id: Id) -> Challenge:
    """The visitor's challenge with this id. Someone else's is a 404, like a missing one."""
    challenge = context.site.registry.challenges.get(id)
    entrant = context.snapshot.entrants.get(challenge.entrant) if challenge else None
    if not (challenge and entrant and context.may_act_for(entrant)):
        raise Refused(HTTPStatus.NOT_FOUND, "You have no such challenge.")
    return challenge


OwnChallenge = Annotated[Challenge, Depends(_own_challenge)]


@router.post("/api/v1/challenges")
async def add(context: SignedIn) -> Response:
    entrant = context.acting_entrant()
    body = await context.body.json(ChallengeRequest, example='{"against": "greedy"}')
    if body.submission is None:
        version = _default_version(context.snapshot, entrant)
    else:
        version = context.own_version(body.submission)
    if body.against_submission is None:
        against = _playing_version(context.snapshot, body.against)
    else:
        against = context.own_version(body.against_submission)
    added = await _add(context, version, against, body.games)
    return JSONResponse({"id": added}, HTTPStatus.ACCEPTED)


@router.post("/entrants/{id}/challenge")
async def add_by_form(context: SignedIn, entrant: OwnEntrant) -> Response:
    """The menus name "the one that plays" and other bots, whose versions are looked up only now."""
    snapshot = context.snapshot
    own, other = await context.body.fields("submission", "against")
    version = context.own_version(int_or_zero(own)) if own else _default_version(snapshot, entrant)
    if other.startswith("bot-"):
        rival = snapshot.entrants.get(int_or_zero(other.removeprefix("bot-")))
        against = snapshot.active(rival) if rival else None
    else:
        against = context.own_version(int_or_zero(other))
    if not against:
        raise Refused(HTTPStatus.NOT_FOUND, "No such bot plays on this ladder.")
    added = await _add(context, version, against, games=None)
    return context.redirect(f"challenges/{added}")


@router.get("/api/v1/challenges/{id}")
def as_json(context: SignedIn, challenge: OwnChallenge) -> Response:
    view = challenge_view(context, challenge)
    fields = {
        "id": view.id,
        "status": view.status,
        "submission": view.version.id,
        "against": view.opponent,
        "games": view.result.get("games", 0),
    }
    keys = "win_rate", "win_rate_interval", "verdict", "sentence", "error"
    return JSONResponse(fields | {key: view.result.get(key) for key in keys})


@router.get("/api/v1/challenges/{id}/log")
def log(context: SignedIn, challenge: OwnChallenge) -> Response:
    return PlainTextResponse(challenge_log(context, challenge.id))


@router.get("/challenges/{id}")
def as_page(context: SignedIn, challenge: OwnChallenge) -> Response:
    view = challenge_view(context, challenge)
    return page(
        context,
        "challenge.html",
        "Challenge",
        entrant=context.snapshot.entrants[challenge.entrant],
        challenge=view,
        details=challenge_details(context, view),
        log=challenge_log(context, challenge.id),
    )


@router.get("/api/v1/challenges/{id}/games/{game_id}")
def game(context: SignedIn, challenge: OwnChallenge, game_id: str) -> Response:
    return JSONResponse(challenge_game(context, challenge, game_id))


@router.get("/challenges/{id}/games/{game_id}")
def replay(context: SignedIn, challenge: OwnChallenge, game_id: str) -> Response:
    source = f"api/v1/challenges/{challenge.id}/games"
    return replay_page(context, challenge_game(context, challenge, game_id), source)


async def _add(
    context: RequestContext, version: Version, against: Version, games: int | None
) -> int:
    site = context.site
    uploads.check_disk_space(site.config.folder, 0)
    quota = site.config.ladder.challenges
    return await run_in_threadpool(site.registry.challenges.add, version, against, quota, games)


def _default_version(snapshot: RegistrySnapshot, entrant: Entrant) -> Version:
    latest = next(iter(playable_versions(snapshot, entrant)), None)
    version = snapshot.marked_version(entrant) or latest
    if not version:
        raise Refused(HTTPStatus.CONFLICT, "You have no accepted version. Upload one first.")
    return version


def _playing_version(snapshot: RegistrySnapshot, name: str) -> Version:
    if not name:
        raise Refused(HTTPStatus.BAD_REQUEST, 'Name the bot to play in "against".')
    playing = {snapshot.entrants[id].name: snapshot.entrants[id] for id in snapshot.playing}
    entrant = playing.get(names.tidy(name).removeprefix("builtin:"))
    version = snapshot.active(entrant) if entrant else None
    if not version:
        name = one_line(name, names.MAX_NAME)
        message = f'No bot called "{name}" plays on this ladder. {suggest(name, playing)}'
        raise Refused(HTTPStatus.NOT_FOUND, message.strip())
    return version
