"""The host: it starts bots on this machine, and keeps as many alive as there is room for."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from arena.game.match.clock import Clock
from arena.game.match.driver import Seat
from arena.game.match.played import FaultKind
from arena.game.match.table import Message, Question
from arena.players.entry import Entry, Setup
from arena.players.hosting import machine, sandbox
from arena.players.hosting.about import About
from arena.players.hosting.conversation import Conversation, hello
from arena.players.hosting.process import Fault, Process
from arena.players.hosting.spawner import GRACE, Logs, Spawner
from arena.players.hosting.supervisor import Supervisor

_KERNEL_MEMORY = 2 << 20  # bytes for a process's namespaces, mounts and page tables
_PIPES = 3  # to each process
_HEADROOM = 1.25  # times its size, which should be free before a process starts


class Usage(NamedTuple):
    """What a host's bots take of the machine."""

    memory: int = 0  # bytes in all
    sizes: Mapping[str, int] = {}  # bytes for one process, by version
    capacity: int = 0  # how many such processes the host can keep; 0 if it has none


class _Key(NamedTuple):
    name: str
    version: str
    instance: int | None  # None for a spare, until it is needed


class Host:
    """Starts bots and keeps their processes from one game to the next.

    It is one of `hosts` on this machine, by default one for each core.
    With `attached`, an SDK bot has the terminal and no clock, for debugging.
    """

    def __init__(self, setup: Setup, attached: bool = False, hosts: int | None = None) -> None:
        self.setup = setup
        self.sandboxed = sandbox.applies(setup.sandbox)
        self.paces: dict[str, float] = {}  # seconds a move, for the versions that are stateless
        self.in_play: Sequence[str] = ()  # the names of a pairing's bots, until the next `trim`
        self._hosts = hosts or machine.cores()
        self._supervisor = Supervisor(setup.limits)
        self._spawner = Spawner(setup, self._supervisor, attached)
        self._alive: dict[_Key, Conversation] = {}  # with the least recently used first
        self._sizes: dict[str, int] = {}  # bytes for one process, by version

    def conversation(self, entry: Entry, instance: int) -> Conversation:
        """The conversation with one of a bot's processes, by number, started if need be."""
        key = _Key(entry.name, entry.version, instance)
        spare = key._replace(instance=None)
        if key in self._alive:
            conversation = self._alive.pop(key)  # to put it last
        elif spare in self._alive:
            conversation = self._alive.pop(spare)
        else:
            conversation = self._start(entry)
        self._alive[key] = conversation
        return conversation

    def start_spare(self, entry: Entry) -> None:
        """Start a bot that has no process. This becomes the instance that is needed first."""
        if not any((key.name, key.version) == (entry.name, entry.version) for key in self._alive):
            self._alive[_Key(entry.name, entry.version, None)] = self._start(entry)

    def dismiss(self, entry: Entry, instance: int, fault: Fault) -> None:
        """End the process that faulted, and add to the fault what its log says."""
        fault.bot = entry.name
        conversation = self._alive.pop(_Key(entry.name, entry.version, instance), None)
        if conversation:
            self._spawner.explain(fault, conversation.process, entry)

    def stop(self, entry: Entry, instance: int) -> None:
        """End one of a bot's processes, if it runs."""
        key = _Key(entry.name, entry.version, instance)
        if key in self._alive:
            self._end(key)

    def about(self, entry: Entry) -> About:
        """Which class of a Python bot plays."""
        return self._spawner.about(entry)

    def never_true_tests(self, entry: Entry) -> list[str]:
        return self._spawner.never_true_tests(entry)

    def take_logs(self) -> Logs:
        return self._spawner.take_logs()

    def take_memory_ran_out(self) -> bool:
        """Whether a bot has failed after the machine ran out of memory, since the last call."""
        ran_out = self._spawner.memory_ran_out
        self._spawner.memory_ran_out = False
        return ran_out

    def trim(self, entries: Iterable[Entry]) -> Usage:
        """End the processes that there is no room for. The usage has the sizes of `entries`."""
        used_last = [key.name for key in list(self._alive)[-1:]]
        self._end_oldest(but_for=[*self.in_play, *used_last])
        self.in_play = ()
        versions = self._sizes.keys() & {entry.version for entry in entries}
        sizes = {version: self._sizes[version] for version in versions}
        return Usage(self._measure(), sizes, self._capacity())

    def pause_all(self) -> None:
        self._supervisor.pause_all()

    def stop_all(self) -> None:
        self._supervisor.stop(self._supervisor.running, GRACE)
        self._alive.clear()

    def close(self) -> None:
        self.stop_all()
        self._supervisor.close()

    def _make_room_for(self, entry: Entry) -> None:
        """End old processes before this bot starts, sparing its own and its opponent's.

        If memory is still short, only the process that was used last is spared.
        """
        if self._alive:
            used_last = next(reversed(self._alive))
            self._end_oldest(but_for=[*self.in_play, entry.name], starting=1)
            size = self._sizes.get(entry.version, self._sizes[used_last.version])
            while len(self._alive) > 1 and machine.free_memory() < _HEADROOM * size:
                self._end(next(iter(self._alive)))

    def _end_oldest(self, but_for: Sequence[str], starting: int = 0) -> None:
        """End processes while there are too many, but for those of the bots with these names."""
        for key in list(self._alive):
            if len(self._alive) + starting <= self._capacity():
                return
            if key.name not in but_for:
                self._end(key)

    def _end(self, key: _Key) -> None:
        self._supervisor.stop([self._alive.pop(key).process], GRACE)

    def _capacity(self) -> int:
        """How many processes there is room for, if they are like those that are alive.

        A host may hold no more of anything than its share of what is still free. So all hosts
        together take half, and give way when other programs need more.
        """
        alive = len(self._alive)
        if not alive:
            return 0
        threads = sum(max(one.process.meter.tree.size, 1) for one in self._alive.values())
        held_and_free = (
            (self._measure(), machine.free_memory() / self._hosts),
            (threads, machine.free_threads(threads * self._hosts) / self._hosts),
            (alive * _PIPES, machine.free_files()),  # each worker has this limit to itself
        )
        return int(min(alive * (held + free) / 2 / held for held, free in held_and_free))

    def _measure(self) -> int:
        """Note the size of each version's process, and return the bytes of all processes."""
        total = 0
        for key, conversation in self._alive.items():
            self._sizes[key.version] = conversation.process.meter.tree.memory + _KERNEL_MEMORY
            total += self._sizes[key.version]
        return total

    def _start(self, entry: Entry) -> Conversation:
        self._make_room_for(entry)
        try:
            return self._greet(self._spawner.start(entry), entry)
        except Fault as fault:
            fault.bot = entry.name
            raise

    def _greet(self, process: Process, entry: Entry) -> Conversation:
        limits = self.setup.limits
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
        process.meter.clear_debt()  # it may have done its starting before a late arena greeted it
        self._supervisor.monitor(process)
        return conversation


class ProcessSeat(Seat):
    """One bot in one seat, for one game or one flight. `instance` says which process plays.

    Making the seat and asking it can raise a `Fault`. The process has then been ended.
    """

    def __init__(self, host: Host, entry: Entry, instance: int) -> None:
        self.entry = entry
        self.times: list[float] = []  # seconds for each answer of `act`
        self.batch_times = Clock()  # for those of `act_many`
        self._host = host
        self._instance = instance
        self._conversation = self._connect()
        self._conversation.new_game()

    def act(self, question: Question) -> str:
        conversation = self._conversation
        try:
            action = conversation.ask(question)
        except Fault as fault:
            self._host.dismiss(self.entry, self._instance, fault)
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
            self._host.dismiss(self.entry, self._instance, fault)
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
        conversation = self._host.conversation(self.entry, self._instance)
        self.wants_events = conversation.wants_events
        self.stateless = conversation.stateless
        return conversation
