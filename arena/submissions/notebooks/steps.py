"""A notebook's statements in order, each with the objects that it uses and those that it changes.

`analysis` speaks of names, but a name may stand for one object after another. Here each assignment
gives a new object, "NAME#NUMBER", so that what is done to an old one does not count for the new.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from arena.submissions.notebooks import libraries
from arena.submissions.notebooks.analysis import Analysis
from arena.submissions.notebooks.beside import FilesBeside
from arena.submissions.notebooks.definitions import HELPERS, PROCESS, Definitions, is_constant
from arena.submissions.notebooks.effects import Effects, Event
from arena.submissions.notebooks.references import Ref, Refs, Sources, itself, parts, touched
from arena.submissions.notebooks.statements import DEFINITIONS, Statement, words_in


@dataclass(eq=False)
class Step:
    """A statement and its objects."""

    statement: Statement
    effects: Effects
    inputs: set[str] = field(default_factory=set)  # which it reads by their names
    uses: set[str] = field(default_factory=set)  # those, and all that is inside them
    gives: set[str] = field(default_factory=set)  # the new objects of the names that it assigns
    changes: set[str] = field(default_factory=set)  # in place
    sources: Sources = field(default_factory=Sources)
    replaced_training: list["Step"] = field(default_factory=list)  # if it loads from a file


def as_steps(statements: list[Statement], defined: Definitions, beside: FilesBeside) -> list[Step]:
    analysis = Analysis(defined)
    objects = _Objects(defined, beside)
    for statement in statements:
        node = statement.node
        effects = analysis.of_statement(node, statement.names) if node else Effects()
        objects.add(Step(statement, effects))
    return objects.steps


class _Objects:
    """The notebook's objects, as they stand after the steps that have been added."""

    def __init__(self, defined: Definitions, beside: FilesBeside) -> None:
        self._defined = defined
        self._beside = beside
        self.steps: list[Step] = []
        self._current: dict[str, str] = {}  # the object of each name
        self._sources = Sources()
        self._read_later: dict[str, set[str]] = defaultdict(set)  # the names in each one's code
        self._constants: set[str] = set()

    def add(self, step: Step) -> None:
        """Fill in the next step's objects."""
        statement = step.statement
        effects = step.effects
        replaced: set[str] = set()
        names = self._names_read(step, replaced)
        self._find_uses(step, names)
        before = dict(self._current)
        self._assign(step, replaced)

        def objects(refs: Iterable[Ref]) -> Refs:
            """The refs by object. A name that the step reads may mean its old one or its new."""
            found = set()
            for ref in refs:
                found.add(ref._replace(name=self._object(ref.name)))
                if before.get(ref.name) in step.uses:
                    found.add(ref._replace(name=before[ref.name]))
            return found

        for name, refs in effects.sources.items():
            step.sources[self._object(name)] |= objects(refs)
        self._merge(step.sources)
        for name, refs in effects.sources.items():
            wholes = self._sources.follow(objects(itself(name)))
            step.sources.put_into(wholes, objects(refs))
        self._merge(step.sources)

        step.changes = self._reached(objects(effects.changes)) - self._constants
        if Event.USES_A_BOT in effects.events:  # a trial game's seed is no part of the bot
            step.changes = {name for name in step.changes if not name.startswith("<module")}
        if _affects_everything(step):
            step.changes.add(PROCESS)
        for target in step.gives | step.changes:
            self._read_later[target] |= statement.names.read_later
        if isinstance(statement.node, ast.Assign) and is_constant(statement.node.value):
            self._constants |= step.gives
        if _is_load(step, self._beside):
            self._replace_training(step, objects(effects.changes), names, before)
        self.steps.append(step)

    def _names_read(self, step: Step, replaced: set[str]) -> set[str]:
        """The names whose old objects a step may read. Adds those that it is sure to replace."""
        statement = step.statement
        names = statement.names.read | statement.names.assigned | statement.names.read_later
        if statement.node:
            names &= _read_before_assigned(statement.node, replaced)
        if isinstance(statement.node, DEFINITIONS) and not statement.node.decorator_list:
            names &= statement.names.read  # its functions do not run yet
        if Event.USES_ANY_NAME in step.effects.events:
            names |= self._current.keys()
        if "eval" in names:
            names |= words_in(" ".join(step.effects.strings))
        if Event.READS_A_FILE in step.effects.events:
            names |= self._beside.pickled_names
        return names

    def _assign(self, step: Step, replaced: set[str]) -> None:
        """Give a new object to each name that the step may assign."""
        for name in step.effects.assigns:
            old = self._current.get(name)
            new = f"{name}#{len(self.steps)}"
            self._current[name] = new
            step.gives.add(new)
            if old and name not in replaced:  # the old value may stay
                step.inputs.add(old)
                step.sources[new] |= itself(old)
            if name in self._defined.imports and name not in self._defined.variables:
                library = self._defined.module_object(self._defined.imports[name])
                step.sources[new] |= itself(library)

    def _object(self, name: str) -> str:
        """A name's object. A name that was never assigned may come from a helper's `import *`."""
        is_unassigned = name not in self._current and not name.startswith("<")
        if is_unassigned and self._defined.has_unseen_names:
            self._sources[name] |= itself(HELPERS)
        return self._current.get(name, name)

    def _find_uses(self, step: Step, names: set[str]) -> None:
        """Set a step's inputs and uses. It may call its objects' code, which reads more names."""
        step.inputs = set()
        step.uses = set()
        new = set(map(self._object, names))
        while new:
            step.inputs |= new
            refs = self._sources.follow(ref for name in new for ref in parts(itself(name)))
            reached = {ref.name for ref in refs} - step.uses
            step.uses |= reached
            later = {name for one in reached for name in self._read_later.get(one, ())}
            new = set(map(self._object, later)) - step.inputs

    def _reached(self, changes: Refs) -> set[str]:
        """The objects that these changes reach."""
        return {ref.name for ref in touched(self._sources.follow(changes))}

    def _merge(self, sources: Sources) -> None:
        for name, refs in sources.items():
            self._sources[name] |= refs

    def _replace_training(
        self, load: Step, changes: Refs, names: set[str], before: dict[str, str]
    ) -> None:
        """Find the training that a load overwrites, and forget what that put into its objects."""
        for step in self.steps:
            if step.changes & load.changes and _overwrites(load.effects, step.effects):
                load.replaced_training.append(step)
                step.sources = Sources()
        if load.replaced_training:
            self._sources = Sources()
            for step in *self.steps, load:
                self._merge(step.sources)
            load.changes &= self._reached(changes) | {PROCESS}
            after = self._current
            self._current = before
            self._find_uses(load, names)
            self._current = after


def _read_before_assigned(node: ast.stmt, assigned: set[str]) -> set[str]:
    """The names whose old values a statement may read. Adds those that it is sure to assign."""
    blocks = []
    match node:
        case ast.With(items, body):
            read = _names(items, ast.Load) - assigned
            assigned |= _names(items, ast.Store)
            return read.union(*(_read_before_assigned(inner, assigned) for inner in body))
        case ast.For(target, source, body, orelse):
            read = _names([source, target], ast.Load) - assigned
            blocks = [(body, assigned | _names([target], ast.Store)), (orelse, set(assigned))]
        case ast.If(test, body, orelse) | ast.While(test, body, orelse):
            read = _names([test], ast.Load) - assigned
            blocks = [(body, set(assigned)), (orelse, set(assigned))]
        case ast.AugAssign():
            read = (_names([node], ast.Load) | _names([node], ast.Store)) - assigned
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            read = _names([node], ast.Load) - assigned
            assigned.add(node.name)
        case _:
            read = (_names([node], ast.Load) | _names([node], ast.Del)) - assigned
            if isinstance(node, ast.Assign):
                assigned |= _names(node.targets, ast.Store)
            elif isinstance(node, ast.AnnAssign) and node.value:
                assigned |= _names([node.target], ast.Store)
    for block, assigned_in_block in blocks:
        for inner in block:
            read |= _read_before_assigned(inner, assigned_in_block)
    return read


def _names(nodes: Iterable[ast.AST], context: type[ast.expr_context]) -> set[str]:
    found = (part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in found if isinstance(name.ctx, context)}


def _affects_everything(step: Step) -> bool:
    """Whether it must run whatever the bot uses, as a cell that was not parsed must."""
    match step.statement.node:
        case None | ast.ImportFrom("__future__") | ast.ImportFrom(_, [ast.alias("*")]):
            return True
    return Event.USES_ANY_NAME in step.effects.events


def _is_load(step: Step, beside: FilesBeside) -> bool:
    """Whether it is sure to read a file that was handed in."""
    node = step.statement.node
    if isinstance(node, ast.If) and not re.search("exists|is_?file", ast.unparse(node.test)):
        return False
    return Event.READS_A_FILE in step.effects.events and beside.are_named_by(step.effects.strings)


def _overwrites(load: Effects, earlier: Effects) -> bool:
    loads_a_model = any(map(libraries.LOADS_A_MODEL.fullmatch, load.used_attributes))
    trains = any(map(libraries.trains, earlier.used_attributes))
    return (loads_a_model and trains) or bool(load.changed_attributes & earlier.changed_attributes)
