"""A view and an action, as the bits that a network reads.

Suits are put in a standard order, trumps first, so that what is learned of one serves for all.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arena.game.engine.cards import BIT, SUITS, bits
from arena.game.engine.rules import BONUSES, Rules
from arena.game.engine.view import View, possible_bits

Row = tuple[int, ...]  # a view and an action, in these columns:
COLUMNS = 10
# Sets of cards: mine after the action, those that it moves, those that I threw or played with the
# turned card, the lead, those that the opponent has played, and those that they may hold.
KEPT, MOVED, GONE, LEAD, THEIRS, POSSIBLE = range(6)
STANDING, HISTORY, ACTION = range(6, 9)  # words of flags. In the play, the last has the tricks
TRUMP = 9  # the suit's number
_EXCHANGE_SETS = 3  # how many of the sets each network reads
_PLAY_SETS = 6
WORDS = ("stand", "propose", "refuse", "accept", "declare", "conceal")
_WHO = {None: 0, "me": 1, "opponent": 2}
_LENGTH = np.array([byte.bit_count() for byte in range(256)], np.uint8)


def rows(view: View, actions: Sequence[str]) -> list[Row]:
    """A row for each action."""
    seen = view.fields
    hand = bits(seen["hand"])
    trump = SUITS.index(seen["trump"])
    gone = bits(seen["discarded"]) | BIT[seen["turned"]]
    context = _standing(view), _history(view)
    if seen["phase"] == "play":
        theirs = bits([card for who, card in seen["played"] if who != "me"])
        gone |= bits([card for who, card in seen["played"] if who == "me"])
        table = gone, BIT.get(seen["lead"], 0), theirs, possible_bits(view)
        tricks = 1 << seen["tricks"][0] | 32 << seen["tricks"][1]
        return [(hand - BIT[card], BIT[card], *table, *context, tricks, trump) for card in actions]
    if seen["phase"] == "discard":
        thrown = [0 if action == "none" else bits(action.split()) for action in actions]
        return [(hand - t, t, gone, 0, 0, 0, *context, 64 << t.bit_count(), trump) for t in thrown]
    return [(hand, 0, gone, 0, 0, 0, *context, 1 << WORDS.index(a), trump) for a in actions]


def rule_flags(rules: Rules) -> int:
    """The rules' part of the standing."""
    return (
        1 << (12 + BONUSES.index(rules.bonus))
        | rules.bonus_stacks << 15
        | rules.must_trump << 16
        | rules.announce_count << 17
        | min(rules.dealer_min_discard, 3) << 18
    )


def _standing(view: View) -> int:
    """The score and the rules."""
    seen = view.fields
    mine, theirs = (min(view.rules.target - points, 6) - 1 for points in seen["score"])
    return int(
        rule_flags(view.rules)
        | 1 << mine
        | 1 << (6 + theirs)
        | 1 << (20 + seen["dealer"])
        | _WHO[seen["vulnerable"]] << 22
        | _WHO[seen["king"]] << 24
        | _WHO[seen["ended_by"]] << 26
        | 1 << (28 + min(len(seen["exchanges"]), 3))
    )


def _history(view: View) -> int:
    """What the exchange has shown. A count of n sets n flags, so that near counts look alike."""
    seen = view.fields
    earlier, last = [(0, 0), (0, 0), *seen["exchanges"]][-2:]
    counts = *earlier, *last, seen["offered"] or 0
    flags = sum(((1 << count) - 1) << (5 * place) for place, count in enumerate(counts))
    stock: int = seen["stock"]
    scarce = 6 - stock if stock < 5 else stock < 10
    return int(flags | ((1 << scarce) - 1) << 25)


def encode(batch: Sequence[Row] | NDArray[np.uint32], playing: bool) -> NDArray[np.uint8]:
    """The rows as zeros and ones, with the suits in their standard order."""
    table = np.array(batch, "<u4")
    sets = _PLAY_SETS if playing else _EXCHANGE_SETS
    suits = table.view(np.uint8).reshape(len(table), -1, 4)[:, :sets]
    kept = suits[:, KEPT]
    moved = suits[:, MOVED]

    # The higher its key, the earlier a suit comes. The key is made of what the row says of it.
    key = _LENGTH[kept].astype(np.int64) << 24 | kept.astype(np.int64) << 16 | suits[:, GONE]
    if playing:
        key |= (moved > 0) << 30 | (suits[:, LEAD] > 0) << 29
        key |= suits[:, THEIRS].astype(np.int64) << 8
    else:
        key |= moved.astype(np.int64) << 8
    key[np.arange(len(table)), table[:, TRUMP]] = 1 << 40
    suits = np.take_along_axis(suits, np.argsort(-key, kind="stable")[:, None], axis=2)

    flags = np.ascontiguousarray(table[:, STANDING:TRUMP]).view(np.uint8)[:, :10]
    cards = suits.reshape(len(table), -1)
    lengths = (_LENGTH[suits[:, KEPT]][:, :, None] > np.arange(4)).reshape(len(table), -1)
    return np.hstack([np.unpackbits(np.hstack([cards, flags]), axis=1), lengths])
