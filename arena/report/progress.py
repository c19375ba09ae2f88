"""Notes and progress on standard error: a bar in a terminal, and occasional lines elsewhere."""

import sys
from datetime import timedelta
from time import monotonic

from arena.text import printable
from arena.tournament.runner import Watcher

_LINE_EVERY = 10.0  # seconds


class Progress(Watcher):
    def __init__(self) -> None:
        self._status = ""
        self._began = self._shown = 0.0
        self._bar = None
        if sys.stderr.isatty():
            from rich import progress
            from rich.console import Console

            # Drawn from this thread alone, since workers are forked from this process.
            self._bar = progress.Progress(
                progress.BarColumn(bar_width=None),
                progress.TextColumn("{task.description}", markup=False),
                console=Console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._task = self._bar.add_task("")

    def set_status(self, text: str) -> None:
        """Shown in place of the time left, by a run that may stop at any moment."""
        self._status = text

    def note(self, text: str) -> None:
        self.close()
        print(printable(text), file=sys.stderr)

    def progress(self, done: int, total: int) -> None:
        now = monotonic()
        if not done and not self._began:
            self._began = self._shown = now
        if done < total and now < self._shown + (0.1 if self._bar else _LINE_EVERY):
            return
        self._shown, pace = now, done / max(now - self._began, 1e-3)
        words = f"{done:,}/{total:,} games, {pace:,.{0 if pace >= 10 else 1}f} games/s"
        if self._status:
            words += f", {self._status}"
        elif 0 < done < total:
            words += f", {timedelta(seconds=round((total - done) / pace))} left"
        if done == total:
            self._began = 0
            self.note(words)
        elif self._bar:
            self._bar.start()
            self._bar.update(
                self._task, completed=done, total=total, description=words, refresh=True
            )
        else:
            self.note(words)

    def close(self) -> None:
        if self._bar and self._bar.live.is_started:
            self._bar.stop()
