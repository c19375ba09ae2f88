"""What pages and the API show of challenges: their status, their games, and the form."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from arena.errors import ConfigError
from arena.game.match.pairing import Player
from arena.ladder.registry import names
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.snapshot import Challenge, Entrant, RegistrySnapshot, Version
from arena.ladder.site.context import RequestContext
from arena.ladder.site.game_lists import ReplayLinks, faults_by_cause, latest_games
from arena.ladder.site.games import NO_GAME, game_in_folder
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
    opponents = sorted(others, key=lambda other: names.sort_key(other.name))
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


def challenge_game(context: RequestContext, challenge: Challenge, game_id: str) -> GameData:
    """One game of a challenge. A fault's details are shown only for the visitor's own bots."""
    with _opened(context, challenge.id) as found:
        if not found:
            raise Refused(*NO_GAME)
        store, player = found
    record, mirror = game_in_folder(store.folder, game_id)
    opponent = context.snapshot.entrants[context.snapshot.versions[challenge.against].entrant]
    game = game_data(record, mirror, record.bots if context.may_see(opponent) else [player.name])
    return game | {"bots": _shown_names(challenge_view(context, challenge), player, record.bots)}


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
    names = {result["new"]: own, result["old"]: other}
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    sentence = re.sub(either, lambda found: names[found[0]], result["sentence"])
    return result | {"new": own, "old": other, "sentence": sentence}


def _shown_names(view: ChallengeView, own: Player, stored: tuple[str, str]) -> tuple[str, str]:
    """Today's names for a game's two seats."""
    return view.bots if stored[0] == own.name else view.bots[::-1]
