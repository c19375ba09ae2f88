"""The bots that play on this machine, of which a bounded number stay alive."""

import math
import time

from arena.hosting.entry import Entry
from arena.hosting.setup import Setup
from arena.hosting.starting import sandbox
from arena.hosting.starting.about import About
from arena.hosting.starting.spawner import GRACE, Logs, Spawner
from arena.hosting.starting.supervisor import Supervisor
from arena.hosting.talking.conversation import Conversation, hello
from arena.hosting.talking.process import Fault
from arena.match.played import FaultKind

MAX_ALIVE = 32


class Host:
    """With `attached`, an SDK bot has the terminal and no clock, for debugging."""

    def __init__(self, setup: Setup, attached: bool = False) -> None:
        self.setup = setup
        self.sandboxed = sandbox.applies(setup.sandbox)
        self._supervisor = Supervisor(setup.limits)
        self._spawner = Spawner(setup, self._supervisor, attached)
        self._players: dict[tuple[str, str, int], Conversation] = {}  # least recently used first
        self.paces: dict[str, float] = {}  # seconds a move, for the versions that are stateless

    def player(self, entry: Entry, seat: int) -> Conversation:
        """The process that plays this seat for this bot. It never plays the other seat."""
        key = entry.name, entry.version, seat
        player = self._players.pop(key, None)
        if player is None:
            if len(self._players) >= MAX_ALIVE:
                oldest = self._players.pop(next(iter(self._players)))
                self._supervisor.stop(oldest.process, GRACE)
            player = self._start(entry)
        self._players[key] = player
        return player

    def dismiss(self, entry: Entry, seat: int, fault: Fault) -> None:
        """End the process that faulted, and add to the fault what its log says."""
        if player := self._players.pop((entry.name, entry.version, seat), None):
            self._spawner.explain(fault, player.process, entry)

    def about(self, entry: Entry) -> About:
        return self._spawner.about(entry)

    def take_logs(self) -> Logs:
        return self._spawner.take_logs()

    def pause_all(self) -> None:
        self._supervisor.pause_all()

    def stop_all(self) -> None:
        deadline = time.monotonic() + GRACE
        for process in self._supervisor.running:
            process.close_input()
        for process in list(self._supervisor.running):
            self._supervisor.stop(process, deadline - time.monotonic())
        self._players.clear()

    def close(self) -> None:
        self.stop_all()
        self._supervisor.close()

    def _start(self, entry: Entry) -> Conversation:
        limits = self.setup.limits
        process = self._spawner.start(entry)
        attached = self._supervisor.running[process].attached
        player = Conversation(process, math.inf if attached else limits.move)
        try:
            player.greet(
                hello(entry, self.setup.rules, limits), math.inf if attached else limits.startup
            )
        except Fault as fault:
            if fault.kind is FaultKind.TIMEOUT:
                fault.detail = f"it did not answer the greeting within {limits.startup:g} s"
            self._spawner.explain(fault, process, entry)
            raise
        self._supervisor.patrol(process)
        return player
