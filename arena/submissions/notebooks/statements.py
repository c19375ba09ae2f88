"""A notebook's cells as Python statements, each with its place and the global names it uses."""

import ast
import re
import symtable
import textwrap
import warnings
from dataclasses import dataclass
from itertools import accumulate

from arena.submissions import scripts
from arena.submissions.files import Unfit
from arena.submissions.notebooks.cells import MAGIC, Notebook, Place

MAX_STATEMENTS = 2000
# Characters that are parsed, of a cell and in all. A syntax tree takes 300 times their room.
_MAX_PARSED_CELL = 100_000
_MAX_PARSED = 500_000
BOT_CLASS = re.compile(r"\bclass +(\w+) *\(.{0,40}Bot\b")
FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
DEFINITIONS = *FUNCTIONS, ast.ClassDef
_TIMED = re.compile(r"(?m)^([ \t]*(?:\w+ *= *)?)%(?:time|prun) +(?!-)")
_MAGIC = re.compile(r"(?m)^([ \t]*)(?:(?:\w+ *= *)?(?:%[a-z]|!(?!=)).*|\?.*|[\w.]+\?+ *)$")


@dataclass
class Names:
    """The global names in a piece of code."""

    read: set[str]
    read_later: set[str]  # by the functions and lambdas in it, when they are called
    assigned: set[str]
    assigned_later: set[str]  # by its functions, which declare them global


@dataclass(eq=False)
class Statement:
    """A statement at the top level of a cell. A whole function or class is one."""

    place: Place
    text: str
    node: ast.stmt | None  # None for a whole cell that is too large to parse
    names: Names


def read_statements(notebook: Notebook) -> list[Statement]:
    """The statements of all cells. What is not Python is noted in the notebook."""
    statements: list[Statement] = []
    broken_bot = None  # why the last cell with a bot is not Python. No older bot may play for it
    room = _MAX_PARSED
    for number, source in notebook.code.items():
        try:
            if len(source) > min(room, _MAX_PARSED_CELL):  # such as a table of weights
                statements.append(_unparsed(notebook, number, source))
            else:
                room -= len(source)
                with warnings.catch_warnings(action="ignore"):  # they belong in the bot's own log
                    statements += _parsed(notebook, number, source)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            words = f"line {error.lineno}: {error.msg}" if isinstance(error, SyntaxError) else error
            problem = f"cell {number} of {notebook.name} is not valid Python ({words})"
            notebook.warnings.append(f"{problem}, and is left out.")
            if BOT_CLASS.search(source) or "stdin" in source:
                broken_bot = problem
        else:
            if BOT_CLASS.search(source) or scripts.speaks_protocol(source):
                broken_bot = None
        if len(statements) > MAX_STATEMENTS:
            raise Unfit(f"{notebook.name} is over the limit of {MAX_STATEMENTS:,} statements.")
    if broken_bot:
        raise Unfit(f"{broken_bot}.")
    return statements


def made_up(text: str, like: Statement) -> Statement:
    """A statement that is not in the notebook, with the place of one that is."""
    return Statement(like.place, text, ast.parse(text).body[0], names_in(text))


def _unparsed(notebook: Notebook, cell: int, source: str) -> Statement:
    """A whole cell as one statement, which is taken to read every word in it."""
    text, magics = _without_magics(cell, source)
    notebook.left_out[MAGIC] += magics
    names = Names(words_in(text), words_in(text), set(), set())
    return Statement(Place(cell, 1, text.count("\n") + 1), text, None, names)


def _parsed(notebook: Notebook, cell: int, source: str) -> list[Statement]:
    magics: list[Place] = []
    try:
        tree = ast.parse(source)
    except SyntaxError:
        source, magics = _without_magics(cell, source)
        tree = ast.parse(source)
    data = source.encode()  # a node's columns count bytes
    line_starts = [0, *accumulate(map(len, data.splitlines(keepends=True)))]
    statements = []
    for node in tree.body:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        last = node.end_lineno or first
        start = line_starts[first - 1] + node.col_offset
        end = line_starts[last - 1] + (node.end_col_offset or 0)
        text = data[start:end].decode()
        if not isinstance(node, ast.Pass):
            statements.append(Statement(Place(cell, first, last), text, node, names_in(text)))
    notebook.left_out[MAGIC] += magics
    return statements


def _without_magics(cell: int, source: str) -> tuple[str, list[Place]]:
    """The source with `pass` for each magic, and the places of those."""
    source = _TIMED.sub(r"\1", source)
    lines = enumerate(source.split("\n"), 1)
    places = [Place(cell, number, number) for number, line in lines if _MAGIC.match(line)]
    return textwrap.dedent(_MAGIC.sub(r"\1pass", source)), places


def names_in(text: str) -> Names:
    top = symtable.symtable(text, "cell", "exec")
    names = Names(set(), set(), set(), set())
    for symbol in top.get_symbols():
        if symbol.is_referenced():
            names.read.add(symbol.get_name())
        if symbol.is_assigned() or symbol.is_imported():
            names.assigned.add(symbol.get_name())
    scopes = [(scope, False) for scope in top.get_children()]
    while scopes:
        scope, is_later = scopes.pop()
        is_class = scope.get_type() == "class"
        runs_at_once = is_class or scope.get_name() in ("listcomp", "setcomp", "dictcomp")
        is_later |= not runs_at_once
        scopes += [(child, is_later) for child in scope.get_children()]
        for symbol in scope.get_symbols():
            # A class's `size = size` reads the global.
            if symbol.is_global() or (is_class and symbol.is_referenced()):
                (names.read_later if is_later else names.read).add(symbol.get_name())
            if symbol.is_declared_global() and symbol.is_assigned():
                (names.assigned_later if is_later else names.assigned).add(symbol.get_name())
    return names


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", text))
