"""The `bots` of a config, as they are written. Finding their files is the tournament's job."""

import re
from dataclasses import dataclass
from typing import Any

from arena.documents import Document, Node
from arena.players.submissions.recipes import read_command
from arena.tournament.config import values
from arena.tournament.config.values import MAX_NAME, clean_name

_KEYS = "name", "path", "builtin", "command", "build", "options", "env", "edition"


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


def read_bots(document: Document, node: Node) -> tuple[BotSpec, ...]:
    specs = (_read_bot(document, item, fields) for item, fields in _items(document, node))
    return tuple(spec for spec in specs if spec.path or spec.command)


def _items(document: Document, node: Node) -> list[tuple[Node, dict[str, Node]]]:
    """Each bot's node and its fields. `bots` is a list, or a mapping from names to bots."""

    def fields(item: Node) -> dict[str, Node]:
        return document.fields(item, _KEYS) if item.kind == "mapping" else {"path": item}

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
