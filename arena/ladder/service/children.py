"""A function in a new interpreter, which ends when its parent does, however that ends.

Nothing is forked, since the site has threads and the process that plays must not get any.
"""

import os
import pickle
import sys
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from subprocess import PIPE, Popen
from typing import Any


class Child:
    """The function must call `listen`. What it returns is kept for `result`."""

    def __init__(
        self, function: Callable[..., object], *arguments: object, fds: Collection[int] = ()
    ):
        command = sys.executable, "-P", "-c", f"from {__name__} import main; main()"
        # In a session of its own, so that Ctrl-C reaches only the parent.
        self._process = Popen(
            command, stdin=PIPE, stdout=PIPE, pass_fds=fds, start_new_session=True
        )
        self.tell((function, arguments))

    @property
    def status(self) -> int | None:
        return self._process.poll()

    def tell(self, message: object) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def result(self, seconds: float) -> Any:
        """None if it failed, or took longer."""
        assert self._process.stdout
        timer = threading.Timer(seconds, self._process.kill)
        timer.start()
        try:
            return pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            return None
        finally:
            timer.cancel()

    def close(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError), self._process:
            pass


def listen(hear: Callable[[Any], None] = lambda message: None) -> None:
    """In the child: pass on what the parent tells, and exit when it has gone."""

    def until_the_end() -> None:
        try:
            while True:
                hear(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(1)

    threading.Thread(target=until_the_end, daemon=True).start()


def main() -> None:
    function, arguments = pickle.load(sys.stdin.buffer)
    pickle.dump(function(*arguments), sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # the listener holds the lock of standard input, which an orderly exit wants
