"""The reference player, who decides for whole arrays of hands at once.

It has no need to be strong. It should be like the bots that it judges, and so it has several
styles, which the samples take in turn. Hands are bit sets with trumps in the lowest byte.

Any change here changes the scores, and needs `python -m training.reference` to be run again.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Cards = NDArray[np.uint32]
Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_TRUMPS, _SEVENS, _PLAIN_KINGS = 0xFF, 0x01010101, 0x80808000

# By style: the strength of hand on which it stands, and that on which it refuses.
_STANDS = np.array([27, 36, 30, 39, 33, 42, 31, 35])
_REFUSES = np.array([30, 39, 26, 34, 42, 32, 36, 28])
_TRUMP_POINTS, _PLAIN_POINTS = (10, 10, 11, 11, 12, 13, 14, 16), (0, 0, 1, 1, 2, 3, 5, 8)


def proposes(hands: Cards, styles: Numbers) -> Flags:
    return _strength(hands) < _STANDS[styles % len(_STANDS)]


def accepts(hands: Cards, styles: Numbers) -> Flags:
    return _strength(hands) < _REFUSES[styles % len(_REFUSES)]


def discards(hands: Cards, fewest: int, stock: Numbers) -> Cards:
    """All but trumps and kings, as far as the rules and the stock allow."""
    thrown = hands & ~np.uint32(_TRUMPS | _PLAIN_KINGS)
    sizes = np.minimum(np.maximum(np.bitwise_count(thrown), fewest), stock)
    odd = np.flatnonzero(np.bitwise_count(thrown) != sizes)
    thrown[odd] = 0
    while (odd := odd[np.bitwise_count(thrown[odd]) < sizes[odd]]).size:
        thrown[odd] |= _worst(hands[odd] ^ thrown[odd])
    return thrown


def lead_styles(styles: Numbers) -> Numbers:
    """As `leads` takes them."""
    return styles % len(_LEADS) << 16


def leads(hands: Cards, styles: Numbers) -> Cards:
    """The top card of the suit that it is keenest on."""
    low, high = _KEENNESS
    keenest = np.maximum(low.take(styles + (hands & 0xFFFF)), high.take(styles + (hands >> 16)))
    return np.asarray(np.uint32(1) << (keenest & 31) & hands)


def answers(hands: Cards, led: Cards) -> tuple[Cards, Flags]:
    """The cheapest card that takes the trick, or else the worst, and whether it takes it."""
    suit = (((led | led >> 4) & 0x0F0F0F0F) + 0x0F0F0F0F >> 4 & _SEVENS) * np.uint32(0xFF)
    following = hands & suit
    void = following == 0
    winners = following & -led | (hands & _TRUMPS) * void
    wins = winners != 0
    losers = following | _lowest_rank(hands) * void
    return _lowest(np.asarray(winners | losers * ~wins, np.uint32)), wins


def _lowest(cards: Cards) -> Cards:
    return cards & -cards


def _lowest_rank(cards: Cards) -> Cards:
    ranks = cards | cards >> np.uint32(16)
    return cards & _lowest((ranks | ranks >> np.uint32(8)) & np.uint32(0xFF)) * np.uint32(_SEVENS)


def _worst(cards: Cards) -> Cards:
    plain = cards & ~np.uint32(_TRUMPS)
    return _lowest(_lowest_rank(np.where(plain, plain, cards)))


def _strength(hands: Cards) -> Numbers:
    low, high = _STRENGTH
    return np.asarray(low.take(hands & 0xFFFF) + high.take(hands >> 16))


def _points(ranks: list[int], suit: int) -> int:
    if suit == 0:
        return sum(_TRUMP_POINTS[rank] for rank in ranks)
    return sum(_PLAIN_POINTS[rank] for rank in ranks) + 2 * (len(ranks) - 1)


def _by_the_book(ranks: list[int], suit: int) -> int:
    if suit == 0:
        return 200 * (len(ranks) >= 3 or (len(ranks) == 2 and ranks[0] == 7))
    in_sequence = len(ranks) == 1 or ranks[0] == ranks[1] + 1
    return 100 * in_sequence + 10 * len(ranks) + ranks[0]


def _highest(ranks: list[int], suit: int) -> int:
    return ranks[0]


def _longest(ranks: list[int], suit: int) -> int:
    return 10 * len(ranks) + ranks[0] if suit else 200 * (len(ranks) >= 3)


Rule = Callable[[list[int], int], int]  # of one suit's ranks, from the highest down


def _halves(rule: Rule, combine: np.ufunc) -> NDArray[np.uint16]:
    """A rule for one suit, as a table for each half of a bit set."""
    holdings = [[rank for rank in range(7, -1, -1) if byte >> rank & 1] for byte in range(1, 256)]
    suits = np.array([[0, *(rule(ranks, suit) for ranks in holdings)] for suit in range(4)], "u2")
    return np.array([combine.outer(suits[low + 1], suits[low]).ravel() for low in (0, 2)])


def _with_top_card(rule: Rule) -> Rule:
    return lambda ranks, suit: rule(ranks, suit) << 5 | 8 * suit + ranks[0]


_LEADS = _by_the_book, _highest, _longest
_STRENGTH = _halves(_points, np.add)
_KEENNESS = np.hstack([_halves(_with_top_card(rule), np.maximum) for rule in _LEADS])
