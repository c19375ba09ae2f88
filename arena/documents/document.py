"""One config file or flag being read, and all the problems found in it."""

import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import yaml

from arena.decoding import decode
from arena.documents.nodes import Node, describe, tree
from arena.errors import ConfigError, suggest
from arena.text import one_line

MAX_BYTES = 1 << 20
T = TypeVar("T")


def spelled(word: str) -> str:
    """A key or a choice, in any letter case and with - or _."""
    return re.sub(r"[-\s]+", "_", unicodedata.normalize("NFKC", word).strip().lower())


@dataclass
class Document:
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
            return tree(text)
        except yaml.YAMLError as error:
            tabs = [n for n, line in enumerate(text.split("\n"), 1) if re.match(r" *\t", line)]
            if tabs:
                for line in tabs:
                    self.complain(line, "a tab in the indentation. Use spaces.")
                return self.parse(re.sub(r"(?m)^[ \t]+", lambda run: run[0].expandtabs(2), text))
            if not self.problems:
                self.complain(*describe(error, text))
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
