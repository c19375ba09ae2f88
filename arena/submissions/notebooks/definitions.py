"""What the names in a notebook stand for: its functions, its classes and its imports."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from arena.submissions.notebooks import libraries
from arena.submissions.notebooks.statements import (
    BOT_CLASS,
    DEFINITIONS,
    FUNCTIONS,
    Names,
    Statement,
    names_in,
    words_in,
)

# Objects that have no name in the notebook.
HELPERS = "<helpers>"  # the Python files beside it, which may import each other
PROCESS = "<process>"  # what every bot depends on, such as sys.path

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@dataclass(eq=False)
class Function:
    """A function, a method or a lambda of the notebook."""

    node: FunctionNode
    names: Names
    owner: str  # the global name under which it is found: its own, or its class's
    receiver: str | None = None  # a method's name for `self` or `cls`
    is_class_method: bool = False
    gives_code: bool = False  # it returns a generator, or perhaps an inner function


class Definitions:
    """What a notebook defines, in whichever cell. A name that is defined twice stands for both.

    The tables go by *key*: a plain name, or ".NAME" for an attribute of any object.
    """

    def __init__(self, statements: Iterable[Statement], helpers: Collection[str]) -> None:
        self.functions: dict[str, list[Function]] = {}  # a method is also under "CLASS.NAME"
        self.classes: dict[str, set[str]] = {}  # each with the words of its bases
        self.classes_with_state: set[str] = set()  # their objects share attributes that may change
        self.bot_bases = {"Bot"}  # a class that extends one of these is a bot
        self.bots: list[tuple[str, Statement]] = []
        self.imports: dict[str, str] = {}  # the dotted path of each imported name
        self.variables: set[str] = set()  # also attributes that are assigned
        self.stored_code: set[str] = set()  # variables with functions in them
        self.iterators: set[str] = set()  # variables that change by being read
        self.strings: dict[str, set[str]] = defaultdict(set)  # variables that may name files
        self.has_unseen_names = False  # from `import *`, or from a cell that was not parsed
        self.helpers_have_state = True  # until they have been looked at
        self._helpers = helpers
        for statement in statements:
            self._add(statement)

    def lineage(self, name: str) -> list[str]:
        """A class of the notebook and its bases. Nothing, for any other name."""
        found = [name] if name in self.classes else []
        for kind in found:  # it grows as it is read
            found += sorted((self.classes[kind] & self.classes.keys()) - set(found))
        return found

    def library_path(self, node: ast.expr, global_names: Collection[str]) -> str | None:
        """The dotted name of a library's thing, such as "numpy.random.seed", or else None."""
        attributes: list[str] = []
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        if not isinstance(node, ast.Name):
            return None
        name = node.id
        is_own = name in self.variables or name in self.functions or name in self.classes
        if is_own or not (name in global_names or name in self.imports):
            return None
        if name in self.imports:
            start = self.imports[name]
        elif hasattr(builtins, name):
            start = f"builtins.{name}"
        else:
            start = f"{HELPERS if self.has_unseen_names else 'undefined'}.{name}"
        return ".".join([start, *attributes])

    def is_known(self, path: str) -> bool:
        """Whether `libraries` knows the library of this dotted name."""
        library = path.partition(".")[0]
        return library not in self._helpers and library in libraries.KNOWN

    def module_object(self, path: str) -> str:
        """The name of the object that stands for a library's own state."""
        library = path.partition(".")[0]
        if library in self._helpers or library == HELPERS:
            return HELPERS
        return PROCESS if library in ("os", "sys", "site") else f"<module {library}>"

    def is_stored_code(self, callee: ast.expr) -> bool:
        """Whether what is called is a function out of a variable, or out of another call."""
        return _key(callee) in self.stored_code or isinstance(callee, ast.Call)

    def _add(self, statement: Statement) -> None:
        if statement.node is None:
            self.has_unseen_names = True
            for name in BOT_CLASS.findall(statement.text):
                self.classes[name] = set()
                self._add_bot(name, statement)
            return
        for node in _outside_definitions(statement.node):
            if isinstance(node, FUNCTIONS):
                self._register(node.name, [_function(node, node.name)])
            elif isinstance(node, ast.ClassDef):
                self._add_class(node, statement)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.variables.add(node.id)
        self.variables |= statement.names.assigned_later
        for node in ast.walk(statement.node):
            match node:
                case ast.Import() | ast.ImportFrom():
                    self._add_import(node)
                case ast.Assign(targets, value):
                    for target in targets:
                        self._add_assignment(target, value)
                case ast.AnnAssign(target, _, ast.expr() as value) | ast.For(target, value):
                    self._add_assignment(target, value)
                case ast.Call(ast.Attribute(target, "append"), [value]):
                    self._add_stored_code(_key(target), value)

    def _register(self, key: str, functions: Iterable[Function]) -> None:
        for function in functions:
            if function not in self.functions.setdefault(key, []):
                self.functions[key].append(function)

    def _add_bot(self, name: str, statement: Statement) -> None:
        self.bots.append((name, statement))
        self.bot_bases.add(name)

    def _add_class(self, node: ast.ClassDef, statement: Statement) -> None:
        bases = {word for base in node.bases for word in words_in(ast.unparse(base))}
        self.classes[node.name] = self.classes.get(node.name, set()) | bases
        if bases & self.bot_bases:
            self._add_bot(node.name, statement)
        for member in node.body:
            if isinstance(member, FUNCTIONS):
                method = _function(member, node.name, is_method=True)
                self._register(f".{member.name}", [method])
                self._register(f"{node.name}.{member.name}", [method])
            elif not is_constant(getattr(member, "value", None)):
                self.classes_with_state.add(node.name)
        if words_in(statement.text) & {"cls", "__class__"} or "type(self)" in statement.text:
            self.classes_with_state.add(node.name)

    def _add_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                top = alias.name.partition(".")[0]
                self.imports[alias.asname or top] = alias.name if alias.asname else top
                continue
            name = alias.asname or alias.name
            module = node.module or ""
            self.imports[name] = f"{module}.{alias.name}"
            self.has_unseen_names |= name == "*"
            if alias.name == "Bot" or module.startswith("arena.bots") or module in self._helpers:
                self.bot_bases.add(name)

    def _add_assignment(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            for item in target.elts:
                self._add_assignment(item, value)
            return
        key = _key(target)
        if isinstance(target, ast.Attribute):
            self.variables.add(key)
            if _key(target.value) in self.classes and not is_constant(value):
                self.classes_with_state.add(_key(target.value))
        self._add_strings(key, value)
        if self._is_iterator(value):
            self.iterators.add(key)
        if isinstance(value, ast.Lambda) and isinstance(target, ast.Name):
            self._register(key, [_function(value, key)])
        else:
            self._add_stored_code(key, value)

    def _add_strings(self, key: str, value: ast.expr) -> None:
        """Note the strings in a value that may be a path, or a collection of paths."""
        calls = [node for node in ast.walk(value) if isinstance(node, ast.Call)]
        if any(_key(call.func) not in ("Path", ".Path", ".join", "dict") for call in calls):
            return
        for node in ast.walk(value):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.strings[key].add(node.value)
            elif isinstance(node, ast.Name):
                self.strings[key] |= self.strings.get(node.id, set())

    def _add_stored_code(self, key: str, value: ast.expr) -> None:
        """Note the functions that a value may carry, to be called through this variable."""
        called = {node.func for node in ast.walk(value) if isinstance(node, ast.Call)}
        for node in ast.walk(value):
            if isinstance(node, ast.Lambda):
                functions = [_function(node, key)]
            elif isinstance(node, ast.Name | ast.Attribute):
                functions = list(self.functions.get(_key(node), []))
            else:
                continue
            if node in called:
                functions = [function for function in functions if function.gives_code]
            is_method = isinstance(node, ast.Attribute) and libraries.changes_object(node.attr)
            if functions or (is_method and node not in called):
                self.stored_code.add(key)
                self._register(key, functions)

    def _is_iterator(self, value: ast.expr) -> bool:
        if not isinstance(value, ast.Call):
            return isinstance(value, ast.GeneratorExp)
        key = _key(value.func)
        return (
            bool(libraries.GIVES_AN_ITERATOR.fullmatch(self.library_path(value.func, [key]) or ""))
            or any(function.gives_code for function in self.functions.get(key, ()))
            or any(f"{kind}.__next__" in self.functions for kind in self.lineage(key))
        )


def is_constant(node: ast.expr | None) -> bool:
    """Whether it gives a value that cannot change, such as a number or a tuple of strings."""
    kinds = ast.Constant, ast.Tuple, ast.UnaryOp, ast.BinOp, ast.unaryop, ast.operator, ast.Load
    return node is None or all(isinstance(part, kinds) for part in ast.walk(node))


def _key(node: ast.expr) -> str:
    """The key of a variable or an attribute, or of one that is indexed. "" for anything else."""
    while isinstance(node, ast.Subscript):
        node = node.value
    if isinstance(node, ast.Attribute):
        return f".{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _function(node: FunctionNode, owner: str, is_method: bool = False) -> Function:
    function = Function(node, names_in(ast.unparse(node)), owner)
    inner = [part for part in ast.walk(node) if part is not node]
    returned = [part.value for part in inner if isinstance(part, ast.Return)]
    has_code = any(isinstance(part, (ast.Yield, ast.YieldFrom, *DEFINITIONS)) for part in inner)
    returns_code = any(isinstance(value, ast.Lambda | ast.GeneratorExp) for value in returned)
    function.gives_code = has_code or returns_code
    decorators = [_key(decorator) for decorator in getattr(node, "decorator_list", [])]
    parameters = [*node.args.posonlyargs, *node.args.args]
    if is_method and parameters and "staticmethod" not in decorators:
        function.receiver = parameters[0].arg
        function.is_class_method = "classmethod" in decorators
    return function


def _outside_definitions(node: ast.AST) -> Iterator[ast.AST]:
    """A statement's nodes, without those in its functions and classes, or in comprehensions."""
    yield node
    if not isinstance(node, (*DEFINITIONS, ast.Lambda, ast.comprehension)):
        for child in ast.iter_child_nodes(node):
            yield from _outside_definitions(child)
