"""Views and actions as numbers. Trained policies depend on this, so none of it may ever change.

So that what is learned of one hand serves for others, suits are counted from trumps, and an action
names a card by its slot: its place in the hand, from the lowest plain card to the highest trump.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from operator import index as as_int
from types import MappingProxyType
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.game.engine.actions import spell, why_illegal
from arena.game.engine.cards import BIT, DECK, RANKS, SUITS
from arena.game.engine.hand import IllegalAction
from arena.game.engine.view import View

Bits = NDArray[np.int8]
Mask = NDArray[np.bool_]

_WORDS = "stand", "propose", "refuse", "accept", "declare", "conceal"
FIRST_PLAY = len(_WORDS)
FIRST_DISCARD = FIRST_PLAY + 5
_THROWN = [[slot for slot in range(5) if subset >> slot & 1] for subset in range(32)]
ACTIONS = (
    *_WORDS,
    *(f"play {slot}" for slot in range(5)),
    *(f"discard {' '.join(map(str, slots)) or 'none'}" for slots in _THROWN),
)

CARD_BITS = len(RANKS) + len(SUITS)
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
_AT = dict(zip(_SIZES, accumulate(_SIZES.values(), initial=0), strict=False))
_SIZE = sum(_SIZES.values())
FEATURES = MappingProxyType({name: slice(at, at + _SIZES[name]) for name, at in _AT.items()})

PHASES = {
    p: n for n, p in enumerate(["propose", "respond", "discard", "king", "play", "wait", "over"])
}
_ONES = b"\1" * 21


class _Frame:
    """The cards, as they look when one suit is trumps."""

    def __init__(self, trump: int) -> None:
        self.place = {card: (number - 8 * trump) % 32 for number, card in enumerate(DECK)}
        self.worth = {card: (n < 8, n % 8, n) for card, n in self.place.items()}
        self.bits = {
            card: bytes(bit in (n % 8, 8 + n // 8) for bit in range(CARD_BITS))
            for card, n in self.place.items()
        }


_FRAMES = {suit: _Frame(number) for number, suit in enumerate(SUITS)}


def observation(view: View) -> Bits:
    """What the view shows, as zeros and ones. `FEATURES` says where each part lies."""
    seen = view.fields
    bits = bytearray(_SIZE)
    bits[PHASES[seen["phase"]]] = 1
    bits[_AT["dealer"]] = seen["dealer"]
    _put_cards(bits, seen)
    _put_counts(bits, seen, view.rules.target)
    for name in "ended_by", "vulnerable", "king":
        if seen[name]:
            bits[_AT[name] + (seen[name] != "me")] = 1
    return np.frombuffer(bits, np.int8)


def _put_cards(bits: bytearray, seen: Mapping[str, Any]) -> None:
    frame = _FRAMES[seen["trump"]]
    place = frame.place
    spelled = frame.bits
    _put(bits, _AT["slots"], b"".join([spelled[card] for card in _slots(seen)]))
    _put(bits, _AT["turned"], spelled[seen["turned"]] + spelled.get(seen["lead"], b""))
    for name in "hand", "discarded":
        at = _AT[name]
        for card in seen[name]:
            bits[at + place[card]] = 1
    gone = _AT["gone"]
    at = _AT["played"]
    bits[gone + place[seen["turned"]]] = 1
    for who, card in seen["played"]:
        bits[gone + place[card]] = 1
        bits[at : at + CARD_BITS] = spelled[card]
        bits[at + CARD_BITS] = who == "me"
        at += CARD_BITS + 1


def _put_counts(bits: bytearray, seen: Mapping[str, Any], target: int) -> None:
    for side in 0, 1:
        _put(bits, _AT["score"] + 7 * side, _ONES[: max(min(target - seen["score"][side], 7), 0)])
        _put(bits, _AT["tricks"] + 5 * side, _ONES[: seen["tricks"][side]])
    _put(bits, _AT["stock"], _ONES[: seen["stock"]])
    at = _AT["exchanges"]
    for mine, theirs in seen["exchanges"][:-4:-1]:
        bits[at + mine] = bits[at + 6 + theirs] = 1
        at += 12
    if seen["offered"] is not None:
        bits[_AT["offered"] + seen["offered"]] = 1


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
        fewest = len(_cards(legal[0]))
        most = len(_cards(legal[-1]))
        _put(mask, FIRST_DISCARD, bytes([fewest <= len(slots) <= most for slots in _THROWN]))
    else:
        for word in legal:
            mask[_WORDS.index(word)] = 1
    return np.frombuffer(mask, np.bool_)


def action_of(index: SupportsIndex, view: View) -> str:
    """One of `ACTIONS`, spelled as in `view.legal`. A masked one raises `IllegalAction`."""
    number = as_int(index)
    seen = view.fields
    if not 0 <= number < len(ACTIONS):
        raise ValueError(f"an action is a number from 0 to {len(ACTIONS) - 1}, not {number}")
    action = ACTIONS[number]
    if number >= FIRST_DISCARD and seen["phase"] == "discard":
        slots = _slots(seen)
        thrown = [slots[slot] for slot in _THROWN[number - FIRST_DISCARD]]
        action = " ".join(sorted(thrown, key=BIT.__getitem__)) or "none"
    elif 0 <= number - FIRST_PLAY < len(seen["hand"]) and seen["phase"] == "play":
        action = _slots(seen)[number - FIRST_PLAY]
    return _checked(action, view)


def index_of(action: str | Iterable[str], view: View) -> int:
    """The place in `ACTIONS` of a legal action, however it is spelled."""
    spelled = _checked(spell(action), view)
    slots = _slots(view.fields)
    if view.phase == "discard":
        return FIRST_DISCARD + sum(1 << slots.index(card) for card in _cards(spelled))
    return FIRST_PLAY + slots.index(spelled) if view.phase == "play" else _WORDS.index(spelled)


def _checked(action: str, view: View) -> str:
    if action not in view.fields["legal"]:
        raise IllegalAction(why_illegal(view, action))
    return action


def _slots(seen: Mapping[str, Any]) -> list[str]:
    return sorted(seen["hand"], key=_FRAMES[seen["trump"]].worth.__getitem__)


def _cards(discard: str) -> Sequence[str]:
    return () if discard == "none" else discard.split()
