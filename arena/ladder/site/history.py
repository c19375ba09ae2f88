"""An entrant's versions, each with what the board says of it."""

from typing import NamedTuple

from arena.ladder.registry.snapshot import Entrant, Version
from arena.ladder.site.context import RequestContext
from arena.results.standings import Skill, Standing


class Rated(NamedTuple):
    version: Version
    skill: Skill | None  # if it has played


def rated(context: RequestContext, version: Version) -> Rated:
    player = context.board.player(version)
    skill = context.board.skills[player] if player else None
    return Rated(version, skill if skill and skill.games else None)


def history(context: RequestContext, entrant: Entrant) -> list[Rated]:
    """The newest first."""
    return [rated(context, version) for version in reversed(context.snapshot.versions_of(entrant))]


def standing_of(context: RequestContext, entrant: Entrant) -> Standing | None:
    return next((row for row in context.board.standings.ranking if row.bot == entrant.key), None)
