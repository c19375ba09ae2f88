"""A game that has ended, as a worker sends it and the store keeps it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from arena.engine.cards import DECK
from arena.match.habits import Clock, Habits
from arena.match.pairing import Pairing, side_in

MAX_STREAK = 5  # faults in a row, after which the rest of a block is skipped

# Packed, a game is a byte for each word of each action. A hand ends with _END and its score.
_WORDS = (*DECK, "stand", "propose", "refuse", "accept", "declare", "conceal", "none")
_SEAT_1 = 0x40
_MORE = 0x80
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
    seat: int
    kind: FaultKind
    detail: str
    request: str = ""
    log: str = ""


class Played(NamedTuple):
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
    actions: list[tuple[int, str]]  # with their seats
    score: tuple[int, int]  # the game's, after this hand


def streaks_after(streaks: tuple[int, int], game: Played) -> tuple[int, int]:
    """Each player's faults in a row. A game that its opponent forfeits is one without a fault."""
    if game.forfeit is None:
        return 0, 0
    return (0, streaks[1] + 1) if side_in(game.forfeit.seat, game.number) else (streaks[0] + 1, 0)


def skipped(number: int, streaks: tuple[int, int]) -> Played | None:
    """The game, if these faults in a row keep it from being played."""
    if max(streaks) < MAX_STREAK:
        return None
    seat = side_in(streaks.index(max(streaks)), number)
    detail = f"it had faulted in {MAX_STREAK} games in a row"
    return Played(number, 1 - seat, b"", Forfeit(seat, FaultKind.SKIPPED, detail))


def pack_action(seat: int, action: str) -> bytes:
    codes = _CODES[seat]
    if action in codes:
        return codes[action]
    return bytes([codes[card][0] | _MORE for card in action[:-3].split()]) + codes[action[-2:]]


def pack_end(score: tuple[int, int]) -> bytes:
    return bytes((_END, *score))


def is_well_formed(game: Played, target: int) -> bool:
    """Whether it can be unpacked, and ends in a forfeit or with its winner at the target."""
    if game.winner not in (0, 1) or type(game.packed) is not bytes:
        return False
    if not _PACKED.fullmatch(game.packed):
        return False
    return bool(game.forfeit or (game.packed and game.packed[game.winner - 2] >= target))


def unpack(packed: bytes) -> Iterator[WrittenHand]:
    codes = iter(packed)
    earlier = ""
    actions: list[tuple[int, str]] = []
    for code in codes:
        if code == _END:
            yield WrittenHand(actions, (next(codes), next(codes)))
            actions = []
        elif code & _MORE:
            earlier += _WORDS[code & _END] + " "
        else:
            actions.append((code >> 6, earlier + _WORDS[code & _END]))
            earlier = ""
