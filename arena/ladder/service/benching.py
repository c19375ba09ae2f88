"""Noticing a version that keeps faulting, and so spoils others' games and wastes the machine."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from arena.game.match.pairing import Player
from arena.game.match.played import FaultKind, Forfeit, Series
from arena.text import count

_FAULTS = 10
_SHARE = 0.1
_RECENT = 300  # games, after which the count begins again
_NAMED_CAUSES = 3


def deserves_benching(faults: int, games: int) -> bool:
    return faults >= _FAULTS and faults > _SHARE * games


@dataclass
class _RecentGames:
    games: int = 0
    faults: int = 0
    causes: Counter[str] = field(default_factory=Counter)

    def add_fault(self, forfeit: Forfeit) -> None:
        if forfeit.kind is not FaultKind.SKIPPED:
            self.causes[f"({forfeit.kind}): {forfeit.detail}"] += 1
        if self.causes:  # or it was skipped for faults that an earlier count has dealt with
            self.faults += 1

    def in_words(self) -> str:
        lines = [f"It forfeited {self.faults} of its last {self.games} games."]
        for cause, games in self.causes.most_common(_NAMED_CAUSES):
            lines.append(f"{count(games, 'game')} {cause}")
        if len(self.causes) > _NAMED_CAUSES:
            lines.append(f"And {count(len(self.causes) - _NAMED_CAUSES, 'other cause')}.")
        return "\n".join(lines)


class Benching:
    """Counts each version's recent faults."""

    def __init__(self) -> None:
        self._recent: dict[Player, _RecentGames] = defaultdict(_RecentGames)

    def offenders(self, played: Iterable[Series]) -> Iterator[tuple[Player, str]]:
        """The versions that these games bring to the limit, each with a reason for its owner."""
        for series in played:
            for game in series.games:
                for seat, player in enumerate(series.pairing.seated(game.number)):
                    recent = self._recent[player]
                    recent.games += 1
                    if game.forfeit and game.forfeit.seat == seat:
                        recent.add_fault(game.forfeit)
                    if deserves_benching(recent.faults, recent.games):
                        del self._recent[player]
                        yield player, recent.in_words()
                    elif recent.games >= _RECENT:
                        del self._recent[player]
