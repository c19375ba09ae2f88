"""Views and actions as numbers. Trained policies depend on this, so none of it may ever change.

So that what is learned of one hand serves for others, suits are counted from trumps, and an action
names a card by its slot: its place in the hand, from the lowest plain card to the highest trump.
"""

import operator
from collections.abc import Iterable, Mapping
from itertools import accumulate
from types import MappingProxyType
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.game.engine.actions import discard_size, spell, why_illegal
from arena.game.engine.cards import BIT, DECK, RANKS, SUITS
from arena.game.engine.hand import IllegalAction
from arena.game.engine.view import View

Bits = NDArray[np.int8]
Mask = NDArray[np.bool_]

_WORDS = "stand", "propose", "refuse", "accept", "declare", "conceal"
FIRST_PLAY = len(_WORDS)
FIRST_DISCARD = FIRST_PLAY + 5
# By a discard's number, whose bits say which slots it throws.
_THROWN_SLOTS = [[slot for slot in range(5) if subset >> slot & 1] for subset in range(32)]
ACTIONS = (
    *_WORDS,
    *(f"play {slot}" for slot in range(5)),
    *(f"discard {' '.join(map(str, slots)) or 'none'}" for slots in _THROWN_SLOTS),
)

CARD_BITS = len(RANKS) + len(SUITS)
# The bits of each part of an observation, in order. docs/learning.md says what they mean.
_SIZES = {
    "phase": 7,
    "dealer": 1,
    "slots": 5 * CARD_BITS,
    "turned": CARD_BITS,
    "lead": CARD_BITS,
    "hand": 32,
    "discarded": 32,
    "gone": 32,
    "played": 10 * (CARD_BITS + 1),
    "score": 2 * 7,
    "tricks": 2 * 5,
    "stock": 21,
    "exchanges": 3 * 2 * 6,
    "offered": 6,
    "ended_by": 2,
    "vulnerable": 2,
    "king": 2,
}
_START = dict(zip(_SIZES, accumulate(_SIZES.values(), initial=0), strict=False))
OBSERVATION_SIZE = sum(_SIZES.values())
FEATURES = MappingProxyType({name: slice(at, at + _SIZES[name]) for name, at in _START.items()})

PHASES = "propose", "respond", "discard", "king", "play", "wait", "over"


class _CardCodes:
    """Each card as numbers, when one suit is trumps. Trumps are suit 0, and the others follow."""

    def __init__(self, trump: int) -> None:
        self.index: dict[str, int] = {}  # its bit in a set of cards
        self.sort_key: dict[str, tuple[bool, int, int]] = {}  # its order among the slots
        self.rank_and_suit: dict[str, bytes] = {}  # `CARD_BITS`, of which two are set
        for place, card in enumerate(DECK):
            suit, rank = divmod((place - 8 * trump) % 32, 8)
            self.index[card] = 8 * suit + rank
            self.sort_key[card] = suit == 0, rank, suit
            self.rank_and_suit[card] = bytes(bit in (rank, 8 + suit) for bit in range(CARD_BITS))


_CODES = {trump: _CardCodes(number) for number, trump in enumerate(SUITS)}


def observation(view: View) -> Bits:
    """What the view shows, as zeros and ones. `FEATURES` says where each part lies."""
    seen = view.fields
    bits = bytearray(OBSERVATION_SIZE)
    bits[_START["phase"] + PHASES.index(seen["phase"])] = 1
    bits[_START["dealer"]] = seen["dealer"]
    _put_cards(bits, seen)
    _put_counts(bits, seen, view.rules.target)
    for name in "ended_by", "vulnerable", "king":
        if seen[name]:
            bits[_START[name] + (seen[name] == "opponent")] = 1
    return np.frombuffer(bits, np.int8)


def _put_cards(bits: bytearray, seen: Mapping[str, Any]) -> None:
    codes = _CODES[seen["trump"]]
    index = codes.index
    rank_and_suit = codes.rank_and_suit
    _put(bits, _START["slots"], b"".join([rank_and_suit[card] for card in _slots(seen)]))
    _put(bits, _START["turned"], rank_and_suit[seen["turned"]])
    if seen["lead"]:
        _put(bits, _START["lead"], rank_and_suit[seen["lead"]])
    for name in "hand", "discarded":
        at = _START[name]
        for card in seen[name]:
            bits[at + index[card]] = 1
    gone = _START["gone"]
    bits[gone + index[seen["turned"]]] = 1
    at = _START["played"]
    for who, card in seen["played"]:
        bits[gone + index[card]] = 1
        bits[at : at + CARD_BITS] = rank_and_suit[card]
        bits[at + CARD_BITS] = who == "me"
        at += CARD_BITS + 1


def _put_counts(bits: bytearray, seen: Mapping[str, Any], target: int) -> None:
    for side in 0, 1:
        points_needed = min(target - seen["score"][side], 7)
        _put(bits, _START["score"] + 7 * side, b"\1" * points_needed)
        _put(bits, _START["tricks"] + 5 * side, b"\1" * seen["tricks"][side])
    _put(bits, _START["stock"], b"\1" * seen["stock"])
    at = _START["exchanges"]
    for mine, theirs in reversed(seen["exchanges"][-3:]):
        bits[at + mine] = bits[at + 6 + theirs] = 1
        at += 12
    if seen["offered"] is not None:
        bits[_START["offered"] + seen["offered"]] = 1


def _put(bits: bytearray, at: int, some: bytes) -> None:
    bits[at : at + len(some)] = some


def action_mask(view: View) -> Mask:
    """True for each of `ACTIONS` that is legal."""
    seen = view.fields
    mask = bytearray(len(ACTIONS))
    legal = seen["legal"]
    if seen["phase"] == "play":
        _put(mask, FIRST_PLAY, bytes([card in legal for card in _slots(seen)]))
    elif seen["phase"] == "discard":  # any cards may go, so only their number can be wrong
        sizes = range(discard_size(legal[0]), discard_size(legal[-1]) + 1)
        _put(mask, FIRST_DISCARD, bytes([len(slots) in sizes for slots in _THROWN_SLOTS]))
    else:
        for word in legal:
            mask[_WORDS.index(word)] = 1
    return np.frombuffer(mask, np.bool_)


def action_of(index: SupportsIndex, view: View) -> str:
    """One of `ACTIONS`, spelled as in `view.legal`. A masked one raises `IllegalAction`."""
    number = operator.index(index)
    seen = view.fields
    if not 0 <= number < len(ACTIONS):
        raise ValueError(f"an action is a number from 0 to {len(ACTIONS) - 1}, not {number}")
    action = ACTIONS[number]
    if number >= FIRST_DISCARD and seen["phase"] == "discard":
        slots = _slots(seen)
        thrown = [slots[slot] for slot in _THROWN_SLOTS[number - FIRST_DISCARD]]
        action = " ".join(sorted(thrown, key=BIT.__getitem__)) or "none"
    elif 0 <= number - FIRST_PLAY < len(seen["hand"]) and seen["phase"] == "play":
        action = _slots(seen)[number - FIRST_PLAY]
    return _require_legal(action, view)


def index_of(action: str | Iterable[str], view: View) -> int:
    """The place in `ACTIONS` of a legal action, however it is spelled."""
    spelled = _require_legal(spell(action), view)
    slots = _slots(view.fields)
    if view.phase == "discard":
        thrown = spelled.split()
        return FIRST_DISCARD + sum(1 << slot for slot, card in enumerate(slots) if card in thrown)
    if view.phase == "play":
        return FIRST_PLAY + slots.index(spelled)
    return _WORDS.index(spelled)


def _require_legal(action: str, view: View) -> str:
    if action not in view.fields["legal"]:
        raise IllegalAction(why_illegal(view, action))
    return action


def _slots(seen: Mapping[str, Any]) -> list[str]:
    """The cards of the hand, by slot."""
    return sorted(seen["hand"], key=_CODES[seen["trump"]].sort_key.__getitem__)
