"""The `marks` of a config, as they are written. Finding the yardsticks is the tournament's job."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from arena.documents import Document, Node
from arena.tournament.config import values
from arena.tournament.config.bots import BotSpec, read_bots
from arena.tournament.config.values import MAX_NAME, clean_name

_KEYS = "mark", "against", "wins"
_EXAMPLE = "{mark: pass, against: builtin:greedy, wins: 45%}"


@dataclass(frozen=True)
class MarkSpec:
    """One item of `marks`."""

    line: int
    mark: str | int | float
    against: BotSpec
    wins: float  # a share of the games


def read_marks(
    document: Document, node: Node | None, bots: Sequence[BotSpec]
) -> tuple[MarkSpec, ...]:
    specs = (_read_mark(document, item, bots) for item in (node.items if node else []))
    return tuple(spec for spec in specs if spec)


def _read_mark(document: Document, item: Node, bots: Sequence[BotSpec]) -> MarkSpec | None:
    if item.kind != "mapping":
        document.complain(item, f"write each mark as {_EXAMPLE}.")
        return None
    problems_before = len(document.problems)
    fields = document.fields(item, _KEYS)
    for key in _KEYS:
        if key not in fields:
            document.complain(item, f'this mark needs "{key}:", as in {_EXAMPLE}.')
    mark = document.read(fields, "mark", _label, "")
    wins = document.read(fields, "wins", _win_rate, 0.0)
    against = _yardstick(document, fields["against"], bots) if "against" in fields else None
    if not against or len(document.problems) > problems_before:
        return None
    return MarkSpec(item.line, mark if fields["mark"].quoted else _typed(mark), against, wins)


def _yardstick(document: Document, node: Node, bots: Sequence[BotSpec]) -> BotSpec | None:
    """A bot as `bots` would have it, or the name of one that has its own line there."""
    if node.kind == "list":
        document.complain(node, "against: expected one bot. Write a mark for each.")
        return None
    for bot in bots:
        if node.value == (bot.name or PurePath(bot.path.removeprefix("builtin:")).stem):
            return bot
    return next(iter(read_bots(document, Node([node], "list", node.line))), None)


def _label(text: str) -> str:
    if not 0 < len(text) <= MAX_NAME:
        raise ValueError(f"a mark has 1 to {MAX_NAME} characters.")
    return clean_name(text)


def _typed(text: str) -> str | int | float:
    """A number only if it would be shown as it was typed, so that 1.30 and 007 stay as they are."""
    value = values.scalar(text)
    return value if type(value) in (int, float) and str(value) == text else text


def read_share(text: str) -> float | None:
    """45%, 45 and 0.45 are the same, and 1 is the whole. None for what is no share."""
    figure = values.number(text.removesuffix("%").strip())
    if figure is None or not 0 <= figure <= 100:
        return None
    return round(figure / 100, 9) if text.endswith("%") or figure > 1 else figure


def _win_rate(text: str) -> float:
    share = read_share(text)
    if share is None:
        raise ValueError(f'"{text}" is not a win rate from 0% to 100%. Write it as 55%.')
    if values.number(text) == 1:
        raise ValueError(f'"{text}" can be read in two ways. Write 1% or 100%.')
    return share
