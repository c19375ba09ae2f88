"""A format that can be called off."""

from collections.abc import Callable

from arena.tournament.formats import Format, Wanted
from arena.tournament.results.store import Results

NOTHING: Wanted = {}


class OnlyWhile:
    """A format that wants nothing more once a condition fails. Games under way are still stored."""

    def __init__(self, condition: Callable[[], bool], format: Format) -> None:
        self._condition = condition
        self._format = format

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        wanted = self._format.wanted(results, caught_up)
        return wanted if self._condition() else NOTHING
