"""The 32 ways to discard from five cards, in the order of a view's `legal`."""

from itertools import combinations

import numpy as np

from arena.game.batch.cards import Cards, Flags, Numbers
from arena.game.batch.views import Views

# Each is a subset of the five places, as five bits.
SUBSETS = np.array(
    [
        sum(1 << place for place in places)
        for size in range(6)
        for places in combinations(range(5), size)
    ],
    np.uint8,
)


def allowed(views: Views, subsets: Numbers = SUBSETS) -> Flags:
    """[view, subset]: whether it has a legal size."""
    fewest, most = views.discard_sizes
    sizes = np.bitwise_count(subsets).astype(np.int8)
    return (fewest[:, None] <= sizes) & (sizes <= most[:, None])


def cards_of(subsets: Numbers, places: Cards) -> Cards:
    """The cards of one subset for each column of `places`, which has five rows of single cards."""
    chosen = np.zeros(len(subsets), np.uint32)
    for place, card in enumerate(places):
        chosen |= card * (subsets >> place & 1 != 0)
    return chosen
