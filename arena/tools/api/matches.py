"""`arena.play`: mirrored pairs between two bots, refereed in this process."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from operator import index
from typing import SupportsIndex

from arena.errors import ConfigError
from arena.game.engine.rules import AnyRules, Rules
from arena.game.match import driver
from arena.game.match.deals import DealSource
from arena.game.match.pairing import Pairing, Player, by_seat
from arena.game.match.records import Record
from arena.game.match.table import Table
from arena.report import tables
from arena.tools.api import notebook
from arena.tools.api.loading import read_rules
from arena.tools.api.players import AnyBot, Contestant, contestant, faults_as_errors
from arena.tournament.config.read import MAX_GAMES
from arena.tournament.stats.outcomes import Outcomes

_AT_ONCE = 100  # pairs between stateless bots, whose `act_many` then gets large batches


class Match:
    """The games between two bots. Every figure is that of the first in `names`."""

    def __init__(self, names: tuple[str, str], seed: str, records: Sequence[Record]) -> None:
        self.names = names
        self.seed = seed
        self._records = records
        pairs = Outcomes((r.played.number, r.played.winner) for r in records).pairs
        self._pairs = pairs if names[0] < names[1] else pairs.reversed()
        self.games = len(records)
        self.wins = 2 * self._pairs.won + self._pairs.split
        self.win_rate = self._pairs.score
        self.win_rate_interval = self._pairs.interval()  # 95%

    def __repr__(self) -> str:
        return (
            f"<Match: {self.names[0]} won {tables.percent(self.win_rate)}% "
            f"(95%: {tables.percent_span(self.win_rate_interval)}) "
            f"of {self.games:,} games against {self.names[1]}>"
        )

    def _repr_html_(self) -> str:
        rows = [
            [
                name,
                f"{self.games:,}",
                tables.percent(its.score),
                tables.percent_span(its.interval()),
            ]
            for name, its in zip(self.names, (self._pairs, self._pairs.reversed()), strict=True)
        ]
        return notebook.html_table(tables.TextTable(["Bot", "Games", "Win %", "95% range"], rows))

    @cached_property
    def records(self) -> list[notebook.GameRecord]:
        """The games, as `arena export` prints them."""
        records = self._records
        return [
            notebook.GameRecord(record, mirror=records[number ^ 1])
            for number, record in enumerate(records)
        ]


def play(
    first: AnyBot,
    second: AnyBot,
    games: SupportsIndex,
    seed: SupportsIndex | str | None,
    rules: AnyRules,
    names: Sequence[str] | None,
) -> Match:
    if not 1 <= index(games) <= MAX_GAMES:
        raise ConfigError(f"games: {games} is not a whole number from 1 to {MAX_GAMES:,}.")
    deal_source = DealSource(secrets.token_hex(16) if seed is None else str(seed))
    rules = read_rules(rules)
    with closing(contestant(first, rules)) as one, closing(contestant(second, rules)) as other:
        both = _names(names, one, other)
        bots = dict(zip(map(Player, both), (one, other), strict=True))
        pairs = (index(games) + 1) // 2
        return Match(both, deal_source.seed, list(_play_pairs(bots, pairs, rules, deal_source)))


def _names(given: Sequence[str] | None, one: Contestant, other: Contestant) -> tuple[str, str]:
    if given is None:
        if other.name == one.name:
            return one.name, f"{other.name}-2"
        return one.name, other.name
    if isinstance(given, str) or not len(given) == len(set(given)) == 2:
        raise ConfigError(f"names: {given!r} is not two different names.")
    return given[0], given[1]


def _play_pairs(
    bots: dict[Player, Contestant], pairs: int, rules: Rules, deal_source: DealSource
) -> Iterator[Record]:
    pairing = Pairing.of(*bots)
    at_once = _AT_ONCE if all(bot.stateless for bot in bots.values()) else 1
    for start in range(0, pairs, at_once):
        numbers = range(start, min(start + at_once, pairs))
        deals = [deal_source.deals(pairing, pair) for pair in numbers]
        by_parity = []  # the tables of these pairs' even games, and those of their odd games
        for parity in 0, 1:
            seated = pairing.seated(parity)
            tags = deal_source.tags(by_seat(pairing.names, parity))
            games = [Table(rules, pair_deals, tags) for pair_deals in deals]
            _play_out(games, [bots[player] for player in seated])
            by_parity.append(games)
        for pair, *both in zip(numbers, *by_parity, strict=True):
            for number, table in enumerate(both, 2 * pair):
                yield Record(pairing, table.played(number), rules, deal_source)


def _play_out(games: Sequence[Table], seated: Sequence[Contestant]) -> None:
    with faults_as_errors():
        seats = [bot.seat(number) for number, bot in enumerate(seated)]
        if len(games) == 1:
            driver.play(games[0], seats)
        else:
            driver.play_together(games, seats)
