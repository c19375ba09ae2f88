"""The encoding of `game.encoding` for a whole batch at once. A test holds the two together."""

from collections.abc import Iterator
from copy import copy

import numpy as np
from numpy.typing import ArrayLike

from arena.game.batch import cards, discards
from arena.game.batch.cards import Cards, Flags, Numbers, Rows
from arena.game.batch.hands import Stage
from arena.game.batch.views import Views
from arena.game.encoding import (
    ACTIONS,
    CARD_BITS,
    FEATURES,
    FIRST_DISCARD,
    FIRST_PLAY,
    OBSERVATION_SIZE,
    PHASES,
    Bits,
)

_ONE = np.uint32(1)

# By a card's number: its rank's bit and its suit's. The last is for no card.
_CARDS = np.array([*((1 << (n % 8)) | (256 << (n // 8)) for n in range(32)), 0], np.uint32)
# By stage: its phase, and its legal words.
STAGE_PHASES = "propose", "respond", "discard", "discard", "king", "play", "play", "over"
_PHASES = np.array([PHASES.index(phase) for phase in STAGE_PHASES], np.uint8)
STAGE_WORDS = {
    Stage.PROPOSE: ("stand", "propose"),
    Stage.RESPOND: ("refuse", "accept"),
    Stage.KING: ("declare", "conceal"),
}
_WORDS = np.array(
    [sum(1 << ACTIONS.index(word) for word in STAGE_WORDS.get(stage, ())) for stage in Stage],
    np.uint64,
)
# By n: the discards of fewer than n cards.
_SMALLER_DISCARDS = np.array(
    [sum(1 << (FIRST_DISCARD + s) for s in range(32) if s.bit_count() < n) for n in range(7)],
    np.uint64,
)
# By action: whether it says yes, and the slots that it names.
_SAYS_YES = np.isin(ACTIONS, ["propose", "accept", "declare"])
_SLOTS = np.array([*[0] * FIRST_PLAY, *(1 << slot for slot in range(5)), *range(32)], np.uint8)


class Encoded:
    """The observations and masks of some views. They stay as they are when the hands move on."""

    def __init__(self, views: Views) -> None:
        self._slots = _slots(views.hand)
        self._legal = _legal(views, self._slots)
        self._observations = np.zeros((OBSERVATION_SIZE // 32 + 2, len(views)), np.uint32)
        for place, bits in _parts(views, self._slots):
            word, shift = divmod(place, 32)
            bits = bits.astype(np.uint32, copy=False)
            self._observations[word] |= bits << shift
            self._observations[word + 1] |= bits >> (32 - shift)  # what did not fit

    def take(self, rows: Rows) -> "Encoded":
        """Those of some of the views, in ascending `rows`."""
        if len(rows) == len(self._legal):
            return self
        some = copy(self)
        vars(some).update({name: array.take(rows, axis=-1) for name, array in vars(self).items()})
        return some

    def observations(self) -> Bits:
        return _unpack(self._observations, OBSERVATION_SIZE)

    def masks(self) -> Flags:
        return _unpack(self._legal[None], len(ACTIONS)).view(np.bool_)

    def allows(self, indices: Numbers) -> Flags:
        """Whether each view's mask has this one of `ACTIONS`."""
        return (self._legal >> indices.astype(np.uint64)) & 1 != 0

    def actions(self, indices: Numbers) -> Cards:
        """One of `ACTIONS` for each view, as `Hands.step` takes them."""
        return discards.cards_of(_SLOTS.take(indices), self._slots) | _SAYS_YES.take(indices)


def read_indices(actions: ArrayLike, size: int, source: str) -> Numbers:
    """So many places in `ACTIONS`, or an error that names the `source` of the actions."""
    try:
        indices = np.asarray(actions)
    except ValueError:
        raise ValueError(
            f"{source}: there must be one array of {size} actions, not several things. "
            "Of a pair such as (actions, state), give the first"
        ) from None
    if indices.shape != (size,) or indices.dtype.kind not in "iu":
        raise ValueError(
            f"{source}: there must be {size} actions, as whole numbers, "
            f"not an array of {indices.dtype} with the shape {indices.shape}"
        )
    outside = indices[(indices < 0) | (indices >= len(ACTIONS))]
    if len(outside):
        raise ValueError(
            f"{source}: an action is a number from 0 to {len(ACTIONS) - 1}, not {outside[0]}"
        )
    return indices.astype(np.intp, copy=False)


def _slots(hand: Cards) -> Cards:
    """Five rows of single cards, from the lowest plain card to the highest trump."""
    slots = np.empty((5, len(hand)), np.uint32)
    for slot in range(5):
        slots[slot] = cards.lowest(cards.of_least_worth(hand))
        hand = hand ^ slots[slot]
    return slots


def _legal(views: Views, slots: Cards) -> Numbers:
    """A bit for each of `ACTIONS`."""
    places = np.arange(FIRST_PLAY, FIRST_DISCARD, dtype=np.uint16)[:, None]
    plays = cards.union((slots & views.playable != 0) << places)
    fewest, most = views.discard_sizes
    throws = _SMALLER_DISCARDS.take(most + 1) ^ _SMALLER_DISCARDS.take(fewest)
    legal = _WORDS.take(views.stage) | plays * views.in_tricks | throws * views.discarding
    return legal * views.my_turn


def _parts(views: Views, slots: Cards) -> Iterator[tuple[int, Numbers]]:
    """The pieces of an observation, each as its place and up to 32 bits."""
    at = {name: part.start for name, part in FEATURES.items()}
    waiting = np.where(views.over, PHASES.index("over"), PHASES.index("wait")).astype(np.uint8)
    yield at["phase"], _ONE << np.where(views.my_turn, _PHASES.take(views.stage), waiting)
    yield at["dealer"], views.dealer
    for slot, card in enumerate(slots):
        yield at["slots"] + CARD_BITS * slot, _rank_and_suit(card)
    yield at["turned"], _rank_and_suit(views.turned)
    yield at["lead"], _rank_and_suit(views.lead)
    yield at["hand"], views.hand
    yield at["discarded"], views.discarded
    yield at["gone"], views.played | views.turned
    mine = views.played_by_me
    for turn, card in enumerate(views.played_in_order):
        was_mine = (card & mine != 0) * (_ONE << CARD_BITS)
        yield at["played"] + (CARD_BITS + 1) * turn, _rank_and_suit(card) | was_mine
    for side, (points, tricks) in enumerate(zip(views.score, views.tricks, strict=True)):
        yield at["score"] + 7 * side, _ones(np.clip(views.rules.target - points, 0, 7))
        yield at["tricks"] + 5 * side, _ones(tricks)
    yield at["stock"], _ones(views.stock)
    for place, sizes in enumerate(views.exchanges.reshape(6, -1)):
        yield at["exchanges"] + 6 * place, _one_hot(sizes)
    yield at["offered"], (_ONE << views.offered.view(np.uint8)) & ~_ONE
    for name in "ended_by", "vulnerable", "king":
        yield at[name], getattr(views, name)  # me is 1, and the opponent 2


def _rank_and_suit(card: Cards) -> Numbers:
    return _CARDS.take(cards.number(card))


def _one_hot(sizes: Numbers) -> Numbers:
    """The bit with each number, and none for −1."""
    return (_ONE << (sizes + 1).view(np.uint8)) >> 1


def _ones(counts: Numbers) -> Numbers:
    return (_ONE << counts.astype(np.uint8)) - _ONE


def _unpack(words: Numbers, size: int) -> Bits:
    octets = np.ascontiguousarray(words.T, words.dtype.newbyteorder("<")).view(np.uint8)
    return np.unpackbits(octets, axis=1, count=size, bitorder="little").view(np.int8)
