"""Tests in a bot's source that can never be true, and that Python would pass over in silence.

A `Rank` equals its letter but hashes as its number, so no set or dict of letters ever finds it.
"""

import ast
import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from typing import Any

from arena.game.engine.cards import DECK, RANK_WORDS, SUITS, Card
from arena.game.engine.view import Phase

NEVER_TRUE = "a test is never true: "  # starts each warning
_MAX_SOURCE = 100_000  # characters. The syntax tree of a large table takes too much memory

_SUIT = set(SUITS), 'it is "C", "D", "H" or "S"'
_WHO = {"me", "opponent"}, 'it is "me", "opponent" or None'
_CARD = set(DECK), 'it is a card, such as "TH"'
# By field: the text that it can equal, and that in words.
_FIELDS: dict[str, tuple[Container[str], str]] = {
    "rank": (RANK_WORDS, "its letters are 7 8 9 T A J Q K"),
    "suit": _SUIT,
    "view.trump": _SUIT,
    "view.phase": (set(Phase), f"it is one of {' '.join(Phase)}"),
    "view.dealer": ((), "it is True or False"),
    "view.ended_by": _WHO,
    "view.vulnerable": _WHO,
    "view.king": _WHO,
    "view.turned": _CARD,
    "view.lead": _CARD,
}
# Most bots have neither a rank's letter nor a field beside text, and are spared the parsing.
_WORTH_PARSING = re.compile(
    r"""["'][789TAJQK]+["']|\.(?:{})\s*(?:[!=]=|(?:not )?in\b)\s*[(\[{{]?(?:["']|True)""".format(
        "|".join(field.removeprefix("view.") for field in _FIELDS)
    )
)


def slips_in_file(path: str, variables: Mapping[str, Any]) -> list[str]:
    with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:  # noqa: PTH123 (pathlib is slow to import)
        return find_slips(path.rpartition("/")[2], file.read(_MAX_SOURCE + 1), variables)
    return []


def find_slips(name: str, source: str, variables: Mapping[str, Any]) -> list[str]:
    """A warning for each slip in the functions of a file or a cell, which has run."""
    if len(source) > _MAX_SOURCE or not _WORTH_PARSING.search(source):
        return []
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # a cell with magics, or a compiled module
        return []
    code = _Code(tree, variables)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    found = {slip for function in functions for slip in code.slips_in(function)}
    return [f"{NEVER_TRUE}{name}, line {line}: {words}" for line, words in sorted(found)]


class _Code:
    """A syntax tree, with what is certain about its names."""

    def __init__(self, tree: ast.AST, variables: Mapping[str, Any]) -> None:
        self._variables = variables
        self._assigned: dict[str, list[ast.expr | None]] = {}  # None for a value that is not known
        values = {
            target: node.value
            for node in ast.walk(tree)
            if isinstance(node, ast.Assign)
            for target in node.targets
        }
        for node in ast.walk(tree):
            if isinstance(node, ast.arg):
                self._assigned.setdefault(node.arg, []).append(None)
            elif isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", None), ast.Store):
                self._assigned.setdefault(_name(node), []).append(values.get(node))

    def slips_in(self, function: ast.AST) -> Iterator[tuple[int, str]]:
        for node in ast.walk(function):
            match node:
                case ast.Compare(left, [ast.Eq() | ast.NotEq()], [ast.Constant(value)]):
                    words = self._wrong_values(left, [value])
                case ast.Compare(left, [ast.In() | ast.NotIn()], [right]):
                    members = self._value(right)
                    values = [*members] if isinstance(members, tuple | list | set) else []
                    words = self._wrong_key(left, right) or self._wrong_values(left, values)
                case ast.Subscript(table, key) | ast.Call(ast.Attribute(table, "get"), [key, *_]):
                    words = self._wrong_key(key, table)
                case _:
                    continue
            if words:
                yield node.lineno, words

    def _wrong_key(self, key: ast.expr, table: ast.expr) -> str:
        keys = self._value(table) if self._field(key) == "rank" else None
        if isinstance(keys, dict | set | frozenset) and keys and set(keys) <= set(RANK_WORDS):
            return "a set or dict of letters never finds a rank. Look up card.rank.letter"
        if isinstance(key, ast.Constant) and key.value in RANK_WORDS and self._is_by_rank(table):
            return "a set or dict of ranks never finds a letter. Fill it with card.rank.letter"
        return ""

    def _is_by_rank(self, table: ast.expr) -> bool:
        match self._source(table):
            case ast.SetComp(key) | ast.DictComp(key):
                return self._field(key) == "rank"
            case ast.Call(ast.Name("set" | "frozenset" | "Counter"), [members]):
                listed = self._source(members)
                if isinstance(listed, ast.GeneratorExp | ast.ListComp):
                    return self._field(listed.elt) == "rank"
        return False

    def _wrong_values(self, node: ast.expr, values: list[object]) -> str:
        field = self._field(node)
        if field not in _FIELDS:
            return ""
        possible, words = _FIELDS[field]
        is_text = values and all(isinstance(one, str) and one not in possible for one in values)
        if is_text or (_FIELDS[field] is _WHO and values == [True]):
            return f"{field} is never {values[0]!r}: {words}"
        return ""

    def _field(self, node: ast.expr) -> str:
        """The field of a view or a `Card` that is read there, if any."""
        match self._source(node):
            case ast.Attribute(ast.Name("view"), field):
                return f"view.{field}"
            case ast.Attribute(attr=field) if not self._has_own(field):
                return field
        return ""

    def _has_own(self, field: str) -> bool:
        """Whether a class of the bot's own has such a field, which may well hold other values."""
        kinds = [k for k in self._variables.values() if isinstance(k, type) and k is not Card]
        return f".{field}" in self._assigned or any(
            hasattr(kind, field) or field in getattr(kind, "__match_args__", ()) for kind in kinds
        )

    def _source(self, node: ast.expr) -> ast.expr:
        """What a name stands for, if it is assigned once."""
        name = _name(node)
        assigned = self._assigned.get(name) or self._assigned.get(name.lstrip("."), [])
        is_variable = isinstance(node, ast.Name) or ast.unparse(node) == f"self{name}"
        return assigned[0] if is_variable and len(assigned) == 1 and assigned[0] else node

    def _value(self, node: ast.expr) -> object:
        """That of a literal or of a variable that never changes, or else None."""
        name = _name(node)
        if name in self._variables and len(self._assigned.get(name, [])) <= 1:
            return self._variables[name]
        with suppress(ValueError, TypeError):
            match self._source(node):
                case ast.Call(ast.Name("set" | "frozenset"), [members]):
                    return set(ast.literal_eval(members))
                case literal:
                    return ast.literal_eval(literal)
        return None


def _name(node: ast.expr) -> str:
    """A variable's name, or an attribute's after a dot."""
    return f".{node.attr}" if isinstance(node, ast.Attribute) else getattr(node, "id", "")
