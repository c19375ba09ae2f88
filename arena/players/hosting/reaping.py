"""The reaper's program: when its input closes, it kills the processes that it was told of.

It reads "+PID" and "-PID" lines. It is run by its path, and imports next to nothing until the end.
"""

import os
import sys
import time

MARK = "ARENA_PROCESS"  # in every bot's environment, so that children who move away are found
SIGKILL = 9


def kill_with_group(pid: int) -> None:
    """Kill a process, and the process group that it leads, if it leads one."""
    from contextlib import suppress

    for kill in os.killpg, os.kill:
        with suppress(ProcessLookupError, PermissionError):
            kill(pid, SIGKILL)


def kill_marked(mark: str | tuple[str, ...], since: float) -> None:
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
    watched: set[int] = set()
    for line in sys.stdin:
        if line.startswith("+"):
            watched.add(int(line[1:]))
        else:
            watched.discard(int(line[1:]))
    for pid in watched:
        kill_with_group(pid)
    if mark:
        import site

        site.main()  # it starts without, to start sooner, and now needs psutil
        kill_marked(mark, since=0)
    if scratch:
        import shutil

        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
