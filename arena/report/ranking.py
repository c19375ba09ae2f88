"""The ranking, the sentences under it, and the head-to-head table."""

import json
import shlex
import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from arena.game.match.played import FaultKind
from arena.players.hosting.diagnosis import place_of_timeout
from arena.report.tables import WIDTH, TextTable, markdown, percent, percent_span, span, spreadsheet
from arena.text import count, duration, printable
from arena.tournament.results.logs import bot_log, read_bot_log
from arena.tournament.results.standings import Standings
from arena.tournament.results.store import FaultCount, Results, Store
from arena.tournament.stats.adjusted import AdjustedOutcomes

ADJUSTED = (
    "Adj % is the win rate with the luck of the cards taken out. Ratings and ranges go by it, "
    "and Win % counts the real wins."
)


class Versus(NamedTuple):
    wins: int
    games: int
    adjusted: float | None = None  # the win rate without the luck

    @property
    def rate(self) -> float:
        return self.wins / self.games

    def as_json(self) -> dict[str, float]:
        adjusted = {} if self.adjusted is None else {"adjusted_win_rate": self.adjusted}
        return {"wins": self.wins, "games": self.games, **adjusted}


def head_to_head(standings: Standings, results: Results) -> dict[str, dict[str, Versus]]:
    """Each bot's results against each opponent that it has met, both in the order of rank."""
    met = {}
    for pairing, games in results.items():
        first, second = pairing.names
        won, lost = games.wins
        rate = games.adjusted_rate if isinstance(games, AdjustedOutcomes) else None
        met[first, second] = Versus(won, won + lost, rate)
        met[second, first] = Versus(lost, won + lost, None if rate is None else 1 - rate)
    names = [row.bot for row in standings.ranking]
    return {
        bot: {other: met[bot, other] for other in names if (bot, other) in met} for bot in names
    }


def render_ranking(
    standings: Standings, form: str, elo: bool = False, with_left_out: bool = False
) -> str:
    """The ranking as text. `with_left_out` is for CSV: other forms list those bots after it."""
    if form == "json":
        return json.dumps(standings.as_json(), indent=2)
    if form == "csv":
        return spreadsheet(ranking_cells(standings, elo, with_left_out))
    table = ranking_table(standings, elo)
    words = " ".join([verdict(standings), *[ADJUSTED] * standings.adjusted])
    if form == "table":
        return f"{table.text()}\n\n{textwrap.fill(printable(words), WIDTH)}"
    notes = [f"Left out: {out.bot}: {out.reason}" for out in standings.left_out]
    return "\n\n".join([table.markdown(), *map(markdown, [words, *notes])])


def ranking_table(standings: Standings, elo: bool) -> TextTable:
    headers = ["Rank", "Range", "Bot", "Rating", "μ", "σ", *["Elo"] * elo]
    rows = [
        [
            *(str(row.rank), span(*row.rank_range), row.bot),
            *(f"{figure:.2f}" for figure in (row.rating, row.mu, row.sigma)),
            *[f"{round(row.elo):+d}"] * elo,
            *(str(row.games), percent(row.raw_win_rate)),
            *[percent(row.win_rate)] * standings.adjusted,
            percent_span(row.win_rate_interval),
            *(str(row.faults), duration(row.move_seconds) if row.move_seconds else "–"),
        ]
        for row in standings.ranking
    ]
    headers += ["Games", "Win %", *["Adj %"] * standings.adjusted, "95% range", "Faults", "Move"]
    return TextTable(headers, rows, words=[2])


def ranking_cells(standings: Standings, elo: bool, with_left_out: bool) -> list[list[Any]]:
    """The headings and the rows of the ranking as a spreadsheet."""
    plain = "rank bot rating mu sigma games wins faults win_rate move_seconds"
    if elo:
        plain += " elo"
    if standings.adjusted:
        plain += " luck raw_win_rate"
    rows = [
        [*(getattr(row, key) for key in plain.split()), *row.win_rate_interval, *row.rank_range]
        for row in standings.ranking
    ]
    headers = [*plain.split(), "win_rate_low", "win_rate_high", "rank_best", "rank_worst"]
    if with_left_out:
        headers.append("reason")
        rows = [[*row, None] for row in rows]
        for out in standings.left_out:
            known = {"bot": out.bot, "games": 0, "wins": 0, "reason": out.reason}
            rows.append([known.get(header) for header in headers])
    return [headers, *rows]


def missing_rows(standings: Standings) -> str:
    """A warning to go with a CSV, which has no room for one."""
    return (
        f"The CSV has no row for {count(len(standings.left_out), 'bot')} left out. "
        "Add --with-left-out for a row for every entrant, with the reason."
    )


def verdict(standings: Standings) -> str:
    """Whether first place is settled, in one sentence."""
    if not standings.games:
        return "No games have been played yet."
    if standings.unfinished:
        return "This tournament is unfinished, so its bots have not all had the same games."
    leader = standings.ranking[0].bot
    more = standings.games_to_settle
    if standings.settled:
        return f"First place is settled: {leader} is the best of this field, with 95% confidence."
    if more is None:
        return "First place is not settled, and no lead is clear enough to say when it would be."
    roughly = count(max(int(float(f"{more:.2g}")), 2), "more game")
    return f"First place is not settled: if {leader} keeps its lead, that takes about {roughly}."


def trouble(store: Store, standings: Standings) -> Iterator[str]:
    """A line for each bot that faulted or was left out, and where to look."""
    for bot, group in groupby(store.faults(store.field), key=lambda found: found.bot):
        faults = list(group)
        main = main_fault(faults)
        kinds = ", ".join(f"{found.games:,} {found.kind}" for found in faults)
        games = count(sum(found.games for found in faults), "game")
        yield f"{bot} forfeited {games} ({kinds}): {main.detail}"
        if main.kind is FaultKind.TIMEOUT:
            yield from _place_line(store, bot)
            yield "  If it loads anything, that belongs in __init__, or before `ready`."
        yield f"  To ask it again: arena debug {shlex.quote(str(store.folder))} {main.example}"
        yield from _log_line(store, bot)
    for out in standings.left_out:
        yield f"{out.bot} was left out: {out.reason}"
        yield from _log_line(store, out.bot)


def main_fault(faults: list[FaultCount]) -> FaultCount:
    return max(faults, key=lambda found: (found.kind is not FaultKind.SKIPPED, found.games))


def _place_line(store: Store, bot: str) -> list[str]:
    place = place_of_timeout(read_bot_log(store.folder, store.stored_name(bot)))
    return [f"  It was at {place}."] if place else []


def _log_line(store: Store, bot: str) -> list[str]:
    log = bot_log(store.folder, store.stored_name(bot))
    return [f"  Its log: {log}"] if log.exists() else []


def render_cross(standings: Standings, results: Results, form: str) -> str:
    met = head_to_head(standings, results)
    if form == "json":
        cross = {bot: {name: v.as_json() for name, v in row.items()} for bot, row in met.items()}
        return json.dumps(standings.as_json() | {"cross": cross}, indent=2)
    real = {
        bot: [row[name].rate if name in row else None for name in met] for bot, row in met.items()
    }
    adjusted_columns = list(met) if standings.adjusted else []
    adjusted = {
        bot: [row[name].adjusted if name in row else None for name in adjusted_columns]
        for bot, row in met.items()
    }
    if form == "csv":
        headers = ["bot", *met, *(f"{name} (adjusted)" for name in adjusted_columns)]
        return spreadsheet([headers, *([bot, *real[bot], *adjusted[bot]] for bot in met)])
    rate = "real win %" if standings.adjusted else "win %"
    caption = f"Each row's {rate} against the bot with the column's number."
    parts = [*_cross_tables(real, form), caption]
    if standings.adjusted:
        parts += [*_cross_tables(adjusted, form), "The same, with the luck of the cards taken out."]
    return "\n\n".join(parts)


def _cross_tables(rates: dict[str, list[float | None]], form: str) -> Iterator[str]:
    numbers = [str(n + 1) for n in range(len(rates))]
    at_once = 8 if form == "table" else len(rates) or 1
    for start in range(0, len(rates), at_once):
        rows = [
            [number, bot, *map(percent, row[start : start + at_once])]
            for number, (bot, row) in zip(numbers, rates.items(), strict=True)
        ]
        table = TextTable(["#", "Bot", *numbers[start : start + at_once]], rows, words=[1])
        yield table.text() if form == "table" else table.markdown()
