"""The bots that play on this machine, of which a bounded number stay alive."""

import math
from collections.abc import Sequence

from arena.game.match.driver import Seat
from arena.game.match.habits import Clock
from arena.game.match.played import FaultKind
from arena.game.match.table import Message, Question
from arena.players.entry import Entry, Setup
from arena.players.hosting import sandbox
from arena.players.hosting.about import About
from arena.players.hosting.conversation import Conversation, hello
from arena.players.hosting.process import Fault
from arena.players.hosting.spawner import GRACE, Logs, Spawner
from arena.players.hosting.supervisor import Supervisor

MAX_ALIVE = 32


class Host:
    """Starts bots and keeps their processes from one game to the next.

    With `attached`, an SDK bot has the terminal and no clock, for debugging.
    """

    def __init__(self, setup: Setup, attached: bool = False) -> None:
        self.setup = setup
        self.sandboxed = sandbox.applies(setup.sandbox)
        self.paces: dict[str, float] = {}  # seconds a move, for the versions that are stateless
        self._supervisor = Supervisor(setup.limits)
        self._spawner = Spawner(setup, self._supervisor, attached)
        # By name, version and seat, with the least recently used first.
        self._alive: dict[tuple[str, str, int], Conversation] = {}

    def conversation(self, entry: Entry, seat: int) -> Conversation:
        """The conversation with this bot's process for this seat. Each seat has its own."""
        key = entry.name, entry.version, seat
        conversation = self._alive.pop(key, None)
        if conversation is None:
            if len(self._alive) >= MAX_ALIVE:
                oldest = self._alive.pop(next(iter(self._alive)))
                self._supervisor.stop([oldest.process], GRACE)
            try:
                conversation = self._start(entry)
            except Fault as fault:
                fault.bot = entry.name
                raise
        self._alive[key] = conversation
        return conversation

    def dismiss(self, entry: Entry, seat: int, fault: Fault) -> None:
        """End the process that faulted, and add to the fault what its log says."""
        fault.bot = entry.name
        conversation = self._alive.pop((entry.name, entry.version, seat), None)
        if conversation:
            self._spawner.explain(fault, conversation.process, entry)

    def about(self, entry: Entry) -> About:
        return self._spawner.about(entry)

    def take_logs(self) -> Logs:
        return self._spawner.take_logs()

    def pause_all(self) -> None:
        self._supervisor.pause_all()

    def stop_all(self) -> None:
        self._supervisor.stop(self._supervisor.running, GRACE)
        self._alive.clear()

    def close(self) -> None:
        self.stop_all()
        self._supervisor.close()

    def _start(self, entry: Entry) -> Conversation:
        limits = self.setup.limits
        process = self._spawner.start(entry)
        attached = self._supervisor.running[process].attached
        conversation = Conversation(process, math.inf if attached else limits.move)
        try:
            conversation.greet(
                hello(entry, self.setup.rules, limits), math.inf if attached else limits.startup
            )
        except Fault as fault:
            if fault.kind is FaultKind.TIMEOUT:
                fault.detail = f"it did not answer the greeting within {limits.startup:g} s"
            self._spawner.explain(fault, process, entry)
            raise
        self._supervisor.monitor(process)
        return conversation


class ProcessSeat(Seat):
    """One bot in one seat, for one game or one flight. Its process is started if need be.

    Making the seat and asking it can raise a `Fault`. The process has then been ended.
    """

    def __init__(self, host: Host, entry: Entry, number: int) -> None:
        self.entry = entry
        self.times: list[float] = []  # seconds for each answer of `act`
        self.batch_times = Clock()  # for those of `act_many`
        self._host = host
        self._number = number
        self._conversation = self._connect()
        self._conversation.new_game()

    def act(self, question: Question) -> str:
        conversation = self._conversation
        try:
            action = conversation.ask(question)
        except Fault as fault:
            self._host.dismiss(self.entry, self._number, fault)
            if not conversation.may_blame_an_earlier_game:
                raise
            # It may have failed on the last game's events, which must not cost it this game.
            self._conversation = self._connect()
            return self.act(question)
        self.times.append(conversation.process.took)
        return action

    def act_many(self, questions: Sequence[Question]) -> list[str]:
        try:
            actions = self._conversation.ask_many(questions)
        except Fault as fault:
            self._host.dismiss(self.entry, self._number, fault)
            raise
        self.batch_times.add_batch(self._conversation.process.took, len(questions))
        return actions

    def tell(self, events: Sequence[Message]) -> None:
        self._conversation.tell(events)

    def tell_now(self, event: Message) -> None:
        self._conversation.tell_now(event)

    def end_game(self) -> None:
        self._conversation.end_game()

    def take_step_logs(self) -> dict[int, bytes]:
        """What the bot has printed in this game, by step."""
        return self._conversation.process.take_step_logs()

    def _connect(self) -> Conversation:
        conversation = self._host.conversation(self.entry, self._number)
        self.wants_events = conversation.wants_events
        self.stateless = conversation.stateless
        return conversation
