"""The timer of a move that outlasts the poll interval. docs/sandbox.md gives the rules.

A move costs the processor time of the bot's process tree, and the time for which it slept. The
kernel counts the first. Sleep is what is left of the wall clock after processor time and waiting
for a core. On a busy machine the arena is often late, and its own lateness looks just like the
bot's sleep. So wherever the two cannot be told apart, the bot is not charged.
"""

from time import perf_counter

from arena.players.hosting.meter import Meter

_MAX_GAP = 4  # poll intervals between two samples. The rest is taken for a stall of the machine


class MoveTimer:
    """Once a poll interval: call `sample`, read from the bot, then `no_answer_yet` or `stop`."""

    def __init__(self, meter: Meter, began: float, debt: float) -> None:
        self.wall = 0.0  # seconds, without those for which the arena was stalled
        self._meter = meter
        self._debt = debt
        self._slept = 0.0
        self._perhaps_slept = 0.0  # up to the last sample, unless it had answered by then
        self._sampled_at = began
        self._cpu_time = meter.paid + debt
        self._is_first_sample = True

    @property
    def cost(self) -> float:
        return min(max(self._meter.unpaid, 0) + self._slept, self.wall + self._debt)

    def sample(self) -> None:
        # In the first interval, the bot's waiting for a core cannot be told from earlier waiting.
        self._perhaps_slept = self._measure(1 if self._is_first_sample else _MAX_GAP)

    def no_answer_yet(self) -> None:
        self._slept += self._perhaps_slept
        self._perhaps_slept = 0.0

    def stop(self) -> float:
        """The bot has answered, at some time since it was last found silent. The move's cost."""
        interval = self._meter.monitor.poll_interval
        self._slept += min(self._perhaps_slept + self._measure(max_intervals=1), interval)
        cost = self.cost
        self._meter.paid = self._meter.tree.cpu_time
        return cost

    def _measure(self, max_intervals: int) -> float:
        """Bring the figures up to date, and return how long the bot seems to have slept."""
        tree = self._meter.tree
        interval = self._meter.monitor.poll_interval
        now = perf_counter()
        self._meter.check()
        is_runnable = tree.is_runnable()
        waited = tree.waited()  # after that, since a wait is counted only once it is over
        if self._is_first_sample:
            waited = 0
        self._is_first_sample = False

        elapsed = now - self._sampled_at
        self._sampled_at = max(now, perf_counter() - interval / 2)  # skips a stall while sampling
        computed = max(tree.cpu_time - self._cpu_time, 0)
        self._cpu_time = tree.cpu_time
        counted = min(elapsed, max_intervals * interval)
        self.wall += max(counted, min(computed, elapsed))
        if tree.lost_a_process:  # how that process spent the time is unknown
            return max(counted - computed, 0)
        return 0 if is_runnable else max(counted - computed - waited, 0)
