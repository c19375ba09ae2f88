"""How a bot plays: the kinds of decision, counts of its habits, and the times of its moves.

They are counted as games are refereed, so that a profile needs no replay.
"""

import math
from collections import Counter
from collections.abc import Iterable

from arena.game.engine.hand import Hand

_BUCKETS_PER_DOUBLING = 16  # of the time, so a percentile is right to about 2%
Habits = Counter[str]  # by what is counted, such as "voles" or "stood_won"
_BY_PHASE = {
    "propose": "stand or propose",
    "respond": "refuse or accept",
    "discard": "discard",
    "king": "king",
}
KINDS = (*_BY_PHASE.values(), "lead", "answer")


def kind_of(hand: Hand) -> str:
    """The kind of decision that the hand waits for: one of `KINDS`."""
    return _BY_PHASE.get(hand.phase) or ("answer" if hand.lead else "lead")


def count_hands(hands: Iterable[Hand], habits: tuple[Habits, Habits]) -> None:
    """Add a game's finished hands to the habits of each seat."""
    before = 0, 0
    for hand in hands:
        if not hand.legal:
            _count_hand(hand, before, habits)
            before = hand.score


def _count_hand(hand: Hand, before: tuple[int, int], habits: tuple[Habits, Habits]) -> None:
    dealer = habits[hand.dealer]
    elder = habits[1 - hand.dealer]
    score = hand.score
    dealer["dealer_hands"] += 1
    dealer["dealer_points"] += score[hand.dealer] - before[hand.dealer]
    elder["elder_hands"] += 1
    elder["elder_points"] += score[1 - hand.dealer] - before[1 - hand.dealer]
    if 5 in hand.tricks:
        habits[hand.tricks.index(5)]["voles"] += 1
    # A turned king may have ended the game before anyone was asked.
    if hand.exchanges or hand.ended_by is not None:
        elder["could_stand"] += 1
    if hand.exchanges or hand.ended_by == hand.dealer:
        dealer["could_refuse"] += 1
    seat = hand.vulnerable
    if seat is not None:
        choice = "refused" if seat == hand.dealer else "stood"
        habits[seat][choice] += 1
        if max(hand.tricks) >= 3:  # a king may have ended the game first
            habits[seat][f"{choice}_won" if hand.tricks[seat] >= 3 else f"{choice}_lost"] += 1


class Clock:
    """A histogram of one bot's move times."""

    def __init__(
        self, buckets: dict[int, int] | None = None, total: float = 0, worst: float = 0
    ) -> None:
        self.buckets = Counter(buckets)
        self.total = total
        self.worst = worst

    def add(self, times: Iterable[float]) -> None:
        times = [time for time in times if time > 0]
        self.buckets.update(
            [round(_BUCKETS_PER_DOUBLING * power) for power in map(math.log2, times)]
        )
        self.total += sum(times)
        self.worst = max([self.worst, *times])

    def add_batch(self, seconds: float, moves: int) -> None:
        """Add moves that were answered together. Each counts for an equal share of the time."""
        share = max(seconds / moves, 1e-9)
        self.buckets[round(_BUCKETS_PER_DOUBLING * math.log2(share))] += moves
        self.total += seconds
        self.worst = max(self.worst, share)

    def merge(self, other: "Clock") -> None:
        self.buckets.update(other.buckets)
        self.total += other.total
        self.worst = max(self.worst, other.worst)

    @property
    def moves(self) -> int:
        return self.buckets.total()

    @property
    def mean(self) -> float | None:
        return self.total / self.moves if self.moves else None

    def percentile(self, share: float) -> float | None:
        """The seconds within which this share (0 to 1) of the moves was made."""
        needed = share * self.moves
        for bucket, moves in sorted(self.buckets.items()):
            needed -= moves
            if needed <= 0:
                return min(math.pow(2, bucket / _BUCKETS_PER_DOUBLING), self.worst)
        return None
