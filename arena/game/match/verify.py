"""Referees exported records again, trusting nothing in them."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

import msgspec

from arena.decoding import encoding_of
from arena.game.engine.cards import DECK
from arena.game.engine.game import Game
from arena.game.engine.hand import Hand, IllegalAction
from arena.game.engine.rules import Rules
from arena.game.match.pairing import parse_game_id
from arena.game.match.played import FaultKind
from arena.game.match.records import FORMAT

MAX_LINE = 1 << 20  # characters: several times the longest game
_SAMPLE = 64  # bytes that show the encoding of a file, which may be too large to read at once
Score = tuple[int, int]


class _Hand(msgspec.Struct):
    deck: str
    actions: list[tuple[Literal[0, 1], str | list[str]]]
    score: Score


class _Forfeit(msgspec.Struct):
    seat: Literal[0, 1]
    kind: str


class _Record(msgspec.Struct):
    rules: dict[str, Any]
    hands: list[_Hand]
    score: Score
    winner: Literal[0, 1] | None
    format: int = FORMAT
    id: str = ""
    start_score: Score = (0, 0)
    forfeit: _Forfeit | None = None


class _EarlierRecords:
    """What a file has held so far, to find a game that is there twice and a pair that is unfair.

    An id is unique only within a tournament, and a file may hold several. So a game is known by its
    id and its first deck.
    """

    def __init__(self) -> None:
        self._lines: dict[int, int] = {}  # by a hash of those two, since there may be millions
        self._unpaired: dict[str, tuple[int, list[str]]] = {}  # its line and decks, by id

    def check(self, record: _Record, line: int) -> None:
        """Note a record that is correct by itself. Raises ValueError if it does not fit."""
        if not record.id:
            return
        decks = [" ".join(Hand(hand.deck).deck) for hand in record.hands]
        first_line = self._lines.setdefault(hash((record.id, *decks[:1])), line)
        if first_line != line:
            raise ValueError(f"id: it is there twice, first on line {first_line}")
        if not parse_game_id(record.id):
            return
        mirror = record.id[:-1] + ("b" if record.id.endswith("a") else "a")
        if mirror not in self._unpaired:
            self._unpaired[record.id] = line, decks
            return
        mirror_line, mirror_decks = self._unpaired.pop(mirror)
        for number, (deck, other) in enumerate(zip(decks, mirror_decks, strict=False), 1):
            if deck != other:
                raise ValueError(
                    f"hand {number}, deck: it differs from that of {mirror} on line {mirror_line}, "
                    "the other game of its pair"
                )


def verify(source: io.BufferedReader) -> Iterator[str | None]:
    """For each record, what is first wrong with it, or None."""
    encoding = encoding_of(source.peek()[:_SAMPLE])
    earlier = _EarlierRecords()
    lines = io.TextIOWrapper(source, encoding, "replace")
    for number, line in enumerate(iter(partial(lines.readline, MAX_LINE), ""), 1):
        place = f"line {number}"
        if len(line) == MAX_LINE:
            yield f"{place}: not a game record: it is over the limit of 1 MB"
            while line and not line.endswith("\n"):
                line = lines.readline(MAX_LINE)
            continue
        line = line.removeprefix("\ufeff")
        if not line.strip():
            continue
        try:
            record = msgspec.json.decode(line, type=_Record)
            if record.id:
                place += f", game {record.id}"
            _check(record)
            earlier.check(record, number)
        except (msgspec.DecodeError, RecursionError) as error:
            yield f"{place}: not a game record: {error}"
        except ValueError as error:
            yield f"{place}, {error}"
        else:
            yield None


def _check(record: _Record) -> None:
    if record.format != FORMAT:
        raise ValueError(f"format: this arena reads format {FORMAT}, not {record.format}")
    try:
        rules = Rules(**record.rules)
    except (TypeError, ValueError) as error:
        raise ValueError(f"rules: {str(error).removeprefix('Rules.__init__() ')}") from None
    if not 0 <= min(record.start_score) <= max(record.start_score) < rules.target:
        raise ValueError(f"start_score: a game cannot start at {list(record.start_score)}")
    score = _play(record, rules)
    _expect("final score", list(record.score), list(score))
    _check_ending(record, score.index(max(score)) if max(score) >= rules.target else None)


def _play(record: _Record, rules: Rules) -> Score:
    """The score after the hands that are written."""

    def deck(index: int) -> tuple[str, ...]:
        if index == len(record.hands):
            return DECK  # the record ends here, and this hand is never looked at
        try:
            return Hand(record.hands[index].deck).deck
        except ValueError as error:
            raise ValueError(f"hand {index + 1}, deck: {error}") from None

    score = record.start_score
    step = 0
    game = Game(rules, decks=deck, dealer=0, score=score)
    for index, written in enumerate(record.hands):
        place = f"hand {index + 1}"
        if index == len(game.hands):
            why = "the game is over" if game.over else "the hand before it is unfinished"
            raise ValueError(f"{place}: it is dealt, but {why}")
        hand = game.hand
        for seat, action in written.actions:
            step += 1
            if hand.over:
                raise ValueError(f"{place}, step {step}: the hand is over")
            if seat != hand.turn:
                why = f"it is the turn of seat {hand.turn}, not {seat}"
                raise ValueError(f"{place}, step {step}: {why}")
            try:
                game.apply(action)
            except IllegalAction as error:
                raise ValueError(f"{place}, step {step}: seat {seat} {error}") from None
        score = hand.score
        _expect(f"{place}, score after step {step}", list(written.score), list(score))
    return score


def _check_ending(record: _Record, winner: int | None) -> None:
    forfeit = record.forfeit
    if forfeit:
        if forfeit.kind not in list(FaultKind) or winner is not None:
            why = f'"{forfeit.kind}" is no kind of fault' if winner is None else "the game was over"
            raise ValueError(f"forfeit: {why}")
        winner = 1 - forfeit.seat
    _expect("winner", record.winner, winner)


def _expect(place: str, written: object, true: object) -> None:
    if written != true:
        raise ValueError(f"{place}: the record has {written}, but the play gives {true}")
