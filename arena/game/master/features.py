"""What the master's networks read, and the actions that their outputs stand for.

Every array here has a column for each view, and sets of cards are those of `batch.cards`. The
plain suits are sorted, longest first, so that what is learned of one serves for all.
"""

from enum import StrEnum
from functools import cache, lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.game.engine.chances import stakes
from arena.game.engine.rules import BONUSES, Rules
from arena.game.engine.view import WHO, View

Numbers = NDArray[Any]  # of any type of whole number
Flags = NDArray[np.bool_]

FURTHEST = 7  # points to go. A player who needs more is taken to need these


class Kind(StrEnum):
    """A kind of decision. Each has a network of its own."""

    EXCHANGE = "exchange"  # whether to propose, or to accept
    DISCARD = "discard"
    LEAD = "lead"
    ANSWER = "answer"


IN_TRICKS = Kind.LEAD, Kind.ANSWER


class Facts(NamedTuple):
    """What the master reads from a view. Each is a number, or an array of them for many views."""

    # Sets of cards. The suits are sorted by the last of these first.
    i_played: Any
    lead: Any
    they_led: Any
    they_played: Any
    possible: Any  # for the opponent to hold. In the tricks, an undeclared king is left out
    hand: Any

    playable: Any
    random_word: Any  # a uint32, by which the action is drawn
    i_need: Any  # points, from 1 to `FURTHEST`
    they_need: Any
    dealer: Any
    vulnerable: Any  # as a place in `WHO`, like the next two
    king: Any
    ended_by: Any
    my_tricks: Any
    their_tricks: Any
    stock: Any
    offered: Any
    rounds: Any  # of the exchange, up to three
    i_threw: Any  # how many cards, in the last round
    they_threw: Any
    i_threw_before: Any  # in the round before that
    they_threw_before: Any


class Choices(NamedTuple):
    """A decision in many views: the network's inputs, and what each of its outputs stands for."""

    inputs: Numbers
    actions: Numbers  # sets of cards, or 1 for yes and 0 for no
    legal: Flags


_SETS = 6
# Each number is read as a flag for each of these thresholds that it exceeds.
_THRESHOLDS = {
    "i_need": range(1, 6),
    "they_need": range(1, 6),
    "dealer": [0],
    "vulnerable": range(2),
    "king": range(2),
    "ended_by": range(2),
    "my_tricks": range(3),
    "their_tricks": range(3),
    "stock": [0, 2, 4, 7, 10, 13],
    "offered": range(5),
    "rounds": range(3),
    "i_threw": range(5),
    "they_threw": range(5),
    "i_threw_before": [1, 2, 3],
    "they_threw_before": [1, 2, 3],
}
_FLAG_FACTS = np.array([Facts._fields.index(name) for name, t in _THRESHOLDS.items() for _ in t])
_FLAG_THRESHOLDS = np.concatenate(list(_THRESHOLDS.values())).astype(np.uint8)[:, None]
_BITS = np.arange(8, dtype=np.uint8)[:, None]
_SHIFTS = np.array([[0], [8], [16], [24]], np.uint8)

# A slot is a suit and a place among my cards of it, from the top. Sorted suits need just these.
_SLOTS = [(suit, place) for suit, most in enumerate((5, 5, 2, 1)) for place in range(most)]
_SLOT_SUITS, _SLOT_PLACES = np.array(_SLOTS).T
_SLOT_STARTS = 256 * _SLOT_PLACES[:, None]
# [place, the byte of a suit]: the card at that place from the top, or 0.
_FROM_TOP = np.array(
    [([1 << r for r in range(7, -1, -1) if byte >> r & 1] + [0] * 5)[:5] for byte in range(256)],
    np.uint32,
).T.copy()

# A discard keeps the top cards of each suit, and parts with a trump only after all the others.
# Here is how many of each suit it keeps, with 5 trumps for all of them.
_KEPT = np.array(
    [(5, *plain) for plain in product(range(6), range(3), range(2)) if sum(plain) <= 5]
    + [(trumps, 0, 0, 0) for trumps in range(5)]
)
_THROWS = (_KEPT[:, _SLOT_SUITS] <= _SLOT_PLACES).astype(np.float64)  # [discard, slot]
# [discard, suit]: the length that a hand needs for it, so that no two discards are the same.
_LENGTHS_NEEDED = np.column_stack([(_KEPT[:, 0] + 1) % 6, _KEPT[:, 1:]]).astype(np.uint8)


def choices(kind: Kind, facts: Facts, rules: Rules) -> Choices:
    """The inputs and the actions for views whose facts are arrays."""
    suits = _sorted_suits(facts)
    inputs = _inputs(kind, facts, suits[1:-1], rules)
    if kind is Kind.EXCHANGE:
        answers = np.arange(2, dtype=np.uint32)[:, None].repeat(inputs.shape[1], axis=1)
        return Choices(inputs, answers, np.ones(answers.shape, np.bool_))

    shifts, *_, hand, lengths = suits
    slots = _FROM_TOP.take(_SLOT_STARTS + hand[_SLOT_SUITS]) << shifts[_SLOT_SUITS]
    if kind is not Kind.DISCARD:
        return Choices(inputs, slots, slots & facts.playable != 0)

    thrown = (_THROWS @ slots).astype(np.uint32)  # sums of distinct bits, which are exact
    sizes = np.bitwise_count(thrown)
    most = np.minimum(facts.stock, 5)
    fewest = np.minimum(np.where(facts.dealer, rules.dealer_min_discard, 1), most)
    fits = (_LENGTHS_NEEDED[:, :, None] <= lengths).all(axis=1)
    return Choices(inputs, thrown, fits & (fewest <= sizes) & (sizes <= most))


def card_matters(facts: Facts, rules: Rules) -> Flags:
    """Whether there is a choice of cards that can still change the chance of the game."""
    my_vole, their_vole = _situation(facts, rules)[:2]
    won = (facts.my_tricks >= 3) & ((facts.their_tricks > 0) | (my_vole == 0))
    lost = (facts.their_tricks >= 3) & ((facts.my_tricks > 0) | (their_vole == 0))
    matters: Flags = (np.bitwise_count(facts.playable) > 1) & ~(won | lost)
    return matters


def _situation(facts: Facts, rules: Rules) -> Numbers:
    """[number, view]: each view's part of `_situations`."""
    table = _situations(rules)
    place = facts.i_need - 1, facts.they_need - 1, facts.dealer, facts.vulnerable
    columns = np.asarray(np.ravel_multi_index(place, table.shape[1:]))
    return table.reshape(len(table), -1).take(columns, axis=1)


@lru_cache(maxsize=16)
def _situations(rules: Rules) -> Numbers:
    """[number, I need - 1, they need - 1, dealer, vulnerable]: what is at stake, and the rules.

    The first two numbers are what my vole and theirs add, in quarters of what the point is worth.
    """
    options = [
        *(rules.bonus == bonus for bonus in BONUSES[:2]),
        rules.bonus_stacks,
        rules.must_trump,
        rules.announce_count,
        min(rules.dealer_min_discard, 3),
    ]
    most = min(rules.target, FURTHEST)
    table = np.zeros((4 + len(options), most, most, 2, 3), np.uint8)
    for place in np.ndindex(table.shape[1:]):
        mine, theirs, dealer, vulnerable = place
        score = rules.target - 1 - mine, rules.target - 1 - theirs
        view = View({"score": score, "dealer": dealer, "vulnerable": WHO[vulnerable]}, rules)
        worst, _, lost, won, _, best = stakes(view)
        voles = np.ceil(4 * np.array([best - won, lost - worst]) / (won - lost)).clip(0, 6)
        table[:, *place] = *voles, *(voles > 0), *options
    return table


def _sorted_suits(facts: Facts) -> Numbers:
    """[byte, suit, view]. The bytes are the suit's shift, its part of each set, and my length."""
    sets = np.array(facts[:_SETS], "<u4")
    size = sets.shape[1]
    parts = np.empty((4, size, 8), np.uint8)
    parts[:, :, 0] = _SHIFTS
    parts[:, :, 1:-1] = sets.view(np.uint8).reshape(_SETS, size, 4).T
    parts[:, :, -1] = np.bitwise_count(parts[:, :, -2])
    # As one number, a suit's eight bytes are their own key. Three swaps sort the plain suits.
    keys = parts.view("<u8")
    for first, second in (1, 2), (2, 3), (1, 2):
        lower = np.minimum(keys[first], keys[second])
        np.maximum(keys[first], keys[second], out=keys[first])
        keys[second] = lower
    return np.ascontiguousarray(parts.transpose(2, 0, 1))


def _inputs(kind: Kind, facts: Facts, sets: Numbers, rules: Rules) -> Numbers:
    """Small whole numbers, most of which are flags. `sets` is [set, suit, view]."""
    size = sets.shape[2]
    in_exchange = kind not in IN_TRICKS
    strengths = _strengths().take(256 * sets[-1].astype(np.intp) + sets[-2], axis=1)
    card_by_card = np.concatenate([sets[-2:] if in_exchange else sets[-3:], strengths])
    numbers = np.array(facts[_SETS + 2 :]).astype(np.uint8)
    return np.concatenate(
        [
            ((card_by_card.reshape(-1, 1, size) >> _BITS) & 1).reshape(-1, size),
            np.bitwise_count(sets[-2:] if in_exchange else sets).reshape(-1, size),
            numbers[_FLAG_FACTS - _SETS - 2] > _FLAG_THRESHOLDS,
            _situation(facts, rules),
        ]
    )


@cache
def _strengths() -> Numbers:
    """[byte, 256 * my cards of a suit + those that they may hold]: flags for how high mine are."""
    theirs = np.arange(256, dtype=np.uint8)
    flags = []
    # For my cards from the top: whether I have it, with at most so many of theirs above it.
    for place, limits in enumerate([(0, 1, 2, 3, 4, 8), (0, 1, 2, 3, 8), (0, 1, 2, 8), (8,)]):
        card = _FROM_TOP[place].astype(np.uint8)[:, None]
        above = np.bitwise_count(theirs & -card)
        flags += [(card != 0) & (above <= limit) for limit in limits]
    bits = np.array(flags).reshape(2, 8, -1)
    return np.packbits(bits, axis=1, bitorder="little")[:, 0]
