"""A game, hand by hand, for a terminal."""

import os
import re
import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from wcwidth import wcswidth

from arena.engine.cards import names
from arena.luck.scores import chances
from arena.match.records import Record
from arena.report import story
from arena.report.tables import WIDTH
from arena.text import printable, quoted_log

_CHANCE_AT = 74  # the column
_SYMBOLS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}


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
        return re.sub(r"\[([7-9TAJQK])([CDHS])\]", self._card, sentence).format(
            *map(printable, self.players)
        )

    def _card(self, found: re.Match[str]) -> str:
        rank, suit = found.groups()
        if not self.colour:
            return rank + suit
        card = rank.replace("T", "10") + _SYMBOLS[suit]
        return f"\x1b[31m{card}\x1b[39m" if suit in "DH" else card


def replay(record: Record, step_logs: Mapping[int, str] | None = None) -> Iterator[str]:
    """`step_logs` are what a bot printed, by step."""
    step_logs = step_logs or {}
    tell, last, score = Teller(record.bots), 0, (0, 0)
    yield tell(f"Game {record.id}: {{0}} against {{1}}", bold=True)
    yield tell("On the right is the chance that {0} wins, for one who sees both hands.")
    odds = chances(record)
    for number, (dealt, steps) in enumerate(record.hands(), 1):
        yield ""
        heading = f"Hand {number}, at {score[0]}–{score[1]}. {story.deal(dealt)}."
        yield _with_chance(tell(heading, bold=True), odds.dealt[number - 1])
        for seat in 1 - dealt.dealer, dealt.dealer:
            yield tell(f"      {story.cards(names(dealt.held[seat]))}  {{{seat}}}")
        yield from (tell(f"   => {line}", bold=True) for line in story.points(dealt))
        for last, before, action, after in steps:
            told = tell(f"{last:>5} {story.step(before, action, after)}")
            yield _with_chance(told, odds.steps[last])
            yield from (
                f"      | {line}" for line in printable(step_logs.get(last, "")).splitlines()
            )
            yield from (tell(f"   => {line}", bold=True) for line in story.points(after, before))
        score = steps[-1].after.score if steps else dealt.score
    yield ""
    if forfeit := record.played.forfeit:
        where = f" at step {last + 1}" if forfeit.request else ""
        yield tell(f"{{{forfeit.seat}}} forfeited{where} ({forfeit.kind}): ") + printable(
            forfeit.detail
        )
        if forfeit.log:
            yield from ("  The end of its log:", *quoted_log(forfeit.log))
    yield textwrap.fill(tell(story.luck(record.played.winner, odds.cards) + "."), WIDTH)
    yield tell(
        story.ending(record.played.winner, record.score, forfeited=bool(forfeit)) + ".", bold=True
    )


def _with_chance(line: str, chance: float) -> str:
    width = wcswidth(re.sub(r"\x1b\[\d+m", "", line))
    return f"{line}{' ' * (_CHANCE_AT - width)}{chance:>6.0%}"
