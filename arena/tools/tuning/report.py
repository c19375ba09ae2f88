"""What `arena tune` prints: its progress, and its result as text or JSON."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from arena.documents import Document, Node, spelled
from arena.players.entry import Entry
from arena.report.progress import Progress
from arena.report.tables import WIDTH, TextTable, percent, percent_span
from arena.text import count, printable
from arena.tools.mean_score import MeanScore
from arena.tools.tuning.parameters import Parameter
from arena.tools.tuning.trial import Budget
from arena.tournament.config.values import scalar


def keys_of(bot: str) -> dict[str, Any]:
    """The keys that a config needs for a bot that the command line has named."""
    if not bot.startswith("{"):
        return {"path": bot}
    document = Document("the command line", numbered=False)

    def text(node: Node) -> Any:
        if node.kind == "mapping":
            return {key: text(value) for key, (_, value) in document.mapping(node).items()}
        return list(map(text, node.items)) if node.kind == "list" else node.value

    fields = document.mapping(document.parse(bot), spelled)
    return {key: text(value) for key, (_, value) in fields.items() if not value.empty}


def flow_yaml(value: object) -> str:
    """YAML on one line. Text is quoted wherever a config might read it as something else."""
    if isinstance(value, Mapping):
        items = ", ".join(f"{flow_yaml(key)}: {flow_yaml(item)}" for key, item in value.items())
        return f"{{{items}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow_yaml, value))}]"
    if isinstance(value, str) and _needs_no_quotes(value):
        return value
    return json.dumps(value, ensure_ascii=False)


def _needs_no_quotes(text: str) -> bool:
    is_word = re.fullmatch(r"\w[\w./@-]*", text) is not None
    return is_word and scalar(text) == text and text.lower() != "null"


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


class RangeEnds(NamedTuple):
    """How the result's win rate changes when one parameter is moved to an end of its range."""

    low: MeanScore
    high: MeanScore
    same_moves: bool  # the two ends made the same moves in every game

    @property
    def effect(self) -> str:
        if self.same_moves:
            return "none"
        return "clear" if self.low.stands_out or self.high.stands_out else "unclear"


@dataclass(frozen=True, kw_only=True)
class TuningReport:
    """The tuned options, and how they did on deals that the search never saw."""

    bot: Entry  # as it was given
    options: Mapping[str, Any]
    opponents: Sequence[str]
    games: int
    confirming_games: int  # for each of the two settings
    win_rate: MeanScore
    start_win_rate: MeanScore
    gain: MeanScore
    ends: Mapping[Parameter, RangeEnds]
    raw_win_rates: tuple[float, float] | None  # tuned and at first, if the others are adjusted

    @property
    def gained(self) -> bool:
        return self.gain.mean > 0 and self.gain.stands_out

    @property
    def sentence(self) -> str:
        if self.gained:
            return f"The tuned options are better than those that {self.bot.name} started with."
        how = "worse" if self.gain.stands_out else "not clearly better"
        return f"Nothing was gained: the tuned options are {how}. Keep those that you have."

    def as_json(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The report. `given` has the keys that a config needs for this bot, except its options."""
        facts = {
            "bot": self.bot.name,
            "opponents": self.opponents,
            "options": self.options,
            "entry": {**given, "options": self.options},
            "gained": self.gained,
            "sentence": self.sentence,
            "win_rate": self.win_rate.mean,
            "win_rate_interval": self.win_rate.clipped_interval(),
            "start_win_rate": self.start_win_rate.mean,
            "start_win_rate_interval": self.start_win_rate.clipped_interval(),
            "gain": self.gain.mean,
            "gain_interval": self.gain.clipped_interval(least=-1),
            "effects": {each.name: ends.effect for each, ends in self.ends.items()},
            "games": self.games,
            "confirming_games": self.confirming_games,
        }
        if self.raw_win_rates:
            facts["luck"] = "adjusted"
            facts["raw_win_rate"], facts["start_raw_win_rate"] = self.raw_win_rates
        return facts

    def render(self, form: str, given: Mapping[str, Any]) -> str:
        facts = self.as_json(given)
        if form == "json":
            return json.dumps(facts, indent=2)
        games = count(self.confirming_games, "new game")
        raw_tuned, raw_start = self.raw_win_rates or (None, None)
        adjusted = ", adjusted for luck" if self.raw_win_rates else ""
        lines = [
            textwrap.fill(self.sentence, WIDTH),
            textwrap.fill(f"Each played {games} against {', '.join(self.opponents)}:", WIDTH),
            f"  Tuned     {_rate(self.win_rate, raw_tuned)}",
            f"  At first  {_rate(self.start_win_rate, raw_start)}",
            f"  Gain      {self.gain.points(1)} points{adjusted}",
            "",
            self._table().text(),
            *(textwrap.fill(advice, WIDTH) for advice in self._advice()),
            "",
            "For the bots of a config:" if self.gained else "To try them all the same:",
            f"  - {flow_yaml(facts['entry'])}",
        ]
        return printable("\n".join(lines))

    def _table(self) -> TextTable:
        rows = [
            [
                each.name,
                f"{each.low}..{each.high}",
                str(self.bot.options.get(each.name, "–")),
                str(self.options[each.name]),
                ends.low.points(1),
                ends.high.points(1),
            ]
            for each, ends in self.ends.items()
        ]
        return TextTable(["Option", "Range", "At first", "Tuned", "If lowest", "If highest"], rows)

    def _advice(self) -> Iterator[str]:
        for each, ends in self.ends.items():
            if ends.effect == "none":
                yield f"{each.name} made no difference to any move, with the others as tuned."
            elif ends.effect == "unclear":
                yield f"{each.name} made no difference that these games could tell from luck."
            elif self.options[each.name] in (each.low, each.high):
                yield f"{each.name} is at an end of its range. A wider one may hold better."


def _rate(rate: MeanScore, raw: float | None) -> str:
    real = "" if raw is None else f", adjusted for luck. Real wins: {percent(raw)}%"
    return f"{percent(rate.mean)}% (95%: {percent_span(rate.clipped_interval())}){real}"
