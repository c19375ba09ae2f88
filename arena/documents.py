"""YAML as people type it, for a config or a bot.yaml: a tree of plain text with line numbers.

PyYAML's own reading turns `no` into false and `010` into 8, and drops a repeated key without a
word. Its `compose` drops anchors, refuses one that is set again, and has no limit on depth or
aliases. So only its parser is used, and each key's reader decides what the text means.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import yaml

from arena.decoding import decode
from arena.errors import ConfigError, suggest
from arena.text import one_line

T = TypeVar("T")

MAX_BYTES = 1 << 20
MAX_DEPTH = 30
MAX_VALUES = 200_000  # with every alias written out
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
_HINTS = {
    "alias": "Put a pattern that starts with * in quotes.",
    "escape": "Write a path with / or in single quotes.",
    "hexdecimal": "Write a path with / or in single quotes.",
    "mapping values": "Check the indentation, and put text that has a colon in quotes.",
}


@dataclass
class Node:
    """A piece of text, a list or a mapping."""

    value: "str | list[Node] | list[tuple[Node, Node]]"
    kind: str  # "text", "list" or "mapping"
    line: int
    quoted: bool = False
    anchored: bool = False
    size: int = 1
    depth: int = 0

    @property
    def empty(self) -> bool:
        return not self.quoted and self.value in ("", "~", "null", "Null", "NULL")

    @property
    def items(self) -> "list[Node]":
        """The items of a list. Anything else is taken as a list of one."""
        return (
            [item for item in self.value if isinstance(item, Node)]
            if self.kind == "list"
            else [self]
        )

    @property
    def pairs(self) -> "list[tuple[Node, Node]]":
        return [pair for pair in self.value if isinstance(pair, tuple)]


def _refusal(problem: str, event: yaml.Event) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]


def _compose(text: str) -> Node:
    """The root of the one document in a text. Raises `yaml.YAMLError`."""
    composer = _Composer(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    root = Node("", "text", 1)
    for event in composer.events:
        if not isinstance(event, yaml.NodeEvent):
            continue
        node = composer.node(event, depth=0)
        if node.empty:
            continue
        if not root.empty:
            raise _refusal("a second document starts here: remove the --- before it", event)
        root = node
    return root


class _Composer:
    """Makes nodes from the parser's events."""

    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self.events = events
        self._anchors: dict[str | None, Node] = {}

    def node(self, event: yaml.Event, depth: int) -> Node:
        """The node that starts with this event."""
        if depth > MAX_DEPTH:
            raise _refusal(_TOO_DEEP, event)
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _refusal(f"there is no anchor for the alias *{event.anchor}", event)
            node = self._anchors[event.anchor]
        elif isinstance(event, yaml.ScalarEvent):
            node = Node(event.value, "text", line, quoted=bool(event.style or event.tag))
            node.size += len(event.value) // 20
        else:
            node = self._collection(line, depth, isinstance(event, yaml.MappingStartEvent))
        if depth + node.depth > MAX_DEPTH:  # through an alias
            raise _refusal(_TOO_DEEP, event)
        if isinstance(event, yaml.NodeEvent) and event.anchor:
            node.anchored = True
            self._anchors[event.anchor] = node
        return node

    def _collection(self, line: int, depth: int, is_mapping: bool) -> Node:
        children: list[Node] = []
        node = Node(children, "list", line)
        for event in self.events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            child = self.node(event, depth + 1)
            children.append(child)
            node.size += child.size
            node.depth = max(node.depth, child.depth + 1)
            if node.size > MAX_VALUES:
                raise _refusal(f"over the limit of {MAX_VALUES:,} values, aliases included", event)
        if is_mapping:
            node.kind = "mapping"
            node.value = list(zip(children[::2], children[1::2], strict=True))
        return node


def _describe(error: yaml.YAMLError, text: str) -> tuple[int, str]:
    """The line of a syntax error, and what to tell the user."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        words = " ".join(filter(None, [error.problem, error.context]))
        unclosed = error.context_mark and re.search("quoted|flow|simple key", words)
        mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
        hint = next((hint for sign, hint in _HINTS.items() if sign in words), "")
        if not hint and error.context:
            hint = "Check the indentation, colons, quotes and brackets."
        return mark.line + 1, f"{words}. {hint}".strip()
    control = re.search("[\0-\b\v\f\x0e-\x1f\x7f-\x9f]", text)
    line = text.count("\n", 0, control.start() if control else 0) + 1
    return line, "a control character. Save the config as plain text."


def spelled(word: str) -> str:
    """The one spelling of a key or a choice, which may be typed in any case and with - or _."""
    return re.sub(r"[-\s]+", "_", unicodedata.normalize("NFKC", word).strip().lower())


@dataclass
class Document:
    """One config file or flag being read, and all the problems found in it."""

    name: str
    numbered: bool = True
    problems: list[tuple[int, str]] = field(default_factory=list)

    def complain(self, node: Node | int, problem: str) -> None:
        self.problems.append((node if isinstance(node, int) else node.line, one_line(problem, 500)))

    def check(self) -> None:
        """Raise every problem at once."""
        if self.problems:
            raise self._error()

    def _error(self) -> ConfigError:
        lines = [
            f"{self.name}, line {line}: {problem}" if self.numbered else f"{self.name}: {problem}"
            for line, problem in sorted(dict.fromkeys(self.problems), key=lambda found: found[0])
        ]
        if len(lines) > 50:
            lines[50:] = [f"and {len(lines) - 50} more"]
        return ConfigError("\n".join(lines))

    def load(self, path: Path) -> Node:
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise ConfigError(f"{self.name} cannot be read: {error.strerror}.") from None
        return self.decode(data)

    def decode(self, data: bytes) -> Node:
        if len(data) > MAX_BYTES:
            raise ConfigError(f"{self.name} is over the limit of 1 MB for a config.")
        return self.parse(decode(data))

    def parse(self, text: str) -> Node:
        text = (
            re.sub(r"\r\n?", "\n", text).replace("\xa0", " ").replace("\ufeff", "").rstrip("\x1a")
        )
        # Blank lines may have tabs, and a config pasted from a page may have its fences.
        text = re.sub(r"(?m)^[ \t]+(?=#|$)|^```\w* *$", "", text)
        try:
            return _compose(text)
        except yaml.YAMLError as error:
            tabs = [n for n, line in enumerate(text.split("\n"), 1) if re.match(r" *\t", line)]
            if tabs:
                for line in tabs:
                    self.complain(line, "a tab in the indentation. Use spaces.")
                return self.parse(re.sub(r"(?m)^[ \t]+", lambda run: run[0].expandtabs(2), text))
            if not self.problems:
                self.complain(*_describe(error, text))
        raise self._error()

    def mapping(
        self, node: Node, spell: Callable[[str], str] = str
    ) -> dict[str, tuple[Node, Node]]:
        """The keys and values, with `<<` merged in."""
        merged: dict[str, tuple[Node, Node]] = {}
        own: dict[str, tuple[Node, Node]] = {}
        if node.kind != "mapping" and not node.empty:
            self.complain(node, 'expected lines of the form "key: value" here.')
        for key, value in node.pairs:
            name = spell(key.value) if isinstance(key.value, str) else None
            if name is None:
                self.complain(key, "a key must be plain text.")
            elif key.value == "<<" and not key.quoted:
                for source in value.items:
                    merged = self.mapping(source, spell) | merged
            elif name in own:
                first = own[name][0].line
                self.complain(key, f'"{key.value}" is repeated from line {first}. Keep one.')
            else:
                own[name] = key, value
        return merged | own

    def fields(self, node: Node, known: Collection[str]) -> dict[str, Node]:
        """The values of known keys. An empty value counts as left out."""
        found = {}
        for name, (key, value) in self.mapping(node, spelled).items():
            if name in known:
                found[name] = value
            elif not (value.anchored and value.kind != "text"):  # it holds settings for aliases
                self.complain(key, f'unknown key "{key.value}". {suggest(name, known)}')
        return {name: value for name, value in found.items() if not value.empty}

    def read(self, fields: dict[str, Node], key: str, reader: Callable[[str], T], default: T) -> T:
        node = fields.get(key)
        if node is None:
            return default
        try:
            if not isinstance(node.value, str):
                raise ValueError(f"expected one value, not a {node.kind}.")
            if "\0" in node.value:
                raise ValueError("text cannot hold a NUL character.")
            return reader(node.value.strip())
        except ValueError as error:
            self.complain(node, f"{key}: {error}")
            return default
