"""What an author sees while a search goes on."""

import textwrap
from collections.abc import Sequence

from arena.authoring.tuning.budget import Budget
from arena.authoring.tuning.parameters import Parameter
from arena.report.progress import Progress
from arena.report.tables import WIDTH


def introduction(parameters: Sequence[Parameter], budget: Budget, opponents: int) -> str:
    ranges = ", ".join(f"{each}{' (whole numbers)' * each.whole}" for each in parameters)
    return textwrap.fill(
        f"Tuning {ranges}: {budget.generations} generations of {budget.population} candidates, "
        f"with {budget.candidate * opponents:,} games for each.",
        WIDTH,
    )


class TuningProgress(Progress):
    """Counts the games that the tuner has not asked for yet, too."""

    _to_come = 1

    def begin(self, status: str, to_come: int) -> None:
        self.set_status(status)
        self._to_come = to_come

    def progress(self, done: int, total: int) -> None:
        super().progress(done, total + self._to_come)
