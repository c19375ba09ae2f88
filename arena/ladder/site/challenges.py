"""Challenges on the site and in its API. Only the challenger and the organiser see one."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http import HTTPStatus
from typing import Annotated, Any, NamedTuple

import msgspec
from fastapi import APIRouter, Depends, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.concurrency import run_in_threadpool

from arena.errors import ConfigError, suggest
from arena.game.match.pairing import Player
from arena.ladder.registry import names, uploads
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Challenge, Entrant, RegistrySnapshot, Version
from arena.ladder.site.context import Id, OwnEntrant, RequestContext, SignedIn, int_or_zero
from arena.ladder.site.forms import FormRoute
from arena.ladder.site.game_lists import ReplayLinks, faults_by_cause, latest_games
from arena.ladder.site.games import NO_GAME, game_in_folder, replay_page
from arena.ladder.site.rendering import page
from arena.ladder.status import challenge_folder
from arena.report.frames import GameData, GameLine, game_data
from arena.text import one_line
from arena.tournament.results.logs import read_bot_log
from arena.tournament.results.store import FaultCount, Store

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
    opponent: str  # a bot's name, or "version 3"
    bots: tuple[str, str]  # the two sides as its games are shown, the challenger first
    asked: float
    status: str  # queued, playing or done
    result: dict[str, Any]  # so far, with the keys of `arena duel --format json`, or an error


class ChallengeForm(NamedTuple):
    """What an entrant may choose from."""

    versions: list[Version]
    opponents: list[Entrant]  # the others who play
    left: int  # how many more challenges the quota allows


class ChallengeDetails(NamedTuple):
    """What a challenge's counted games say of the challenger's version."""

    lost: list[GameLine]
    faults: list[FaultCount]
    links: ReplayLinks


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
    view = _view_of(context, challenge)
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
    view = _view_of(context, challenge)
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
    return JSONResponse(_game(context, challenge, game_id))


@router.get("/challenges/{id}/games/{game_id}")
def replay(context: SignedIn, challenge: OwnChallenge, game_id: str) -> Response:
    source = f"api/v1/challenges/{challenge.id}/games"
    return replay_page(context, _game(context, challenge, game_id), source)


def latest_challenges(context: RequestContext, entrant: Entrant) -> list[ChallengeView]:
    return [
        _view_of(context, challenge)
        for challenge in context.site.registry.challenges.latest(entrant)
    ]


def challenge_form(context: RequestContext, entrant: Entrant) -> ChallengeForm | None:
    """The choices of the challenge form, or None if the entrant can make no challenge."""
    snapshot = context.snapshot
    quota = context.site.config.ladder.challenges
    versions = _playable_versions(snapshot, entrant)
    others = (snapshot.entrants[id] for id in snapshot.playing if id != entrant.id)
    opponents = sorted(others, key=lambda other: names.sort_key(other.name))
    if not (quota and versions and (opponents or len(versions) > 1)):
        return None
    used = len(context.site.registry.challenges.in_quota(entrant, quota))
    return ChallengeForm(versions, opponents, max(quota.most - used, 0))


def _playable_versions(snapshot: RegistrySnapshot, entrant: Entrant) -> list[Version]:
    """The versions that can play, the newest first."""
    newest_first = reversed(snapshot.versions_of(entrant))
    return [version for version in newest_first if version.entry and not version.discarded]


def _view_of(context: RequestContext, challenge: Challenge) -> ChallengeView:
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
    # The names that it was played under are never shown: an entrant may be renamed or hidden.
    own, other = (
        f"{context.name_of(snapshot.entrants[side.entrant].key)}, version {side.number}"
        for side in (version, against)
    )
    result = _with_names(challenge.result or so_far or {}, own, other)
    bots = own, other
    return ChallengeView(challenge.id, version, opponent, bots, challenge.asked, status, result)


def challenge_details(context: RequestContext, view: ChallengeView) -> ChallengeDetails | None:
    """The details from a challenge's games, or None if they have not begun or are deleted."""
    counted = view.result.get("games", 0)  # more were under way when its test ended it
    with _opened(context, view.id) as found:
        if not found:
            return None
        store, player = found
        pairings = store.pairings(store.field)
        lost = latest_games(store, pairings, player, "lost-both", 0, _LOST_PAIRS_SHOWN, counted)
        return ChallengeDetails(
            [line._replace(bots=_shown_names(view, player, line.bots)) for line in lost],
            faults_by_cause(store, player, counted),
            ReplayLinks(f"{context.root}challenges/{view.id}/games"),
        )


def challenge_log(context: RequestContext, id: int) -> str:
    """What the challenger's version wrote in a challenge."""
    with _opened(context, id) as found:
        if not found:
            return ""
        store, player = found
        return read_bot_log(store.folder, player.name, player.version)


def _game(context: RequestContext, challenge: Challenge, game_id: str) -> GameData:
    """One game of a challenge. A fault's details are shown only for the visitor's own bots."""
    with _opened(context, challenge.id) as found:
        if not found:
            raise Refused(*NO_GAME)
        store, player = found
    record, mirror = game_in_folder(store.folder, game_id)
    opponent = context.snapshot.entrants[context.snapshot.versions[challenge.against].entrant]
    game = game_data(record, mirror, record.bots if context.may_see(opponent) else [player.name])
    return game | {"bots": _shown_names(_view_of(context, challenge), player, record.bots)}


async def _add(
    context: RequestContext, version: Version, against: Version, games: int | None
) -> int:
    site = context.site
    uploads.check_disk_space(site.config.folder, 0)
    quota = site.config.ladder.challenges
    return await run_in_threadpool(site.registry.challenges.add, version, against, quota, games)


def _default_version(snapshot: RegistrySnapshot, entrant: Entrant) -> Version:
    latest = next(iter(_playable_versions(snapshot, entrant)), None)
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


@contextmanager
def _opened(context: RequestContext, id: int) -> Iterator[tuple[Store, Player] | None]:
    """A challenge's store and the challenger in it. None if it is deleted, or still being made."""
    try:
        store = Store(challenge_folder(context.site.config.folder, id), audited=True)
    except ConfigError:
        yield None
        return
    with closing(store):
        challengers = [one for one in store.field if one.name in store.settings.challengers]
        yield (store, challengers[0]) if challengers else None


def _with_names(result: dict[str, Any], own: str, other: str) -> dict[str, Any]:
    """A challenge's result, with these names in place of those that it was played under."""
    if "sentence" not in result:
        return result
    shown = {result["new"]: own, result["old"]: other}
    either = "|".join(map(re.escape, sorted(shown, key=len, reverse=True)))
    sentence = re.sub(either, lambda found: shown[found[0]], result["sentence"])
    return result | {"new": own, "old": other, "sentence": sentence}


def _shown_names(view: ChallengeView, own: Player, stored: tuple[str, str]) -> tuple[str, str]:
    """Today's names for a game's two seats."""
    return view.bots if stored[0] == own.name else view.bots[::-1]
