"""What a function or a statement of a notebook may change, and the means to note that down."""

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from arena.sdk.bot import METHODS
from arena.submissions.notebooks import libraries
from arena.submissions.notebooks.definitions import Definitions, Function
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
from arena.submissions.notebooks.statements import Names

BOT_METHODS = *METHODS.values(), "hand_over", "act_many"
RECEIVER = "<receiver>"  # in a function's effects: its `self`
ARGUMENTS = "<arguments>"  # and any of its other arguments


class Event(Enum):
    """Something that code may do, besides changing objects."""

    SEEDS = auto()
    DRAWS_AT_RANDOM = auto()
    READS_A_FILE = auto()
    WRITES_A_FILE = auto()
    USES_ANY_NAME = auto()  # as `exec` and `globals` can
    USES_A_BOT = auto()


@dataclass
class Effects:
    """All that a function or a statement may do when it runs."""

    changes: Refs = field(default_factory=set)  # objects, in place
    assigns: set[str] = field(default_factory=set)  # global names
    sources: Sources = field(default_factory=Sources)  # what it assigns to names, or puts in them
    result: Refs = field(default_factory=set)  # what a function returns
    events: set[Event] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)  # they may name files, or attributes
    used_attributes: set[str] = field(default_factory=set)
    changed_attributes: set[str] = field(default_factory=set)


class Recorder:
    """Gathers the effects of one function or statement, with those of the functions it calls."""

    def __init__(
        self, defined: Definitions, of_functions: Mapping[Function, Effects], names: Names
    ) -> None:
        self.defined = defined
        self._of_functions = of_functions
        self.globals = names.read | names.read_later | names.assigned | names.assigned_later
        self.effects = Effects()

    def finished(self) -> Effects:
        """The effects in terms of global names and arguments alone."""
        effects = self.effects
        sources = effects.sources

        def is_outer(name: str) -> bool:
            return name in self.globals or name.startswith("<")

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

    def change(self, refs: Refs, added: Iterable[Ref] = (), attribute: str = "") -> None:
        """Note that a value is changed in place, and may hold `added` from now on."""
        self.effects.changes |= touched(refs)
        self.effects.sources.put_into(refs, holding(added, attribute))

    def change_library(self, path: str | None) -> None:
        """Note that the state of the library with this dotted name is changed."""
        if path:
            self.effects.changes |= itself(self.defined.module_object(path))

    def note_changed_attributes(self, target: ast.expr) -> None:
        while isinstance(target, ast.Attribute | ast.Subscript):
            if isinstance(target, ast.Attribute):
                self.effects.changed_attributes.add(target.attr)
            target = target.value

    def use_name(self, name: str) -> Refs:
        """The refs of a name. Code that names a function may call it, or use up an iterator."""
        refs = itself(name)
        if name not in self.globals:
            return refs
        self.effects.strings |= self.defined.strings.get(name, set())
        if name in self.defined.bot_bases:
            self.effects.events.add(Event.USES_A_BOT)
        path = self.defined.library_path(ast.Name(name), self.globals)
        if path and self.defined.is_known(path):
            return set()
        self.call_own(name, set(), set())
        if name in self.defined.iterators:
            self.change(parts(refs))
        return refs

    def use_attribute(self, name: str) -> None:
        self.effects.used_attributes.add(name)
        self.effects.strings |= self.defined.strings.get(f".{name}", set())

    def call_own(self, key: str, receiver: Refs, arguments: Refs) -> Refs:
        """Add the effects of the notebook's functions with this key, and give their result."""
        given = {RECEIVER: receiver, ARGUMENTS: arguments}

        def here(refs: Refs) -> Refs:
            """The function's refs in the caller's terms."""
            found = set()
            for ref in refs:
                found |= substituted(ref, given[ref.name]) if ref.name in given else {ref}
                self.globals.add(ref.name)
            return found

        effects = self.effects
        result = set()
        for function in self.defined.functions.get(key, ()):
            called = self._of_functions[function]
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
                result |= here(called.sources.get(RECEIVER, set()))
            if function.gives_code:
                result |= here({Ref(Relation.RUNS, function.owner)})
        return result

    def create(self, kind: str, arguments: Refs) -> Refs:
        """Add the effects of making an object of a notebook's class, and give its refs."""
        result = {Ref(Relation.RUNS, kind)}
        self.use_name(kind)
        lineage = self.defined.lineage(kind)
        self.globals.update(lineage)
        for name in self.defined.classes_with_state.intersection(lineage):
            result |= holding(itself(name))
        for name in lineage:
            for method in "__new__", "__init__", "__post_init__":
                result |= self.call_own(f"{name}.{method}", result - touched(result), arguments)
        has_own_init = any(f"{name}.__init__" in self.defined.functions for name in lineage)
        return result if has_own_init else result | holding(arguments)

    def play_games(self, arguments: Refs) -> None:
        """Add the effects of games with any bot, or bot's class, that a library is given."""
        bots = {ref for ref in arguments if ref.name not in self.defined.classes}
        for ref in arguments - bots:
            bots |= self.create(ref.name, set()) if ref.relation is Relation.IS else {ref}
        if all(ref.relation is Relation.RUNS for ref in bots):
            kinds = [kind for ref in bots for kind in self.defined.lineage(ref.name)]
        else:
            kinds = [""]  # their classes are not known, and the key ".play" stands for any class's
        for kind in kinds:
            for method in BOT_METHODS:
                self.call_own(f"{kind}.{method}", bots, set())

    def note_events(self, function: str, path: str = "") -> None:
        """Note what a function of this name does. `path` is its dotted name, if a library's."""
        events = self.effects.events
        if libraries.SEEDS.fullmatch(function):
            events.add(Event.SEEDS)
        elif (
            libraries.DRAWS_AT_RANDOM.fullmatch(function)
            or "random." in path
            or libraries.trains(function)
        ):
            events.add(Event.DRAWS_AT_RANDOM)
        if libraries.READS_A_FILE.fullmatch(function):
            events.add(Event.READS_A_FILE)
        if libraries.WRITES_A_FILE.fullmatch(function) or path.startswith(libraries.PROGRAMS):
            events.add(Event.WRITES_A_FILE)
