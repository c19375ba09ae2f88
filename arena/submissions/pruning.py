"""Keeps those statements of a notebook that its bot depends on.

What only tries the bot out, plots it, or trains what the bot later loads from a file, is dropped.
"""

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate, groupby

from arena.submissions import scripts
from arena.submissions.files import Unfit

MAX_STATEMENTS = 2000
_MAX_ROUNDS = 10
_MAX_PARSED = 100_000  # characters of a cell. A syntax tree takes 300 times the room of its text
_TIMED = re.compile(r"(?m)^([ \t]*)%time +")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:(?:\w+ *= *)?(?:%[a-z]|!(?!=)).*|\?.*|[\w.]+\?+ *)$")
_BOT_CLASS = re.compile(r"\bclass +(\w+) *\(.{0,40}Bot\b")
_SETS_UP = re.compile(r".*seed|set.*|insert|append|extend|update")  # a module's own state
_ALTERS_ARGUMENT = re.compile(r"shuffle|heap.*|insort.*")
_ONLY_LOOKS = re.compile(r"plot.*|hist|show|display|print.*|head|tail|info|describe|summary|render")
_RESTORES = re.compile(r"load_(state_dict|weights|model)")
_SAVES = re.compile(r"save.*|dump|write.*|to_(csv|json|pickle)")
_SPARRING = re.compile(r"(?i)_.*|.*(random|dummy|opponent|baseline|sparring).*|test.*")
_ALWAYS = "<always>"  # stands for what every bot depends on, such as sys.path
_DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef


@dataclass
class _Statement:
    """With the global names that it touches. A file's name counts as one, too."""

    cell: int
    text: str
    reads: set[str] = field(default_factory=set)
    replaces: set[str] = field(default_factory=set)  # whatever they held before
    changes: set[str] = field(default_factory=set)
    restores: set[str] = field(default_factory=set)  # objects whose training it overwrites
    is_definition: bool = False
    is_bot: bool = False


def script(cells: Mapping[int, str], files: Collection[str], name: str) -> tuple[str, list[str]]:
    """The script, and warnings about it. `files` lie beside the notebook."""
    reader, notes = _Reader(files), []
    broken_bot = None
    for number, source in cells.items():
        try:
            if reader.add(number, source):
                broken_bot = None
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            words = f"line {error.lineno}: {error.msg}" if isinstance(error, SyntaxError) else error
            problem = f"cell {number} of {name} is not valid Python ({words})"
            notes.append(f"{problem}, and is skipped.")
            if _BOT_CLASS.search(source) or "stdin" in source:
                broken_bot = problem
        if len(reader.statements) > MAX_STATEMENTS:
            raise Unfit(f"{name} is over the limit of {MAX_STATEMENTS:,} statements.")
    if broken_bot:
        raise Unfit(f"{broken_bot}.")

    statements = reader.statements
    if bots := [min(statement.replaces) for statement in statements if statement.is_bot]:
        bot = ([bot for bot in bots if not _SPARRING.fullmatch(bot)] or bots)[-1]
        if len(set(bots)) > 1:
            notes.append(f"{name} defines several bots, and {bot} plays.")
        return _text(_needed(statements, {bot})), notes
    for index, statement in reversed(list(enumerate(statements))):
        if not statement.is_definition and scripts.speaks_protocol(reader.text_run_by(statement)):
            statement.changes.add(_ALWAYS)
            return _text(_needed(statements[: index + 1], set())), notes
    for statement in reversed(statements):  # its call would hang a notebook, so it may be missing
        loop = re.match(r"def (\w+)\(\)", statement.text)
        if loop and scripts.speaks_protocol(reader.text_run_by(statement)):
            return _text(_needed(statements, {loop[1]})) + f"{loop[1]}()\n", notes
    raise Unfit(f"{name} has no cell that defines a subclass of arena.Bot or answers requests.")


def _needed(statements: list[_Statement], wanted: set[str]) -> list[_Statement]:
    # The methods of an object that was made early look their names up only when the bot plays,
    # so what they read is wanted at the end as well.
    for _ in range(_MAX_ROUNDS):
        kept = _setting(statements, wanted)
        late = {name for statement in kept if statement.is_definition for name in statement.reads}
        if late <= wanted:
            break
        wanted = wanted | late
    return kept


def _setting(statements: list[_Statement], wanted: set[str]) -> list[_Statement]:
    """Go back from the end, keeping whatever sets a name that is still to be read."""
    definitions = _definitions(statements)
    kept = []
    live = _with_what_they_read(wanted | {_ALWAYS}, definitions)
    restored: set[str] = set()
    for statement in reversed(statements):
        if not live.isdisjoint(statement.replaces | (statement.changes - restored)):
            kept.append(statement)
            reads = _with_what_they_read(statement.reads, definitions)
            live = (live - statement.replaces) | reads
            restored = (restored - statement.replaces - reads) | statement.restores
    return kept[::-1]


def _definitions(statements: list[_Statement]) -> dict[str, set[str]]:
    """What each function or class reads, as it is last defined."""
    return {min(s.replaces): s.reads for s in statements if s.is_definition}


def _with_what_they_read(names: set[str], definitions: Mapping[str, set[str]]) -> set[str]:
    found, new = set[str](), names
    while new:
        found |= new
        new = {read for name in new for read in definitions.get(name, ())} - found
    return found


def _text(statements: list[_Statement]) -> str:
    futures = [s.text for s in statements if s.text.startswith("from __future__")]
    lines = list(futures)
    for cell, group in groupby(statements, key=lambda statement: statement.cell):
        lines += [f"\n# Cell {cell}", *(s.text for s in group if s.text not in futures)]
    return "\n".join(lines).lstrip("\n") + "\n"


class _Reader:
    def __init__(self, files: Collection[str]) -> None:
        self.statements: list[_Statement] = []
        self._files = files
        self._modules: set[str] = set()
        self._bases = {"Bot"}  # a class that has one of these is a bot
        self._effects: dict[str, set[str]] = {}  # what calling each function changes

    def add(self, cell: int, source: str) -> bool:
        """Whether the cell holds a bot."""
        if len(source) > _MAX_PARSED:  # such as a table of weights, which is kept as it is
            text = _without_magics(source)
            whole = _Statement(cell, text, _words(text), changes={_ALWAYS})
            if bots := _BOT_CLASS.findall(text):
                whole.is_bot = True
                whole.replaces = {bots[-1]}
            self.statements.append(whole)
            return whole.is_bot
        with warnings.catch_warnings(action="ignore"):  # they belong in the bot's own log
            found = [self._statement(cell, node, text) for node, text in _parsed(source)]
        self.statements += found
        return any(statement.is_bot for statement in found) or scripts.speaks_protocol(source)

    def text_run_by(self, statement: _Statement) -> str:
        names = _with_what_they_read(statement.reads, _definitions(self.statements))
        return "\n".join([statement.text, *(s.text for s in self.statements if s.replaces & names)])

    def _statement(self, cell: int, node: ast.stmt, text: str) -> _Statement:
        read, assigned, assigned_within = _globals(text)
        strings = {n.value for n in ast.walk(node) if isinstance(n, ast.Constant)}
        missing = {s for s in strings if isinstance(s, str) and "." in s and s not in self._files}
        statement = _Statement(cell, text, read | missing)
        changes = assigned_within | (self._changed_in(node) & (read | {_ALWAYS}))
        changes |= {name for called in read for name in self._effects.get(called, ())}
        if any(_SAVES.fullmatch(n.attr) for n in ast.walk(node) if isinstance(n, ast.Attribute)):
            changes |= missing
        if read & self._bases:  # a trial's seed is nothing that the bot needs
            changes -= self._modules
        match node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), method))):
                if _RESTORES.fullmatch(method) and not missing:
                    statement.restores = {owner}

        if isinstance(node, _DEFINITIONS):
            statement.is_definition = True
            statement.replaces = {node.name}
            if not isinstance(node, ast.ClassDef):
                self._effects[node.name] = changes
            elif any(self._bases & _words(ast.unparse(base)) for base in node.bases):
                statement.is_bot = True
                self._bases.add(node.name)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            self._import(statement, node, assigned)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.With):
            statement.replaces = assigned
            statement.changes = changes
        elif not isinstance(node, ast.Assert):
            statement.reads |= assigned if isinstance(node, ast.AugAssign) else set()
            statement.changes = changes | assigned
        return statement

    def _import(
        self, statement: _Statement, node: ast.Import | ast.ImportFrom, names: set[str]
    ) -> None:
        statement.changes = set(names)  # `import a.b` adds to what `import a.c` gave
        if isinstance(node, ast.Import):
            self._modules |= names
            return
        module = node.module or ""
        if module == "__future__" or node.names[0].name == "*":
            statement.changes.add(_ALWAYS)
        if module.startswith("arena.bots") or f"{module}.py" in self._files:
            self._bases |= names
            self._effects |= {name: set() for name in names}
        self._bases |= {alias.asname or "Bot" for alias in node.names if alias.name == "Bot"}

    def _changed_in(self, node: ast.AST) -> set[str]:
        """The names whose objects it may alter, as in `a[k] = v`, `a.fit(x)` or `fill(a)`."""
        found = set()
        for part in ast.walk(node):
            match part:
                case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                    found.add(_owner(part))
                case ast.Expr(ast.Call(ast.Attribute(owner, method), arguments)):
                    if _ONLY_LOOKS.fullmatch(method):
                        continue
                    if _owner(owner) not in self._modules:
                        found.add(_owner(owner))
                    elif _ALTERS_ARGUMENT.fullmatch(method):
                        found |= set(map(_owner, arguments))
                    elif _SETS_UP.fullmatch(method):
                        found |= {_owner(owner), *map(_owner, arguments)}
                case ast.Expr(ast.Call(ast.Name(function), arguments)):
                    if function in self._effects or function == "setattr":
                        found |= set(map(_owner, arguments)) - self._bases
        return found | ({_ALWAYS} if found & {"sys", "os"} else set())


def _without_magics(source: str) -> str:
    return textwrap.dedent(_MAGIC.sub(r"\1pass", _TIMED.sub(r"\1", source)))


def _parsed(source: str) -> Iterator[tuple[ast.stmt, str]]:
    """Each statement of a cell, and its text."""
    try:
        tree = ast.parse(source)
    except SyntaxError:
        source = _without_magics(source)
        tree = ast.parse(source)
    data = source.encode()
    starts = [0, *accumulate(map(len, data.splitlines(keepends=True)))]
    for node in tree.body:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        start = starts[first - 1] + node.col_offset
        end = starts[(node.end_lineno or first) - 1] + (node.end_col_offset or 0)
        yield node, data[start:end].decode()


def _globals(text: str) -> tuple[set[str], set[str], set[str]]:
    """The global names that a statement reads, that it assigns, and that its functions assign."""
    top = symtable.symtable(text, "cell", "exec")
    read = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_referenced()}
    assigned = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    within = set()
    scopes = top.get_children()
    for scope in scopes:  # it grows as it is read
        scopes += scope.get_children()
        for symbol in scope.get_symbols():
            # A class's `size = size` reads the global.
            if symbol.is_global() or (scope.get_type() == "class" and symbol.is_referenced()):
                read.add(symbol.get_name())
            if symbol.is_declared_global() and symbol.is_assigned():
                within.add(symbol.get_name())
    return read, assigned, within


def _owner(node: ast.expr) -> str:
    """The `a` of `a.b[c].d()`."""
    while True:
        match node:
            case ast.Attribute(inner) | ast.Subscript(inner) | ast.Call(ast.Attribute(inner)):
                node = inner
            case _:
                return node.id if isinstance(node, ast.Name) else ""


def _words(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*", text))
