"""Many bots with short pairings, against four bots that play as many games.

    python -m benchmarks.field [--bots 100] [--rounds 3] [--plain] [--other PATH]

It needs Linux, and the sandbox. The runs take turns, and each ratio is the median of its rounds.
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


def tournament(arena: str, bots: int, games: int, imports: str = "") -> Cost:
    """`arena run` on two workers, from start to exit, with about so many games in all."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = (BOTS / "by_sdk.py").read_text()
        files = [f"bot{number:03}.py" for number in range(bots)]
        for file in files:
            (folder / file).write_text(f"{source}\n{imports}\nprint({STARTED!r}, {file!r})\n")
        each = 2 * round(games / math.comb(bots, 2) / 2)
        config = {"games": each, "seed": 1, "workers": 2, "sandbox": "required", "bots": files}
        (folder / "cup.yaml").write_text(json.dumps(config))
        cpu_before = cpu_seconds()
        began = perf_counter()
        command = arena, "run", "cup.yaml", "--strict"
        subprocess.run(command, cwd=folder, env=ENV, capture_output=True, check=True)
        seconds = perf_counter() - began
        logs = (folder / "results/cup/logs").glob("bot*.log")
        starts = sum(log.read_text().count(STARTED) for log in logs)
        return Cost(seconds, cpu_seconds() - cpu_before, starts)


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
    tournament(arena, 2, 2, "import numpy")  # so that all bytecode is there
    few, plain, with_numpy = [], [], []
    for _ in range(arguments.rounds):
        few.append(tournament(arena, 4, games))
        plain.append(tournament(arena, bots, games))
        if not arguments.plain:
            with_numpy.append(tournament(arena, bots, games, "import numpy"))
    compare(f"{games:,} games, {bots} bots against 4", "≤ 1.5", plain, few)
    if with_numpy:
        compare("the same, each importing numpy", "≤ 1.8", with_numpy, few)


if __name__ == "__main__":
    main()
