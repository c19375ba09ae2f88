"""YAML as a tree of plain text with line numbers.

PyYAML's own reading turns `no` into false and `010` into 8, and drops a repeated key without a
word. So only its parser is used, and each key's reader decides what the text means.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import yaml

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


def tree(text: str) -> Node:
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


def describe(error: yaml.YAMLError, text: str) -> tuple[int, str]:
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
