"""Finds tests in a bot's source that are never true, and for which Python raises no error.

One is `view.trump == "hearts"`. Another is `card.rank in {"K"}`: a `Rank` equals its letter, but
hashes as its number. The search starts at the methods that the arena calls, and follows the view
and its cards into the helpers that they use.

Such a test refuses the bot only where it is certain. It is a mere warning if the card's origin is
unknown, or if the code may be defensive, as in `view.dealer == "me" or view.dealer`.
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from types import FunctionType, ModuleType

from arena.game.engine.cards import DECK, RANK_WORDS, SUITS
from arena.game.engine.view import Phase
from arena.sdk.bot import METHODS, Bot

NEVER_TRUE = "a test is never true: "  # starts the warnings that refuse a bot
_DOUBTFUL = "a test may never be true: "
_MAX_SOURCE = 100_000  # characters. The syntax tree of a large table takes too much memory

_SUIT = set(SUITS), 'it is "C", "D", "H" or "S"'
_WHO = {"me", "opponent"}, 'it is "me", "opponent" or None'
_CARD = set(DECK), 'it is a card, such as "TH"'
# By field: the text that it can equal, and that in words.
_FIELDS: dict[str, tuple[Container[str], str]] = {
    "card.rank": (RANK_WORDS, "its letters are 7 8 9 T A J Q K"),
    "card.suit": _SUIT,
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
        "|".join(field.partition(".")[2] for field in _FIELDS)
    )
)
# An expression's type is a word: "self", "view", "views", "card", "cards", a field, or "".
_CARDS = {"cards", "view.hand", "view.legal", "view.discarded", "view.unseen", "view.possible"}
_ONE_CARD = {"card", "view.turned", "view.lead"}
_ITEM = {"views": "view"} | dict.fromkeys(_CARDS, "card")


def find_slips(kind: type[Bot], cells: Mapping[str, str] | None = None) -> list[str]:
    """A warning for each slip, the certain ones first. `cells` has a notebook's code, by name."""
    sources = cells or _sources_beside(kind)
    if not any(map(_WORTH_PARSING.search, sources.values())):
        return []
    search = _Search(kind, sources)
    search.follow(kind.act_many, ("self", "views"), certain=True)
    for method in *METHODS.values(), "hand_over":  # an `act_many` may never call them
        search.follow(getattr(kind, method), ("self", "view"), kind.act_many is Bot.act_many)
    doubtful = search.found[False] - search.found[True]
    return [
        f"{start}{file}, line {line}: {words}"
        for start, slips in ((NEVER_TRUE, search.found[True]), (_DOUBTFUL, doubtful))
        for file, line, words in sorted(slips)
    ]


def _sources_beside(kind: type[Bot]) -> dict[str, str]:
    """By path: the class's file, and the loaded modules in its folder."""
    main = getattr(sys.modules.get(kind.__module__), "__file__", None)
    sources = {}
    for module in sys.modules.copy().values():
        path = str(getattr(module, "__dict__", {}).get("__file__"))
        if main and path.rpartition("/")[0] == main.rpartition("/")[0]:
            with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:  # noqa: PTH123 (pathlib is slow to import)
                sources[path] = file.read(_MAX_SOURCE + 1)
    return sources


class _Search:
    """A walk through the functions that a bot's methods use."""

    def __init__(self, kind: type[Bot], sources: Mapping[str, str]) -> None:
        self.found: dict[bool, set[tuple[str, int, str]]] = {True: set(), False: set()}  # certain?
        self._kind = kind
        self._sources = sources
        self._files: dict[str, list[ast.AST]] = {}
        self._followed: set[object] = set()

    def follow(self, function: object, types: tuple[str, ...], certain: bool) -> None:
        """Note the slips of a function that gets arguments of these types, and of its helpers."""
        call = function, types, certain
        if type(function) is not FunctionType or call in self._followed:
            return
        self._followed.add(call)
        code = function.__code__
        file = self._nodes_of(code.co_filename)
        for node in file:
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                first = node.decorator_list[0] if node.decorator_list else node
                if first.lineno != code.co_firstlineno:
                    continue
                body = _Function(node, types, file, function.__globals__, self._kind)
                for line, words, is_certain in body.slips():
                    name = code.co_filename.rpartition("/")[2]
                    self.found[certain and is_certain].add((name, line, words))
                for helper, arguments, is_certain in body.helpers():
                    self.follow(helper, arguments, certain and is_certain)

    def _nodes_of(self, path: str) -> list[ast.AST]:
        if path not in self._files:
            self._files[path] = []
            source = self._sources.get(path, "")
            if len(source) <= _MAX_SOURCE:
                with suppress(SyntaxError, ValueError):  # a cell with magics, or a compiled module
                    self._files[path] = list(ast.walk(ast.parse(source)))
        return self._files[path]


class _Function:
    """One function's syntax tree, with what is known about its names."""

    def __init__(
        self,
        tree: ast.FunctionDef,
        types: tuple[str, ...],
        file: list[ast.AST],
        variables: Mapping[str, object],
        kind: type[Bot],
    ) -> None:
        self._nodes = list(ast.walk(tree))
        self._file = file
        self._globals = variables
        self._kind = kind
        self._assigned = _assignments(self._nodes)
        parameters = [*tree.args.posonlyargs, *tree.args.args]
        self._given = {
            parameter.arg: given
            for parameter, given in zip(parameters, types, strict=False)
            if len(self._assigned[parameter.arg]) == 1
        }
        self._guarded = _guarded(self._nodes)

    def slips(self) -> Iterator[tuple[int, str, bool]]:
        """The line and the words of each, and whether it is certain."""
        found = [slip for slip in map(self._slip_in, self._nodes) if slip]
        for subject, words in found:
            field = self._type(subject)
            # Code that also reads the field in a way that works may be ready for either kind.
            other_reads = self._reads(field) - {other for other, _ in found}
            is_key = isinstance(subject, ast.Constant)
            is_certain = is_key or (field in _FIELDS and not other_reads)
            yield subject.lineno, words, is_certain and subject not in self._guarded

    def helpers(self) -> Iterator[tuple[object, tuple[str, ...], bool]]:
        """Each thing that it calls, the types of the arguments, and whether the call is certain."""
        for node in self._nodes:
            if not isinstance(node, ast.Call):
                continue
            calls = [(node.func, node.args)]
            calls += [(key, [item]) for key, item in _sort_keys(node)]
            for callee, arguments in calls:
                types = [self._type(argument) for argument in arguments]
                # A field that is passed on may be read in another way by the caller.
                types = ["card" if t in _ONE_CARD else "" if t in _FIELDS else t for t in types]
                helper = self._object(callee)
                if isinstance(helper, staticmethod):
                    helper = helper.__func__
                elif isinstance(callee, ast.Attribute) and self._type(callee.value) == "self":
                    types.insert(0, "self")
                if any(isinstance(argument, ast.Starred) for argument in arguments):
                    types = []
                yield helper, tuple(types), node not in self._guarded

    def _slip_in(self, node: ast.AST) -> tuple[ast.expr, str] | None:
        """What is tested there, and why in vain."""
        match node:
            case ast.Compare(subject, [ast.Eq() | ast.NotEq()], [ast.Constant(value)]):
                words = self._wrong_values(subject, [value])
            case ast.Compare(subject, [ast.In() | ast.NotIn()], [table]):
                words = self._wrong_key(subject, table)
                if not words and self._field(subject) in _FIELDS:
                    members = self._constant(table)
                    values = [*members] if isinstance(members, tuple | list | set) else []
                    words = self._wrong_values(subject, values)
            case ast.Subscript(table, subject, ast.Load()):
                words = self._wrong_key(subject, table)
            case ast.Call(ast.Attribute(table, "get"), [subject, *_]):
                words = self._wrong_key(subject, table)
            case _:
                return None
        return (subject, words) if words else None

    def _wrong_values(self, subject: ast.expr, values: list[object]) -> str:
        field = self._field(subject)
        if field not in _FIELDS:
            return ""
        possible, words = _FIELDS[field]
        is_text = values and all(isinstance(one, str) and one not in possible for one in values)
        if is_text or (_FIELDS[field] is _WHO and values == [True]):
            return f"{field} is never {values[0]!r}: {words}"
        return ""

    def _wrong_key(self, key: ast.expr, table: ast.expr) -> str:
        keys = self._constant(table) if self._field(key) == "card.rank" else None
        if isinstance(keys, dict | set | frozenset) and keys and set(keys) <= set(RANK_WORDS):
            return "a set or dict of letters never finds a rank. Look up card.rank.letter"
        if isinstance(key, ast.Constant) and key.value in RANK_WORDS and self._is_by_rank(table):
            return "a set or dict of ranks never finds a letter. Fill it with card.rank.letter"
        return ""

    def _is_by_rank(self, table: ast.expr) -> bool:
        match self._definition(table):
            case ast.SetComp(key) | ast.DictComp(key):
                return self._type(key) == "card.rank"
            case ast.Call(ast.Name("set" | "frozenset" | "Counter"), [members]):
                listed = self._definition(members)
                if isinstance(listed, ast.GeneratorExp | ast.ListComp):
                    return self._type(listed.elt) == "card.rank"
        return False

    def _type(self, node: ast.expr | None, within: tuple[str, ...] = ()) -> str:
        """What an expression is for certain. `within` are the names that are being looked up."""
        match node:
            case ast.Name(name) if name in self._given:
                return self._given[name]
            case ast.Name(name) if name not in within and len(within) < 4:
                types = {self._type(one, (*within, name)) for one in self._assigned.get(name, [])}
                return types.pop() if len(types) == 1 else ""
            case ast.Attribute(owner, field):
                of = self._type(owner, within)
                return f"card.{field}" if of in _ONE_CARD else f"view.{field}" * (of == "view")
            case ast.Subscript(many, ast.Slice()) | ast.Call(
                ast.Name("sorted" | "list" | "tuple" | "reversed"), [many]
            ):
                return "cards" if self._type(many, within) in _CARDS else ""
            case ast.Subscript(many) | ast.Call(ast.Name("min" | "max"), [many]):
                return _ITEM.get(self._type(many, within), "")
            case ast.ListComp(item) | ast.GeneratorExp(item):
                return "cards" if self._type(item, within) in _ONE_CARD else ""
        return ""

    def _field(self, node: ast.expr) -> str:
        """Its type, or else a guess: a `rank` is a card's, unless the bot has other classes."""
        known = self._type(node)
        read = self._definition(node)
        if known or not isinstance(read, ast.Attribute) or read.attr not in ("rank", "suit"):
            return known
        module = self._globals.get("__name__")
        classes = [one for one in self._globals.values() if isinstance(one, type)]
        has_others = any(one.__module__ == module and not issubclass(one, Bot) for one in classes)
        return "" if has_others else f"card.{read.attr}"

    def _reads(self, field: str) -> set[ast.AST]:
        """Where a field is used, other than to give it a name. `card[0]` uses a card's fields."""
        reads: set[ast.AST] = set()
        for node in self._nodes:
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                if self._type(node) == field:
                    reads.add(node)
            elif isinstance(node, ast.Subscript) and self._type(node.value) in _ONE_CARD:
                reads.update([node] if field.startswith("card.") else [])
        return reads - {value for values in self._assigned.values() for value in values}

    def _definition(self, node: ast.expr) -> ast.expr:
        """The value of a local variable that is assigned once, or else the node itself."""
        values = self._assigned.get(node.id, []) if isinstance(node, ast.Name) else []
        return values[0] if len(values) == 1 and values[0] else node

    def _object(self, node: ast.expr) -> object:
        """The global, or the attribute of the bot's class or of a module, that is named there."""
        match node:
            case ast.Name(name) if name not in self._assigned:
                return self._globals.get(name)
            case ast.Attribute(owner, name) if self._type(owner) == "self":
                return next((vars(k)[name] for k in self._kind.__mro__ if name in vars(k)), None)
            case ast.Attribute(owner, name) if type(self._object(owner)) is ModuleType:
                return vars(self._object(owner)).get(name)
        return None

    def _constant(self, node: ast.expr) -> object:
        """The value of a literal, or of a plain collection that its file only ever looks into."""
        name = _name(node)
        if name and not _is_only_read(name, self._file):
            return None
        value = self._object(node)
        if type(value) in (dict, set, frozenset, tuple, list):
            return value
        literal = self._definition(node)
        if value is None and isinstance(node, ast.Attribute) and self._type(node.value) == "self":
            literal = next(filter(None, _assignments(self._file).get(name, [])), node)
        with suppress(ValueError, TypeError):
            match literal:
                case ast.Call(ast.Name("set" | "frozenset"), [members]):
                    return set(ast.literal_eval(members))
                case _:
                    return ast.literal_eval(literal)
        return None


def _assignments(nodes: list[ast.AST]) -> dict[str, list[ast.expr | None]]:
    """By name: each value that it is given, with None for one that is unknown."""
    values: dict[ast.AST, ast.expr] = {}
    assigned: dict[str, list[ast.expr | None]] = defaultdict(list)
    for node in nodes:  # a node comes before its children
        match node:
            case ast.Assign([target], value) | ast.AnnAssign(target, value=ast.expr() as value):
                values[target] = value
            case ast.For(target, many) | ast.comprehension(target, many):
                values[target] = _item_of(many)
            case ast.Call(
                ast.Attribute(changed, "append" | "extend" | "insert" | "add" | "update")
            ):
                assigned[_name(changed)].append(None)
            case ast.Subscript(changed, _, ast.Store()):
                assigned[_name(changed)].append(None)
            case ast.Call():
                for key, item in _sort_keys(node):
                    if isinstance(key, ast.Lambda) and key.args.args:
                        values[key.args.args[0]] = item
            case ast.arg(name) | ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()):
                assigned[name].append(values.get(node))
            case ast.MatchAs(name=str(name)) | ast.alias(name) | ast.FunctionDef(name):
                assigned[name].append(None)
    return dict(assigned)


def _sort_keys(call: ast.Call) -> list[tuple[ast.expr, ast.expr]]:
    """The `key` of a `min`, `max` or `sorted`, if it has one, with the item that it gets."""
    if _name(call.func) not in ("min", "max", "sorted") or len(call.args) != 1:
        return []
    return [(word.value, _item_of(call.args[0])) for word in call.keywords if word.arg == "key"]


def _item_of(many: ast.expr) -> ast.expr:
    return ast.Subscript(many, ast.Constant(0), ast.Load())


def _guarded(nodes: list[ast.AST]) -> set[ast.AST]:
    """The nodes of a function that may be switched off, or have an alternative beside them."""
    if any(_name(node) in ("isinstance", "hasattr", "getattr", "type") for node in nodes):
        return set(nodes)
    guarded: set[ast.AST] = set()
    for node in nodes[1:]:
        match node:
            case ast.BoolOp(ast.Or()) | ast.Try() | ast.Assert() | ast.FunctionDef():
                guarded.update(ast.walk(node))
            case ast.If(ast.Name() | ast.Constant()):
                guarded.update(ast.walk(node))
    return guarded


def _is_only_read(name: str, file: list[ast.AST]) -> bool:
    """Whether a file sets a name once at most, and otherwise only looks things up in it."""
    others = {node for node in file if _name(node) == name}
    for node in file:
        match node:
            case ast.Compare(comparators=[table]) | ast.Subscript(table, _, ast.Load()):
                others.discard(table)
            case ast.Attribute(table, "get" | "keys" | "values" | "items"):
                others.discard(table)
    return len(others) <= 1 and not any(isinstance(vars(n)["ctx"], ast.Load) for n in others)


def _name(node: ast.AST) -> str:
    """That of a variable or an attribute."""
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
