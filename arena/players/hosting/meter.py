"""Meters: what a bot uses of processor time, processes and memory, on its turn and off it."""

import signal
from time import perf_counter
from typing import NamedTuple

from arena.players.hosting.process_tree import ProcessTree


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
        self.meters: set[Meter] = set()

    def check(self, on_turn: "Meter | None" = None) -> None:
        for meter in self.meters:
            if meter is not on_turn:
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
        """Let it run again, and return its debt: the time off turn that its next move pays for.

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
