"""What the site lists of a store: its latest games, and a bot's faults by cause."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from arena.game.match.pairing import Pairing, Player, parse_game_id
from arena.game.match.played import FaultKind, Forfeit
from arena.report.frames import GameLine
from arena.tournament.results.store import NO_END, FaultCount, Store

RESULTS = "won", "lost", "lost-both", "forfeited"
_MAX_SEARCHED = 20_000  # games, however many there are
_MAX_PAIRINGS = 2000
_MAX_FORFEITS = 500  # of each pairing
_PLACE_AND_ERROR = re.compile(r".+?, line \d+: [\w.]+")


class ReplayLinks(NamedTuple):
    """Links for a list of games whose replays are all under one address."""

    replays: str

    def game(self, game_id: str) -> str:
        return f"{self.replays}/{game_id}"


def faults_by_cause(store: Store, player: Player, stop: int = NO_END) -> list[FaultCount]:
    """The player's faults in its counted games whose numbers are below `stop`."""
    return count_by_cause(
        (player.name, game, forfeit)
        for game, forfeit in store.forfeits_by(player)
        if (parse_game_id(game) or ("", 0))[1] < stop
    )


def count_by_cause(forfeits: Iterable[tuple[str, str, Forfeit]]) -> list[FaultCount]:
    """Forfeits, each with its bot and its game's id, counted by cause. The commonest come first."""
    found: dict[tuple[str, FaultKind, str], FaultCount] = {}
    for bot, game, forfeit in forfeits:
        first = FaultCount(bot, forfeit.kind, 0, game, forfeit.detail, forfeit.log)
        cause = bot, forfeit.kind, _cause(forfeit)
        known = found.get(cause, first)
        found[cause] = known._replace(games=known.games + 1)
    return sorted(found.values(), key=lambda count: -count.games)


def _cause(forfeit: Forfeit) -> str:
    """A crash's place and type of error, without its message, which may vary with the cards."""
    if forfeit.kind is not FaultKind.CRASH:
        return ""
    place = _PLACE_AND_ERROR.match(forfeit.detail)
    return place[0] if place else forfeit.detail


class _Game(NamedTuple):
    pairing: Pairing
    number: int
    winner: Player
    won_both: bool = False  # it is the first of a pair, and its winner won both


def latest_games(
    store: Store,
    pairings: Sequence[Pairing],
    player: Player | None,
    result: str,
    skip: int,
    limit: int,
    stop: int = NO_END,
) -> list[GameLine]:
    """The latest games, one from each pairing in turn. `result` filters by how `player` did.

    Only games whose numbers are below `stop` count.
    """
    read = _forfeits if result == "forfeited" else _games
    games = _interleave(read(store, pairing) for pairing in pairings[:_MAX_PAIRINGS])
    counted = (game for game in islice(games, _MAX_SEARCHED) if game.number < stop)
    matching = (game for game in counted if _has_result(game, player, result))
    chosen = islice(matching, skip, skip + limit)
    records = (store.record(game.pairing, game.number) for game in chosen)
    return [GameLine.of(record) for record in records if record]


def _games(store: Store, pairing: Pairing) -> Iterator[_Game]:
    following = None
    for number, side in store.latest_winners(pairing):
        won_both = number % 2 == 0 and following == (number + 1, side)
        yield _Game(pairing, number, pairing[side], won_both)
        following = number, side


def _forfeits(store: Store, pairing: Pairing) -> Iterator[_Game]:
    for number, side in store.latest_forfeits(pairing, _MAX_FORFEITS):
        yield _Game(pairing, number, pairing[side])


def _has_result(game: _Game, player: Player | None, result: str) -> bool:
    if result == "lost-both" and not game.won_both:
        return False
    if not (player and result):
        return True
    return (game.winner == player) == (result == "won")


def _interleave(sources: Iterable[Iterator[_Game]]) -> Iterator[_Game]:
    waiting = deque(sources)
    while waiting:
        source = waiting.popleft()
        game = next(source, None)
        if game:
            yield game
            waiting.append(source)
