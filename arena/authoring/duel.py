"""A duel as an author sees it: where its games go, how far it is, and its verdict in words."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

from arena.engine.rules import Rules
from arena.hosting.entry import Limits
from arena.report.tables import percent, percent_span
from arena.results.standings import Standings
from arena.results.store import Results
from arena.stats.adjusted import Evidence
from arena.stats.sprt import Test, Verdict, elo_of
from arena.text import count, file_name, printable
from arena.tournament.formats import Duel, Wanted
from arena.tournament.loading import ResolvedConfig
from arena.tournament.tournament import Tournament

# Seconds for a move of each bot. A game then takes several times as long as adjusting it.
_SLOW_MOVES = 0.0005


def default_folder(config: ResolvedConfig) -> Path:
    """Other settings get another folder, so that a change of flags is never refused."""
    folder, limits = file_name(config.name), config.limits
    if (config.rules, limits, config.seed) == (Rules(), Limits(), None):
        return Path("results", folder)
    # Spelled out, since the same flags must always lead to the same folder.
    keys = "move", "startup", "build", "memory"
    flags = ", ".join(f"{key}={getattr(limits, key)}" for key in keys)
    settings = f"({config.rules!r}, Limits({flags}), {config.seed!r})"
    return Path("results", f"{folder}-{sha256(settings.encode()).hexdigest()[:4]}")


def advice_on_luck(standings: Standings) -> list[str]:
    if sum(row.move_seconds or 0 for row in standings.ranking) < _SLOW_MOVES:
        return []
    return [
        "With bots that think this long, add --luck adjusted: it is as sure from less than half "
        "the games, and it uses those that are stored."
    ]


class ToldDuel(Duel):
    """Between the tournament's two bots, of which the first is the new one."""

    def __init__(
        self, tournament: Tournament, test: Test | None, show: Callable[[str], None]
    ) -> None:
        new, old = map(tournament.store.player_for, tournament.config.bots)
        super().__init__(new, old, tournament.config.games, test)
        self._show = show
        self._adjusted = tournament.config.luck == "adjusted"

    def wanted(self, results: Results, caught_up: bool) -> Wanted:
        wanted = super().wanted(results, caught_up)
        if self.test:
            low, high = self.test.bounds
            llr = f"LLR {self.test.llr(self.evidence):+.2f} of {low:.1f}…{high:.1f}"
            self._show(f"{percent(self.evidence.score)}%{' adjusted' * self._adjusted}, {llr}")
        return wanted

    @property
    def sentence(self) -> str:
        new, old, games = self.new.name, self.old.name, count(self.games, "game")
        if self.verdict is Verdict.NO_DIFFERENCE:
            return f"There is no difference between {new} and {old}: they split every pair."
        if self.verdict is Verdict.UNDECIDED:
            return f"It is undecided after {games} whether {new} is better than {old}."
        if self.verdict is Verdict.BETTER:
            return f"{new} is better than {old}."
        worse = self.evidence.interval()[1] < 0.5
        margin = f" by {self.test.elo1:g} Elo or more" if self.test and self.test.elo1 > 0 else ""
        return f"{new} is not better than {old}{': it is worse' if worse else margin}."

    def as_json(self) -> dict[str, Any]:
        def elo(score: float) -> float | None:
            return elo_of(score) if 0 < score < 1 else None

        pairs, evidence, differed = self.pairs, self.evidence, self.pairs.won or self.pairs.lost
        saving = pairs.variance / evidence.variance if self._adjusted else 1
        unpaired = round(self.games * pairs.unpaired_cost() * saving) if differed else None
        facts: dict[str, Any] = {
            "new": self.new.name,
            "old": self.old.name,
            "verdict": self.verdict,
            "sentence": self.sentence,
            "games": self.games,
            "pairs": pairs._asdict(),
            "win_rate": evidence.score,
            "win_rate_interval": evidence.interval(),
            "elo": elo(evidence.score),
            "elo_interval": [*map(elo, evidence.interval())],
            "unpaired_games": unpaired,
            "test": self.test and asdict(self.test) | {"llr": self.test.llr(evidence)},
        }
        if self._adjusted:
            facts["luck"], facts["raw_win_rate"] = "adjusted", pairs.score
            facts["raw_win_rate_interval"] = pairs.interval()
            facts["raw_games"] = round(self.games * saving) if differed else None
        return facts

    def render(self, form: str) -> str:
        facts, pairs = self.as_json(), self.pairs
        if form == "json":
            return json.dumps(facts, indent=2)
        low, high = map(elo_of, self.evidence.interval())
        margin = f" ± {(high - low) / 2:.1f}" if math.isfinite(high - low) else ""
        elo = f"{elo_of(self.evidence.score):+.1f}{margin} (95%: {low:+.1f} to {high:+.1f})"
        adjusted = ", adjusted for luck" * self._adjusted
        lines = [
            printable(self.sentence),
            f"  Win rate  {_rate(self.evidence)}{adjusted}",
            f"  Elo       {elo}{adjusted}",
            *[f"  Real wins {_rate(pairs)}"] * self._adjusted,
            f"  Pairs     {pairs.won:,} won, {pairs.lost:,} lost, {pairs.split:,} split"
            f" ({count(self.games, 'game')})",
        ]
        others = {"raw_games": "The real wins alone", "unpaired_games": "Unpaired deals"}
        for key, other in others.items():
            if facts.get(key) is not None:
                saved = facts[key] - self.games
                more = f"about {count(saved, 'more game')}" if saved > 0 else "no more games"
                lines.append(f"  {other} would have needed {more}, for an interval this narrow.")
        return "\n".join(lines)


def _rate(evidence: Evidence) -> str:
    return f"{percent(evidence.score)}% (95%: {percent_span(evidence.interval())})"
