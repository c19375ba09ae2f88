"""What a worker is asked to do, and does. Jobs and results are plain values."""

from dataclasses import dataclass, field
from itertools import groupby
from time import monotonic
from typing import NamedTuple

from arena.hosting.entry import Entry
from arena.hosting.host import Host
from arena.hosting.starting.spawner import Logs
from arena.hosting.talking.process import Fault
from arena.match.deals import DealSource
from arena.match.pairing import Block, Player
from arena.match.played import FaultKind, Series
from arena.match.records import Record
from arena.workers.referee import Referee


@dataclass
class Job:
    """Play the blocks in order, for about `seconds`.

    Without blocks, adjust the `stored` games, or else try to start the bots. With none of these,
    end all bots that are running.
    """

    bots: dict[Player, Entry]
    blocks: list[Block] = field(default_factory=list)
    deal_source: DealSource = field(default_factory=lambda: DealSource(""))
    seconds: float = 0
    adjust: bool = False  # whether the blocks' games get adjusted scores
    stored: list[Record] = field(default_factory=list)  # of one pairing


class Unfit(NamedTuple):
    kind: FaultKind
    reason: str
    log: str


@dataclass
class Result:
    sandboxed: bool
    played: list[Series] = field(default_factory=list)
    unplayed: list[Block] = field(default_factory=list)
    unfit: dict[Player, Unfit] = field(default_factory=dict)
    logs: Logs = field(default_factory=dict)
    seconds: float = 0

    @property
    def count(self) -> int:
        return sum(len(series.games) for series in self.played)


def perform(job: Job, host: Host) -> Result:
    result, began = Result(host.sandboxed), monotonic()
    if job.blocks:
        _play(job, host, result, began + job.seconds)
    elif job.stored:
        result.played.append(_adjusted(job.stored))
    elif not job.bots:
        host.stop_all()
    else:
        for player, entry in job.bots.items():
            try:
                host.player(entry, seat=0)
            except Fault as fault:
                result.unfit[player] = Unfit(fault.kind, fault.detail, fault.log)
    host.pause_all()
    result.logs, result.seconds = host.take_logs(), monotonic() - began
    return result


def _play(job: Job, host: Host, result: Result, deadline: float) -> None:
    for pairing, blocks in groupby(job.blocks, key=lambda block: block.pairing):
        if result.played and monotonic() > deadline:
            result.unplayed += blocks
            continue
        referee = Referee(host, pairing, job.bots, job.deal_source)
        result.unplayed += referee.play(list(blocks), deadline)
        result.played.append(series := referee.series)
        if job.adjust:
            host.pause_all()  # or they could think on, at nobody's cost
            records = [
                Record(pairing, game, host.setup.rules, job.deal_source) for game in series.games
            ]
            series.games = _adjusted(records).games


def _adjusted(records: list[Record]) -> Series:
    from arena.luck.scores import adjusted_series  # its tables take a moment to make

    return adjusted_series(records)
