"""A version's faults, with those of one cause counted together."""

import re

from arena.game.match.pairing import Player
from arena.game.match.played import FaultKind, Forfeit
from arena.tournament.results.store import FaultCount, Store

_PLACE_AND_ERROR = re.compile(r".+?, line \d+: [\w.]+")


def faults_by_cause(store: Store, player: Player) -> list[FaultCount]:
    """The player's faults by cause, the commonest first, each with one game as its example."""
    found: dict[tuple[FaultKind, str], FaultCount] = {}
    for game, forfeit in store.forfeits_by(player):
        first = FaultCount(player.name, forfeit.kind, 0, game, forfeit.detail, forfeit.log)
        cause = forfeit.kind, _cause(forfeit)
        known = found.get(cause, first)
        found[cause] = known._replace(games=known.games + 1)
    return sorted(found.values(), key=lambda count: -count.games)


def _cause(forfeit: Forfeit) -> str:
    """A crash's place and type of error, without its message, which may vary with the cards."""
    if forfeit.kind is not FaultKind.CRASH:
        return ""
    place = _PLACE_AND_ERROR.match(forfeit.detail)
    return place[0] if place else forfeit.detail
