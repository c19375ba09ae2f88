"""Arrays of card sets.

A set is a uint32 as in `engine.cards`: a byte for each suit, with a bit for each rank from the
seven up to the king. Here the suits are rotated to put trumps in the lowest byte, and `trump` is
always the number of bits by which they were rotated. A card is a set of one, and no card is 0.

For a single card, `-card` is its bit with all the higher ones. So `same_suit & -card` is the cards
of its suit that are at least as high.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Cards = NDArray[Any]  # of uint32
Numbers = NDArray[Any]  # of any type of whole number
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Rows = NDArray[np.intp]  # places in a batch

ALL = np.uint32(0xFFFFFFFF)
TRUMPS = np.uint32(0xFF)
KING_OF_TRUMPS = np.uint32(0x80)
TRUMPS_AND_KINGS = np.uint32(0x808080FF)
_SEVENS = np.uint32(0x01010101)
_NUMBERS = np.arange(32, dtype=np.uint32)


def rotate(cards: Cards, trump: Numbers) -> Cards:
    """The sets of `engine` as sets of this package."""
    return (cards >> trump) | (cards << ((32 - trump) & 31))


def unrotate(cards: Cards, trump: Numbers) -> Cards:
    """The sets of this package as sets of `engine`."""
    return (cards << trump) | (cards >> ((32 - trump) & 31))


def count(cards: Cards) -> Numbers:
    return np.bitwise_count(cards).view(np.int8)


def number(card: Cards) -> Numbers:
    """The place of a single card's bit, or 32 for no card."""
    return np.bitwise_count(card - np.uint32(1))


def lowest(cards: Cards) -> Cards:
    """The lowest bit of each set."""
    return cards & -cards


def split(cards: Cards) -> Cards:
    """Five rows of single cards, from the lowest bit up, with zeros where a set has run out."""
    singles = np.empty((5, len(cards)), np.uint32)
    for place in range(5):
        singles[place] = lowest(cards)
        cards = cards ^ singles[place]
    return singles


def union(singles: Cards) -> Cards:
    """The set of the cards in each column."""
    return np.bitwise_or.reduce(singles, axis=0)


def suit_of(card: Cards) -> Cards:
    """All eight cards of a single card's suit."""
    # Fold each byte into its low half. Adding 15 then carries just in the byte that has the card.
    folded = (card | card >> 4) & 0x0F0F0F0F
    seven = ((folded + 0x0F0F0F0F) >> 4) & _SEVENS
    return seven * TRUMPS


def ranks_of(cards: Cards) -> Cards:
    """The ranks that occur in any suit, as one byte."""
    halves = cards | cards >> 16
    return (halves | halves >> 8) & TRUMPS


def of_ranks(cards: Cards, ranks: Cards) -> Cards:
    """The cards whose ranks are in the byte `ranks`."""
    return cards & (ranks * _SEVENS)


def of_lowest_rank(cards: Cards) -> Cards:
    return of_ranks(cards, lowest(ranks_of(cards)))


def either(preferred: Cards, otherwise: Cards) -> Cards:
    """`preferred`, or `otherwise` where that is empty. This is faster than `np.where`."""
    return preferred | otherwise * (preferred == 0)


def of_least_worth(cards: Cards) -> Cards:
    """The plain cards of the lowest rank, or else the lowest trump."""
    return of_lowest_rank(either(cards & ~TRUMPS, cards))


def first_listed(cards: Cards, trump: Numbers) -> Cards:
    """The card that comes first in a view's lists, by which the built-in bots break ties."""
    return rotate(lowest(unrotate(cards, trump)), trump)


def worst(cards: Cards, sizes: Numbers, trump: Numbers) -> Cards:
    """The `sizes` worst cards of each set: plain ones before trumps, and low before high."""
    chosen = np.zeros_like(cards)
    for taken in range(sizes.max(initial=0)):
        card = first_listed(of_least_worth(cards ^ chosen), trump)
        chosen |= card * (taken < sizes)
    return chosen


def weak(cards: Cards, fewest: Numbers, most: Numbers, trump: Numbers) -> Cards:
    """All but trumps and kings, made up or cut down to a size from `fewest` to `most`."""
    chosen = cards & ~TRUMPS_AND_KINGS
    found = count(chosen)
    sizes = np.minimum(np.maximum(found, fewest), most)
    misfits = np.flatnonzero(sizes != found)
    chosen[misfits] = worst(cards[misfits], sizes[misfits], trump[misfits])
    return chosen


def answers(held: Cards, lead: Cards, must_trump: bool) -> Cards:
    """The cards of `held` that may be played to `lead`. With no lead, that is all of them."""
    following = held & suit_of(lead)
    owed = either(following & -lead, following)
    if must_trump:
        owed = either(owed, (held & TRUMPS) * (lead != 0))
    return either(owed, held)


def beats(card: Cards, lead: Cards) -> Flags:
    higher_in_suit = (card & suit_of(lead)) > lead
    trumps_it = (card <= TRUMPS) & (lead > TRUMPS)
    return higher_in_suit | trumps_it


def random_words(size: int, rng: np.random.Generator) -> Numbers:
    """Random uint32s. numpy promises that its raw stream, unlike `integers`, stays the same."""
    return rng.bit_generator.random_raw((size + 1) // 2).view(np.uint32)[:size]


def shuffle(cards: Cards, rng: np.random.Generator) -> Cards:
    """A column for each set, with its cards in a random order. The sets are of one size."""
    keys = random_words(32 * len(cards), rng).reshape(-1, 32)
    # From the top, a key has one bit for a card that is absent, 26 random ones and its number.
    keys &= 0x7FFFFFE0
    keys |= _NUMBERS
    keys |= (~cards[:, None] >> _NUMBERS) << 31
    keys.sort(axis=1)
    size = count(cards).max(initial=0)
    return np.uint32(1) << np.ascontiguousarray(keys[:, :size].T & 31)
