"""What a worker is asked to do, and does. Jobs and results are plain values."""

import logging
from collections import defaultdict
from dataclasses import dataclass, field
from time import monotonic

from arena.hosting.entry import Entry
from arena.hosting.host import Host
from arena.hosting.process import Fault
from arena.match.deals import Deals
from arena.match.habits import Clock, Habits
from arena.match.pairing import Block, Pairing
from arena.match.records import Forfeit, Played
from arena.workers.referee import Side, play_game

MAX_STREAK = 5
log = logging.getLogger("arena")


@dataclass
class Job:
    """Play the blocks in order, for about `seconds`.

    Without blocks, try to start the bots. Without bots, end all that are running.
    """

    bots: dict[str, Entry]
    blocks: list[Block] = field(default_factory=list)
    seed: str = ""
    seconds: float = 0


@dataclass
class Result:
    sandboxed: bool
    games: dict[Pairing, list[Played]] = field(default_factory=dict)
    habits: dict[tuple[str, str], Habits] = field(default_factory=dict)  # by bot and opponent
    clocks: dict[str, Clock] = field(default_factory=lambda: defaultdict(Clock))
    unplayed: list[Block] = field(default_factory=list)
    unfit: dict[str, tuple[str, str]] = field(default_factory=dict)  # the reason and the log
    logs: dict[str, bytes] = field(default_factory=dict)
    seconds: float = 0

    @property
    def count(self) -> int:
        return sum(map(len, self.games.values()))


def perform(job: Job, host: Host) -> Result:
    result, began = Result(host.sandboxed), monotonic()
    if job.blocks:
        _play(job, host, result, began + job.seconds)
    elif not job.bots:
        host.stop_all()
    else:
        for entry in job.bots.values():
            try:
                host.player(entry, seat=0)
            except Fault as fault:
                result.unfit[entry.name] = fault.detail, fault.log
    result.logs, result.seconds = host.take_logs(), monotonic() - began
    return result


def streaks_after(streaks: tuple[int, int], game: Played) -> tuple[int, int]:
    """Each bot's faults in a row. A game that its opponent forfeits is one without a fault."""
    if game.forfeit is None:
        return 0, 0
    return (0, streaks[1] + 1) if game.forfeit.seat != game.number % 2 else (streaks[0] + 1, 0)


def _play(job: Job, host: Host, result: Result, deadline: float) -> None:
    sides: dict[Pairing, list[Side]] = {}
    for block in job.blocks:
        pairing, number, stop, streaks = block
        if result.games and monotonic() > deadline:
            result.unplayed.append(block)
            continue
        if pairing not in sides:
            sides[pairing] = [Side(job.bots[a], job.seed, b) for a, b in (pairing, pairing[::-1])]
        games, deals = result.games.setdefault(pairing, []), None
        while number < stop:
            if max(streaks) >= MAX_STREAK:
                game = _skip(number, streaks.index(max(streaks)) ^ number % 2)
            else:
                if deals is None or number % 2 == 0:
                    deals = Deals(job.seed, pairing, number // 2)
                game = play_game(host, sides[pairing][:: -1 if number % 2 else 1], deals, number)
                if lost := game.forfeit:
                    name, game_id = pairing.seated(number)[lost.seat], pairing.game_id(number)
                    log.warning("%s lost game %s (%s): %s", name, game_id, lost.kind, lost.detail)
            games.append(game)
            number, streaks = number + 1, streaks_after(streaks, game)
            if number < stop and monotonic() > deadline:
                result.unplayed.append(Block(pairing, number, stop, streaks))
                break
    for pairing, both in sides.items():
        for side, opponent in zip(both, pairing[::-1], strict=True):
            result.habits[side.entry.name, opponent] = side.habits
            result.clocks[side.entry.name].add(side.times)


def _skip(number: int, seat: int) -> Played:
    detail = f"it had faulted in {MAX_STREAK} games in a row"
    return Played(number, 1 - seat, b"", Forfeit(seat, "skipped", detail))
