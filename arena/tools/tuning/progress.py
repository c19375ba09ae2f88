"""What an author sees while a search goes on."""

import textwrap
from collections.abc import Sequence

from arena.report.progress import Progress
from arena.report.tables import WIDTH
from arena.tools.tuning.budget import Budget
from arena.tools.tuning.parameters import Parameter


def introduction(parameters: Sequence[Parameter], budget: Budget, opponents: int) -> str:
    ranges = (f"{each} (whole numbers)" if each.whole else str(each) for each in parameters)
    return textwrap.fill(
        f"Tuning {', '.join(ranges)}: {budget.generations} generations of {budget.population} "
        f"candidates, with {budget.candidate * opponents:,} games for each.",
        WIDTH,
    )


class TuningProgress(Progress):
    """Progress that also counts the games that the tuner has not asked for yet."""

    _games_to_come = 1  # so that nothing looks finished before the first trial

    def on_trial(self, status: str, games_to_come: int) -> None:
        self.set_status(status, may_stop_early=False)
        self._games_to_come = games_to_come

    def progress(self, done: int, total: int) -> None:
        super().progress(done, total + self._games_to_come)
