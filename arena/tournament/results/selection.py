"""Selections of stored games: the ranked ones, those of every version, or those behind marks."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from arena.game.match.pairing import Pairing, Player
from arena.game.match.records import Record
from arena.tournament.results.marks import MarkRow
from arena.tournament.results.settings import YARDSTICK
from arena.tournament.results.store import NO_END, Store


class _RecodedPairing(Pairing):
    """A pairing whose games have other ids, and the same decks."""

    original: Pairing
    new_code: str

    @property
    def key(self) -> tuple[str, ...]:
        return self.original.key

    @property
    def code(self) -> str:
        return self.new_code


@dataclass(frozen=True)
class PairingGames:
    """The games of one pairing in one store, up to the number `stop`."""

    store: Store
    pairing: Pairing
    stop: int = NO_END

    def records(self) -> Iterator[Record]:
        return self.store.records(self.pairing, 0, self.stop)

    def record(self, number: int) -> Record | None:
        return self.store.record(self.pairing, number) if number < self.stop else None

    def with_unique_ids(self) -> "PairingGames":
        """The same games under ids that no other store or version has.

        A usual id follows from names and editions alone. So it repeats among a ladder's stores,
        and among the versions of a bot in format 1, which had no editions.
        """
        words = *self.pairing.key, *(player.version for player in self.pairing)
        recoded = _RecodedPairing(*self.pairing)
        recoded.original = self.pairing
        recoded.new_code = self.store.settings.deal_source.tag("\0".join(words))
        return replace(self, pairing=recoded)


Selection = list[PairingGames]


def usual_id(record: Record) -> str:
    """The id by which a game's own store and logs know it."""
    pairing = record.pairing
    original = pairing.original if isinstance(pairing, _RecodedPairing) else pairing
    return original.game_id(record.played.number)


def ranked_games(store: Store) -> Selection:
    return [PairingGames(store, pairing) for pairing in store.pairings(store.counted)]


def every_game(store: Store) -> Selection:
    """All games under their usual ids, also those of old versions, removed bots and yardsticks."""
    return [PairingGames(store, pairing) for pairing in store.pairings(store.entries)]


def games_of_all_versions(store: Store) -> Selection:
    """The games that are ranked or once were. Those that are ranked keep their usual ids."""
    found = [games for games in every_game(store) if not is_for_marks(games)]
    uses = Counter(games.pairing.code for games in found)
    counted = set(store.counted)
    return [
        games
        if uses[games.pairing.code] == 1 or counted.issuperset(games.pairing)
        else games.with_unique_ids()
        for games in found
    ]


def games_behind(store: Store, rows: Iterable[MarkRow]) -> Selection:
    """The games that these rows of the marks count. A team's are there once."""
    counts = {
        frozenset([row.person.player, yardstick]): measurement.games
        for row in rows
        if row.assessment
        for yardstick, measurement in row.assessment.measurements.items()
    }
    return [
        replace(games, stop=counts[players])
        for games in every_game(store)
        if (players := frozenset(games.pairing)) in counts
    ]


def is_for_marks(games: PairingGames) -> bool:
    return any(name.startswith(YARDSTICK) for name in games.pairing.names)


def earlier_versions(store: Store) -> dict[Player, str]:
    """The versions whose place another has taken, each with a label such as "bold (v1)"."""
    ranked = {player.name: player for player in store.field}
    counted = set(store.counted)
    entered = Counter[str]()
    found = {}
    for player in store.entries:
        entered[player.name] += 1
        if player.name in ranked and player not in counted:
            found[player] = f"{player.name} (v{entered[player.name]})"
    return found
