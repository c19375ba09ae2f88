"""Which games a page holds. There may be a million, and there is room for about a thousand."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, product, zip_longest
from typing import NamedTuple

from arena.match.pairing import Pairing, parse_game_id
from arena.match.played import FaultKind
from arena.results.standings import Standings
from arena.results.store import FaultCount, Results, Store

MIN_PAIRS = 40  # a small field shows several pairs of each pairing
MAX_PAIRS = 500
MAX_FORFEITS = 200  # of an owner's, beyond one of each kind


class Game(NamedTuple):
    pairing: Pairing
    number: int

    @property
    def mirror(self) -> "Game":
        return Game(self.pairing, self.number ^ 1)


def chosen_games(
    store: Store, standings: Standings, results: Results, faults: list[FaultCount], owner: str
) -> list[Game]:
    """The most wanted first, so that a page which is too large can drop the last."""
    rank = {row.bot: row.rank for row in standings.ranking}
    close_first = sorted(results, key=lambda two: _distance(two, rank))
    needed = [*_won_and_lost(store, close_first, results), *_examples(faults, results)]
    if not owner:
        more = _pairs(close_first, results, min(max(len(results), MIN_PAIRS), MAX_PAIRS))
    else:
        needed.sort(key=lambda game: owner not in game.pairing.names)
        own = [two for two in close_first if owner in two.names]
        needed += islice(_forfeits(store, own, owner), MAX_FORFEITS)
        more = _pairs(own, results, MAX_PAIRS)
    games = dict.fromkeys(chain(needed, (game.mirror for game in needed), more))
    return [game for game in games if results[game.pairing].played(game.number, game.number + 1)]


def _distance(pairing: Pairing, rank: dict[str, int]) -> tuple[int, int, Pairing]:
    better, worse = sorted(rank[name] for name in pairing.names)
    return worse - better, better, pairing


def _won_and_lost(store: Store, pairings: list[Pairing], results: Results) -> Iterator[Game]:
    """A win and a loss of every bot that has any: a forfeit only if none was played to its end."""
    shown: set[tuple[str, bool]] = set()
    for any_will_do, pairing in product((False, True), pairings):
        first, second = pairing.names
        for side, wins in enumerate(results[pairing].wins):
            shows = {(first, side == 0), (second, side == 1)}
            if not wins or shows <= shown:
                continue
            unfit = () if any_will_do else store.forfeits(pairing)
            fit = (n for n, won in results[pairing].winners() if won == side and n not in unfit)
            for number in islice(fit, 1):
                shown |= shows
                yield Game(pairing, number)


def _examples(faults: list[FaultCount], results: Results) -> Iterator[Game]:
    by_code = {pairing.code: pairing for pairing in results}
    for code, number in filter(None, (parse_game_id(found.example) for found in faults)):
        if code in by_code:  # on a ladder, the opponent may have retired
            yield Game(by_code[code], number)


def _forfeits(store: Store, pairings: list[Pairing], bot: str) -> Iterator[Game]:
    for record in chain.from_iterable(map(store.records, pairings)):
        forfeit = record.played.forfeit
        if forfeit and forfeit.kind is not FaultKind.SKIPPED and record.bots[forfeit.seat] == bot:
            yield Game(record.pairing, record.played.number)


def _pairs(pairings: list[Pairing], results: Results, most: int) -> Iterable[Game]:
    """A pair of each pairing in turn, and first those that one bot won from both seats."""

    def by_interest(pairing: Pairing) -> list[Game]:
        games = results[pairing]
        pairs = range(min((len(games) + 1) // 2, most))
        return [Game(pairing, 2 * n) for n in sorted(pairs, key=lambda n: games.pair(n).split)]

    in_turn = chain.from_iterable(zip_longest(*map(by_interest, pairings[:most])))
    return (game for one in islice(filter(None, in_turn), most) for game in (one, one.mirror))
