"""Chooses the statements of a notebook to run: all but those that cannot affect its bot.

Going forward, each statement gets the objects that it uses and those that it changes. Going back
from the bot, a statement is kept if it gives or changes an object that a kept one uses later.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from arena.submissions.notebooks import libraries
from arena.submissions.notebooks.analysis import Analysis
from arena.submissions.notebooks.beside import Beside
from arena.submissions.notebooks.definitions import HELPERS, PROCESS, Definitions, is_constant
from arena.submissions.notebooks.effects import Effects, Event
from arena.submissions.notebooks.references import Ref, Refs, Sources, itself, parts, touched
from arena.submissions.notebooks.statements import DEFINITIONS, Statement, names_in, words_in

_DISK = "<disk>"  # the files that the notebook writes
_RANDOM = "<random>"  # how far seeded generators have got


@dataclass(eq=False)
class _Step:
    """A statement and its objects. Each assignment to a name gives a new one: "NAME#NUMBER"."""

    statement: Statement
    effects: Effects
    inputs: set[str] = field(default_factory=set)  # which it reads by their names
    uses: set[str] = field(default_factory=set)  # those, and all that is inside them
    gives: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    sources: Sources = field(default_factory=Sources)
    loads_over: list["_Step"] = field(default_factory=list)  # training that it replaces from a file


def needed(
    statements: list[Statement], uses_of_bot: list[Statement], defined: Definitions, beside: Beside
) -> list[Statement]:
    """Those that `uses_of_bot` may depend on, if these came after them."""
    analysis = Analysis(defined)
    steps = [
        _Step(one, analysis.of_statement(one.node, one.names) if one.node else Effects())
        for one in [*statements, *uses_of_bot]
    ]
    objects = _Objects(defined, beside)
    for step in steps:
        objects.add(step)
    _add_files(steps, beside)
    if not _loads_its_training(steps, beside):
        _add_random_numbers(steps[:-1])  # where a generator stands in play is no part of a bot
    for step in steps[len(statements) :]:
        step.changes.add(PROCESS)
    kept = _kept(steps)
    return [statement for statement in statements if statement in kept]


def _kept(steps: list[_Step]) -> set[Statement]:
    kept = set()
    inputs: set[str] = set()
    uses = {PROCESS}
    used_attributes: set[str] = set()
    loads: dict[_Step, _Step] = {}  # for each training, the kept load that replaces its result
    for step in reversed(steps):
        changes = step.changes
        load = loads.get(step)
        if load:
            not_loaded = step.effects.changed_attributes - load.effects.changed_attributes
            if not_loaded.isdisjoint(used_attributes):
                changes = changes - load.changes
        if step.gives.isdisjoint(inputs) and changes.isdisjoint(uses):
            continue
        kept.add(step.statement)
        for training, load in list(loads.items()):
            takes_result = step.gives & inputs or (changes - load.changes) & uses
            reads_result = step.effects.used_attributes & load.effects.changed_attributes
            if (takes_result or reads_result) and step.uses & load.changes:  # before the load
                del loads[training]
        loads |= dict.fromkeys(step.loads_over, step)
        inputs |= step.inputs
        uses |= step.uses
        used_attributes |= step.effects.used_attributes
    return kept


class _Objects:
    """The notebook's objects, as they stand after the steps that have been added."""

    def __init__(self, defined: Definitions, beside: Beside) -> None:
        self._defined = defined
        self._beside = beside
        self._steps: list[_Step] = []
        self._current: dict[str, str] = {}  # the object of each name
        self._sources = Sources()
        self._read_later: dict[str, set[str]] = defaultdict(set)  # names, by an object's code
        self._constants: set[str] = set()

    def add(self, step: _Step) -> None:
        statement = step.statement
        effects = step.effects
        replaced: set[str] = set()
        names = self._names_read(step, replaced)
        self._find_uses(step, names)

        before = dict(self._current)
        for name in effects.assigns:
            self._current[name] = f"{name}#{len(self._steps)}"
            step.gives.add(self._current[name])
            if name not in replaced and name in before:  # the old value may stay
                step.inputs.add(before[name])
                step.sources[self._current[name]] |= itself(before[name])
            if name in self._defined.imports and name not in self._defined.variables:
                library = self._defined.module_object(self._defined.imports[name])
                step.sources[self._current[name]] |= itself(library)

        def objects(refs: Iterable[Ref]) -> Refs:
            """Within a statement, a name that it reads may mean its old object or its new."""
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
        self._steps.append(step)

    def _names_read(self, step: _Step, replaced: set[str]) -> set[str]:
        statement = step.statement
        names = statement.names.read | statement.names.assigned | statement.names.read_later
        if statement.node:
            names &= _read_before_assigned(statement.node, replaced)
        if isinstance(statement.node, DEFINITIONS) and not statement.node.decorator_list:
            names &= statement.names.read
        if Event.USES_ANY_NAME in step.effects.events:
            names |= self._current.keys()
        if "eval" in names:
            names |= words_in(" ".join(step.effects.strings))
        if Event.READS_A_FILE in step.effects.events:
            names |= self._beside.pickled_names
        return names

    def _object(self, name: str) -> str:
        if (
            name not in self._current
            and not name.startswith("<")
            and self._defined.has_unseen_names
        ):
            self._sources[name] |= itself(HELPERS)
        return self._current.get(name, name)

    def _find_uses(self, step: _Step, names: set[str]) -> None:
        """Whoever has an object may call its code, which reads names of its own."""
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
        return {ref.name for ref in touched(self._sources.follow(changes))}

    def _merge(self, sources: Sources) -> None:
        for name, refs in sources.items():
            self._sources[name] |= refs

    def _replace_training(
        self, load: _Step, changes: Refs, names: set[str], before: dict[str, str]
    ) -> None:
        """Find the training that a load overwrites, and forget what that put into its objects."""
        for step in self._steps:
            if step.changes & load.changes and _overwrites(load.effects, step.effects):
                load.loads_over.append(step)
                step.sources = Sources()
        if load.loads_over:
            self._sources = Sources()
            for step in *self._steps, load:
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


def _affects_everything(step: _Step) -> bool:
    match step.statement.node:
        case None | ast.ImportFrom("__future__") | ast.ImportFrom(_, [ast.alias("*")]):
            return True
    return Event.USES_ANY_NAME in step.effects.events


def _is_load(step: _Step, beside: Beside) -> bool:
    """Whether it is sure to read a file that was handed in."""
    conditions = [
        ast.unparse(node.test) for node in [step.statement.node] if isinstance(node, ast.If)
    ]
    is_sure = all(re.search("exists|is_?file", condition) for condition in conditions)
    reads = Event.READS_A_FILE in step.effects.events
    return reads and is_sure and beside.has_all(step.effects.strings)


def _overwrites(load: Effects, earlier: Effects) -> bool:
    loads_a_model = any(map(libraries.LOADS_A_MODEL.fullmatch, load.used_attributes))
    trains = any(map(libraries.trains, earlier.used_attributes))
    return (loads_a_model and trains) or bool(load.changed_attributes & earlier.changed_attributes)


def _add_files(steps: list[_Step], beside: Beside) -> None:
    """A file that was handed in stands for the one that the notebook would write in its place."""
    for step in steps:
        if not beside.has_all(step.effects.strings):
            if Event.WRITES_A_FILE in step.effects.events:
                step.changes.add(_DISK)
            if Event.READS_A_FILE in step.effects.events:
                step.uses.add(_DISK)


def _loads_its_training(steps: list[_Step], beside: Beside) -> bool:
    for step in steps:
        saves = Event.WRITES_A_FILE in step.effects.events and beside.has_all(step.effects.strings)
        if saves or step.loads_over:
            return True
    return False


def _add_random_numbers(steps: list[_Step]) -> None:
    """After a seed, each number depends on how many were drawn before it."""
    is_seeded = False
    for step in steps:
        is_seeded |= Event.SEEDS in step.effects.events
        if step.changes & {"<module random>", "<module numpy>"}:
            step.changes.add(_RANDOM)
        if is_seeded and Event.DRAWS_AT_RANDOM in step.effects.events:
            step.changes.add(_RANDOM)
            step.uses.add(_RANDOM)


def statement_of(text: str, like: Statement) -> Statement:
    """A statement that is not in the notebook."""
    return Statement(like.place, text, ast.parse(text).body[0], names_in(text))
