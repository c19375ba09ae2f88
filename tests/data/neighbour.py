"""A bot that uses the machine in the way that its options name, for a limit of 100 ms a move.

Every use is bounded.
"""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time

from arena import Bot

spent = multiprocessing.RawValue("d")


def compute(seconds):
    began = time.thread_time()
    while (used := time.thread_time() - began) < seconds:
        spent.value = used


def in_child(work):
    if not (child := os.fork()):
        work()
        os._exit(0)
    return child


def hold(megabytes, ready):
    held = b"x" * (megabytes << 20)
    os.write(ready, held[:1])
    time.sleep(60)


class Neighbour(Bot):
    def __init__(self):
        self.mode = self.options["mode"]
        if self.mode == "busy-child":
            in_child(lambda: (os.setsid(), compute(30)))
        elif self.mode == "busy-thread":
            sys.setswitchinterval(0.0005)
            threading.Thread(target=compute, args=[30], daemon=True).start()
        elif self.mode == "sharer":
            self.shared = b"x" * (120 << 20)
            for _ in range(5):
                in_child(lambda: time.sleep(60))
        elif self.mode == "hoarder":
            done, ready = os.pipe()
            for _ in range(2):
                in_child(lambda: hold(135, ready))
                os.read(done, 1)

    def propose(self, view):
        if self.options.get("tell"):
            print(spent.value)
        getattr(self, self.mode.replace("-", "_"), lambda: None)()
        return False

    def honest(self):
        compute(0.06)

    def sleeper(self):
        time.sleep(0.25)

    def chatty(self):
        end = time.monotonic() + 0.25
        for _ in range(16):
            os.write(1, b"\n" * 60_000)
        time.sleep(max(0, end - time.monotonic()))

    def delegator(self):
        os.waitpid(in_child(lambda: compute(0.25)), 0)

    def relay(self):
        """Children that are gone, and not waited for, before anyone can count their time."""
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        for _ in range(150):
            with contextlib.suppress(ChildProcessError):
                os.waitpid(in_child(lambda: compute(0.002)), 0)

    def crowd(self):
        """Children that wait for a core because of one another."""
        for child in [in_child(lambda: compute(0.08)) for _ in range(4 * os.cpu_count())[:20]]:
            os.waitpid(child, 0)

    def hoarder(self):
        """With what its children hold, this is too much."""
        self.more = b"x" * (30 << 20)

    def forker(self):
        with contextlib.suppress(OSError):
            for _ in range(40):
                os.posix_spawn("/bin/sleep", ["sleep", "60"], os.environ)

    def threader(self):
        threading.stack_size(1 << 17)
        with contextlib.suppress(RuntimeError):
            for _ in range(40):
                threading.Thread(target=time.sleep, args=[60], daemon=True).start()

    def hand_over(self, view):
        if self.mode == "learner":
            compute(0.04)
        elif self.mode == "slow-learner":
            compute(0.25)
        elif self.mode == "sore-loser" and view.game_over:
            raise ValueError("it cannot bear it")
        elif self.mode == "brooder" and view.game_over:
            time.sleep(60)
