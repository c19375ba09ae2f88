"""A row for each request that a bot got: what it saw, what it did, and what came of it."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, TextIO

from arena.game.engine.game import Game
from arena.game.engine.hand import Hand
from arena.game.match.played import unpack
from arena.game.match.records import Record
from arena.game.match.table import points_of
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
    """The rows of one game, or only one bot's.

    The view is spelled as in the protocol, so that `View(row, rules)` is that view again.
    """
    game_id = record.id
    forfeit = record.played.forfeit
    hands = _hands_by_step(record)
    for step, player, before, request, action in record.decisions():
        if bot not in (None, player.name):
            continue
        seat = before.turn
        hand_number, ended = hands[step - 1]
        mine_first = slice(None, None, -1 if seat else 1)
        yield {
            "game": game_id,
            "hand_number": hand_number,
            "step": step,
            "seat": seat,
            "bot": player.name,
            "version": player.version,
            "opponent": record.bots[1 - seat],
            **{key: request[key] for key in _SEEN},
            "action": action,
            "points": points_of(ended, seat) if ended.over else None,
            "final_tricks": ended.tricks[mine_first] if ended.over else None,
            "final_score": record.score[mine_first],
            "won": record.played.winner == seat,
            "forfeit": forfeit.kind.value if forfeit else None,
        }


def _hands_by_step(record: Record) -> list[tuple[int, Hand]]:
    """Each step's hand, with its number and as it ended. The last is for a fault's step."""
    game = Game(record.rules, decks=record.deals.deck, dealer=0)
    hands = []
    for written in unpack(record.played.packed):
        for _, action in written.actions:
            hands.append((len(game.hands), game.hand))
            game.apply(action)
    return [*hands, (len(game.hands), game.hand)]


def write_csv(rows: Iterable[Row], file: TextIO) -> None:
    writer = csv.DictWriter(file, _COLUMNS, lineterminator="\n")
    flat = map(_flat, rows)
    first = list(islice(flat, 1))  # so that a store which cannot be read prints no header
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
