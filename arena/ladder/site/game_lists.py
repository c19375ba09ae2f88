"""Lists of a store's latest games. What one reads is bounded, however many games there are."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from arena.match.pairing import Pairing, Player
from arena.report.frames import GameLine
from arena.results.store import Store

RESULTS = "won", "lost", "lost-both", "forfeited"
MAX_SEARCHED = 20_000  # games
_MAX_PAIRINGS = 2000
_MAX_FORFEITS = 500  # of each pairing


class _Game(NamedTuple):
    pairing: Pairing
    number: int
    winner: Player
    is_swept: bool = False  # it is the first of a pair, and its winner won both


def latest_games(
    store: Store,
    pairings: Sequence[Pairing],
    player: Player | None,
    result: str,
    skip: int,
    most: int,
) -> list[GameLine]:
    """The pairings take turns, each with its latest game first. `result` is the player's."""
    read = _forfeits if result == "forfeited" else _games
    games = _in_turn(read(store, pairing) for pairing in pairings[:_MAX_PAIRINGS])
    fitting = (game for game in islice(games, MAX_SEARCHED) if _fits(game, player, result))
    chosen = islice(fitting, skip, skip + most)
    records = (store.record(game.pairing, game.number) for game in chosen)
    return [GameLine.of(record) for record in records if record]


def _games(store: Store, pairing: Pairing) -> Iterator[_Game]:
    following = None
    for number, side in store.latest_winners(pairing):
        is_swept = number % 2 == 0 and following == (number + 1, side)
        yield _Game(pairing, number, pairing[side], is_swept)
        following = number, side


def _forfeits(store: Store, pairing: Pairing) -> Iterator[_Game]:
    for number, side in store.latest_forfeits(pairing, _MAX_FORFEITS):
        yield _Game(pairing, number, pairing[side])


def _fits(game: _Game, player: Player | None, result: str) -> bool:
    if result == "lost-both" and not game.is_swept:
        return False
    if not (player and result):
        return True
    return (game.winner == player) == (result == "won")


def _in_turn(sources: Iterable[Iterator[_Game]]) -> Iterator[_Game]:
    waiting = deque(sources)
    while waiting:
        source = waiting.popleft()
        game = next(source, None)
        if game:
            yield game
            waiting.append(source)
