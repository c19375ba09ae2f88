"""The fastest sensible policy: the default of rollouts, and the reference player of `luck`.

It has no need to be strong. It should be like the bots that it stands in for, and so it has several
styles, of which a view's seed picks one.

Any change here changes adjusted scores, and needs `python -m training.reference` to be run again.
"""

from collections.abc import Callable

import numpy as np

from arena.game.batch import cards
from arena.game.batch.cards import TRUMPS, Cards, Flags, Numbers
from arena.game.batch.playing import Policy
from arena.game.batch.views import Views

# By style: the strength of hand on which it stands, and that on which it refuses.
_STANDS = np.array([27, 36, 30, 39, 33, 42, 31, 35], np.uint16)
_REFUSES = np.array([30, 39, 26, 34, 42, 32, 36, 28], np.uint16)
# By rank: what a card adds to that strength.
_TRUMP_POINTS = 10, 10, 11, 11, 12, 13, 14, 16
_PLAIN_POINTS = 0, 0, 1, 1, 2, 3, 5, 8


class QuickPolicy(Policy):
    def propose(self, views: Views) -> Flags:
        return _strength(views.hand) < _STANDS.take(views.seed & 7)

    def accept(self, views: Views) -> Flags:
        return _strength(views.hand) < _REFUSES.take(views.seed & 7)

    def discard(self, views: Views) -> Cards:
        """All but trumps and kings, with ties broken alike whatever suit is trumps."""
        return cards.weak(views.hand, *views.discard_sizes, np.zeros(len(views), np.uint32))

    def lead(self, views: Views) -> Cards:
        """The top card of the suit that its style prefers."""
        hand = views.hand
        if not (hand & (hand - 1)).any():  # one card each, so it is the last trick
            return hand
        seed = views.seed
        styles = len(_LEAD_STYLES)
        # Where the style's part of the tables starts. numpy's % is slow.
        start = (seed - seed // styles * styles) << 16
        low, high = _PREFERENCE
        best = np.maximum(low.take(start | (hand & 0xFFFF)), high.take(start | (hand >> 16)))
        return np.uint32(1) << (best & 31)

    def answer(self, views: Views) -> Cards:
        """The cheapest card that takes the trick, or else the worst."""
        hand = views.hand
        following = hand & cards.suit_of(views.lead)
        in_suit = cards.either(following & -views.lead, following)
        out_of_suit = cards.either(hand & TRUMPS, cards.of_lowest_rank(hand))
        return cards.lowest(cards.either(in_suit, out_of_suit))


def _strength(hands: Cards) -> Numbers:
    low, high = _STRENGTH
    return low.take(hands & 0xFFFF) + high.take(hands >> 16)


# Rates one suit of a hand, from its ranks (highest first) and its place (0 for trumps).
Rating = Callable[[list[int], int], int]


def _points(ranks: list[int], suit: int) -> int:
    if suit == 0:
        return sum(_TRUMP_POINTS[rank] for rank in ranks)
    return sum(_PLAIN_POINTS[rank] for rank in ranks) + 2 * (len(ranks) - 1)


def _by_the_book(ranks: list[int], suit: int) -> int:
    if suit == 0:
        return 200 if len(ranks) >= 3 or (len(ranks) == 2 and ranks[0] == 7) else 0
    in_sequence = len(ranks) == 1 or ranks[0] == ranks[1] + 1
    return 100 * in_sequence + 10 * len(ranks) + ranks[0]


def _highest(ranks: list[int], suit: int) -> int:
    return ranks[0]


def _longest(ranks: list[int], suit: int) -> int:
    if suit == 0:
        return 200 if len(ranks) >= 3 else 0
    return 10 * len(ranks) + ranks[0]


def _with_top_card(rate: Rating) -> Rating:
    """The same rating, with the number of the suit's top card in five bits below it."""
    return lambda ranks, suit: (rate(ranks, suit) << 5) | (8 * suit + ranks[0])


def _tables(rate: Rating, combine: np.ufunc) -> Numbers:
    """Two tables, for the low and the high 16 bits of a hand: its two suits' ratings, combined."""
    holdings = [[rank for rank in range(7, -1, -1) if byte >> rank & 1] for byte in range(1, 256)]
    suits = np.array([[0, *(rate(ranks, suit) for ranks in holdings)] for suit in range(4)], "u2")
    return np.array([combine.outer(suits[low + 1], suits[low]).ravel() for low in (0, 2)])


_LEAD_STYLES = _by_the_book, _highest, _longest
_STRENGTH = _tables(_points, np.add)
_PREFERENCE = np.hstack([_tables(_with_top_card(rate), np.maximum) for rate in _LEAD_STYLES])
