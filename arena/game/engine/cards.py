"""The 32 cards, as words for people and as bit sets for speed.

In a bit set each suit has one byte, with the seven as its lowest bit.
"""

from collections.abc import Iterable
from enum import IntEnum

RANKS = "789TAJQK"
SUITS = "CDHS"
SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)

BIT = {name: 1 << index for index, name in enumerate(DECK)}
SUIT_BITS = {suit: 0xFF << 8 * index for index, suit in enumerate(SUITS)}
ALL_BITS = (1 << 32) - 1


class Rank(IntEnum):
    """A card's rank, as a number. The ace ranks between the ten and the jack.

    It also equals its letter, but it can have only one hash, which is the number's.
    """

    SEVEN = 7
    EIGHT = 8
    NINE = 9
    TEN = 10
    ACE = 11
    JACK = 12
    QUEEN = 13
    KING = 14

    __hash__ = int.__hash__

    def __eq__(self, other: object) -> bool:
        if type(other) is Rank:
            return self is other
        if isinstance(other, str):
            return self is RANK_WORDS.get(other)
        return self._value_ == other

    def __ne__(self, other: object) -> bool:
        if type(other) is Rank:
            return self is not other
        if isinstance(other, str):
            return self is not RANK_WORDS.get(other)
        return self._value_ != other

    @classmethod
    def _missing_(cls, value: object) -> "Rank | None":
        return RANK_WORDS.get(value) if isinstance(value, str) else None

    @property
    def letter(self) -> str:
        return RANKS[self - 7]


RANK_WORDS = {
    spelled: rank
    for rank in Rank
    for word in (rank.letter, rank.name, rank.letter.replace("T", "10"))
    for spelled in (word, word.lower(), word.title())
}
for _rank in Rank:  # Python 3.11 looks a member up through a slow descriptor
    type.__setattr__(Rank, _rank.name, _rank)


class Card(str):
    """A card such as `Card("KH")`. It equals its text, and sorts by suit, then by rank."""

    rank: Rank
    suit: str

    def __new__(cls, text: str) -> "Card":
        try:
            return CARDS[text.strip().upper().replace("10", "T")]
        except KeyError:
            raise ValueError(
                f"{text!r} is not a card: write a rank of {RANKS}, then a suit of {SUITS}"
            ) from None

    def __lt__(self, other: str) -> bool:
        return BIT[self] < BIT[other]

    def __le__(self, other: str) -> bool:
        return BIT[self] <= BIT[other]

    def __gt__(self, other: str) -> bool:
        return BIT[self] > BIT[other]

    def __ge__(self, other: str) -> bool:
        return BIT[self] >= BIT[other]


def _new_card(name: str) -> Card:
    card = str.__new__(Card, name)
    card.rank = Rank(7 + RANKS.index(name[0]))
    card.suit = name[1]
    return card


def _subsets(suit: str) -> list[tuple[str, ...]]:
    """Every set of cards of one suit, at the index that is its byte in a bit set."""
    subsets: list[tuple[str, ...]] = [()]
    for rank in RANKS:
        subsets += [(*lower, rank + suit) for lower in subsets]
    return subsets


CARDS = {name: _new_card(name) for name in DECK}
_CLUBS, _DIAMONDS, _HEARTS, _SPADES = map(_subsets, SUITS)


def names(cards: int) -> tuple[str, ...]:
    """The cards of a bit set, sorted."""
    return (
        _CLUBS[cards & 255]
        + _DIAMONDS[cards >> 8 & 255]
        + _HEARTS[cards >> 16 & 255]
        + _SPADES[cards >> 24]
    )


def bits(cards: Iterable[str]) -> int:
    return sum(map(BIT.__getitem__, cards))


def rotate(cards: int, shift: int) -> int:
    """A bit set turned by `shift` places. Eight times a suit's number puts that suit first."""
    return (cards >> shift | cards << (32 - shift)) & 0xFFFFFFFF


def parse(cards: str | Iterable[str]) -> tuple[Card, ...]:
    """Distinct cards, from text such as "10c, KH" or from any collection."""
    words = cards.replace(",", " ").split() if isinstance(cards, str) else cards
    parsed = tuple([CARDS.get(word) or Card(word) for word in words])
    if len(set(parsed)) < len(parsed):
        raise ValueError(f"{max(parsed, key=parsed.count)} is there twice")
    return parsed
