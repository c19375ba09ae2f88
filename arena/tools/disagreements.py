"""Decisions at which two bots disagree, and totals of what they are worth. For review and diff.

Summed over a bot's own decisions, the gains are the difference in win rate between that bot and
the one that gave the other actions and played on. docs/improving.md says what that assumes.
"""

import math
import shlex
from collections import Counter, defaultdict
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.game.engine.actions import discard_size
from arena.game.engine.cards import Card
from arena.game.match.records import Decision, Record, kind_of
from arena.report import story
from arena.report.replay import Teller
from arena.tools.mean_score import MeanScore

_SWING = 0.25  # about what the winning of one hand is worth


class Change(NamedTuple):
    """A way in which one action differs from another."""

    kind: str  # of decision
    how: str  # such as "stands" or "leads a trump"


class Disagreement(NamedTuple):
    """A decision of a stored game at which another bot would have acted otherwise."""

    record: Record
    decision: Decision
    action: str
    other: str

    @property
    def in_exchange(self) -> bool:
        return self.decision.hand.phase not in ("king", "play")

    @property
    def position(self) -> str:
        return Teller(colour=False)("; ".join(story.position(self.decision.hand)))

    @property
    def change(self) -> Change:
        """How the action differs from the other."""
        hand = self.decision.hand
        kind = kind_of(hand)
        if kind == "discard":
            return Change(kind, f"throws {_other_discard(self.action, self.other)}")
        if kind in ("lead", "answer"):
            verb = "leads" if kind == "lead" else "answers with"
            card = _other_card(Card(self.action), Card(self.other), hand.turned[1])
            return Change(kind, f"{verb} {card}")
        return Change(kind, f"{self.action}s")


def _other_card(card: Card, other: Card, trump: str) -> str:
    if (card.suit == trump) != (other.suit == trump):
        return "a trump" if card.suit == trump else "a plain card"
    if card.rank == other.rank:
        return "another suit"
    return "a higher card" if card.rank > other.rank else "a lower card"


def _other_discard(discard: str, other: str) -> str:
    more = discard_size(discard) - discard_size(other)
    if not more:
        return "other cards"
    return "more cards" if more > 0 else "fewer cards"


def debug_command(folder: Path, game: str, step: int) -> str:
    """The command that asks a bot again about this decision."""
    return f"arena debug {shlex.quote(str(folder))} {game} --step {step}"


class Totals:
    """Gains or losses in some games, added up by `Change`.

    The games of a pair share their cards, and so count as one sample.
    """

    def __init__(self) -> None:
        self.counts = Counter[Change]()  # of the amounts that were added
        self._games = Counter[Hashable]()  # by pair
        self._sums: dict[Change, dict[Hashable, float]] = defaultdict(lambda: defaultdict(float))

    @property
    def games(self) -> int:
        return self._games.total()

    def add_game(self, record: Record) -> None:
        self._games[_pair_of(record)] += 1

    def add(self, record: Record, change: Change, amount: float) -> None:
        self.counts[change] += 1
        self._sums[change][_pair_of(record)] += amount

    def effect(self, *changes: Change) -> MeanScore:
        """The mean for a game, of these changes together."""
        sums = [self._sums[change] for change in changes if change in self._sums]
        if not sums:
            return MeanScore(0.0, 0.0)
        by_pair = np.array([sum(one.get(pair, 0) for one in sums) for pair in self._games])
        mean = float(by_pair.sum() / self.games)
        errors = by_pair - mean * np.array(list(self._games.values()))
        # The swing is a floor, or a few decisions that changed nothing would seem certain.
        standard_error = math.sqrt(errors @ errors + _SWING**2) / self.games
        return MeanScore(mean, _margin(standard_error, pairs=len(by_pair)))

    def total(self) -> MeanScore:
        return self.effect(*self._sums)


def _margin(standard_error: float, pairs: int) -> float:
    """The 95% margin. A few pairs tell little about their own spread, and one tells nothing."""
    if pairs < 2:
        return 1.0
    freedom = pairs - 1
    students_t = 1.96 + 2.37 / freedom + 3 / freedom**2 + 5 / freedom**4  # within 3%
    return min(students_t * math.sqrt(pairs / freedom) * standard_error, 1.0)


def _pair_of(record: Record) -> Hashable:
    return record.pairing, record.played.number // 2
