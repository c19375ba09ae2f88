"""What pages and the API show of challenges: their status, their games, and the form."""

from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from arena.errors import ConfigError
from arena.game.match.pairing import Player
from arena.ladder.registry import names
from arena.ladder.registry.snapshot import Challenge, Entrant, RegistrySnapshot, Version
from arena.ladder.site.context import RequestContext
from arena.ladder.site.game_lists import faults_by_cause, latest_games
from arena.ladder.site.games import game_in_folder
from arena.ladder.status import challenge_folder
from arena.report.frames import GameData, GameLine, game_data
from arena.tournament.results.logs import read_bot_log
from arena.tournament.results.store import FaultCount, Store

_LOST_PAIRS_SHOWN = 10


class ChallengeView(NamedTuple):
    """A challenge as its challenger sees it."""

    id: int
    version: Version
    opponent: str  # a bot's name, or "version 3"
    asked: float
    status: str  # queued, playing or done
    result: dict[str, Any]  # so far, with the keys of `arena duel --format json`, or an error


class ChallengeForm(NamedTuple):
    """What an entrant may choose from."""

    versions: list[Version]
    opponents: list[tuple[int, str]]  # the version that each other bot plays, and its name
    left: int  # how many more challenges the quota allows


class ChallengeDetails(NamedTuple):
    """What a challenge's games say of the challenger's version."""

    lost: list[GameLine]
    faults: list[FaultCount]
    log: str


def latest_challenges(context: RequestContext, entrant: Entrant) -> list[ChallengeView]:
    return [
        challenge_view(context, challenge)
        for challenge in context.site.registry.challenges.latest(entrant)
    ]


def challenge_form(context: RequestContext, entrant: Entrant) -> ChallengeForm | None:
    """The choices of the challenge form, or None if the entrant can make no challenge."""
    snapshot = context.snapshot
    quota = context.site.config.ladder.challenges
    versions = playable_versions(snapshot, entrant)
    others = (snapshot.entrants[id] for id in snapshot.playing if id != entrant.id)
    opponents = [(other.active, other.name) for other in others if other.active]
    opponents.sort(key=lambda opponent: names.sort_key(opponent[1]))
    if not (quota and versions and (opponents or len(versions) > 1)):
        return None
    used = len(context.site.registry.challenges.in_quota(entrant, quota))
    return ChallengeForm(versions, opponents, max(quota.most - used, 0))


def playable_versions(snapshot: RegistrySnapshot, entrant: Entrant) -> list[Version]:
    """The versions that can play, the newest first."""
    newest_first = reversed(snapshot.versions_of(entrant))
    return [version for version in newest_first if version.entry and not version.discarded]


def challenge_view(context: RequestContext, challenge: Challenge) -> ChallengeView:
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


def challenge_details(context: RequestContext, challenge: Challenge) -> ChallengeDetails | None:
    """The details from a challenge's games, or None if they have not begun or are deleted."""
    folder = _folder(context, challenge)
    try:
        store = Store(folder, audited=True)
    except ConfigError:
        return None
    with closing(store):
        player = _challenger(store)
        pairings = store.pairings(store.field)
        return ChallengeDetails(
            lost=latest_games(store, pairings, player, "lost-both", 0, _LOST_PAIRS_SHOWN),
            faults=faults_by_cause(store, player),
            log=read_bot_log(folder, player.name, player.version),
        )


def challenge_game(context: RequestContext, challenge: Challenge, game_id: str) -> GameData:
    """One game of a challenge. A fault's details are shown only for the visitor's own bots."""
    folder = _folder(context, challenge)
    record, mirror = game_in_folder(folder, game_id)
    opponent = context.snapshot.entrants[context.snapshot.versions[challenge.against].entrant]
    if context.may_see(opponent):
        return game_data(record, mirror, record.bots)
    with closing(Store(folder, audited=True)) as store:
        return game_data(record, mirror, [_challenger(store).name])
