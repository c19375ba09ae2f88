"""Games for a terminal: a list of them, and one of them hand by hand."""

import json
import os
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from wcwidth import wcswidth

from arena.game.engine.cards import names
from arena.game.match.pairing import Player
from arena.game.match.played import Forfeit
from arena.game.match.records import Record
from arena.report import story
from arena.report.frames import with_symbols
from arena.report.tables import WIDTH
from arena.text import printable, quoted_log
from arena.tournament.luck.scores import chances

_CHANCE_COLUMN = 74


def listing(records: Iterable[Record], labels: Mapping[Player, str], form: str) -> Iterator[str]:
    """A line for each game, as it is found: there may be a million. `labels` name the players."""
    return _as_json(records) if form == "json" else _as_table(records, labels)


def _as_table(records: Iterable[Record], labels: Mapping[Player, str]) -> Iterator[str]:
    width = max(map(wcswidth, [*labels.values(), "Winner"]))
    found = False

    def line(game: str, winner: str, loser: str, result: str) -> str:
        both = "  ".join(name + " " * (width - wcswidth(name)) for name in (winner, loser))
        return f"{game:<19} {both}  {result}"

    for record in records:
        if not found:
            found = True
            yield line("Game", "Winner", "Loser", "Score")
        winner = record.played.winner
        forfeit = record.played.forfeit
        score = f"{record.score[winner]}–{record.score[1 - winner]}"
        result = f"forfeit ({forfeit.kind})" if forfeit else score
        yield line(
            record.id, labels[record.players[winner]], labels[record.players[1 - winner]], result
        )
    if not found:
        yield "No game fits."


def _as_json(records: Iterable[Record]) -> Iterator[str]:
    yield "["
    for index, record in enumerate(records):
        facts: dict[str, object] = {"id": record.id, "bots": record.bots, "score": record.score}
        forfeit = record.played.forfeit
        facts |= {"winner": record.played.winner, "fault": forfeit and forfeit.kind}
        facts["versions"] = [player.version for player in record.players]
        yield f"{',' if index else ' '}{json.dumps(facts)}"
    yield "]"


def _wants_colour() -> bool:
    return (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )


@dataclass(frozen=True)
class Teller:
    """Turns a story's sentences into text: with suit symbols and colour, or plain."""

    players: Sequence[str] = ()
    colour: bool = field(default_factory=_wants_colour)

    def __call__(self, sentence: str, bold: bool = False) -> str:
        if bold and self.colour:
            sentence = f"\x1b[1m{sentence}\x1b[22m"
        with_cards = re.sub(r"\[([7-9TAJQK])([CDHS])\]", self._card, sentence)
        return with_cards.format(*map(printable, self.players))

    def _card(self, found: re.Match[str]) -> str:
        rank, suit = found.groups()
        if not self.colour:
            return rank + suit
        card = with_symbols(rank + suit)
        return f"\x1b[31m{card}\x1b[39m" if suit in "DH" else card


def replay(record: Record, step_logs: Mapping[int, str] | None = None) -> Iterator[str]:
    """The lines that tell a game. `step_logs` are what a bot printed, by step."""
    step_logs = step_logs or {}
    tell = Teller(record.bots)
    found = chances(record)
    last_step = 0
    score = 0, 0
    yield tell(f"Game {record.id}: {{0}} against {{1}}", bold=True)
    yield tell("On the right is the chance that {0} wins, for one who sees both hands.")
    for number, (dealt, steps) in enumerate(record.hands(), 1):
        yield ""
        heading = f"Hand {number}, at {score[0]}–{score[1]}. {story.deal(dealt)}."
        yield _with_chance(tell(heading, bold=True), found.dealt[number - 1])
        for seat in 1 - dealt.dealer, dealt.dealer:
            yield tell(f"      {story.cards(names(dealt.held[seat]))}  {story.player(seat)}")
        yield from _point_lines(tell, story.points(dealt))
        for last_step, before, action, after in steps:
            told = tell(f"{last_step:>5} {story.step(before, action, after)}")
            yield _with_chance(told, found.steps[last_step])
            for line in printable(step_logs.get(last_step, "")).splitlines():
                yield f"      | {line}"
            yield from _point_lines(tell, story.points(after, before))
        score = steps[-1].after.score if steps else dealt.score
    yield ""
    winner = record.played.winner
    forfeit = record.played.forfeit
    if forfeit:
        yield from _forfeit_lines(tell, forfeit, last_step + 1)
    yield textwrap.fill(tell(story.luck(winner, found.cards) + "."), WIDTH)
    yield tell(story.ending(winner, record.score, forfeited=bool(forfeit)) + ".", bold=True)


def _point_lines(tell: Teller, sentences: list[str]) -> list[str]:
    return [tell(f"   => {sentence}", bold=True) for sentence in sentences]


def _forfeit_lines(tell: Teller, forfeit: Forfeit, step: int) -> Iterator[str]:
    where = f" at step {step}" if forfeit.request else ""
    who = tell(story.player(forfeit.seat))
    yield f"{who} forfeited{where} ({forfeit.kind}): {printable(forfeit.detail)}"
    if forfeit.log:
        yield "  The end of its log:"
        yield from quoted_log(forfeit.log)


def _with_chance(line: str, chance: float) -> str:
    width = wcswidth(re.sub(r"\x1b\[\d+m", "", line))
    return f"{line}{' ' * (_CHANCE_COLUMN - width)}{chance:>6.0%}"
