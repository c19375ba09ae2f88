"""Keeping the tasks that run in step with those that are wanted."""

from collections.abc import Callable, Container
from typing import TypeVar

from arena.ladder.service.sharing import Work
from arena.tournament.formats import Format, Wanted
from arena.tournament.results.store import Results

NOTHING: Wanted = {}
K = TypeVar("K")


class Works(dict[K, Work]):
    """The work that a part of the service has under way, by what it is for."""

    def prune(self, wanted: Container[K] | None = None) -> None:
        """Drop what has ended, and call off what is no longer `wanted`."""
        for key, work in list(self.items()):
            if work.has_ended or (wanted is not None and key not in wanted):
                self.pop(key).task.close()

    def stop(self) -> None:
        self.prune(wanted=())


class OnlyWhile:
    """A format that wants nothing more once a condition fails. Games under way are still stored."""

    def __init__(self, condition: Callable[[], bool], format: Format) -> None:
        self._condition = condition
        self._format = format

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        wanted = self._format.wanted(results, caught_up)
        return wanted if self._condition() else NOTHING
