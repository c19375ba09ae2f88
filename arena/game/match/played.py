"""A game that has ended, as a worker sends it and the store keeps it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from arena.game.engine.cards import DECK
from arena.game.match.clock import Clock
from arena.game.match.habits import Habits
from arena.game.match.pairing import Pairing

# A packed game has a byte for each word of each action: the word's index in _WORDS, and two flags.
# Each hand is followed by _END and by the two seats' scores.
_WORDS = (*DECK, "stand", "propose", "refuse", "accept", "declare", "conceal", "none")
_INDEX_BITS = 0x3F
_SEAT_1 = 0x40  # set if the action is seat 1's
_MORE = 0x80  # set if another card of the same discard follows
_END = 0x3F
_CODES = [{word: bytes([code | seat]) for code, word in enumerate(_WORDS)} for seat in (0, _SEAT_1)]
_PACKED = re.compile(rb"(?:[\x00-\x26\x40-\x66\x80-\x9f\xc0-\xdf]*\x3f..)*", re.DOTALL)


class FaultKind(StrEnum):
    TIMEOUT = "timeout"
    CRASH = "crash"
    ILLEGAL = "illegal"
    PROTOCOL = "protocol"
    SKIPPED = "skipped"


class Forfeit(NamedTuple):
    """The fault by which a seat lost a game."""

    seat: int
    kind: FaultKind
    detail: str
    request: str = ""
    log: str = ""


class Played(NamedTuple):
    """A game that has ended. `number` is its number in its pairing."""

    number: int
    winner: int  # a seat
    packed: bytes
    forfeit: Forfeit | None = None
    adjusted: int | None = None  # seat 0's score without the luck, if it was asked for


@dataclass
class Series:
    """Some games of one pairing, and what was noted of its first and its second player."""

    pairing: Pairing
    games: list[Played] = field(default_factory=list)
    habits: tuple[Habits, Habits] = field(default_factory=lambda: (Counter(), Counter()))
    clocks: tuple[Clock, Clock] = field(default_factory=lambda: (Clock(), Clock()))
    # What the bots printed: by game number and seat, and then by step.
    step_logs: dict[tuple[int, int], dict[int, bytes]] = field(default_factory=dict)


class WrittenHand(NamedTuple):
    """One hand of a packed game, unpacked."""

    actions: list[tuple[int, str]]  # with their seats
    score: tuple[int, int]  # the game's, after this hand


def pack_action(seat: int, action: str) -> bytes:
    codes = _CODES[seat]
    if action in codes:
        return codes[action]
    cards = action.split()  # a discard of several
    return bytes([codes[card][0] | _MORE for card in cards[:-1]]) + codes[cards[-1]]


def pack_end(score: tuple[int, int]) -> bytes:
    return bytes((_END, *score))


def is_well_formed(game: Played, target: int) -> bool:
    """Whether it can be unpacked, and ends in a forfeit or with its winner at the target."""
    if game.winner not in (0, 1) or type(game.packed) is not bytes:
        return False
    if not _PACKED.fullmatch(game.packed):
        return False
    if game.forfeit:
        return True
    final_score = game.packed[-2:]
    return bool(final_score) and final_score[game.winner] >= target


def unpack(packed: bytes) -> Iterator[WrittenHand]:
    codes = iter(packed)
    earlier = ""  # the cards so far of a discard
    actions: list[tuple[int, str]] = []
    for code in codes:
        if code == _END:
            yield WrittenHand(actions, (next(codes), next(codes)))
            actions = []
        elif code & _MORE:
            earlier += _WORDS[code & _INDEX_BITS] + " "
        else:
            seat = 1 if code & _SEAT_1 else 0
            actions.append((seat, earlier + _WORDS[code & _INDEX_BITS]))
            earlier = ""
