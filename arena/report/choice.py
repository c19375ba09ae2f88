"""Which games a page holds. There may be a million, and there is room for about a thousand."""

from collections.abc import Iterator
from itertools import chain, islice, product, zip_longest
from typing import NamedTuple

from arena.game.match.pairing import Pairing, parse_game_id
from arena.game.match.played import FaultKind
from arena.tournament.results.standings import Standings
from arena.tournament.results.store import FaultCount, Results, Store

MIN_PAIRS = 40  # a small field shows several pairs of each pairing
MAX_PAIRS = 500
MAX_FORFEITS = 200  # of an owner's, beyond one of each kind


class GameKey(NamedTuple):
    """What a stored game is looked up by."""

    pairing: Pairing
    number: int

    @property
    def mirror(self) -> "GameKey":
        return GameKey(self.pairing, self.number ^ 1)


def chosen_games(
    store: Store, standings: Standings, results: Results, faults: list[FaultCount], owner: str
) -> list[GameKey]:
    """The games for a page, most wanted first, so that one which is too large can drop the last."""
    ranks = {row.bot: row.rank for row in standings.ranking}
    closest_first = sorted(results, key=lambda pairing: _rank_distance(pairing, ranks))
    needed = [*_wins_and_losses(store, closest_first, results), *_fault_examples(faults, results)]
    if owner:
        needed.sort(key=lambda game: owner not in game.pairing.names)
        own_pairings = [pairing for pairing in closest_first if owner in pairing.names]
        needed += islice(_forfeits(store, own_pairings, owner), MAX_FORFEITS)
        extra = _pairs(own_pairings, results, MAX_PAIRS)
    else:
        extra = _pairs(closest_first, results, min(max(len(results), MIN_PAIRS), MAX_PAIRS))
    games = dict.fromkeys(chain(needed, (game.mirror for game in needed), extra))
    return [game for game in games if results[game.pairing].played(game.number, game.number + 1)]


def _rank_distance(pairing: Pairing, ranks: dict[str, int]) -> tuple[int, int, Pairing]:
    better, worse = sorted(ranks[name] for name in pairing.names)
    return worse - better, better, pairing


def _wins_and_losses(store: Store, pairings: list[Pairing], results: Results) -> Iterator[GameKey]:
    """A win and a loss of every bot that has any: a forfeit only if none was played to its end."""
    covered: set[tuple[str, bool]] = set()  # a bot, and whether it won
    for allow_forfeits, pairing in product((False, True), pairings):
        first, second = pairing.names
        for side, wins in enumerate(results[pairing].wins):
            would_cover = {(first, side == 0), (second, side == 1)}
            if not wins or would_cover <= covered:
                continue
            excluded = () if allow_forfeits else store.forfeits(pairing)
            for number, winner in results[pairing].winners():
                if winner == side and number not in excluded:
                    covered |= would_cover
                    yield GameKey(pairing, number)
                    break


def _fault_examples(faults: list[FaultCount], results: Results) -> Iterator[GameKey]:
    by_code = {pairing.code: pairing for pairing in results}
    for code, number in filter(None, (parse_game_id(fault.example) for fault in faults)):
        if code in by_code:  # on a ladder, the opponent may have retired
            yield GameKey(by_code[code], number)


def _forfeits(store: Store, pairings: list[Pairing], bot: str) -> Iterator[GameKey]:
    for record in chain.from_iterable(map(store.records, pairings)):
        forfeit = record.played.forfeit
        if forfeit and forfeit.kind is not FaultKind.SKIPPED and record.bots[forfeit.seat] == bot:
            yield GameKey(record.pairing, record.played.number)


def _pairs(pairings: list[Pairing], results: Results, most: int) -> Iterator[GameKey]:
    """A pair of each pairing in turn, and first those that one bot won from both seats."""

    def first_games(pairing: Pairing) -> list[GameKey]:
        outcomes = results[pairing]
        pairs = range(min((len(outcomes) + 1) // 2, most))
        swept_first = sorted(pairs, key=lambda pair: outcomes.pair(pair).split)
        return [GameKey(pairing, 2 * pair) for pair in swept_first]

    in_turn = chain.from_iterable(zip_longest(*map(first_games, pairings[:most])))
    for game in islice(filter(None, in_turn), most):
        yield game
        yield game.mirror
