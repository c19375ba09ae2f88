"""Meters: what a bot uses of processor time, processes and memory, on its turn and off it.

A move costs the processor time of the bot's process tree, and the time for which it slept. The
kernel counts the first. Sleep is what is left of the wall clock after processor time and waiting
for a core. On a busy machine the arena is often late, and its own lateness looks just like the
bot's sleep. So wherever the two cannot be told apart, the bot is not charged.
"""

import os
import signal
from collections import deque
from time import perf_counter
from typing import NamedTuple

from arena.players.hosting.machine import cores
from arena.players.hosting.process_tree import ProcessTree

_PAUSED_PER_CHECK = 8  # paused bots are checked in turn, so that hundreds do not slow the play
_MAX_GAP = 4  # poll intervals between two samples. The rest is taken for a stall of the machine


class Allowance(NamedTuple):
    """The most that a bot and all its children may have."""

    processes: int  # and threads
    memory: int  # bytes
    wrappers: int = 0  # processes that are the sandbox's, and not the bot's


class OffTurnMonitor:
    """Pauses the bots of one worker that compute while it is not their turn."""

    def __init__(self, move_limit: float) -> None:
        self.poll_interval = min(max(move_limit / 20, 0.001), 0.02)  # seconds
        self.max_debt = move_limit / 2
        self.next_check = 0.0  # by `perf_counter`
        self.meters = deque[Meter]()

    def check(self, on_turn: "Meter | None" = None) -> None:
        """Check every bot that is awake, and some paused ones, which could wake themselves."""
        self.meters.rotate(-_PAUSED_PER_CHECK)
        for index, meter in enumerate(self.meters):
            if meter is not on_turn and (index < _PAUSED_PER_CHECK or not meter.paused):
                meter.check_off_turn()
        self.next_check = perf_counter() + self.poll_interval


class Meter:
    """The account of one bot's process tree."""

    def __init__(self, pid: int, allowance: Allowance, monitor: OffTurnMonitor) -> None:
        self.tree = ProcessTree(pid)
        self.monitor = monitor
        self.paid = 0.0  # the processor time that its moves have been charged for
        self.paused = False
        self.excess = ""  # the limit that it was killed for passing, in words
        self._allowance = allowance
        self._cpu_time_at_pause = 0.0

    @property
    def unpaid(self) -> float:
        return self.tree.cpu_time - self.paid

    def check(self) -> bool:
        """Update the figures, and kill the bot if it has passed a limit. Whether it has run."""
        if self.excess or not self.tree.update():
            return False
        processes, memory, wrappers = self._allowance
        if self.tree.size > processes + wrappers:
            self.excess = f"it ran more than {processes} processes and threads (limits.processes)"
        elif self.tree.holds_more_than(memory):
            self.excess = f"its processes held more than {memory >> 20} MB (limits.total_memory)"
        if self.excess:
            self.tree.send(signal.SIGKILL)
        return True

    def clear_debt(self) -> None:
        """Let no move pay for the time that the bot has used so far."""
        self.check()
        self.paid = self.tree.cpu_time

    def check_off_turn(self) -> None:
        has_run = self.check()
        self.paid = min(self.paid, self.tree.cpu_time)  # time that it did not use is not saved up
        if has_run and (self.unpaid > self.monitor.poll_interval / 4 or self.tree.lost_a_process):
            self.pause()

    def pause(self) -> None:
        self.tree.send(signal.SIGSTOP)
        if not self.paused:
            self.check()
            self.paused = True
            self._cpu_time_at_pause = self.tree.cpu_time

    def resume(self) -> float:
        """Let the bot run again, and return its debt: time off turn that its next move pays for.

        The arena may have been slow to pause it, so the debt up to the pause is bounded. What it
        took by waking itself is not.
        """
        self.check()
        self.paused = False
        self.tree.send(signal.SIGCONT)
        before_pause = min(max(self._cpu_time_at_pause - self.paid, 0), self.monitor.max_debt)
        debt = before_pause + (self.tree.cpu_time - self._cpu_time_at_pause)
        self.paid = self.tree.cpu_time - debt
        return debt


class MoveTimer:
    """The clock of one move that outlasts a poll interval.

    Once in each interval: call `sample`, read from the bot, then call `no_answer_yet` or `stop`.
    """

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


def is_past_hard_cap(wall: float, limit: float) -> bool:
    """Whether a move has taken too long by the wall clock, even for so busy a machine."""
    cap = 10 * limit + 5
    return wall > cap and wall > cap * os.getloadavg()[0] / cores()
