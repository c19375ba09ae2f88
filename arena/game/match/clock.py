"""The times of a bot's moves, in a form that stays small however many there are."""

import math
from collections import Counter
from collections.abc import Iterable

_BUCKETS_PER_DOUBLING = 16  # of the time, so a percentile is right to about 2%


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
