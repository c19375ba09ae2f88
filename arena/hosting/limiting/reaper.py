"""A small process that outlives a worker just long enough to end that worker's bots.

It reads "+GROUP" and "-GROUP" lines until its input closes, which even `kill -9` brings about.
It is run by its path, and imports next to nothing until then.
"""

import os
import sys
import time

MARK = "ARENA_PROCESS"  # in every bot's environment, so that children who move away are found
SIGKILL = 9


def kill_group(group: int) -> None:
    try:
        os.killpg(group, SIGKILL)
    except (ProcessLookupError, PermissionError):
        return


def kill_marked(mark: str, since: float) -> None:
    """End the processes whose mark starts with `mark`. None of them is older than `since`."""
    import psutil

    for _ in range(100):  # some may have forked meanwhile
        found = False
        for process in psutil.process_iter():
            try:
                young = process.create_time() > since
                if young and process.environ().get(MARK, "").startswith(mark):
                    found = True
                    process.kill()
            except (psutil.Error, OSError):
                continue
        if not found:
            return
        time.sleep(0.005)


def main(mark: str, scratch: str) -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
    for group in groups:
        kill_group(group)
    kill_marked(mark, since=0)

    import shutil

    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
