"""Many bots with short pairings, against four bots that play as many games.

    python -m benchmarks.field [--bots 100] [--rounds 3] [--plain] [--other PATH]

It needs Linux, and the sandbox. The runs take turns, and each ratio is the median of its rounds.
The floor is the ratio if the large field cost nothing more than its starts.
"""

import argparse
import ctypes
import json
import math
import os
import resource
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from benchmarks.overhead import ARENA, BOTS, ENV, show

GAMES = 4  # in each pairing of the large field
STARTED = "a process has started"
_PR_SET_CHILD_SUBREAPER = 36


class Kind(NamedTuple):
    """The bots of a large field."""

    words: str
    imports: str
    target: str


PLAIN = Kind("bots", "", "≤ 1.5")
WITH_NUMPY = Kind("bots that import numpy", "import numpy", "≤ 1.8")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    starts: int


def cpu_seconds() -> float:
    """The processor time of all descendants that have ended."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def tournament(arena: str, bots: int, imports: str, **schedule: object) -> Cost:
    """`arena run` on two workers, from start to exit. `schedule` has keys for the config."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = (BOTS / "by_sdk.py").read_text()
        files = [f"bot{number:03}.py" for number in range(bots)]
        for file in files:
            (folder / file).write_text(f"{source}\n{imports}\nprint({STARTED!r}, {file!r})\n")
        config = {"seed": 1, "workers": 2, "sandbox": "required", "bots": files, **schedule}
        (folder / "cup.yaml").write_text(json.dumps(config))
        cpu_before = cpu_seconds()
        began = perf_counter()
        command = arena, "run", "cup.yaml", "--strict"
        subprocess.run(command, cwd=folder, env=ENV, capture_output=True, check=True)
        seconds = perf_counter() - began
        logs = (folder / "results/cup/logs").glob("bot*.log")
        starts = sum(log.read_text().count(STARTED) for log in logs)
        return Cost(seconds, cpu_seconds() - cpu_before, starts)


def round_robin(arena: str, bots: int, imports: str, games: int) -> Cost:
    """A round robin with about so many games in all."""
    return tournament(arena, bots, imports, games=2 * round(games / math.comb(bots, 2) / 2))


def starting_seconds(arena: str, bots: int, imports: str) -> float:
    """How much longer than four plain bots these take, when each plays only one mirrored pair."""
    one_pair = {"games": 2, "format": "gauntlet", "challengers": ["bot000"]}
    few = tournament(arena, 4, "", **one_pair)
    return tournament(arena, bots, imports, **one_pair).seconds - few.seconds


def compare(what: str, target: str, many: list[Cost], few: list[Cost]) -> None:
    show(f"{what}, seconds", target, [c.seconds for c in many], [c.seconds for c in few])
    show("  processor seconds", "none", [c.cpu_seconds for c in many], [c.cpu_seconds for c in few])
    print(f"  starts: {[c.starts for c in many]} against {[c.starts for c in few]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=100, help="in the large field")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--plain", action="store_true", help="leave out the bots with numpy")
    parser.add_argument("--other", type=os.path.abspath, help="another install's arena command")
    arguments = parser.parse_args()
    # Bubblewrap exits before its sandbox does, whose processor time would be lost with it.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    arena = arguments.other or ARENA
    bots = arguments.bots
    games = GAMES * math.comb(bots, 2)
    kinds = [PLAIN] if arguments.plain else [PLAIN, WITH_NUMPY]
    tournament(arena, 2, WITH_NUMPY.imports, games=2)  # so that all bytecode is there
    few = []
    many = {kind: list[Cost]() for kind in kinds}
    floors = {kind: list[float]() for kind in kinds}
    for _ in range(arguments.rounds):
        few.append(round_robin(arena, 4, "", games))
        for kind in kinds:
            many[kind].append(round_robin(arena, bots, kind.imports, games))
            floors[kind].append(few[-1].seconds + starting_seconds(arena, bots, kind.imports))
    for kind in kinds:
        compare(f"{games:,} games, {bots} {kind.words} against 4", kind.target, many[kind], few)
        show("  the floor, seconds", "none", floors[kind], [c.seconds for c in few])


if __name__ == "__main__":
    main()
