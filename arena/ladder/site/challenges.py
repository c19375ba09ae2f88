"""Challenges, in the API and in pages. Only the challenger and the organiser see one."""

from contextlib import closing
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.concurrency import run_in_threadpool

from arena.errors import ConfigError, suggest
from arena.ladder.registry import names, uploads
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Challenge, Entrant, RegistrySnapshot, Version
from arena.ladder.site.context import Anyone, RequestContext, number
from arena.ladder.site.faults import faults_by_cause
from arena.ladder.site.forms import FormRoute
from arena.ladder.site.game_lists import latest_games
from arena.ladder.site.games import game_in, replay_page
from arena.ladder.site.rendering import page
from arena.ladder.status import challenge_folder
from arena.match.pairing import Player
from arena.report.frames import GameData, GameLine, game_data
from arena.results.logs import read_bot_log
from arena.results.store import FaultCount, Store
from arena.text import one_line

router = APIRouter(route_class=FormRoute)
_LOST_PAIRS_SHOWN = 10


class ChallengeRequest(msgspec.Struct, forbid_unknown_fields=True):
    against: str = ""  # the name of a bot that plays
    against_submission: int | None = None  # or one of the challenger's own versions
    submission: int | None = None
    games: int | None = None


class ChallengeView(NamedTuple):
    """A challenge as its challenger sees it."""

    id: int
    version: Version
    opponent: str  # in words
    asked: float
    status: str  # queued, playing or done
    result: dict[str, Any]  # so far, with the keys of `arena duel --format json`, or an error


class ChallengeForm(NamedTuple):
    """What an entrant may choose from."""

    versions: list[Version]
    opponents: list[tuple[int, str]]  # the version that each other bot plays, and its name
    left: int  # of the quota


class _Evidence(NamedTuple):
    """What a challenge's games say of the challenger's version."""

    lost: list[GameLine]
    faults: list[FaultCount]
    log: str


class _Links(NamedTuple):
    replays: str

    def game(self, game_id: str) -> str:
        return f"{self.replays}/{game_id}"


@router.post("/api/v1/challenges")
async def add(context: Anyone) -> Response:
    entrant = context.acting_entrant()
    asked = await context.json(ChallengeRequest, like='{"against": "greedy"}')
    if asked.submission is None:
        version = _default_version(context.snapshot, entrant)
    else:
        version = context.own_version(str(asked.submission))
    if asked.against_submission is None:
        against = _playing_version(context.snapshot, asked.against)
    else:
        against = context.own_version(str(asked.against_submission))
    added = await _add(context, version, against, asked.games)
    return JSONResponse({"id": added}, HTTPStatus.ACCEPTED)


@router.post("/challenges")
async def add_by_form(context: Anyone) -> Response:
    context.need_token()
    own, other = await context.fields("submission", "against")
    version = context.own_version(own)
    against = context.snapshot.versions.get(number(other))
    if not against:
        raise Refused(HTTPStatus.NOT_FOUND, "No such bot plays on this ladder.")
    return context.redirect(f"challenges/{await _add(context, version, against, None)}")


@router.get("/api/v1/challenges/{id}")
def as_json(context: Anyone, id: str) -> Response:
    view = _view(context, _own_challenge(context, id))
    facts = {
        "id": view.id,
        "status": view.status,
        "submission": view.version.id,
        "against": view.opponent,
        "games": view.result.get("games", 0),
    }
    keys = "win_rate", "win_rate_interval", "verdict", "sentence", "error"
    return JSONResponse(facts | {key: view.result.get(key) for key in keys})


@router.get("/api/v1/challenges/{id}/log")
def log(context: Anyone, id: str) -> Response:
    evidence = _evidence(_folder(context, _own_challenge(context, id)))
    return PlainTextResponse(evidence.log if evidence else "")


@router.get("/challenges/{id}")
def as_page(context: Anyone, id: str) -> Response:
    challenge = _own_challenge(context, id)
    return page(
        context,
        "challenge.html",
        "Challenge",
        entrant=context.snapshot.entrants[challenge.entrant],
        challenge=_view(context, challenge),
        evidence=_evidence(_folder(context, challenge)),
        links=_Links(f"{context.root}challenges/{challenge.id}/games"),
    )


@router.get("/api/v1/challenges/{id}/games/{game_id}")
def game(context: Anyone, id: str, game_id: str) -> Response:
    return JSONResponse(_game(context, _own_challenge(context, id), game_id))


@router.get("/challenges/{id}/games/{game_id}")
def replay(context: Anyone, id: str, game_id: str) -> Response:
    challenge = _own_challenge(context, id)
    source = f"api/v1/challenges/{challenge.id}/games"
    return replay_page(context, _game(context, challenge, game_id), source)


def latest_of(context: RequestContext, entrant: Entrant) -> list[ChallengeView]:
    return [
        _view(context, challenge) for challenge in context.site.registry.challenges.latest(entrant)
    ]


def form_of(context: RequestContext, entrant: Entrant) -> ChallengeForm | None:
    """None if the entrant has no challenge to make."""
    snapshot = context.snapshot
    quota = context.site.config.ladder.challenges
    versions = _playable(snapshot, entrant)
    others = (snapshot.entrants[id] for id in snapshot.playing if id != entrant.id)
    opponents = [(other.active, other.name) for other in others if other.active]
    opponents.sort(key=lambda opponent: names.sort_key(opponent[1]))
    if not (quota and versions and (opponents or len(versions) > 1)):
        return None
    used = len(context.site.registry.challenges.in_quota(entrant, quota))
    return ChallengeForm(versions, opponents, max(quota.most - used, 0))


async def _add(
    context: RequestContext, version: Version, against: Version, games: int | None
) -> int:
    site = context.site
    uploads.check_disk_space(site.config.folder, 0)
    quota = site.config.ladder.challenges
    return await run_in_threadpool(site.registry.challenges.add, version, against, quota, games)


def _playable(snapshot: RegistrySnapshot, entrant: Entrant) -> list[Version]:
    """The versions that can play, the newest first."""
    newest_first = reversed(snapshot.versions_of(entrant))
    return [version for version in newest_first if version.entry and not version.discarded]


def _default_version(snapshot: RegistrySnapshot, entrant: Entrant) -> Version:
    version = snapshot.active(entrant) or next(iter(_playable(snapshot, entrant)), None)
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
        words = f'No bot called "{name}" plays on this ladder. {suggest(name, playing)}'
        raise Refused(HTTPStatus.NOT_FOUND, words.strip())
    return version


def _own_challenge(context: RequestContext, text: str) -> Challenge:
    """The visitor's challenge with this id. Another's looks like one that does not exist."""
    context.need_token()
    challenge = context.site.registry.challenges.get(number(text))
    entrant = context.snapshot.entrants.get(challenge.entrant) if challenge else None
    if not (challenge and entrant and context.may_see(entrant)):
        raise Refused(HTTPStatus.NOT_FOUND, "You have no such challenge.")
    return challenge


def _view(context: RequestContext, challenge: Challenge) -> ChallengeView:
    # A snapshot of its own, since the challenge may be newer than the request's.
    snapshot = context.site.registry.snapshot()
    against = snapshot.versions[challenge.against]
    if against.entrant == challenge.entrant:
        opponent = f"version {against.number}"
    else:
        opponent = context.name_of(snapshot.entrants[against.entrant].key)
    so_far = context.site.activity.challenges.get(challenge.id)
    if challenge.result is not None:
        status = "done"
    elif so_far is not None:
        status = "playing"
    else:
        status = "queued"
    version = snapshot.versions[challenge.version]
    result = challenge.result or so_far or {}
    return ChallengeView(challenge.id, version, opponent, challenge.asked, status, result)


def _folder(context: RequestContext, challenge: Challenge) -> Path:
    return challenge_folder(context.site.config.folder, challenge.id)


def _challenger(store: Store) -> Player:
    return next(player for player in store.field if player.name in store.settings.challengers)


def _evidence(folder: Path) -> _Evidence | None:
    """None if its games have not begun, or are no longer kept."""
    try:
        store = Store(folder, audited=True)
    except ConfigError:
        return None
    with closing(store):
        player = _challenger(store)
        pairings = store.pairings(store.field)
        return _Evidence(
            lost=latest_games(store, pairings, player, "lost-both", 0, _LOST_PAIRS_SHOWN),
            faults=faults_by_cause(store, player),
            log=read_bot_log(folder, player.name, player.version),
        )


def _game(context: RequestContext, challenge: Challenge, game_id: str) -> GameData:
    """With the words of a fault only if the bot that made it is the visitor's."""
    folder = _folder(context, challenge)
    record, mirror = game_in(folder, game_id)
    opponent = context.snapshot.entrants[context.snapshot.versions[challenge.against].entrant]
    if context.may_see(opponent):
        return game_data(record, mirror, record.bots)
    with closing(Store(folder, audited=True)) as store:
        return game_data(record, mirror, [_challenger(store).name])
