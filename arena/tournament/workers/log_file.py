"""The log file that the main process and its workers share."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from multiprocessing_logging import MultiProcessingHandler

WORKERS_LOG = "arena.log"
log = logging.getLogger("arena")


class _QuietFileHandler(logging.FileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """Ignore a failed write. A full disk is reported once, by the store."""


def append_to(file: Path) -> logging.Handler:
    """A handler that adds to the file, with the time and the process before each line."""
    handler = _QuietFileHandler(file, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(processName)s: %(message)s"))
    return handler


@contextmanager
def workers_log(file: Path, forked: bool) -> Iterator[None]:
    """Send the arena's log to a file for the time of a run.

    Forked workers inherit a queue that leads to the file. Others must each open it themselves.
    """
    handler = append_to(file)
    if forked:
        queued = MultiProcessingHandler("arena", handler)
        handler = queued
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(handler)
    try:
        yield
    finally:
        # A killed worker may hold the queue's lock, so nothing waits long for the last lines.
        if forked:
            queued.queue.cancel_join_thread()
        closing = threading.Thread(target=_close, args=(handler,), daemon=True)
        log.info("the run has ended")  # which also wakes the queue's reader, to find it closed
        log.removeHandler(handler)
        closing.start()
        closing.join(0.25)


def _close(handler: logging.Handler) -> None:
    with suppress(OSError):
        handler.close()
