"""Notes and progress on standard error: a bar in a terminal, and occasional lines elsewhere."""

import sys
from datetime import timedelta
from time import monotonic

from arena.text import printable
from arena.tournament.runner import Watcher

# Seconds between two updates.
_BAR_EVERY = 0.1
_LINE_EVERY = 10.0


class Progress(Watcher):
    """Shows how far a piece of work is. `counted` starts with a noun: "games reviewed"."""

    def __init__(self, counted: str = "games") -> None:
        self.counted = counted
        self._status = ""
        self._may_stop_early = True
        self._began = 0.0  # or 0 between two pieces of work
        self._shown = 0.0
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

    def set_status(self, text: str, may_stop_early: bool = True) -> None:
        """Words to show with the count. A run that may stop early shows no time left."""
        self._status = text
        self._may_stop_early = may_stop_early

    def note(self, text: str) -> None:
        self.close()
        print(printable(text), file=sys.stderr)

    def progress(self, done: int, total: int) -> None:
        now = monotonic()
        if not done and not self._began:
            self._began = now
            self._shown = now
        if done < total and now < self._shown + (_BAR_EVERY if self._bar else _LINE_EVERY):
            return
        self._shown = now
        words = self._words(done, total, pace=done / max(now - self._began, 1e-3))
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

    def _words(self, done: int, total: int, pace: float) -> str:
        decimals = 0 if pace >= 10 else 1
        noun = self.counted.split()[0]
        parts = [f"{done:,}/{total:,} {self.counted}", f"{pace:,.{decimals}f} {noun}/s"]
        if self._status:
            parts.append(self._status)
        if 0 < done < total and not (self._status and self._may_stop_early):
            parts.append(f"{timedelta(seconds=round((total - done) / pace))} left")
        return ", ".join(parts)
