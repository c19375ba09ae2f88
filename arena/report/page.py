"""The HTML report: one file, with no outside requests."""

import json
from collections.abc import Container
from dataclasses import asdict, dataclass
from functools import cache
from hashlib import sha256
from itertools import groupby, product
from urllib.parse import urlencode

import numpy as np
from numpy.typing import NDArray

from arena.game.match.pairing import parse_game_id
from arena.game.match.records import Record
from arena.report.choice import chosen_games
from arena.report.frames import GameData, game_data, mirror_of
from arena.report.profile import profiles
from arena.report.ranking import verdict
from arena.report.web import templates
from arena.tournament.results.logs import read_bot_log
from arena.tournament.results.standings import Standings, rated_online, tally_of
from arena.tournament.results.store import Results, Store
from arena.tournament.stats.ratings import converged

POINTS = 12
LABELLED = 8


@dataclass(frozen=True)
class Line:
    bot: str
    points: str
    style: int | None  # its number in the legend, if it is there


@dataclass(frozen=True)
class Chart:
    lines: list[Line]
    x_ticks: list[tuple[float, int]]  # a place, and its value
    y_ticks: list[tuple[float, float]]


def rating_chart(
    store: Store, standings: Standings, results: Results, most: int, owner: str = ""
) -> Chart | None:
    """Each point rates the first so many pairs of every pairing. The owner's line is labelled."""
    field = store.field
    online = store.settings.ranking == "online"
    names = [player.name for player in field]
    pairs = max(map(len, results.values()), default=0) // 2
    if pairs < 2:
        return None
    totals = []
    history = []
    for cut in np.unique(np.ceil(np.linspace(0, 1, POINTS + 1)[1:] ** 1.5 * pairs)).astype(int):
        early = {two: games.until(cut) for two, games in results.items()}
        tally = tally_of(field, early)
        totals.append(int(tally.wins.sum()))
        history.append((rated_online(field, early) if online else converged(tally)).rating)
    drawn = [row.bot for n, row in enumerate(standings.ranking) if n < most or row.bot == owner]
    labelled = sorted(drawn, key=lambda bot: bot != owner)[:LABELLED]
    ratings = np.array(history)[:, [names.index(bot) for bot in drawn]]

    ticks = _round_ticks(ratings.min(), ratings.max())
    xs = 100 * np.array(totals) / max(totals[-1], 1)
    ys = np.interp(ratings, ticks[[0, -1]], [100, 0])
    lines = [
        Line(
            bot,
            " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, column, strict=True)),
            labelled.index(bot) + 1 if bot in labelled else None,
        )
        for bot, column in zip(drawn, ys.T, strict=True)
    ]
    x_ticks = [(share * 100, round(share * totals[-1])) for share in (0, 0.5, 1)]
    return Chart(
        lines,
        x_ticks,
        list(zip(np.linspace(100, 0, len(ticks)).tolist(), ticks.tolist(), strict=True)),
    )


def _round_ticks(low: float, high: float) -> NDArray[np.float64]:
    step = next(step for step in (0.2, 0.5, 1, 2, 5, 10, 20, np.inf) if (high - low) / step <= 6)
    return (np.arange(np.floor(low / step), np.floor(high / step) + 2) * step).round(1)


MAX_DETAILED = 100  # bots in the heat map, the chart and the profiles
MAX_BYTES = 5_000_000
_LOG_ENDS = 100_000  # letters from each end of an owner's log


class PageLinks:
    """Links to what the page holds. A bot's key is short, and outlasts a change of its rank."""

    def __init__(self, profiled: Container[str], games: list[GameData]) -> None:
        self._profiled = profiled
        self._games = {game["id"] for game in games}
        self._lists: set[tuple[str, str, str]] = set()
        for game in games:
            winner = game["bots"][game["winner"]]
            loser = game["bots"][1 - game["winner"]]
            self._add_lists(winner, loser, "won")
            self._add_lists(loser, winner, "lost")
            if game["fault"]:
                self._add_lists(loser, winner, "forfeited")

    def _add_lists(self, bot: str, opponent: str, result: str) -> None:
        """Note every filter that finds such a game."""
        self._lists.update(product([bot], ["", opponent], ["", result]))

    @staticmethod
    @cache
    def key(name: str) -> str:
        return sha256(name.encode(errors="replace")).hexdigest()[:8]

    def bot(self, name: str) -> str | None:
        return f"#bot-{self.key(name)}" if name in self._profiled else None

    def games(self, bot: str, opponent: str = "", result: str = "") -> str | None:
        if (bot, opponent, result) not in self._lists:
            return None
        fields = {"bot": self.key(bot)}
        if opponent:
            fields["opponent"] = self.key(opponent)
        if result:
            fields["result"] = result
        return f"#{urlencode(fields)}"

    def game(self, game_id: str) -> str | None:
        return f"#game={game_id}" if game_id in self._games else None


def report_page(
    store: Store,
    standings: Standings,
    results: Results,
    seed: bool = False,
    logs: bool = False,
    owner: str = "",
) -> str:
    """The public page, unless more is asked for.

    The seed gives away every deck. What a bot wrote, in a log, an error or an illegal move, may
    hold its cards or its code: `logs` shows that of all bots, and `owner` that of one.
    """
    ranked = [row.bot for row in standings.ranking]
    words_of = {*ranked, *store.settings.left_out} if logs else {owner}
    faults = store.faults(store.field)
    every_profile = profiles(store, standings, results)
    detailed = {bot: every_profile[bot] for bot in ranked[:MAX_DETAILED]}
    values = {
        "title": standings.name,
        "standings": standings,
        "verdict": verdict(standings),
        "profiles": detailed,
        "chart": rating_chart(store, standings, results, MAX_DETAILED, owner),
        "faults": {bot: list(kinds) for bot, kinds in groupby(faults, lambda fault: fault.bot)},
        "options": {
            player.name: json.dumps(store.entries[player].options, ensure_ascii=False)
            for player in store.field
            if store.entries[player].options
        },
        "settings": asdict(store.settings),
        "show_seed": seed,
        "words_of": words_of,
        "owner": owner,
        "own_profile": every_profile.get(owner),
        "own_log": _log(store, owner) if owner else "",
    }
    chosen = chosen_games(store, standings, results, faults, owner)
    records = (store.record(*game) for game in chosen)
    luck = standings.adjusted
    games = [game_data(one, mirror_of(store, one), words_of, luck) for one in records if one]
    template = templates().get_template("report.html")
    place = {bot: number for number, bot in enumerate(ranked)} | {owner: -1}

    def list_order(game: GameData) -> tuple[object, ...]:
        return sorted(place[bot] for bot in game["bots"]), parse_game_id(game["id"])

    while True:
        listed = sorted(games, key=list_order)
        page = template.render(values, games=listed, links=PageLinks(detailed, games))
        if len(page.encode(errors="replace")) <= MAX_BYTES or not games:
            return page
        games = games[: len(games) * 4 // 5]


def replay_page(store: Store, record: Record) -> str:
    """A page with one game and its mirror. It is private, and so has the words of a fault."""
    mirror = mirror_of(store, record)
    games = [game_data(record, mirror, record.bots)]
    if mirror:
        games.append(game_data(mirror, record, record.bots))
    return templates().get_template("replay.html").render(title=store.settings.name, games=games)


def _log(store: Store, bot: str) -> str:
    log = read_bot_log(store.folder, store.stored_name(bot))
    if len(log) <= 2 * _LOG_ENDS:
        return log
    return f"{log[:_LOG_ENDS]}\n[The middle of the log is left out.]\n{log[-_LOG_ENDS:]}"
