"""How often honest bots forfeit on a busy machine. Each needs 70% of its time limit.

    python -m benchmarks.clock [--load 24] [--move 0.1] [--games 40] [--other PATH]

One bot computes, and the other sleeps. `--load` is how many other programs compute meanwhile.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.overhead import ARENA, BOTS, ENV

SHARE = 0.7
_SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(10_000))"


@contextmanager
def load(programs: int) -> Iterator[None]:
    """Each has a session of its own, since Linux may share the cores out by session."""
    command = sys.executable, "-S", "-c", _SPIN
    processes = [subprocess.Popen(command, start_new_session=True) for _ in range(programs)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--load", type=int, default=24)
    parser.add_argument("--move", type=float, default=0.1, help="the limit, in seconds")
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--other", type=os.path.abspath, help="another install's arena command")
    arguments = parser.parse_args()
    thinking = {"seconds": SHARE * arguments.move}
    bots = [
        {"name": name, "path": str(BOTS / "thinker.py"), "options": thinking | {"sleeps": sleeps}}
        for name, sleeps in (("computes", False), ("sleeps", True))
    ]
    limits = {"move": arguments.move}
    config = {"games": arguments.games, "seed": 1, "limits": limits, "bots": bots}
    with tempfile.TemporaryDirectory() as folder, load(arguments.load):
        Path(folder, "cup.yaml").write_text(json.dumps(config))
        command = arguments.other or ARENA, "run", "cup.yaml", "--format", "json"
        ran = subprocess.run(command, cwd=folder, env=ENV, capture_output=True, check=True)
        print(f"the load at the end: {os.getloadavg()[0]:.0f}")
    for row in json.loads(ran.stdout)["ranking"]:
        print(f"the bot that {row['bot']} forfeits {row['faults']} of {row['games']} games")


if __name__ == "__main__":
    main()
