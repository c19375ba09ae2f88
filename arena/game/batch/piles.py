"""The cards that are still to be drawn, for each hand of a batch."""

from dataclasses import dataclass, replace

import numpy as np

from arena.game.batch.cards import Cards, Numbers, Rows


@dataclass
class Piles:
    """A pile for each hand. Row n of `prefixes` is the set of each pile's first n cards.

    So a draw of several cards is the difference of two sets.

    With `two_ended`, the dealer draws from the bottom. That is as fair as the real way, and the
    size of one player's discard then leaves the other's draw alone, which steadies a comparison.
    """

    prefixes: Cards
    top: Rows  # places in the flattened `prefixes`
    bottom: Rows
    two_ended: bool = False

    @classmethod
    def of(cls, cards: Cards, sizes: Numbers, two_ended: bool = False) -> "Piles":
        """Each column of `cards` is a pile from the top down, of which `sizes` cards count."""
        top = np.arange(cards.shape[1])
        return cls(_prefixes(cards), top, top + len(top) * sizes.astype(np.intp), two_ended)

    def take(self, rows: Rows) -> "Piles":
        """Some of the piles. They share their cards with these, but are drawn from separately."""
        return replace(self, top=self.top[rows], bottom=self.bottom[rows])

    def refill(self, rows: Rows, cards: Cards) -> None:
        """Put in new, full piles. This is not for piles that came from `take`."""
        self.prefixes[:, rows] = _prefixes(cards)
        self.top[rows] = rows
        self.bottom[rows] = rows + len(cards) * self.prefixes.shape[1]

    def draw(self, rows: Rows, sizes: Numbers, dealer: bool) -> Cards:
        """Take `sizes` cards from each of these piles."""
        end = self.top
        step = self.prefixes.shape[1]
        if dealer and self.two_ended:
            end = self.bottom
            step = -step
        before = end[rows]
        after = before + step * sizes.astype(np.intp)
        end[rows] = after
        return self.prefixes.take(before) ^ self.prefixes.take(after)

    def peek(self, size: int) -> Cards:
        """A column for each pile, with its next cards from the top down."""
        places = self.top + self.prefixes.shape[1] * np.arange(size + 1)[:, None]
        return np.diff(self.prefixes.take(places), axis=0)


def _prefixes(cards: Cards) -> Cards:
    prefixes = np.zeros((len(cards) + 1, cards.shape[1]), np.uint32)
    for place, card in enumerate(cards):
        np.bitwise_or(prefixes[place], card, out=prefixes[place + 1])
    return prefixes
