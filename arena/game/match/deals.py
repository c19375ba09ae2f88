"""Decks and bots' seeds, from keyed hashes of the tournament's seed.

Stored games keep no decks, so nothing here may ever change.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import blake2b, sha256, shake_256
from operator import itemgetter
from struct import Struct

from arena.game.engine.cards import DECK
from arena.game.match.pairing import Pairing

_SORT_KEYS = Struct("<32Q")
_SEEDS = Struct("<16I")


def _key(seed: str, *purpose: str) -> bytes:
    secret = sha256(seed.encode(errors="surrogateescape")).digest()
    return blake2b("\0".join(purpose).encode(), key=secret, digest_size=32).digest()


@dataclass(frozen=True)
class DealSource:
    """The source of a tournament's decks, requests' seeds and tags."""

    seed: str = field(repr=False)
    shared: bool = False  # every pairing gets the same decks

    def deals(self, pairing: Pairing, pair: int) -> "Deals":
        return Deals(self.seed, () if self.shared else pairing.key, pair)

    def tag(self, name: str) -> str:
        """The word by which a bot's opponents know it, in place of its name."""
        return _key(self.seed, "tag", name).hex()[:12]

    def tags(self, names: tuple[str, str]) -> tuple[str, str]:
        return self.tag(names[0]), self.tag(names[1])


class Deals:
    """The decks and the requests' seeds of one pair. Both of its games get the same."""

    def __init__(self, seed: str, key: tuple[str, ...], pair: int) -> None:
        self._deck_key = _key(seed, "decks", *key, str(pair))
        self._seed_key = _key(seed, "seeds", *key, str(pair))
        self._decks: dict[int, tuple[str, ...]] = {}

    def deck(self, hand: int) -> tuple[str, ...]:
        """The deck for a hand, counted from 0: the cards, sorted by 32 random numbers."""
        if hand not in self._decks:
            keys = _SORT_KEYS.unpack(shake_256(b"%b%d" % (self._deck_key, hand)).digest(256))
            self._decks[hand] = itemgetter(*sorted(range(32), key=keys.__getitem__))(DECK)
        return self._decks[hand]

    def seeds(self, seat: int) -> Iterator[int]:
        """A seed for each request that this seat gets in a game."""
        return _Seeds(b"%b%d" % (self._seed_key, seat))


class _Seeds(Iterator[int]):
    """Endless seeds of 31 bits. A generator could not be copied or pickled with its game."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._pages = 0
        self._words: list[int] = []

    def __next__(self) -> int:
        if not self._words:
            page = shake_256(b"%b/%d" % (self._key, self._pages)).digest(64)
            self._words += _SEEDS.unpack(page)[::-1]
            self._pages += 1
        return self._words.pop() >> 1
