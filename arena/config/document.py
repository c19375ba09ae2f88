"""YAML as a tree of plain text with line numbers.

PyYAML's own reading turns `no` into false and `010` into 8, and drops a repeated key without a
word. Here only its parser is used, and each key's reader decides what the text means.
"""

import codecs
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import yaml

from arena.errors import ConfigError, suggest
from arena.text import one_line

MAX_BYTES = 1 << 20
MAX_DEPTH = 30
MAX_VALUES = 200_000  # with every alias written out
T = TypeVar("T")

_HINTS = {
    "alias": "Put a pattern that starts with * in quotes.",
    "escape": "Write a path with / or in single quotes.",
    "hexdecimal": "Write a path with / or in single quotes.",
    "mapping values": "Check the indentation, and put text that has a colon in quotes.",
}


@dataclass
class Node:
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


def spelled(word: str) -> str:
    """A key or a choice, in any letter case and with - or _."""
    return re.sub(r"[-\s]+", "_", unicodedata.normalize("NFKC", word).strip().lower())


@dataclass
class Document:
    """One file or flag, and the problems found in it so far."""

    name: str
    numbered: bool = True
    problems: list[tuple[int, str]] = field(default_factory=list)

    def complain(self, node: Node | int, problem: str) -> None:
        self.problems.append((node if isinstance(node, int) else node.line, one_line(problem, 500)))

    def check(self) -> None:
        """Raise every problem at once."""
        lines = [
            f"{self.name}, line {line}: {problem}" if self.numbered else f"{self.name}: {problem}"
            for line, problem in sorted(dict.fromkeys(self.problems), key=lambda found: found[0])
        ]
        if lines:
            raise ConfigError(
                "\n".join(lines[:50] + [f"and {len(lines) - 50} more"] * (len(lines) > 50))
            )

    def load(self, path: Path) -> Node:
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise ConfigError(f"{self.name} cannot be read: {error.strerror}.") from None
        if len(data) > MAX_BYTES:
            raise ConfigError(f"{self.name} is over the limit of 1 MB for a config.")
        return self.parse(_decode(data))

    def parse(self, text: str) -> Node:
        text = (
            re.sub(r"\r\n?", "\n", text).replace("\xa0", " ").replace("\ufeff", "").rstrip("\x1a")
        )
        # Blank lines may have tabs, and a config pasted from a page may have its fences.
        text = re.sub(r"(?m)^[ \t]+(?=#|$)|^```\w* *$", "", text)
        try:
            return _compose(text)
        except yaml.YAMLError as error:
            if tabs := [n for n, line in enumerate(text.split("\n"), 1) if re.match(r" *\t", line)]:
                for line in tabs:
                    self.complain(line, "a tab in the indentation. Use spaces.")
                return self.parse(re.sub(r"(?m)^[ \t]+", lambda run: run[0].expandtabs(2), text))
            if not self.problems:
                self.complain(*_describe(error, text))
        self.check()
        raise AssertionError("check() has raised")

    def mapping(
        self, node: Node, spell: Callable[[str], str] = str
    ) -> dict[str, tuple[Node, Node]]:
        """The keys and values, with `<<` merged in."""
        merged: dict[str, tuple[Node, Node]] = {}
        own: dict[str, tuple[Node, Node]] = {}
        if node.kind != "mapping" and not node.empty:
            self.complain(node, 'expected lines of the form "key: value" here.')
        for key, value in node.pairs:
            if not isinstance(key.value, str):
                self.complain(key, "a key must be plain text.")
            elif key.value == "<<" and not key.quoted:
                for source in value.items:
                    merged = self.mapping(source, spell) | merged
            elif (name := spell(key.value)) in own:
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
            elif not (value.anchored and value.kind != "text"):  # a home for shared settings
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


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32", "replace")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if b"\0" in data[:2]:
        return data.decode("utf-16-le" if data[0] else "utf-16-be", "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _refusal(problem: str, event: yaml.Event) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]


def _compose(text: str) -> Node:
    events: Iterator[yaml.Event] = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    anchors: dict[str | None, Node] = {}

    def compose(event: yaml.Event, depth: int) -> Node:
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise _refusal(f"there is no anchor for the alias *{event.anchor}", event)
            node = anchors[event.anchor]
        elif isinstance(event, yaml.ScalarEvent):
            node = Node(event.value, "text", line, bool(event.style or event.tag))
            node.size += len(event.value) // 20
        else:
            node, children = Node([], "list", line), []
            while depth <= MAX_DEPTH and not isinstance(
                inner := next(events), yaml.CollectionEndEvent
            ):
                children.append(child := compose(inner, depth + 1))
                node.size, node.depth = node.size + child.size, max(node.depth, child.depth + 1)
                if node.size > MAX_VALUES:
                    raise _refusal(
                        f"over the limit of {MAX_VALUES:,} values, aliases included", inner
                    )
            node.value = children
            if isinstance(event, yaml.MappingStartEvent):
                node.kind, node.value = (
                    "mapping",
                    list(zip(children[::2], children[1::2], strict=True)),
                )
        if depth + node.depth > MAX_DEPTH:
            raise _refusal(f"nested deeper than the limit of {MAX_DEPTH} levels", event)
        if isinstance(event, yaml.NodeEvent) and event.anchor:
            node.anchored, anchors[event.anchor] = True, node
        return node

    root = Node("", "text", 1)
    for event in events:
        if isinstance(event, yaml.NodeEvent) and not (node := compose(event, 0)).empty:
            if not root.empty:
                raise _refusal("a second document starts here: remove the --- before it", event)
            root = node
    return root


def _describe(error: yaml.YAMLError, text: str) -> tuple[int, str]:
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
