"""A row for each request that a bot got: what it saw, what it did, and what came of it."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TextIO

from arena.engine.game import Game
from arena.engine.hand import Hand
from arena.match.played import unpack
from arena.match.records import Record
from arena.report.tables import spreadsheet_cell

Row = dict[str, Any]

_PAIRS = "score", "tricks", "points", "final_tricks", "final_score"  # mine, and the opponent's
_SEEN = (
    *("phase", "legal", "hand", "turned", "trump", "dealer", "score", "tricks", "stock"),
    *("exchanges", "offered", "discarded", "ended_by", "vulnerable", "king", "played", "lead"),
    "seed",
)
_KEYS = (
    *("game", "hand_number", "step", "seat", "bot", "version", "opponent", *_SEEN),
    *("action", "points", "final_tricks", "final_score", "won", "forfeit"),
)
_COLUMNS = [
    column for key in _KEYS for column in ([key, f"opponent_{key}"] if key in _PAIRS else [key])
]


def decision_rows(record: Record, bot: str | None = None) -> Iterator[Row]:
    """The view is spelled as in the protocol, so that `View(row, rules)` is that view again."""
    game_id, forfeit, hands = record.id, record.played.forfeit, _hands_by_step(record)
    for step, player, before, request, action in record.decisions():
        if bot in (None, player.name):
            seat, (number, hand) = before.turn, hands[step - 1]
            order = -1 if seat else 1
            points = [sum(p for scorer, p, _ in hand.awards if scorer == s) for s in (0, 1)]
            values = (
                *(game_id, number, step, seat, player.name, player.version, record.bots[1 - seat]),
                *map(request.__getitem__, _SEEN),
                action,
                points[::order] if hand.over else None,
                hand.tricks[::order] if hand.over else None,
                record.score[::order],
                record.played.winner == seat,
                forfeit and forfeit.kind.value,
            )
            yield dict(zip(_KEYS, values, strict=True))


def _hands_by_step(record: Record) -> list[tuple[int, Hand]]:
    """Each step's hand, with its number and as it ended. The last is for a fault's step."""
    game, hands = Game(record.rules, decks=record.deals.deck, dealer=0), []
    for written in unpack(record.played.packed):
        for _, action in written.actions:
            hands.append((len(game.hands), game.hand))
            game.apply(action)
    return [*hands, (len(game.hands), game.hand)]


def write_csv(rows: Iterable[Row], file: TextIO) -> None:
    writer = csv.DictWriter(file, _COLUMNS, lineterminator="\n")
    flat = map(_flat, rows)
    first = list(islice(flat, 1))  # where nothing can be read, not even a header is printed
    writer.writeheader()
    writer.writerows(chain(first, flat))


def _flat(row: Row) -> Row:
    flat = row | {
        "bot": spreadsheet_cell(row["bot"]),
        "opponent": spreadsheet_cell(row["opponent"]),
        "legal": "|".join(row["legal"]),
        "hand": " ".join(row["hand"]),
        "discarded": " ".join(row["discarded"]),
        "exchanges": "|".join(f"{mine} {theirs}" for mine, theirs in row["exchanges"]),
        "played": "|".join(map(" ".join, row["played"])),
    }
    for key in _PAIRS:
        flat[key], flat[f"opponent_{key}"] = row[key] or (None, None)
    return flat
