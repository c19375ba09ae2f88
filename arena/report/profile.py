"""One bot's profile: whom it beats, how it plays, how fast, and how it fails."""

import json
from dataclasses import asdict, dataclass

from arena.game.match.clock import Clock
from arena.game.match.habits import Habits
from arena.game.match.pairing import Player
from arena.report.ranking import Versus, head_to_head
from arena.report.tables import TextTable, markdown, percent, spreadsheet
from arena.text import duration, printable
from arena.tournament.results.standings import Standings
from arena.tournament.results.store import FaultCount, Results, Store

_LABELS = {
    "stand_rate": "Stands on the cards dealt",
    "stand_success": "Wins the tricks after standing",
    "refuse_rate": "Refuses the first proposal",
    "refuse_success": "Wins the tricks after refusing",
    "vole_rate": "Hands won with a vole",
    "points_as_dealer": "Points a hand as dealer",
    "points_as_elder": "Points a hand as elder",
    "move_median": "Median move",
    "move_p99": "99th percentile move",
    "move_worst": "Worst move",
}


@dataclass(frozen=True)
class Profile:
    bot: str
    opponents: dict[str, Versus]
    figures: dict[str, float | None]  # with the keys of _LABELS; times are in seconds
    faults: dict[str, int]

    def lines(self) -> list[tuple[str, str]]:
        faults = ", ".join(f"{games:,} {kind}" for kind, games in self.faults.items())
        shown = [(_LABELS[key], _shown(key, value)) for key, value in self.figures.items()]
        return [*shown, ("Faults", faults or "none")]


def _shown(key: str, value: float | None) -> str:
    if value is None:
        return "–"
    if key.startswith("move"):
        return duration(value)
    return f"{value:.2f}" if key.startswith("points") else f"{percent(value)}%"


def profiles(store: Store, standings: Standings, outcomes: Results) -> dict[str, Profile]:
    habits = store.habits(store.field)
    faults = store.faults(store.field)
    players = {player.name: player for player in store.field}

    def profile(player: Player, opponents: dict[str, Versus]) -> Profile:
        return profile_of(player.name, opponents, habits[player], store.clock(player), faults)

    met = head_to_head(standings, outcomes)
    return {bot: profile(players[bot], opponents) for bot, opponents in met.items()}


def profile_of(
    bot: str, opponents: dict[str, Versus], seen: Habits, clock: Clock, faults: list[FaultCount]
) -> Profile:
    def share(part: str, *whole: str) -> float | None:
        total = sum(seen[key] for key in whole)
        return seen[part] / total if total else None

    figures = {
        "stand_rate": share("stood", "could_stand"),
        "stand_success": share("stood_won", "stood_won", "stood_lost"),
        "refuse_rate": share("refused", "could_refuse"),
        "refuse_success": share("refused_won", "refused_won", "refused_lost"),
        "vole_rate": share("voles", "dealer_hands", "elder_hands"),
        "points_as_dealer": share("dealer_points", "dealer_hands"),
        "points_as_elder": share("elder_points", "elder_hands"),
        "move_median": clock.percentile(0.5),
        "move_p99": clock.percentile(0.99),
        "move_worst": clock.worst or None,
    }
    return Profile(bot, opponents, figures, {f.kind: f.games for f in faults if f.bot == bot})


def render_profile(profile: Profile, form: str) -> str:
    met = profile.opponents
    if form == "json":
        opponents = {name: versus.as_json() for name, versus in met.items()}
        return json.dumps(asdict(profile) | {"opponents": opponents}, indent=2)
    if form == "csv":
        rows: list[tuple[object, ...]] = [
            (key, "", value) for key, value in profile.figures.items()
        ]
        rows += [("faults", kind, games) for kind, games in profile.faults.items()]
        rows += [(key, name, n) for name, v in met.items() for key, n in v.as_json().items()]
        return spreadsheet([("figure", "of", "value"), *rows])
    adjusted = any(versus.adjusted is not None for versus in met.values())
    results = [
        (name, str(v.games), str(v.wins), percent(v.rate), *[percent(v.adjusted)] * adjusted)
        for name, v in met.items()
    ]
    tables = (
        TextTable(["Opponent", "Games", "Wins", "Win %", *["Adj %"] * adjusted], results),
        TextTable(["Habit", "Figure"], profile.lines()),
    )
    if form == "markdown":
        return "\n\n".join([f"## {markdown(profile.bot)}", *(t.markdown() for t in tables)])
    return "\n\n".join([printable(profile.bot), *(table.text() for table in tables)])
