"""What the board says of entrants and their versions."""

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from arena.game.match.pairing import Pairing, Player
from arena.ladder.registry import names
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot, Version
from arena.ladder.site.context import RequestContext
from arena.ladder.status import Board
from arena.tournament.results.standings import LeftOut, Skill, Standing, Standings


class RatedVersion(NamedTuple):
    version: Version
    skill: Skill | None  # if it has played


def skill_of(board: Board, version: Version) -> Skill | None:
    """A version's rating, or None until it has played."""
    player = board.player(version)
    return board.skills[player] if player and board.skills[player].games else None


def rated_versions(context: RequestContext, entrant: Entrant) -> list[RatedVersion]:
    """The entrant's versions, the newest first."""
    versions = reversed(context.snapshot.versions_of(entrant))
    return [RatedVersion(version, skill_of(context.board, version)) for version in versions]


def standing_of(context: RequestContext, entrant: Entrant) -> Standing | None:
    """The ranking's row for the active version, or None if the board has only an older one."""
    entry = context.snapshot.playing.get(entrant.id)
    for row in context.board.standings.ranking:
        if entry and (row.bot, row.version) == (entrant.key, entry.version):
            return row
    return None


@lru_cache(maxsize=1)
def public_standings(board: Board, snapshot: RegistrySnapshot) -> Standings:
    """The standings with current names, and without those who have left since they were rated."""
    public = {one.key: one for one in snapshot.entrants.values() if one.is_public}
    ranking = [
        replace(row, bot=public[row.bot].name)
        for row in board.standings.ranking
        if row.bot in public and public[row.bot].active
    ]
    left_out = [
        LeftOut(public[out.bot].name, out.reason)
        for out in board.standings.left_out
        if out.bot in public
    ]
    left_out.sort(key=lambda out: names.sort_key(out.bot))
    return replace(board.standings, ranking=tuple(ranking), left_out=tuple(left_out))


def pairings_of(board: Board, player: Player) -> list[Pairing]:
    return _pairings_by_player(board).get(player, [])


@lru_cache(maxsize=1)
def _pairings_by_player(board: Board) -> dict[Player, list[Pairing]]:
    found = defaultdict(list)
    for pairing in board.wins:
        for player in pairing:
            found[player].append(pairing)
    return found
