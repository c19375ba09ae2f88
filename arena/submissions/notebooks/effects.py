"""What a notebook's statement may change, with all the functions that it may call.

Nothing is run. The answer errs towards "it may": the order of a function's lines is ignored, and a
call of a method counts as a call of every method with that name.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from arena.sdk.bot import METHODS
from arena.submissions.notebooks import libraries
from arena.submissions.notebooks.definitions import (
    HELPERS,
    Definitions,
    Function,
    FunctionNode,
    is_constant,
)
from arena.submissions.notebooks.references import (
    Ref,
    Refs,
    Relation,
    Sources,
    holding,
    itself,
    parts,
    substituted,
    touched,
)
from arena.submissions.notebooks.statements import FUNCTIONS, Names

BOT_METHODS = *METHODS.values(), "hand_over", "act_many"
_RECEIVER = "<receiver>"  # in a function's effects: its `self`
_ARGUMENTS = "<arguments>"  # and any of its other arguments
_MAX_ROUNDS = 20


class Event(Enum):
    SEEDS = auto()
    DRAWS_AT_RANDOM = auto()
    READS_A_FILE = auto()
    WRITES_A_FILE = auto()
    USES_ANY_NAME = auto()
    USES_A_BOT = auto()


@dataclass
class Effects:
    changes: Refs = field(default_factory=set)
    assigns: set[str] = field(default_factory=set)  # global names
    sources: Sources = field(default_factory=Sources)
    result: Refs = field(default_factory=set)
    events: set[Event] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    used_attributes: set[str] = field(default_factory=set)
    changed_attributes: set[str] = field(default_factory=set)


class TooComplex(Exception):
    """The effects cannot be told."""


class Analysis:
    """The effects of each function of a notebook, and from those, of any statement."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.of_functions: dict[Function, Effects] = defaultdict(Effects)
        functions = dict.fromkeys(f for some in definitions.functions.values() for f in some)
        for _ in range(_MAX_ROUNDS):  # a function may call one that comes after it
            before = dict(self.of_functions)
            for function in functions:
                self.of_functions[function] = _Walk(self, function.names).function(function)
            if self.of_functions == before:
                return
        raise TooComplex

    def of_statement(self, node: ast.stmt, names: Names) -> Effects:
        return _Walk(self, names).statement(node)

    def changes_globals(self) -> bool:
        """Whether any function changes more than its own arguments."""
        for effects in self.of_functions.values():
            changed = {ref.name for ref in effects.changes} - {_RECEIVER, _ARGUMENTS}
            if effects.assigns or any(not name.startswith("<module") for name in changed):
                return True
        return False


class _Walk:
    """One pass over a function or a statement. `_value` gives an expression's refs."""

    def __init__(self, analysis: Analysis, names: Names) -> None:
        self._analysis = analysis
        self._defined = analysis.definitions
        self._names = names
        self._globals = names.read | names.read_later | names.assigned | names.assigned_later
        self._effects = Effects()
        self._passed: Refs = set()  # to any call, and so perhaps to an inner function
        self._inner_parameters: list[str] = []

    def statement(self, node: ast.stmt) -> Effects:
        self._effects.assigns |= self._names.assigned
        self._run(node)
        return self._finished()

    def function(self, function: Function) -> Effects:
        self._effects.assigns |= self._names.assigned_later
        sources = self._effects.sources
        for name in _parameters(function.node.args):
            sources[name] = itself(_ARGUMENTS)
            if not all(map(is_constant, function.node.args.defaults)):  # they last between calls
                sources[name] |= parts(itself(function.owner), "__defaults__")
                self._globals.add(function.owner)
        if function.receiver:
            receiver = itself(_RECEIVER)
            sources[function.receiver] = parts(receiver) if function.is_class_method else receiver
        self._body(function.node)
        return self._finished()

    def _finished(self) -> Effects:
        """The effects in terms of global names and arguments alone."""
        effects = self._effects
        for name in self._inner_parameters:
            effects.sources[name] |= parts(self._passed)
        sources = effects.sources

        def is_outer(name: str) -> bool:
            return name in self._globals or name.startswith("<")

        def outer(refs: Refs) -> Refs:
            return {ref for ref in sources.follow(refs) if is_outer(ref.name)}

        effects.changes = touched(outer(effects.changes))
        effects.result = outer(effects.result)
        effects.sources = Sources()
        for name, refs in sources.items():
            if is_outer(name):
                effects.sources[name] |= outer(refs)
            effects.sources.put_into(outer(itself(name)), outer(refs - touched(refs)))
        return effects

    def _body(self, node: FunctionNode) -> None:
        defaults = self._values([*node.args.defaults, *node.args.kw_defaults])
        for name in _parameters(node.args):
            self._effects.sources[name] |= defaults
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
            case ast.AnnAssign(target, _, value) if value:
                self._assign(target, self._value(value))
            case ast.AugAssign(target, _, value):
                self._change(self._value(target), self._value(value))
                self._assign(target, set())
            case ast.Delete(targets):
                for target in targets:
                    self._assign(target, set())
            case ast.For(target, source) | ast.AsyncFor(target, source):
                self._assign(target, parts(self._value(source)))
                for statement in *node.body, *node.orelse:
                    self._run(statement, in_function)
            case ast.withitem(context, target) if target:
                self._assign(target, parts(self._value(context)))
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

    def _define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> None:
        """What a definition does at once: its decorators, its defaults, and a class's body."""
        held = self._effects.sources[node.name]
        if isinstance(node, FUNCTIONS):
            held |= holding(self._values(node.args.defaults))
        else:
            for base in node.bases:
                for name in self._defined.lineage(ast.unparse(base)):
                    held.add(Ref(Relation.HOLDS, name))
                    self._apply(f"{name}.__init_subclass__", parts(self._value(base)), set())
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
                self._change(self._value(owner), refs, getattr(target, "attr", ""))
                self._note_changed_attributes(target)
                if isinstance(target, ast.Subscript):
                    self._value(target.slice)
                while isinstance(owner, ast.Subscript):
                    owner = owner.value
                self._change_library(self._defined.library_path(owner, self._globals))
            case _:
                for inner in ast.iter_child_nodes(target):
                    if isinstance(inner, ast.expr):
                        self._assign(inner, parts(refs))

    def _change(self, refs: Refs, added: Iterable[Ref] = (), attribute: str = "") -> None:
        self._effects.changes |= touched(refs)
        self._effects.sources.put_into(refs, holding(added, attribute))

    def _change_library(self, path: str | None) -> None:
        if path:
            self._effects.changes |= itself(self._defined.module_object(path))

    def _note_changed_attributes(self, target: ast.expr) -> None:
        while isinstance(target, ast.Attribute | ast.Subscript):
            if isinstance(target, ast.Attribute):
                self._effects.changed_attributes.add(target.attr)
            target = target.value

    def _values(self, nodes: Iterable[ast.expr | None]) -> Refs:
        return {ref for node in nodes if node for ref in self._value(node)}

    def _value(self, node: ast.expr) -> Refs:
        match node:
            case ast.Constant(str(text)):
                self._effects.strings.add(text)
                return set()
            case ast.Name(name):
                return self._named(name)
            case ast.Attribute(owner, attribute):  # it may be a property, or be called later
                refs = self._value(owner)
                self._use_attribute(attribute)
                if f".{attribute}" in self._defined.iterators:
                    self._change(parts(refs, attribute))
                return parts(refs, attribute) | self._apply(f".{attribute}", refs, set())
            case ast.Subscript(owner, index):
                refs = self._value(owner)
                return parts(refs) | self._apply(".__getitem__", refs, self._value(index))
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
            self._assign(loop.target, parts(self._value(loop.iter)))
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

    def _named(self, name: str) -> Refs:
        """Whoever names a function may call it, and whoever names an iterator may use it up."""
        refs = itself(name)
        if name not in self._globals:
            return refs
        self._effects.strings |= self._defined.strings.get(name, set())
        if name in self._defined.bot_bases:
            self._effects.events.add(Event.USES_A_BOT)
        path = self._defined.library_path(ast.Name(name), self._globals)
        if path and self._defined.is_known(path):
            return set()
        self._apply(name, set(), set())
        if name in self._defined.iterators:
            self._change(parts(refs))
        return refs

    def _use_attribute(self, name: str) -> None:
        self._effects.used_attributes.add(name)
        self._effects.strings |= self._defined.strings.get(f".{name}", set())

    def _apply(self, key: str, receiver: Refs, arguments: Refs) -> Refs:
        """Add the effects of the notebook's functions with this key, and give their result."""
        given = {_RECEIVER: receiver, _ARGUMENTS: arguments}

        def here(refs: Refs) -> Refs:
            found = set()
            for ref in refs:
                found |= substituted(ref, given[ref.name]) if ref.name in given else {ref}
                self._globals.add(ref.name)
            return found

        effects = self._effects
        result = set()
        for function in self._defined.functions.get(key, ()):
            called = self._analysis.of_functions[function]
            effects.changes |= touched(here(called.changes))
            effects.assigns |= called.assigns
            effects.events |= called.events
            effects.strings |= called.strings
            effects.used_attributes |= called.used_attributes
            effects.changed_attributes |= called.changed_attributes
            for name, refs in called.sources.items():
                effects.sources.put_into(here(itself(name)), here(refs))
                if name in called.assigns:
                    effects.sources[name] |= here(refs)
            result |= here(called.result)
            if key.endswith("init__"):
                result |= here(called.sources.get(_RECEIVER, set()))
            if function.gives_code:
                result |= here({Ref(Relation.RUNS, function.owner)})
        return result

    def _call(self, call: ast.Call, is_discarded: bool = False) -> Refs:
        arguments = self._arguments(call)
        self._passed |= arguments
        path = self._defined.library_path(call.func, self._globals)
        if path:
            return self._call_library(path, call, arguments, is_discarded)
        match call.func:
            case callee if self._defined.is_stored_code(callee):
                is_discarded = True  # nothing is known of it, as of one that is called for effect
            case ast.Attribute(owner, method) if self._is_method(method):
                return self._call_method(owner, method, call, arguments)
            case ast.Name(name) if name in self._defined.classes:
                return self._create(name, arguments)
            case ast.Name(name) if name in self._defined.functions and name in self._globals:
                return self._apply(name, set(), arguments)
        target = self._value(call.func)  # an object that can be called, such as a network
        result = parts(target | arguments)
        for method in ".__call__", ".forward":
            result |= self._apply(method, target, arguments)
        if is_discarded:
            self._change(parts(target | arguments))
        return result

    def _is_method(self, name: str) -> bool:
        """And not an attribute that was given a value."""
        defined = self._defined
        return (
            f".{name}" not in defined.variables
            or f".{name}" in defined.functions
            or libraries.changes_object(name)
        )

    def _arguments(self, call: ast.Call) -> Refs:
        refs = self._values(call.args)
        for keyword in call.keywords:
            value = self._value(keyword.value)
            if keyword.arg == "out":
                self._change(value)
            if keyword.arg != "key":  # a sorting key is no part of the result
                refs |= value if keyword.arg else parts(value)
        for node in *call.args, *(keyword.value for keyword in call.keywords):
            match node:  # a function that is passed along may get the other arguments
                case ast.Name(name):
                    self._apply(name, set(), parts(refs))
                case ast.Attribute(owner, method):
                    self._apply(f".{method}", set(), parts(refs))
                    if libraries.changes_object(method):
                        self._change(parts(self._value(owner)), refs)
        return refs

    def _create(self, kind: str, arguments: Refs) -> Refs:
        result = {Ref(Relation.RUNS, kind)}
        self._named(kind)
        lineage = self._defined.lineage(kind)
        self._globals.update(lineage)
        for name in self._defined.classes_with_state.intersection(lineage):
            result |= holding(itself(name))
        for name in lineage:
            for method in "__new__", "__init__", "__post_init__":
                result |= self._apply(f"{name}.{method}", result - touched(result), arguments)
        has_own_init = any(f"{name}.__init__" in self._defined.functions for name in lineage)
        return result if has_own_init else result | holding(arguments)

    def _call_method(self, owner: ast.expr, method: str, call: ast.Call, arguments: Refs) -> Refs:
        receiver = self._value(owner)
        if isinstance(owner, ast.Name) and owner.id in self._defined.classes:
            receiver |= arguments  # as in Base.fit(self)
        self._use_attribute(method)
        self._note_events(method)
        result = self._apply(f".{method}", receiver, arguments)
        is_own = f".{method}" in self._defined.functions or method in BOT_METHODS
        if libraries.CHANGES_A_CONTAINER.fullmatch(method):
            self._change(receiver, arguments)
            self._note_changed_attributes(owner)
        elif _trains(method) and is_own:
            self._change(receiver)  # it may still be a library's method of the same name
            return result
        elif _trains(method) or any(keyword.arg == "inplace" for keyword in call.keywords):
            self._change(parts(receiver | arguments))
        elif libraries.DRAWS_AT_RANDOM.fullmatch(method):
            if method == "shuffle":
                self._change(arguments)
            return result | parts(arguments | (receiver if method == "sample" else set()))
        elif is_own:
            return result
        elif method == "__init__":  # of a library's class
            self._change(receiver, arguments)
        elif method == "copy":
            return holding(receiver)
        elif not libraries.only_looks(method):
            self._change(parts(receiver | arguments), arguments)
            self._note_changed_attributes(owner)
        return result | parts(receiver | arguments)

    def _call_library(self, path: str, call: ast.Call, arguments: Refs, is_discarded: bool) -> Refs:
        library = path.partition(".")[0]
        function = path.rpartition(".")[2]
        if library in libraries.DRAWING or libraries.ONLY_SHOWS.fullmatch(function):
            return set()
        self._note_events(function, path)
        if function == "open":
            modes = [*call.args[1:2], *(k.value for k in call.keywords if k.arg == "mode")]
            is_writing = any(set(ast.unparse(mode)) & set("wax+") for mode in modes)
            self._effects.events.add(Event.WRITES_A_FILE if is_writing else Event.READS_A_FILE)
        if library != "builtins" and libraries.SETS_UP_A_LIBRARY.fullmatch(function):
            self._change_library(path)
        if library == "arena" or not self._defined.is_known(path):
            self._play(arguments)
        if not self._defined.is_known(path):
            return self._call_unknown(path, arguments)
        if library == "builtins":
            return self._call_builtin(function, call, arguments)
        is_for_effect = is_discarded and library != "arena" and not libraries.only_looks(function)
        if is_for_effect or libraries.CHANGES_AN_ARGUMENT.fullmatch(function):
            self._change(parts(arguments))
        if library in libraries.NUMERIC and not libraries.GIVES_A_VIEW.fullmatch(function):
            return parts(arguments) if libraries.DRAWS_AT_RANDOM.fullmatch(function) else set()
        return set() if library == "arena" else _result_of(function, arguments)

    def _call_builtin(self, function: str, call: ast.Call, arguments: Refs) -> Refs:
        if function == "super":
            return itself(_RECEIVER)
        if libraries.USES_ANY_NAME.fullmatch(function):
            self._effects.events.add(Event.USES_ANY_NAME)
        if libraries.CHANGES_AN_ARGUMENT.fullmatch(function):
            self._change(parts(self._values(call.args[:1])), arguments)
        if function == "getattr":  # it may give any method
            for key in self._defined.functions:
                if key.startswith(".") and key[1:] in self._effects.strings:
                    self._apply(key, arguments, set())
        return _result_of(function, arguments)

    def _call_unknown(self, path: str, arguments: Refs) -> Refs:
        """A call into a helper file, or into a package of which nothing is known."""
        self._effects.events.add(Event.DRAWS_AT_RANDOM)
        function = path.rpartition(".")[2]
        if libraries.only_looks(function):
            return parts(arguments)
        self._change(parts(arguments))
        is_method = path.count(".") > 1 and not libraries.READS_A_FILE.fullmatch(function)
        is_helper = self._defined.module_object(path) == HELPERS
        if is_helper and (is_method or self._defined.helpers_have_state):
            self._change_library(path)
            return parts(arguments | itself(HELPERS))
        return parts(arguments)

    def _play(self, arguments: Refs) -> None:
        """A library that gets a bot, or its class, may play games with it."""
        bots = {ref for ref in arguments if ref.name not in self._defined.classes}
        for ref in arguments - bots:
            bots |= self._create(ref.name, set()) if ref.relation is Relation.IS else {ref}
        for method in BOT_METHODS if bots else ():
            self._apply(f".{method}", bots, set())

    def _note_events(self, function: str, path: str = "") -> None:
        events = self._effects.events
        if libraries.SEEDS.fullmatch(function):
            events.add(Event.SEEDS)
        elif (
            libraries.DRAWS_AT_RANDOM.fullmatch(function) or "random." in path or _trains(function)
        ):
            events.add(Event.DRAWS_AT_RANDOM)
        if libraries.READS_A_FILE.fullmatch(function):
            events.add(Event.READS_A_FILE)
        if libraries.WRITES_A_FILE.fullmatch(function) or path.startswith("shutil."):
            events.add(Event.WRITES_A_FILE)


def _result_of(function: str, arguments: Refs) -> Refs:
    if libraries.GIVES_NUMBERS.fullmatch(function):
        return {ref for ref in arguments if ref.relation is Relation.RUNS}
    return holding(arguments) if libraries.GIVES_A_COPY.fullmatch(function) else parts(arguments)


def _trains(method: str) -> bool:
    return bool(libraries.TRAINS.fullmatch(method))


def _parameters(arguments: ast.arguments) -> list[str]:
    return [node.arg for node in ast.iter_child_nodes(arguments) if isinstance(node, ast.arg)]
