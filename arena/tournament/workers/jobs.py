"""The jobs that a worker does, one type for each. Jobs and their results can be pickled."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from itertools import groupby
from time import monotonic
from typing import Generic, NamedTuple, TypeVar

from arena.game.match.deals import DealSource
from arena.game.match.pairing import Player
from arena.game.match.played import FaultKind, Series
from arena.game.match.records import Record
from arena.players.entry import Entry
from arena.players.hosting.host import Host, Usage
from arena.players.hosting.process import Fault
from arena.players.hosting.spawner import Logs
from arena.tournament.workers.blocks import Block
from arena.tournament.workers.referee import Referee

T = TypeVar("T")
log = logging.getLogger("arena")


class Job(ABC, Generic[T]):
    """One piece of work for a worker, which gives a value of type T."""

    @abstractmethod
    def run(self, host: Host) -> T: ...

    @property
    @abstractmethod
    def title(self) -> str:
        """Words for the job that complete "a worker was lost while it ran …"."""

    @property
    def key(self) -> Hashable:
        """The key under which lost workers are counted: the same for each attempt at this work."""
        return self.title

    @property
    def entries(self) -> Collection[Entry]:
        """The bots whose files the worker needs."""
        return ()

    @property
    def processes_per_bot(self) -> int:
        return 1


@dataclass
class Result(Generic[T]):
    """A job's value, and what the worker noted while it ran."""

    value: T
    seconds: float
    logs: Logs
    sandboxed: bool
    usage: Usage = field(default_factory=Usage)
    memory_ran_out_twice: bool = False


def perform(
    job: Job[T], host: Host, wait_until_alone: Callable[[], None] = lambda: None
) -> Result[T]:
    """Do a job. If a bot fails when memory has run out, others may have taken that memory.

    The job is then done again with no other bots alive, and only a fault there counts.
    """
    began = monotonic()
    value = job.run(host)
    if host.take_memory_ran_out():
        log.warning(
            "memory ran out while it ran %s; no fault counts, and it is run again", job.title
        )
        host.stop_all()
        wait_until_alone()
        began = monotonic()
        value = job.run(host)
    host.pause_all()  # nothing measures the bots between jobs, so they may not compute
    usage = host.trim(job.entries)
    seconds = monotonic() - began
    ran_out_twice = host.take_memory_ran_out()
    return Result(value, seconds, host.take_logs(), host.sandboxed, usage, ran_out_twice)


class StartFailure(NamedTuple):
    """Why a bot does not start."""

    kind: FaultKind
    reason: str
    log: str


@dataclass
class StartJob(Job[StartFailure | None]):
    """Build and start a bot, to see whether it can play."""

    player: Player
    entry: Entry
    is_new: bool = False

    def run(self, host: Host) -> StartFailure | None:
        try:
            host.start_spare(self.entry)
            refusals = host.never_true_tests(self.entry) if self.is_new else []
        except Fault as fault:
            return StartFailure(fault.kind, fault.detail, fault.log)
        return StartFailure(FaultKind.CRASH, refusals[0], "") if refusals else None

    @property
    def title(self) -> str:
        return self.player.name

    @property
    def entries(self) -> Collection[Entry]:
        return [self.entry]


class StopJob(Job[None]):
    """Let all of a worker's bots exit, which brings the last of their logs."""

    def run(self, host: Host) -> None:
        host.stop_all()

    @property
    def title(self) -> str:
        return "the stopping of its bots"


@dataclass
class AdjustJob(Job[Series]):
    """Take the luck out of some played games of one pairing."""

    records: list[Record]

    def run(self, host: Host) -> Series:
        from arena.tournament.luck.scores import adjusted_series  # its tables take a moment to make

        host.pause_all()  # or the bots could compute meanwhile, without being charged
        return adjusted_series(self.records)

    @property
    def title(self) -> str:
        return f"the adjusting of game {self.records[0].id}"


class PlayedBlocks(NamedTuple):
    """What came of a `PlayJob`."""

    played: list[Series]
    unplayed: list[Block]

    @property
    def games(self) -> int:
        return sum(len(series.games) for series in self.played)


@dataclass
class PlayJob(Job[PlayedBlocks]):
    """Play blocks in order for about `seconds`, and give back those that there was no time for."""

    blocks: list[Block]
    bots: dict[Player, Entry]
    deal_source: DealSource
    seconds: float
    then_adjust: bool = False  # take the luck out too, so that no game is stored without a score

    def run(self, host: Host) -> PlayedBlocks:
        deadline = monotonic() + self.seconds
        played: list[Series] = []
        unplayed: list[Block] = []
        for pairing, blocks in groupby(self.blocks, key=lambda block: block.pairing):
            if played and monotonic() > deadline:
                unplayed += blocks
                continue
            referee = Referee(host, pairing, self.bots, self.deal_source)
            unplayed += referee.play(list(blocks), deadline)
            played.append(referee.series)
            if self.then_adjust:
                self._adjust(referee.series, host)
        return PlayedBlocks(played, unplayed)

    @property
    def title(self) -> str:
        return " and ".join(self.blocks[0].pairing.names)

    @property
    def key(self) -> Hashable:
        return self.blocks[0].pairing, self.blocks[0].numbers[0]

    @property
    def entries(self) -> Collection[Entry]:
        return self.bots.values()

    @property
    def processes_per_bot(self) -> int:
        return len({number % 2 for block in self.blocks for number in block.numbers})

    def _adjust(self, series: Series, host: Host) -> None:
        rules = host.setup.rules
        records = [Record(series.pairing, game, rules, self.deal_source) for game in series.games]
        series.games = AdjustJob(records).run(host).games
