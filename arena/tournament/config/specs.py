"""The `bots` and `marks` of a config, as they are written. `field` finds the files they name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from arena.documents import Document, Node
from arena.players.submissions.recipes import read_command
from arena.tournament.config import values
from arena.tournament.config.values import MAX_NAME, clean_name

_BOT_KEYS = "name", "path", "builtin", "command", "build", "options", "env", "edition"
_MARK_KEYS = "mark", "against", "wins"
_EXAMPLE = "{mark: pass, against: builtin:greedy, wins: 45%}"


@dataclass(frozen=True)
class BotSpec:
    """One item of `bots`. It has a path or a command, and its path may be a pattern for many."""

    line: int
    name: str  # empty if none is given
    path: str
    command: list[str]
    build: str | None
    options: dict[str, Any]
    env: dict[str, str]
    edition: int


@dataclass(frozen=True)
class MarkSpec:
    """One item of `marks`."""

    line: int
    mark: str | int | float
    against: BotSpec
    wins: float  # a share of the games


def read_bots(document: Document, node: Node) -> tuple[BotSpec, ...]:
    specs = (_read_bot(document, item, fields) for item, fields in _items(document, node))
    return tuple(spec for spec in specs if spec.path or spec.command)


def _items(document: Document, node: Node) -> list[tuple[Node, dict[str, Node]]]:
    """Each bot's node and its fields. `bots` is a list, or a mapping from names to bots."""

    def fields(item: Node) -> dict[str, Node]:
        return document.fields(item, _BOT_KEYS) if item.kind == "mapping" else {"path": item}

    if node.kind == "mapping":
        pairs = document.mapping(node).values()
        return [(name, fields(item) | {"name": name}) for name, item in pairs]
    return [(item, fields(item)) for item in node.items if not item.empty]


def _read_bot(document: Document, item: Node, fields: dict[str, Node]) -> BotSpec:
    problems_before = len(document.problems)
    builtin = document.read(fields, "builtin", "builtin:{}".format, "")
    spec = BotSpec(
        line=item.line,
        name=document.read(fields, "name", _name, ""),
        command=read_command(document, fields),
        path=document.read(fields, "path", str, builtin),
        build=document.read(fields, "build", str, None),
        options=_options(document, fields["options"]) if "options" in fields else {},
        env=_env(document, fields["env"]) if "env" in fields else {},
        edition=document.read(fields, "edition", values.whole(0, 1_000_000), 0),
    )
    if not (spec.path or spec.command) and len(document.problems) == problems_before:
        document.complain(item, 'this bot needs a "path:" or a "command:".')
    return spec


def _name(text: str) -> str:
    if not 0 < len(text) <= MAX_NAME:
        raise ValueError(f"a name has 1 to {MAX_NAME} characters.")
    return clean_name(text)


def _options(document: Document, node: Node) -> dict[str, Any]:
    def plain(node: Node) -> Any:
        if isinstance(node.value, str):
            if node.quoted:
                return node.value
            return None if node.empty else values.scalar(node.value)
        return _options(document, node) if node.kind == "mapping" else list(map(plain, node.items))

    return {key: plain(value) for key, (_, value) in document.mapping(node).items()}


def _env(document: Document, node: Node) -> dict[str, str]:
    env = {}
    for name, (key, value) in document.mapping(node).items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name):
            document.complain(key, f'"{name}" cannot be the name of an environment variable.')
        env[name] = document.read({name: value}, name, str, "")
    return env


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
    fields = document.fields(item, _MARK_KEYS)
    for key in _MARK_KEYS:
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
    """A mark as a number, if that would be shown as it was typed. 1.30 and 007 stay text."""
    value = values.scalar(text)
    return value if type(value) in (int, float) and str(value) == text else text


def _win_rate(text: str) -> float:
    share = values.share(text)
    if share is None:
        raise ValueError(f'"{text}" is not a win rate from 0% to 100%. Write it as 55%.')
    if values.number(text) == 1:
        raise ValueError(f'"{text}" can be read in two ways. Write 1% or 100%.')
    return share
