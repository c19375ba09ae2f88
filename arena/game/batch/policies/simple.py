"""`random`, `greedy` and `hoyle` on arrays. A test holds them to their files in bots/."""

import numpy as np

from arena.game.batch import cards, discards
from arena.game.batch.cards import KING_OF_TRUMPS, TRUMPS, TRUMPS_AND_KINGS, Cards, Flags, Numbers
from arena.game.batch.playing import Policy
from arena.game.batch.views import Views

# By the byte of one suit: its highest card, and that card's rank from 0 (the seven) to 7.
_TOP = np.array([(1 << byte.bit_length()) >> 1 for byte in range(256)], np.uint32)
_TOP_RANK = np.array([byte.bit_length() - 1 for byte in range(256)], np.int8)
_QUEEN = 6
_KING = 7
_QUEENS = np.uint32(0x40404040)
_COURTS = np.uint32(0xE0E0E0E0)
_PLAIN_SHIFTS = np.array([[8], [16], [24]], np.uint32)


class RandomPolicy(Policy):
    """Any legal action, each as likely as any other."""

    def propose(self, views: Views) -> Flags:
        return _random_below(views, 2) == 1

    accept = declare_king = propose

    def discard(self, views: Views) -> Cards:
        allowed = discards.allowed(views)  # the legal ones lie side by side
        choice = allowed.argmax(axis=1) + _random_below(views, allowed.sum(axis=1))
        return discards.cards_of(discards.SUBSETS[choice], cards.split(views.hand))

    def lead(self, views: Views) -> Cards:
        legal = views.playable
        return cards.split(legal)[_random_below(views, cards.count(legal)), np.arange(len(views))]

    answer = lead


def _random_below(views: Views, limit: Numbers | int) -> Numbers:
    return (views.random_word.astype(np.int64) * limit) >> 32


class GreedyPolicy(Policy):
    def propose(self, views: Views) -> Flags:
        return cards.count(views.hand & TRUMPS) < 2

    accept = propose

    def discard(self, views: Views) -> Cards:
        return cards.weak(views.hand, *views.discard_sizes, views.trump)

    def lead(self, views: Views) -> Cards:
        legal = views.playable
        highest = cards.of_ranks(legal, _TOP.take(cards.ranks_of(legal)))
        return cards.first_listed(highest, views.trump)

    answer = lead


class HoylePolicy(Policy):
    def propose(self, views: Views) -> Flags:
        safe = _sure_point(views) | (views.hand & KING_OF_TRUMPS != 0)
        has_spare = views.hand & ~TRUMPS_AND_KINGS != 0
        return ~_book_stands(views) | (safe & ~views.exchanged & has_spare)

    def accept(self, views: Views) -> Flags:
        return ~_book_stands(views) & (cards.count(views.hand & ~TRUMPS_AND_KINGS) > 2)

    def discard(self, views: Views) -> Cards:
        return cards.weak(views.hand, *views.discard_sizes, views.trump)

    def lead(self, views: Views) -> Cards:
        trumps = views.hand & TRUMPS
        suits = (views.hand >> _PLAIN_SHIFTS) & 0xFF
        tops = _TOP.take(suits)
        lengths = cards.count(suits)
        in_sequence = (lengths == 1) | (suits & (tops >> 1) != 0)
        ratings = np.int8(64) * in_sequence + 8 * lengths + _TOP_RANK.take(suits)
        best = cards.union((tops << _PLAIN_SHIFTS) * (ratings == ratings.max(axis=0)))
        # Three trumps, or two with the king.
        strong = cards.count(trumps) + (trumps >= KING_OF_TRUMPS) >= 3
        return cards.either(cards.first_listed(best, views.trump) * ~strong, _TOP.take(trumps))

    def answer(self, views: Views) -> Cards:
        legal = views.playable
        cheapest = cards.of_lowest_rank(cards.either(legal & TRUMPS, legal))
        return cards.first_listed(cheapest, views.trump)


def _book_stands(views: Views) -> Flags:
    """Whether the book stands, or refuses, on this hand."""
    trumps = cards.count(views.hand & TRUMPS)
    suits = (views.hand >> _PLAIN_SHIFTS) & 0xFF
    lengths = cards.count(suits)
    top_ranks = _TOP_RANK.take(suits)
    headed = (lengths * (top_ranks >= _QUEEN)).max(axis=0)  # the longest suit with an honour
    honours = (top_ranks >= _QUEEN).sum(axis=0)  # plain suits with a king or a queen
    to_go = views.rules.target - views.score[1]  # for the opponent
    four_to_the_king = ((lengths == 4) & (top_ranks == _KING)).any(axis=0)
    cases = [  # (when, whether it stands). The first that fits decides
        (trumps >= 3, True),
        ((to_go == 1) & (trumps + honours >= 3), True),
        (
            (to_go == 2) & ~views.exchanged,
            (trumps == 2) & ((headed == 3) | (headed == 2) & (honours == 2)),
        ),
        (trumps == 2, (lengths.max(axis=0) == 3) | (headed >= 2)),
        (trumps == 1, four_to_the_king | (headed == 3) & (honours == 2)),
    ]
    no_trump = (cards.count(views.hand & _COURTS) >= 4) | (cards.count(views.hand & _QUEENS) >= 3)
    return np.select([when for when, _ in cases], [then for _, then in cases], no_trump)


def _sure_point(views: Views) -> Flags:
    """Whether the trumps alone take three tricks, wherever the higher ones lie."""
    trumps = views.hand & TRUMPS
    lower = trumps
    for _ in range(2):
        lower = lower ^ _TOP.take(lower)
    above_the_third = views.unseen & TRUMPS & -_TOP.take(lower)
    return cards.count(trumps) - cards.count(above_the_third) >= 3
