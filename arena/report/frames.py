"""A game as the viewer is given it. Every state is computed here, by the engine."""

import json
import re
import zlib
from base64 import b64encode
from collections.abc import Container
from typing import Any, NamedTuple

from arena.engine.cards import names
from arena.engine.hand import Hand
from arena.luck.scores import chances
from arena.match.played import FaultKind, unpack
from arena.match.records import Record
from arena.report import story
from arena.results.store import Store
from arena.text import one_line

Frame = dict[str, Any]
GameData = dict[str, Any]

FAULTS = {
    FaultKind.TIMEOUT: "ran out of time",
    FaultKind.CRASH: "crashed",
    FaultKind.ILLEGAL: "made an illegal move",
    FaultKind.PROTOCOL: "broke the protocol",
    FaultKind.SKIPPED: "had faulted too often in a row, so the game was skipped",
}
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
    forfeit, frames = record.played.forfeit, _frames(record)
    if luck and record.played.packed:
        _add_chances(frames, record)
    data = GameLine.of(record)._asdict() | {"frames": _packed(frames)}
    if forfeit and record.bots[forfeit.seat] in words_of:
        data["words"] = fault_words(forfeit.kind, forfeit.detail)
    if mirror:
        data |= {"mirror": mirror.id, "differs": _first_difference(record, mirror)}
    return data


def with_symbols(text: str) -> str:
    """With its cards written as the page writes them."""
    return re.sub(r"\b[7-9TAJQK][CDHS]\b", lambda card: card[0].translate(_SYMBOLS), text)


def fault_words(kind: FaultKind, detail: str) -> str:
    return one_line(with_symbols(detail) if kind is FaultKind.ILLEGAL else detail, 1000)


def _first_difference(record: Record, mirror: Record) -> int | None:
    """The seats have the same cards in both games, so they run alike until a choice differs."""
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


def _frames(record: Record) -> list[Frame]:
    """One for each deal, each step and a forfeit.

    `told` is the sentence with nothing hidden, and then, if they differ, as each seat saw it. A
    seat that saw nothing has an empty one, and the viewer leaves the frame out of its view.
    """
    frames = []
    for number, (dealt, steps) in enumerate(record.hands(), 1):
        frames.append(_frame(dealt, number, [story.deal(dealt)], story.points(dealt)))
        for _, before, action, after in steps:
            told = [story.step(before, action, after, viewer) for viewer in (None, 0, 1)]
            told = told[:1] if len(set(told)) == 1 else told
            frame = _frame(after, number, told, story.points(after, before))
            on_table = after.played[-2:] if before.lead else after.played[-1:]
            frames.append(frame | {"step": True, "table": dict(on_table)})
    if forfeit := record.played.forfeit:
        sentence = f"{{{forfeit.seat}}} {FAULTS[forfeit.kind]}"
        state = frames[-1] if frames else {}
        frames.append(state | {"step": True, "told": [sentence], "points": []})
    frames[-1]["points"].append(story.ending(record.played.winner, record.score, bool(forfeit)))
    return frames


def _add_chances(frames: list[Frame], record: Record) -> None:
    """Seat 0's, in percent."""
    odds, winner = chances(record), record.played.winner
    deals, steps = iter(odds.dealt), iter(odds.steps.values())
    for frame in frames:  # only a forfeit is a step with no chance of its own
        frame["chance"] = round(100 * next(steps if frame.get("step") else deals, winner == 0))
    frames[-1]["luck"] = story.luck(winner, odds.cards)


def _frame(hand: Hand, number: int, told: list[str], points: list[str]) -> Frame:
    return {
        "hand": number,
        "dealer": hand.dealer,
        "turned": hand.turned,
        "stock": len(hand.stock),
        "score": hand.score,
        "tricks": hand.tricks,
        "held": ["".join(names(held)) for held in hand.held],
        "told": told,
        "points": points,
    }


def _packed(frames: list[Frame]) -> str:
    """Frames repeat each other, so they deflate to a tenth. They hold no names or bots' words."""
    return b64encode(zlib.compress(json.dumps(frames, separators=(",", ":")).encode())).decode()
