"""The positions in which two bots part, grouped by what the new one does."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.game.engine.cards import Card
from arena.game.match.kinds import kind_of
from arena.game.match.pairing import Player
from arena.game.match.records import Record
from arena.tools.diff.job import Compared
from arena.tools.pricing import Account, Parting

_ENOUGH_COVERAGE = 0.9


class Change(NamedTuple):
    """A way in which NEW parts from OLD."""

    kind: str
    how: str  # what NEW does, in words


class _Extremes(NamedTuple):
    """The partings of one change that gained least and most, each with its gain."""

    least: tuple[Parting, float]
    most: tuple[Parting, float]


@dataclass
class Diff:
    """All that has been found so far."""

    new: Player
    old: Player
    positions: Counter[str] = field(default_factory=Counter)  # that both answered, by kind
    gains: Account = field(default_factory=Account)  # NEW's, by change
    examples: dict[Change, _Extremes] = field(default_factory=dict)
    unanswered: int = 0  # positions, because of a fault
    unpriced: int = 0  # partings, because of a fault

    @property
    def faults(self) -> int:
        return self.unanswered + self.unpriced

    @property
    def coverage(self) -> float:
        """The share of the play that the figures cover. What a fault hides counts as 0."""
        answered = 1 - self.unanswered / max(self.positions.total() + self.unanswered, 1)
        priced = 1 - self.unpriced / max(self.gains.entries.total(), 1)
        return answered * priced

    @property
    def is_spoilt_by_faults(self) -> bool:
        return self.coverage < _ENOUGH_COVERAGE

    @property
    def agreement(self) -> float:
        return 1 - self.gains.entries.total() / self.positions.total()

    @property
    def changes(self) -> list[Change]:
        """Those that matter most first."""
        return sorted(self.examples, key=lambda change: -abs(self.gains.effect(change).mean))

    def example(self, change: Change) -> Parting:
        """The one that shows its effect best."""
        extremes = self.examples[change]
        parting, _ = extremes.most if self.gains.effect(change).mean > 0 else extremes.least
        return parting

    def add(self, records: Sequence[Record], compared: Compared) -> None:
        for record in records:
            self.gains.add_game(record)
        self.positions += compared.positions
        self.unanswered += compared.unanswered
        self.unpriced += compared.unpriced
        for parting, gain in compared.partings:
            self._add_parting(parting, gain)

    def _add_parting(self, parting: Parting, gain: float) -> None:
        change = _change_at(parting)
        self.gains.add(parting.record, change, gain)
        known = [*self.examples.get(change, ()), (parting, gain)]
        known.sort(key=lambda priced: priced[1])
        self.examples[change] = _Extremes(least=known[0], most=known[-1])


def _change_at(parting: Parting) -> Change:
    _, decision, new, old = parting
    kind = kind_of(decision.hand)
    if kind == "discard":
        return Change(kind, f"throws {_other_discard(new, old)}")
    if kind in ("lead", "answer"):
        verb = "leads" if kind == "lead" else "answers with"
        return Change(kind, f"{verb} {_other_card(Card(new), Card(old), decision.hand.turned[1])}")
    return Change(kind, f"{new}s")  # such as "stands" or "conceals"


def _other_card(new: Card, old: Card, trump: str) -> str:
    if (new.suit == trump) != (old.suit == trump):
        return "a trump" if new.suit == trump else "a plain card"
    if new.rank == old.rank:
        return "another suit"
    return "a higher card" if new.rank > old.rank else "a lower card"


def _other_discard(new: str, old: str) -> str:
    if _size(new) == _size(old):
        return "other cards"
    return "more cards" if _size(new) > _size(old) else "fewer cards"


def _size(discard: str) -> int:
    return 0 if discard == "none" else len(discard.split())
