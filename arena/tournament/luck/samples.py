"""Samples of the cards that a position has not yet shown."""

from functools import cache
from hashlib import sha256

import numpy as np

from arena.game.batch import cards
from arena.game.batch.cards import Cards, Numbers
from arena.game.batch.hands import DEALER, ELDER, Hands, Stage
from arena.game.batch.piles import Piles

SAMPLES = 32
_MOST_UNSEEN = 31


def sample(positions: Hands, seen: Cards, decks: Cards, samples: int = SAMPLES) -> Hands:
    """`samples` hands for each position, side by side, with the cards not `seen` dealt again.

    `decks` has a row for each position, with the order in which its cards really lay. It and
    `seen` are in `engine`'s bits. The samples are fixed rearrangements of that order. Each is
    therefore as random as the deck, and both games of a pair get the same.
    """
    hands = positions.take(np.arange(len(positions)).repeat(samples))
    hands.seed = np.tile(np.arange(samples, dtype=np.uint32), len(positions))
    hands.piles = _piles(
        cards.rotate(decks, positions.trump[:, None]), decks & seen[:, None], samples
    )
    hidden = ~cards.rotate(seen, positions.trump).repeat(samples)
    for role in ELDER, DEALER:
        lacking = cards.count(hands.cards[role] & hidden)
        hands.cards[role] &= ~hidden
        rows = np.flatnonzero(lacking)
        hands.draw(rows, role, lacking[rows])
    hands.end_exchange(hands.waiting_for(Stage.KING))  # the king may now be elsewhere
    return hands


def _piles(decks: Cards, seen: Cards, samples: int) -> Piles:
    """The samples' orders of the unseen cards. `seen` is zero at those cards of `decks`."""
    unseen_first = np.take_along_axis(decks, (seen != 0).argsort(axis=1, stable=True), axis=1)
    sizes = (seen == 0).sum(axis=1)
    starts = 32 * np.arange(len(decks))[:, None]
    piles = np.zeros((sizes.max(), len(decks) * samples), np.uint32)
    for place, orders in enumerate(_orders(samples)[: len(piles)]):
        piles[place] = unseen_first.take(starts + orders[sizes]).ravel()
    return Piles.of(piles, sizes.repeat(samples), two_ended=True)


@cache
def _orders(samples: int) -> Numbers:
    """[place, number of cards, sample]: which of those cards a sample puts in that place.

    Each sample is the last one rotated by a card, and a new shuffle starts after a full lap. So all
    cards are drawn about equally often.
    """
    orders = np.zeros((_MOST_UNSEEN, _MOST_UNSEEN + 1, samples), np.int64)
    for size in range(1, _MOST_UNSEEN + 1):
        for lap in range(0, samples, size):
            shuffle = sorted(range(size), key=lambda n: sha256(b"%d/%d" % (lap, n)).digest())
            for turn in range(min(size, samples - lap)):
                orders[:size, size, lap + turn] = shuffle[turn:] + shuffle[:turn]
    return orders
