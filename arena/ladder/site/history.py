"""An entrant's versions, each with what the board says of it."""

from typing import NamedTuple

from arena.ladder.registry.snapshot import Entrant, Version
from arena.ladder.site.visit import Visit
from arena.results.standings import Skill, Standing


class Rated(NamedTuple):
    version: Version
    skill: Skill | None  # if it has played


def rated(visit: Visit, version: Version) -> Rated:
    player = visit.board.player(version)
    skill = visit.board.skills[player] if player else None
    return Rated(version, skill if skill and skill.games else None)


def history(visit: Visit, entrant: Entrant) -> list[Rated]:
    """The newest first."""
    return [rated(visit, version) for version in reversed(visit.snapshot.versions_of(entrant))]


def standing_of(visit: Visit, entrant: Entrant) -> Standing | None:
    return next((row for row in visit.board.standings.ranking if row.bot == entrant.key), None)
