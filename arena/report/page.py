"""The HTML report: one file, with no outside requests."""

import json
from collections.abc import Container
from dataclasses import asdict
from functools import cache
from hashlib import sha256
from itertools import groupby, product
from urllib.parse import urlencode

from arena.game.match.pairing import parse_game_id
from arena.game.match.records import Record
from arena.report.chart import rating_chart
from arena.report.choice import chosen_games
from arena.report.frames import GameData, game_data, mirror_of
from arena.report.profile import profiles
from arena.report.ranking import verdict
from arena.report.web import templates
from arena.tournament.results.logs import read_bot_log
from arena.tournament.results.standings import Standings
from arena.tournament.results.store import Results, Store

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
