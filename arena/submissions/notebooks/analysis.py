"""Finds the effects of a notebook's functions and statements, by walking their syntax.

Nothing is run. The answer errs towards "it may": the order of a function's lines is ignored, and a
call of a method counts as a call of every method with that name.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

from arena.submissions.notebooks import libraries
from arena.submissions.notebooks.definitions import Definitions, Function, FunctionNode, is_constant
from arena.submissions.notebooks.effects import ARGUMENTS, BOT_METHODS, RECEIVER, Effects, Recorder
from arena.submissions.notebooks.library_calls import call_library
from arena.submissions.notebooks.references import Ref, Refs, Relation, holding, itself, parts
from arena.submissions.notebooks.statements import FUNCTIONS, Names

_MAX_ROUNDS = 20


class TooComplex(Exception):
    """The effects of a notebook's functions cannot be worked out."""


class Analysis:
    """The effects of each function of a notebook, and from those, of any statement."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.of_functions: dict[Function, Effects] = defaultdict(Effects)
        functions = dict.fromkeys(chain.from_iterable(definitions.functions.values()))
        # A function may call one that comes after it, so go round until nothing more is found.
        for _ in range(_MAX_ROUNDS):
            before = dict(self.of_functions)
            for function in functions:
                self.of_functions[function] = _Walker(self, function.names).function(function)
            if self.of_functions == before:
                return
        raise TooComplex

    def of_statement(self, node: ast.stmt, names: Names) -> Effects:
        return _Walker(self, names).statement(node)

    def changes_globals(self) -> bool:
        """Whether any function changes more than its own arguments."""
        for effects in self.of_functions.values():
            changed = {ref.name for ref in effects.changes} - {RECEIVER, ARGUMENTS}
            if effects.assigns or any(not name.startswith("<module") for name in changed):
                return True
        return False


class _Walker:
    """One pass over a function or a statement.

    `_run` notes the effects of a statement. `_value` notes those of an expression, and gives its
    refs, as do the methods for calls.
    """

    def __init__(self, analysis: Analysis, names: Names) -> None:
        self._names = names
        self._defined = analysis.definitions
        self._recorder = Recorder(analysis.definitions, analysis.of_functions, names)
        self._effects = self._recorder.effects
        self._passed: Refs = set()  # to any call, and so perhaps to an inner function
        self._inner_parameters: list[str] = []
        self._aliases: set[str] = set()  # names that were given an object as a whole

    def statement(self, node: ast.stmt) -> Effects:
        self._effects.assigns |= self._names.assigned
        self._run(node)
        return self._finished()

    def function(self, function: Function) -> Effects:
        self._effects.assigns |= self._names.assigned_later
        sources = self._effects.sources
        for name in _parameters(function.node.args):
            sources[name] = itself(ARGUMENTS)
            if not all(map(is_constant, function.node.args.defaults)):  # they last between calls
                sources[name] |= parts(itself(function.owner), "__defaults__")
                self._recorder.globals.add(function.owner)
        if function.receiver:
            receiver = itself(RECEIVER)
            sources[function.receiver] = parts(receiver) if function.is_class_method else receiver
        self._body(function.node)
        self._share(self._names.assigned_later)
        return self._finished()

    def _finished(self) -> Effects:
        for name in self._inner_parameters:
            self._effects.sources[name] |= parts(self._passed)
        return self._recorder.finished()

    def _body(self, node: FunctionNode) -> None:
        defaults = self._values([*node.args.defaults, *node.args.kw_defaults])
        for name in _parameters(node.args):
            self._effects.sources[name] |= defaults
            self._aliases.add(name)
        if isinstance(node, ast.Lambda):
            self._effects.result |= self._value(node.body)
            return
        self._values(node.decorator_list)
        for statement in node.body:
            self._run(statement, in_function=True)

    def _run(self, node: ast.AST, in_function: bool = False) -> None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() if in_function:
                self._inner_parameters += _parameters(node.args)
                self._body(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._define(node)
            case ast.Assign(targets, value):
                refs = self._value(value)
                for target in targets:
                    self._assign(target, refs)
                if isinstance(value, ast.Name | ast.Attribute):
                    self._aliases |= _bound_names(targets)
                if len(targets) > 1 or isinstance(value, ast.Call):
                    self._share(_bound_names(targets))
            case ast.AnnAssign(target, _, value) if value:
                self._assign(target, self._value(value))
            case ast.AugAssign(ast.Name(name), _, ast.Constant(int())) if self._is_counter(name):
                pass
            case ast.AugAssign(target, _, value):
                self._recorder.change(self._value(target), self._value(value))
                self._assign(target, set())
            case ast.Delete(targets):
                for target in targets:
                    self._assign(target, set())
            case ast.For(target, source) | ast.AsyncFor(target, source):
                self._assign(target, self._items(source))
                self._aliases |= _bound_names([target])
                for statement in *node.body, *node.orelse:
                    self._run(statement, in_function)
            case ast.withitem(context, target):
                refs = self._value(context)
                self._recorder.call_own(".__exit__", refs, set())
                entered = self._recorder.call_own(".__enter__", refs, set())
                if target:
                    self._assign(target, parts(refs) | entered)
            case ast.Match(subject, cases):
                refs = parts(self._value(subject))
                for case in cases:
                    for part in ast.walk(case.pattern):
                        self._effects.sources[getattr(part, "name", None) or "_"] |= refs
                    self._run(case, in_function)
            case ast.Return(value) if value:
                self._effects.result |= self._value(value)
            case ast.Expr(ast.Call() as call):
                self._call(call, is_discarded=True)
            case ast.expr():
                self._value(node)
            case _:
                for child in ast.iter_child_nodes(node):
                    self._run(child, in_function)

    def _is_counter(self, name: str) -> bool:
        """Whether `NAME += 1` is taken to add to a local number, and not to an array in place.

        After `score = values[card]` in a function, `score += 1` must not count against `values`.
        """
        return name not in self._recorder.globals and name not in self._aliases

    def _define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> None:
        """What a definition does at once: its decorators, its defaults, and a class's body."""
        held = self._effects.sources[node.name]
        if isinstance(node, FUNCTIONS):
            held |= holding(self._values(node.args.defaults))
        else:
            for base in node.bases:
                for name in self._defined.lineage(ast.unparse(base)):
                    held.add(Ref(Relation.HOLDS, name))
                    self._recorder.call_own(
                        f"{name}.__init_subclass__", parts(self._value(base)), set()
                    )
            for statement in node.body:
                self._run(statement)
                if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
                    held |= holding(self._value(statement.value))
        for decorator in node.decorator_list:
            self._call(ast.Call(decorator, [ast.Name(node.name)], []))

    def _assign(self, target: ast.expr, refs: Refs) -> None:
        match target:
            case ast.Name(name):
                self._effects.sources[name] |= refs
            case ast.Attribute(owner) | ast.Subscript(owner):
                self._recorder.change(self._value(owner), refs, getattr(target, "attr", ""))
                self._recorder.note_changed_attributes(target)
                if isinstance(target, ast.Subscript):
                    self._value(target.slice)
                    self._recorder.call_own(".__setitem__", self._value(owner), refs)
                while isinstance(owner, ast.Subscript):
                    owner = owner.value
                self._recorder.change_library(
                    self._defined.library_path(owner, self._recorder.globals)
                )
            case _:
                for inner in ast.iter_child_nodes(target):
                    if isinstance(inner, ast.expr):
                        self._assign(inner, parts(refs))

    def _share(self, names: set[str]) -> None:
        """Let names that are assigned together share parts, as in `net, optimiser = build()`."""
        for name in names:
            for other in names - {name}:
                self._effects.sources[name] |= parts(itself(other))

    def _items(self, iterable: ast.expr) -> Refs:
        """The refs of what a loop gets from an iterable."""
        refs = self._value(iterable)
        return parts(refs | self._recorder.call_own(".__iter__", refs, set()))

    def _values(self, nodes: Iterable[ast.expr | None]) -> Refs:
        return {ref for node in nodes if node for ref in self._value(node)}

    def _value(self, node: ast.expr) -> Refs:
        match node:
            case ast.Constant(str(text)):
                self._effects.strings.add(text)
                return set()
            case ast.Name(name):
                return self._recorder.use_name(name)
            case ast.Attribute(owner, attribute):  # it may be a property, or be called later
                refs = self._value(owner)
                self._recorder.use_attribute(attribute)
                if f".{attribute}" in self._defined.iterators:
                    self._recorder.change(parts(refs, attribute))
                return parts(refs, attribute) | self._recorder.call_own(
                    f".{attribute}", refs, set()
                )
            case ast.Subscript(owner, index):
                refs = self._value(owner)
                return parts(refs) | self._recorder.call_own(
                    ".__getitem__", refs, self._value(index)
                )
            case ast.Call():
                return self._call(node)
            case ast.Lambda(parameters, body):
                self._inner_parameters += _parameters(parameters)
                self._values(parameters.defaults)
                return holding(self._value(body))
            case ast.NamedExpr(target, value):
                refs = self._value(value)
                self._assign(target, refs)
                return refs
        for loop in getattr(node, "generators", []):
            self._assign(loop.target, self._items(loop.iter))
            self._values(loop.ifs)
        refs = self._values(c for c in ast.iter_child_nodes(node) if isinstance(c, ast.expr))
        match node:
            case ast.Yield() | ast.YieldFrom():
                self._effects.result |= holding(refs)
            case ast.Compare() | ast.JoinedStr():
                return set()
            case ast.IfExp() | ast.BoolOp() | ast.Await():
                return refs
            case ast.Starred():
                return parts(refs)
        return holding(refs)

    def _call(self, call: ast.Call, is_discarded: bool = False) -> Refs:
        arguments = self._arguments(call)
        self._passed |= arguments
        path = self._defined.library_path(call.func, self._recorder.globals)
        if path:
            return call_library(self._recorder, path, call, arguments, is_discarded)
        if self._defined.is_stored_code(call.func):
            called = self._value(call.func)
            self._recorder.change(parts(called | arguments))
            return parts(called | arguments) | self._call_object(called, arguments)
        match call.func:
            case ast.Attribute(owner, method) if self._is_method(method):
                return self._call_method(owner, method, call, arguments, is_discarded)
            case ast.Name(name) if name in self._defined.classes:
                return self._recorder.create(name, arguments)
            case ast.Name(name) if (
                name in self._defined.functions and name in self._recorder.globals
            ):
                return self._recorder.call_own(name, set(), arguments)
        called = self._value(call.func)
        if is_discarded:
            self._recorder.change(parts(called | arguments))
        return holding(called | arguments) | self._call_object(called, arguments)

    def _call_object(self, called: Refs, arguments: Refs) -> Refs:
        """A call of an object, such as a network."""
        result = self._recorder.call_own(".__call__", called, arguments)
        return result | self._recorder.call_own(".forward", called, arguments)

    def _is_method(self, name: str) -> bool:
        """Whether `x.NAME()` calls a method, and not an object that was assigned to `x.NAME`."""
        defined = self._defined
        return (
            f".{name}" not in defined.variables
            or f".{name}" in defined.functions
            or libraries.changes_object(name)
        )

    def _arguments(self, call: ast.Call) -> Refs:
        """The refs of all of a call's arguments together."""
        refs = self._values(call.args)
        for keyword in call.keywords:
            value = self._value(keyword.value)
            if keyword.arg == "out":
                self._recorder.change(value)
            if keyword.arg != "key":  # a sorting key is no part of the result
                refs |= value if keyword.arg else parts(value)
        for node in *call.args, *(keyword.value for keyword in call.keywords):
            match node:  # a function that is passed along may get the other arguments
                case ast.Name(name):
                    self._recorder.call_own(name, set(), parts(refs))
                case ast.Attribute(owner, method):
                    self._recorder.call_own(f".{method}", set(), parts(refs))
                    if libraries.changes_object(method):
                        self._recorder.change(parts(self._value(owner)), refs)
        return refs

    def _call_method(
        self, owner: ast.expr, method: str, call: ast.Call, arguments: Refs, is_discarded: bool
    ) -> Refs:
        """A call of the notebook's own method of this name, or of a library's: it may be either."""
        receiver = self._value(owner)
        if isinstance(owner, ast.Name) and owner.id in self._defined.classes:
            receiver |= arguments  # as in Base.fit(self)
        self._recorder.use_attribute(method)
        self._recorder.note_events(method)
        result = self._recorder.call_own(f".{method}", receiver, arguments)
        is_own = f".{method}" in self._defined.functions or method in BOT_METHODS
        if libraries.CHANGES_A_CONTAINER.fullmatch(method):
            self._recorder.change(receiver, arguments)
            self._recorder.note_changed_attributes(owner)
        elif libraries.trains(method) and is_own:
            self._recorder.change(receiver)  # it may still be a library's method of the same name
            return result
        elif libraries.trains(method) or any(keyword.arg == "inplace" for keyword in call.keywords):
            self._recorder.change(parts(receiver | arguments))
        elif libraries.DRAWS_AT_RANDOM.fullmatch(method):
            if method == "shuffle":
                self._recorder.change(arguments)
            return result | parts(arguments | (receiver if method == "sample" else set()))
        elif is_own:
            return result
        elif method == "__init__":  # of a library's class
            self._recorder.change(receiver, arguments)
        elif method == "copy" or libraries.ONLY_READS.fullmatch(method):
            return holding(receiver)
        elif libraries.CONVERTS.fullmatch(method) and not is_discarded:
            return receiver
        elif not libraries.only_looks(method):
            self._recorder.change(parts(receiver | arguments), arguments)
            self._recorder.note_changed_attributes(owner)
        return result | parts(receiver | arguments)


def _parameters(arguments: ast.arguments) -> list[str]:
    return [node.arg for node in ast.iter_child_nodes(arguments) if isinstance(node, ast.arg)]


def _bound_names(targets: list[ast.expr]) -> set[str]:
    names = (node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
