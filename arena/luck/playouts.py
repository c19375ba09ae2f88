"""How hands end when the reference plays on for both sides, over samples of the unseen cards.

These are the rules of `engine.hand` again, for arrays, at a three-hundredth of the time. A test
holds the two together. All is in whole numbers, so every machine gets the same.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from arena.luck import reference
from arena.luck.reference import Cards, Flags, Numbers

SAMPLES = 32
NOBODY, ELDER, DEALER = range(3)
_MOST_UNSEEN = 31


class Stage(IntEnum):
    PROPOSE = 0
    RESPOND = 1
    ELDER_DISCARDS = 2
    DEALER_DISCARDS = 3
    KING = 4
    PLAY = 5


class Position(NamedTuple):
    """A hand as far as it has been seen."""

    trump: int  # the suit's place in a bit set, in bits
    elder: int
    dealer: int
    seen: int  # the cards that no sample may deal
    chosen: int  # a discard that the elder has announced, or the card that is led
    elder_lacks: int  # how many cards of the hand are unseen, for each sample to deal
    dealer_lacks: int
    stage: int
    stock: int
    exchanged: bool = False
    vulnerable: int = NOBODY
    elder_leads: bool = True
    tricks: int = 0  # the elder's


class Endings(NamedTuple):
    """Each has a row for each position, and a column for each sample."""

    king: Numbers  # who has still declared it
    vulnerable: Numbers
    tricks: Numbers  # the elder's


def play_out(
    positions: Sequence[Position] | Numbers, decks: Cards, min_discard: int, samples: int = SAMPLES
) -> Endings:
    """`decks` has the order in which each position's cards really lay.

    The samples are fixed rearrangements of that order. Each is therefore as random as the deck,
    and both games of a pair get the same.
    """
    hands = _Hands(np.asarray(positions, np.int64), decks, samples)
    hands.exchange(min_discard)
    king = (hands.stage == Stage.KING) * (hands.elder >> 7 & 1 | hands.dealer >> 6 & 2)
    endings = king.astype(np.int64), hands.vulnerable, hands.tricks + hands.play()
    return Endings(*(column.reshape(-1, samples) for column in endings))


class _Hands:
    """One for each sample of each position."""

    def __init__(self, positions: Numbers, decks: Cards, samples: int) -> None:
        trump = positions[:, :1].astype(np.uint32)
        sets = positions[:, 1:5].astype(np.uint32)
        self.elder, self.dealer, _, self.chosen = _rotated(sets, trump).T.repeat(samples, axis=1)
        rest = positions[:, 7:].T.repeat(samples, axis=1)
        self.stage, self.stock, self.exchanged, self.vulnerable, self.leads, self.tricks = rest
        self.style = np.tile(np.arange(samples), len(positions))

        seen = decks & sets[:, 2:3] != 0
        unseen = np.take_along_axis(_rotated(decks, trump), seen.argsort(axis=1, stable=True), 1)
        sizes = 32 - seen.sum(axis=1)
        # piles[n] is the first n cards of a sample, so that any draw is the difference of two.
        piles = np.zeros((sizes.max() + 1, len(positions), samples), np.uint32)
        starts = 32 * np.arange(len(positions))[:, None]
        for n, places in enumerate(_orders(samples)[: sizes.max()]):
            piles[n + 1] = piles[n] | unseen.take(starts + places[sizes])
        self._piles, self._row = piles.ravel(), len(self.style)
        # They draw from opposite ends, so that the size of a discard leaves the other's draw alone.
        self._front = np.arange(self._row)
        self._back = self._front + self._row * sizes.repeat(samples)

        for who, lacking in zip(
            (ELDER, DEALER), positions[:, 5:7].T.repeat(samples, 1), strict=True
        ):
            at = np.flatnonzero(lacking)
            self._draw(at, who, lacking[at])

    def exchange(self, min_discard: int) -> None:
        while (self.stage < Stage.KING).any():
            at = self._at(Stage.PROPOSE)
            self._go_on(at, ELDER, reference.proposes(self.elder[at], self.style[at]))
            at = self._at(Stage.RESPOND)
            self._go_on(at, DEALER, reference.accepts(self.dealer[at], self.style[at]))
            at = self._at(Stage.ELDER_DISCARDS)
            own, chosen = reference.discards(self.elder[at], 1, self.stock[at]), self.chosen[at]
            self._swap(at, ELDER, np.where(chosen, chosen, own))
            self.stage[at], self.chosen[at] = Stage.DEALER_DISCARDS, 0
            at = self._at(Stage.DEALER_DISCARDS)
            self._swap(at, DEALER, reference.discards(self.dealer[at], min_discard, self.stock[at]))
            self.stage[at] = np.where(self.stock[at], Stage.PROPOSE, Stage.KING)
            self.exchanged[at] = True
        self.chosen *= self.stage == Stage.PLAY  # a discard that was refused

    def play(self) -> Numbers:
        """The tricks that the elder takes from here on."""
        elder_leads, styles = self.leads != 0, reference.lead_styles(self.style)
        leader, other = _swapped(self.elder, self.dealer, ~elder_leads)
        tricks = np.zeros(len(leader), np.int8)
        for trick in range(5):
            led = reference.leads(leader, styles) if trick < 4 else leader
            if trick == 0:
                led = np.where(self.chosen, self.chosen, led)
            card, taken = reference.answers(other, led)
            leader, other = _swapped(leader & ~led, other ^ card, taken)
            elder_leads ^= taken
            tricks += elder_leads & (led != 0)
        return tricks.astype(np.int64)

    def _at(self, stage: Stage) -> Numbers:
        return np.flatnonzero(self.stage == stage)

    def _go_on(self, at: Numbers, who: int, willing: Flags) -> None:
        self.stage[at] += 1
        ended = at[~willing]
        self.stage[ended], self.vulnerable[ended] = Stage.KING, who * (1 - self.exchanged[ended])

    def _swap(self, at: Numbers, who: int, thrown: Cards) -> None:
        (self.elder if who == ELDER else self.dealer)[at] ^= thrown
        sizes = np.bitwise_count(thrown).astype(np.int64)
        self.stock[at] -= sizes
        self._draw(at, who, sizes)

    def _draw(self, at: Numbers, who: int, sizes: Numbers) -> None:
        hands, end = (self.elder, self._front) if who == ELDER else (self.dealer, self._back)
        before = end[at]
        end[at] = after = before + (self._row if who == ELDER else -self._row) * sizes
        hands[at] |= self._piles.take(before) ^ self._piles.take(after)


def _swapped(first: Cards, second: Cards, where: Flags) -> tuple[Cards, Cards]:
    change = (first ^ second) * where
    return first ^ change, second ^ change


def _rotated(cards: Cards, shift: Cards) -> Cards:
    return cards >> shift | cards << (32 - shift) % 32


@cache
def _orders(samples: int) -> Numbers:
    """[place, cards, sample]: which of so many cards a sample puts there.

    Samples turn a shuffle round one card at a time, so that all cards are drawn about as often.
    """
    orders = np.zeros((_MOST_UNSEEN, _MOST_UNSEEN + 1, samples), np.int64)
    for size in range(1, _MOST_UNSEEN + 1):
        for lap in range(0, samples, size):
            shuffle = sorted(range(size), key=lambda n: sha256(b"%d/%d" % (lap, n)).digest())
            for turn in range(min(size, samples - lap)):
                orders[:size, size, lap + turn] = shuffle[turn:] + shuffle[:turn]
    return orders
