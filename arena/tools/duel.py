"""A duel as an author sees it: where its games go, how far it is, and its verdict in words."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path
from time import monotonic
from typing import Any

from arena.game.engine.rules import Rules
from arena.players.entry import Limits
from arena.report.progress import Progress
from arena.report.tables import percent, percent_span
from arena.text import count, file_name, printable
from arena.tournament.formats import Duel, Wanted
from arena.tournament.loading import ResolvedConfig
from arena.tournament.results.standings import Standings
from arena.tournament.results.store import Results
from arena.tournament.stats.adjusted import Evidence
from arena.tournament.stats.sprt import Test, Verdict, elo_of
from arena.tournament.tournament import Tournament

# Seconds for one move of each bot, above which a game takes far longer than adjusting it.
_SLOW_MOVES = 0.0005
# A duel keeps splitting once it has split this share of at least so many pairs.
_SPLIT_SHARE = 0.9
_SPLIT_PAIRS = 100
_LONG_WAIT = 10.0  # seconds after which that is said at once, and not at the end


def named_for_bots(config: ResolvedConfig) -> ResolvedConfig:
    new, old = config.bots
    return replace(config, name=f"{new.name}-vs-{old.name}")


def default_folder(config: ResolvedConfig) -> Path:
    """The results folder. Other flags get another one, so that a change is never refused."""
    folder = file_name(config.name)
    if config.rules == Rules() and config.limits == Limits() and config.seed is None:
        return Path("results", folder)
    # Spelled out, since the same flags must always lead to the same folder.
    keys = "move", "startup", "build", "memory"
    flags = ", ".join(f"{key}={getattr(config.limits, key)}" for key in keys)
    settings = f"({config.rules!r}, Limits({flags}), {config.seed!r})"
    return Path("results", f"{folder}-{sha256(settings.encode()).hexdigest()[:4]}")


def advice_on_luck(standings: Standings) -> list[str]:
    if sum(row.move_seconds or 0 for row in standings.ranking) < _SLOW_MOVES:
        return []
    return [
        "With bots that think this long, add --luck adjusted: it is as sure from less than half "
        "the games, and it uses those that are stored."
    ]


class DuelReport(Duel):
    """A duel of the tournament's two bots, the new one first, with its result as text or JSON.

    With `progress` it shows its score as it goes, and points to `diff_command` if that would help.
    """

    def __init__(
        self,
        tournament: Tournament,
        test: Test | None,
        progress: Progress | None = None,
        diff_command: str = "",
    ) -> None:
        new, old = map(tournament.store.player_for, tournament.config.bots)
        super().__init__(new, old, tournament.config.games, test)
        self._adjusted = tournament.config.luck == "adjusted"
        self._progress = progress
        self._diff_command = diff_command
        self._began = monotonic()
        self._has_advised = False

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        wanted = super().wanted(results, caught_up)
        if self._progress:
            self._progress.set_status(self._status(), may_stop_early=self.test is not None)
            if wanted and monotonic() > self._began + _LONG_WAIT:
                for advice in self.advice_on_diff():
                    self._progress.note(advice)
        return wanted

    @property
    def sentence(self) -> str:
        new = self.new.name
        old = self.old.name
        if self.verdict is Verdict.NO_DIFFERENCE:
            return f"There is no difference between {new} and {old}: they split every pair."
        if self.verdict is Verdict.UNDECIDED:
            games = count(self.games, "game")
            return f"It is undecided after {games} whether {new} is better than {old}."
        if self.verdict is Verdict.BETTER:
            return f"{new} is better than {old}."
        _, highest = self.evidence.interval()
        if highest < 0.5:
            return f"{new} is not better than {old}: it is worse."
        if self.test and self.test.elo1 > 0:
            return f"{new} is not better than {old} by {self.test.elo1:g} Elo or more."
        return f"{new} is not better than {old}."

    def render(self, form: str) -> str:
        if form == "json":
            return json.dumps(self.as_json(), indent=2)
        return "\n".join(self._lines())

    def as_json(self) -> dict[str, Any]:
        evidence = self.evidence
        facts: dict[str, Any] = {
            "new": self.new.name,
            "old": self.old.name,
            "verdict": self.verdict,
            "sentence": self.sentence,
            "games": self.games,
            "pairs": self.pairs._asdict(),
            "win_rate": evidence.score,
            "win_rate_interval": evidence.interval(),
            "elo": _finite_elo(evidence.score),
            "elo_interval": [*map(_finite_elo, evidence.interval())],
            "unpaired_games": self._games_needed(self.pairs.unpaired_cost()),
            "test": self.test and asdict(self.test) | {"llr": self.test.llr(evidence)},
        }
        if self._adjusted:
            facts["luck"] = "adjusted"
            facts["raw_win_rate"] = self.pairs.score
            facts["raw_win_rate_interval"] = self.pairs.interval()
            facts["raw_games"] = self._games_needed(1)
        return facts

    def advice_on_diff(self) -> list[str]:
        """The advice to try `diff`, given once, and only if the duel keeps splitting its pairs."""
        pairs = sum(self.pairs)
        if self._has_advised or pairs < _SPLIT_PAIRS or self.pairs.split < _SPLIT_SHARE * pairs:
            return []
        self._has_advised = True
        return [
            f"They have split {self.pairs.split:,} of {pairs:,} pairs. "
            f"To see where they part, and what that is worth: {self._diff_command}"
        ]

    def _status(self) -> str:
        status = f"{percent(self.evidence.score)}%"
        if self._adjusted:
            status += " adjusted"
        if self.test:
            low, high = self.test.bounds
            return f"{status}, LLR {self.test.llr(self.evidence):+.2f} of {low:.1f}…{high:.1f}"
        return f"{status} ({percent_span(self.evidence.interval())})"

    def _games_needed(self, cost: float) -> int | None:
        """The games that real wins need for as narrow an interval, at `cost` a paired game."""
        if not (self.pairs.won or self.pairs.lost):
            return None
        saving = self.pairs.variance / self.evidence.variance if self._adjusted else 1
        return round(self.games * cost * saving)

    def _lines(self) -> Iterator[str]:
        adjusted = ", adjusted for luck" if self._adjusted else ""
        won, lost, split = self.pairs
        yield printable(self.sentence)
        yield f"  Win rate  {_rate(self.evidence)}{adjusted}"
        yield f"  Elo       {_elo(self.evidence)}{adjusted}"
        if self._adjusted:
            yield f"  Real wins {_rate(self.pairs)}"
        games = count(self.games, "game")
        yield f"  Pairs     {won:,} won, {lost:,} lost, {split:,} split ({games})"
        if self.test:  # a duel of fixed length was not out to save games
            yield from self._savings()

    def _savings(self) -> Iterator[str]:
        facts = self.as_json()
        others = {"raw_games": "The real wins alone", "unpaired_games": "Unpaired deals"}
        for key, other in others.items():
            if facts.get(key) is not None:
                saved = facts[key] - self.games
                more = f"about {count(saved, 'more game')}" if saved > 0 else "no more games"
                yield f"  {other} would have needed {more}, for an interval this narrow."


def _rate(evidence: Evidence) -> str:
    return f"{percent(evidence.score)}% (95%: {percent_span(evidence.interval())})"


def _elo(evidence: Evidence) -> str:
    low, high = map(elo_of, evidence.interval())
    margin = f" ± {(high - low) / 2:.1f}" if math.isfinite(high - low) else ""
    return f"{elo_of(evidence.score):+.1f}{margin} (95%: {low:+.1f} to {high:+.1f})"


def _finite_elo(score: float) -> float | None:
    return elo_of(score) if 0 < score < 1 else None
