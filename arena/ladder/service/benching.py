"""Noticing a version that keeps faulting, and so spoils others' games and wastes the machine."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from arena.match.pairing import Player
from arena.match.played import FaultKind, Series

FAULTS, SHARE = 10, 0.1  # it takes that many, and more than that share of its recent games
_RECENT = 300  # games, after which the count begins again


@dataclass
class _Count:
    games: int = 0
    faults: int = 0
    latest: str = ""


class Benching:
    def __init__(self) -> None:
        self._counts: dict[Player, _Count] = defaultdict(_Count)

    def offenders(self, played: Iterable[Series]) -> Iterator[tuple[Player, str]]:
        """Those that these games bring to the limit, each with words for its owner."""
        for series in played:
            for game in series.games:
                for seat, player in enumerate(series.pairing.seated(game.number)):
                    count = self._counts[player]
                    count.games += 1
                    if game.forfeit and game.forfeit.seat == seat:
                        count.faults += 1
                        if game.forfeit.kind is not FaultKind.SKIPPED:
                            count.latest = (
                                f" The latest ({game.forfeit.kind}): {game.forfeit.detail}"
                            )
                    offends = count.faults >= FAULTS and count.faults > SHARE * count.games
                    if offends or count.games >= _RECENT:
                        del self._counts[player]
                    if offends:
                        words = f"It forfeited {count.faults} of its last {count.games} games."
                        yield player, words + count.latest
