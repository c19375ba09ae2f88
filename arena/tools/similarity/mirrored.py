"""Likeness by stored games, for bots that cannot be asked on this machine.

Both games of a pair have the same cards and seeds, with the seats swapped. So two copies of one
bot play both games in the same way.
"""

from collections.abc import Collection, Iterator

from arena.game.match.pairing import Pairing
from arena.game.match.played import Played, WrittenHand, unpack
from arena.tools.similarity.matches import Likeness
from arena.tournament.results.store import Store

_MAX_PAIRS = 100  # of a pairing. More would hardly change its figure


def likenesses_in_games(store: Store, names: Collection[str], least: float) -> Iterator[Likeness]:
    """Of these bots and their opponents: the share of hands that the two played identically."""
    for pairing in store.pairings(store.field):
        if not any(name in names for name in pairing.names):
            continue
        hands = list(_hands_alike(store, pairing))
        if hands and sum(hands) / len(hands) >= least:
            yield Likeness(pairing.names, round(sum(hands) / len(hands), 4), len(hands), "entrant")


def _hands_alike(store: Store, pairing: Pairing) -> Iterator[bool]:
    """For each hand that began at the same score in both games of its pair."""
    records = store.records(pairing, 0, 2 * _MAX_PAIRS)
    games = {record.played.number: record.played for record in records}
    for number in range(0, 2 * _MAX_PAIRS, 2):
        if number in games and number + 1 in games:
            first, second = (_finished_hands(games[n]) for n in (number, number + 1))
            for one, other in zip(first, second, strict=False):
                yield one.actions == other.actions
                if one.score != other.score:
                    break


def _finished_hands(game: Played) -> list[WrittenHand]:
    """Two bots that both crash are not alike for that."""
    hands = list(unpack(game.packed))
    return hands[:-1] if game.forfeit else hands
