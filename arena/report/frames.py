"""A game as the browser is given it: a frame for each deal, each step and a forfeit.

A frame has the state of the table, and the sentences that tell how it came about. `told` is the
sentence with nothing hidden and then, if they differ, as each seat saw it. A seat that saw nothing
has an empty one, and the frame is left out of its view. In a replay, a step that a player was asked
for has the `seed` of that request.
"""

import re
import zlib
from base64 import b64encode
from collections.abc import Container
from typing import Any, NamedTuple

import msgspec

from arena.game.engine.cards import names
from arena.game.engine.hand import Hand
from arena.game.engine.rules import Rules
from arena.game.match.played import FaultKind, Forfeit, unpack
from arena.game.match.records import Record
from arena.game.match.table import Step
from arena.report import story
from arena.text import one_line
from arena.tournament.luck.scores import chances
from arena.tournament.results.store import Store

Frame = dict[str, Any]
GameData = dict[str, Any]

FAULTS = {
    FaultKind.TIMEOUT: "ran out of time",
    FaultKind.CRASH: "crashed",
    FaultKind.ILLEGAL: "made an illegal move",
    FaultKind.PROTOCOL: "broke the protocol",
    FaultKind.SKIPPED: "had faulted too often in a row, so the game was skipped",
}
_PUBLIC_KEYS = (
    *("hand", "dealer", "turned", "stock", "score", "tricks", "vulnerable", "king"),
    *("table", "taker", "points"),
)
_SYMBOLS = str.maketrans({"T": "10", "C": "♣", "D": "♦", "H": "♥", "S": "♠"})


class GameLine(NamedTuple):
    """What a list says of a game. It is all public."""

    id: str
    bots: tuple[str, str]  # by seat
    winner: int
    score: tuple[int, int]
    fault: FaultKind | None  # the loser's

    @staticmethod
    def of(record: Record) -> "GameLine":
        forfeit = record.played.forfeit
        kind = forfeit.kind if forfeit else None
        return GameLine(record.id, record.bots, record.played.winner, record.score, kind)


def mirror_of(store: Store, record: Record) -> Record | None:
    return store.record(record.pairing, record.played.number ^ 1)


def game_data(
    record: Record, mirror: Record | None = None, words_of: Container[str] = (), luck: bool = True
) -> GameData:
    """JSON for the viewer, to embed or to serve: about 2 kB.

    A fault's words may hold a bot's cards or code, so they are given only for the bots named in
    `words_of`: nobody for the public, the owner's bot, or `record.bots` for the organiser.
    `bots` is the only place with names, so a caller may put others there. `luck` adds the
    chance at each step, which takes several times as long as all the rest.
    """
    forfeit = record.played.forfeit
    frames = _frames(record)
    if luck and record.played.packed:
        _add_chances(frames, record)
    data = GameLine.of(record)._asdict()
    data["frames"] = _packed(frames)
    data["target"] = record.rules.target
    data["rules"] = dict(sorted(vars(record.rules).items() - vars(Rules()).items()))
    if forfeit and record.bots[forfeit.seat] in words_of:
        data["words"] = fault_words(forfeit.kind, forfeit.detail)
    if mirror:
        data |= {"mirror": mirror.id, "differs": _first_difference(record, mirror)}
    return data


def with_symbols(text: str) -> str:
    """The text with its cards written for people: TH is 10♥."""
    return re.sub(r"\b[7-9TAJQK][CDHS]\b", lambda card: card[0].translate(_SYMBOLS), text)


def fault_words(kind: FaultKind, detail: str) -> str:
    return one_line(with_symbols(detail) if kind is FaultKind.ILLEGAL else detail, 1000)


def _first_difference(record: Record, mirror: Record) -> int | None:
    """The first step that differs. The seats have the same cards in both games."""
    if not (record.played.packed and mirror.played.packed):
        return None
    both = zip(_choices(record), _choices(mirror), strict=False)
    return next((step for step, (one, other) in enumerate(both, 1) if one != other), None)


def _choices(record: Record) -> list[object]:
    """What was done at each step. A forfeit is a step too."""
    done: list[object] = [
        action for hand in unpack(record.played.packed) for action in hand.actions
    ]
    forfeit = record.played.forfeit
    return [*done, (forfeit.seat, forfeit.kind)] if forfeit else done


def deal_frame(hand: Hand, hand_number: int) -> Frame:
    return _state(hand, hand_number) | {"told": [story.deal(hand)], "points": story.points(hand)}


def step_frame(step: Step, hand_number: int) -> Frame:
    _, before, action, after = step
    told = [story.step(before, action, after, viewer) for viewer in (None, 0, 1)]
    ends_trick = before.lead is not None
    return _state(after, hand_number) | {
        "step": True,
        "action": action,
        "table": dict(after.played[-2:] if ends_trick else after.played[-1:]),
        "taker": after.turn if ends_trick else None,
        "told": told[:1] if len(set(told)) == 1 else told,
        "points": story.points(after, before),
    }


def forfeit_frame(forfeit: Forfeit, last_frame: Frame) -> Frame:
    sentence = f"{story.player(forfeit.seat)} {FAULTS[forfeit.kind]}"
    changes = {"step": True, "action": None, "turn": None, "told": [sentence], "points": []}
    return {key: value for key, value in last_frame.items() if key != "seed"} | changes


def seen_by(seat: int, frame: Frame) -> Frame | None:
    """The frame with only what this seat may know, or None if it saw nothing of that step."""
    versions = frame["told"]
    told = versions[1 + seat] if len(versions) > 1 else versions[0]
    if not told:
        return None
    held = [cards if n == seat else "?" * len(cards) for n, cards in enumerate(frame["held"])]
    return {key: frame.get(key) for key in _PUBLIC_KEYS} | {"held": held, "told": told}


def _state(hand: Hand, hand_number: int) -> Frame:
    return {
        "hand": hand_number,
        "dealer": hand.dealer,
        "turned": hand.turned,
        "stock": len(hand.stock),
        "score": hand.score,
        "tricks": hand.tricks,
        "vulnerable": hand.vulnerable,
        "king": hand.king,
        "turn": None if hand.over else hand.turn,
        "held": ["".join(names(held)) for held in hand.held],
    }


def _frames(record: Record) -> list[Frame]:
    frames = []
    seeds = record.deals.seeds(0), record.deals.seeds(1)
    for hand_number, (dealt, steps) in enumerate(record.hands(), 1):
        frames.append(deal_frame(dealt, hand_number))
        for step in steps:
            frames.append(step_frame(step, hand_number))
            if step.was_asked:
                frames[-1]["seed"] = next(seeds[step.before.turn])
    forfeit = record.played.forfeit
    if forfeit:
        frames.append(forfeit_frame(forfeit, frames[-1] if frames else {}))
        if forfeit.request:
            frames[-1]["seed"] = next(seeds[forfeit.seat])
    frames[-1]["points"].append(story.ending(record.played.winner, record.score, bool(forfeit)))
    return frames


def _add_chances(frames: list[Frame], record: Record) -> None:
    """Give each frame seat 0's chance of the game, in percent."""
    found = chances(record)
    winner = record.played.winner
    after_deals = iter(found.dealt)
    after_steps = iter(found.steps.values())
    for frame in frames:
        source = after_steps if frame.get("step") else after_deals
        frame["chance"] = round(100 * next(source, winner == 0))  # a forfeit has none of its own
    frames[-1]["luck"] = story.luck(winner, found.cards)


def _packed(frames: list[Frame]) -> str:
    """The frames deflated, to about a tenth. They hold no names and no bot's words."""
    return b64encode(zlib.compress(msgspec.json.encode(frames))).decode()
