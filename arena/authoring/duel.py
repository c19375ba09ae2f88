"""Two bots play mirrored pairs until it is clear whether the new one is better."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from arena.config.load import Config
from arena.engine.rules import Rules
from arena.hosting.entry import Limits
from arena.match.pairing import Pairing
from arena.report.tables import percent, percent_span
from arena.stats.sprt import Pairs, Test, elo_of, fixed_verdict
from arena.stats.tally import FIRST_WON, SECOND_WON
from arena.text import count, file_name, printable
from arena.tournament.runner import Run


def default_folder(config: Config) -> Path:
    """Other settings get another folder, so that a change of flags is never refused."""
    settings, usual = (config.rules, config.limits, config.seed), (Rules(), Limits(), None)
    suffix = "" if settings == usual else "-" + sha256(repr(settings).encode()).hexdigest()[:4]
    return Path("results", file_name(config.name) + suffix)


@dataclass
class Duel:
    new: str
    old: str
    test: Test | None  # None for a fixed number of games
    max_games: int
    pairs: Pairs = Pairs()  # noqa: RUF009 (it is immutable)

    @property
    def verdict(self) -> str:
        if self.test:
            return self.test.verdict(self.pairs)
        return fixed_verdict(self.pairs) if self.games == self.max_games else "undecided"

    @property
    def games(self) -> int:
        return 2 * sum(self.pairs)

    def play(self, run: Run, show: Callable[[str], None]) -> None:
        def enough() -> bool:
            self.count(run.outcomes.get(Pairing(*sorted((self.new, self.old))), b""))
            if self.test:
                low, high = self.test.bounds
                evidence = f"LLR {self.test.llr(self.pairs):+.2f} of {low:.1f}…{high:.1f}"
                show(f"{percent(self.pairs.score)}%, {evidence}")
            return self.verdict != "undecided" or self.games == self.max_games

        run.play(enough)

    def count(self, outcomes: bytes | bytearray) -> None:
        """In schedule order and one pair at a time, so that the workers cannot sway the verdict."""
        mine = FIRST_WON if self.new < self.old else SECOND_WON
        while self.verdict == "undecided" and self.games < self.max_games:
            pair = outcomes[self.games : self.games + 2]
            if len(pair) < 2 or not all(pair):
                return
            (won, lost, split), wins = self.pairs, pair.count(mine)
            self.pairs = Pairs(won + (wins == 2), lost + (wins == 0), split + (wins == 1))

    @property
    def sentence(self) -> str:
        new, old, games = self.new, self.old, count(self.games, "game")
        if self.verdict == "no difference":
            return f"There is no difference between {new} and {old}: they split every pair."
        if self.verdict == "undecided":
            return f"It is undecided after {games} whether {new} is better than {old}."
        if self.verdict == "better":
            return f"{new} is better than {old}."
        worse = self.pairs.interval()[1] < 0.5
        margin = f" by {self.test.elo1:g} Elo or more" if self.test and self.test.elo1 > 0 else ""
        return f"{new} is not better than {old}{': it is worse' if worse else margin}."

    def as_json(self) -> dict[str, Any]:
        def elo(score: float) -> float | None:
            return elo_of(score) if 0 < score < 1 else None

        pairs, differed = self.pairs, self.pairs.won or self.pairs.lost
        return {
            "new": self.new,
            "old": self.old,
            "verdict": self.verdict,
            "sentence": self.sentence,
            "games": self.games,
            "pairs": pairs._asdict(),
            "win_rate": pairs.score,
            "win_rate_interval": pairs.interval(),
            "elo": elo(pairs.score),
            "elo_interval": [*map(elo, pairs.interval())],
            "unpaired_games": round(self.games * pairs.unpaired_cost()) if differed else None,
            "test": self.test and asdict(self.test) | {"llr": self.test.llr(pairs)},
        }

    def render(self, form: str) -> str:
        facts, pairs = self.as_json(), self.pairs
        if form == "json":
            return json.dumps(facts, indent=2)
        low, high = map(elo_of, pairs.interval())
        margin = f" ± {(high - low) / 2:.1f}" if math.isfinite(high - low) else ""
        lines = [
            printable(self.sentence),
            f"  Win rate  {percent(pairs.score)}% (95%: {percent_span(pairs.interval())})",
            f"  Elo       {elo_of(pairs.score):+.1f}{margin} (95%: {low:+.1f} to {high:+.1f})",
            f"  Pairs     {pairs.won:,} won, {pairs.lost:,} lost, {pairs.split:,} split"
            f" ({count(self.games, 'game')})",
        ]
        if facts["unpaired_games"] is not None:
            saved = facts["unpaired_games"] - self.games
            more = f"about {count(saved, 'more game')}" if saved > 0 else "no more games"
            lines.append(f"  Unpaired deals would have needed {more}.")
        return "\n".join(lines)
