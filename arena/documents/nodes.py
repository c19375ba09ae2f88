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


def _refusal(problem: str, event: yaml.Event) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]


def tree(text: str) -> Node:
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


def describe(error: yaml.YAMLError, text: str) -> tuple[int, str]:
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
