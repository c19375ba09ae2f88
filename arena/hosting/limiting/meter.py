"""What a bot uses: its time, on turn and off, and its processes and memory.

A move costs the processor time of the bot's whole family, and the time for which it chose to wait.
Waiting for a core that others hold is free. Asking the kernel would slow a quick bot down, so it is
asked once a spell, and a move that is over sooner simply costs its time by the wall clock.
docs/sandbox.md gives the figures.
"""

import signal
from time import perf_counter
from typing import NamedTuple

from arena.hosting.limiting.process_tree import ProcessTree


class Allowance(NamedTuple):
    processes: int  # and threads
    memory: int  # bytes, for all of them together
    wrappers: int = 0  # processes that are the sandbox's, and not the bot's


class OffTurnMonitor:
    """Pauses the bots of one worker that compute while it is not their turn."""

    def __init__(self, move_limit: float) -> None:
        self.poll_interval = min(max(move_limit / 20, 0.001), 0.02)  # seconds
        self.most_debt = move_limit / 2
        self.due = 0.0
        self.meters: set[Meter] = set()

    def sweep(self, on_turn: "Meter | None" = None) -> None:
        for meter in self.meters:
            if meter is not on_turn:
                meter.look_off_turn()
        self.due = perf_counter() + self.poll_interval


class Meter:
    def __init__(self, pid: int, allowance: Allowance, monitor: OffTurnMonitor) -> None:
        self.tree = ProcessTree(pid)
        self.monitor = monitor
        self.paid = 0.0  # the processor time that its turns have accounted for
        self.paused = False
        self.excess = ""  # the limit that it was ended for passing, in words
        self._allowance = allowance
        self._paused_at = 0.0  # its processor time

    @property
    def unpaid(self) -> float:
        return self.tree.computed - self.paid

    def look(self) -> bool:
        """Whether it has done anything. It is ended at once if it has passed a limit."""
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

    def look_off_turn(self) -> None:
        busy = self.look()
        self.paid = min(self.paid, self.tree.computed)  # time that it did not use is not saved up
        if busy and (self.unpaid > self.monitor.poll_interval / 4 or self.tree.lost_one):
            self.pause()

    def pause(self) -> None:
        self.tree.send(signal.SIGSTOP)
        if not self.paused:
            self.look()
            self.paused, self._paused_at = True, self.tree.computed

    def resume(self) -> float:
        """What it owes for computing off turn, which the next move pays.

        The arena may have been slow to pause it, so the debt up to then is bounded. What it took
        by waking itself is not.
        """
        self.look()
        self.paused = False
        self.tree.send(signal.SIGCONT)
        before = min(max(self._paused_at - self.paid, 0), self.monitor.most_debt)
        debt = before + (self.tree.computed - self._paused_at)
        self.paid = self.tree.computed - debt
        return debt


class Turn:
    """The clock of a move that has outlasted a spell."""

    def __init__(self, meter: Meter, began: float, debt: float) -> None:
        self.wall = 0.0  # seconds, without those for which the arena itself was stopped
        self._meter = meter
        self._looked = began
        self._debt = debt
        self._idle = 0.0
        self._computed = meter.paid + debt
        self._first = True

    def charge(self, now: float, answered: bool = False) -> float:
        """The cost of the move so far."""
        meter, tree = self._meter, self._meter.tree
        meter.look()
        elapsed, self._looked = now - self._looked, now
        computed, self._computed = max(tree.computed - self._computed, 0), tree.computed
        # If this look came late, the bot may have been waiting for the arena.
        spell = min(elapsed, meter.monitor.poll_interval * (1 if answered else 4))
        self.wall += max(spell, min(computed, elapsed))
        waited = tree.waited()
        if tree.lost_one:
            self._idle += max(spell - computed, 0)  # how that process spent the time is unknown
        elif not tree.wants_a_core():
            self._idle += max(spell - computed - (0 if self._first else waited), 0)
        self._first = False
        return min(max(meter.unpaid, 0) + self._idle, self.wall + self._debt)

    def end(self) -> None:
        self._meter.paid = self._meter.tree.computed
