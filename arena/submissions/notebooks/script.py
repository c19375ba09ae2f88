"""The script that is run in a notebook's place."""

import ast
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from arena.sdk.launch import NOTEBOOK_HEADER, not_a_subclass
from arena.sdk.notebook import CHOSEN_BOT, place_comment
from arena.sdk.plots import PLOT_LIBRARIES
from arena.submissions import scripts
from arena.submissions.files import Files, Unfit
from arena.submissions.notebooks.analysis import TooComplex
from arena.submissions.notebooks.beside import FilesBeside
from arena.submissions.notebooks.cells import Notebook, Place
from arena.submissions.notebooks.definitions import Definitions
from arena.submissions.notebooks.effects import BOT_METHODS
from arena.submissions.notebooks.selection import needed
from arena.submissions.notebooks.statements import DEFINITIONS, Statement, made_up, read_statements

_SPARRING = re.compile(r"(?i)_.*|.*(random|dummy|opponent|baseline|sparring).*|test.*")
_UNUSED = "the bot does not depend on it"
_LOADED = "the bot does not depend on it, or loads its result from a file"


class Script(NamedTuple):
    text: str
    # What counts for the bot's version: the statements, without their lines. This form must stay,
    # or stored games would no longer be those of the same notebook.
    identity: str


def write_script(notebook: Notebook, files: Files) -> Script:
    """The script for a notebook with these files beside it. What is left out is noted in it."""
    statements = read_statements(notebook)
    beside = FilesBeside(files)
    try:
        defined = Definitions(statements, beside.modules)
        imported = {path.partition(".")[0] for path in defined.imports.values()}
        # The functions of a cell that was not parsed are as unknown as those of a helper.
        unparsed = "\n".join(statement.text for statement in statements if not statement.node)
        defined.helpers_have_state = "global " in unparsed or beside.helpers_have_state(imported)
        if defined.bots:
            return _for_a_class(notebook, statements, defined, beside)
        return _for_a_program(notebook, statements, defined, beside)
    except (TooComplex, RecursionError):  # so nothing is known to be safe to leave out
        return _script(statements)


def _for_a_class(
    notebook: Notebook, statements: list[Statement], defined: Definitions, beside: FilesBeside
) -> Script:
    """For a notebook with a subclass of `Bot`: what it takes to make one and let it play."""
    names = [name for name, _ in defined.bots]
    bot = ([name for name in names if not _SPARRING.fullmatch(name)] or names)[-1]
    last = statements[-1]
    create = made_up(f"{bot}()", last)
    play = made_up(", ".join(f"{bot}().{method}()" for method in BOT_METHODS), last)
    for statement in statements:
        if not statement.node:  # the bot may be in it
            play.names.read |= statement.names.read
    kept = needed(statements, [create, play], defined, beside)
    _note_left_out(notebook, statements, kept, beside)
    script = _script(kept)
    # Earlier releases did not run a class's main block, so such a notebook is another bot now.
    if any("__main__" in statement.text for statement in kept):
        script = script._replace(identity=script.text)
    if len(set(names)) > 1:
        notebook.warnings.append(f"{notebook.name} defines several bots, and {bot} plays.")
        script = script._replace(text=f"{script.text}\n{CHOSEN_BOT} = {bot}\n")
    return script


def _for_a_program(
    notebook: Notebook, statements: list[Statement], defined: Definitions, beside: FilesBeside
) -> Script:
    """For a notebook that speaks the protocol. It ends where it starts to answer requests."""
    functions = {one.node.name: one for one in statements if isinstance(one.node, DEFINITIONS)}

    def speaks(statement: Statement) -> bool:
        """Whether it answers requests, itself or through the functions that it calls."""
        called = [statement]
        for caller in called:  # it grows as it is read
            names = (caller.names.read | caller.names.read_later) & functions.keys()
            called += [functions[name] for name in names if functions[name] not in called]
        return scripts.speaks_protocol("\n".join(one.text for one in called))

    for index, loop in reversed(list(enumerate(statements))):
        if not isinstance(loop.node, DEFINITIONS) and speaks(loop):
            kept = [*needed(statements[:index], [loop], defined, beside), loop]
            _note_left_out(notebook, statements, kept, beside)
            return _script(kept)
    # A main loop that nothing calls, since the call would hang the notebook in Jupyter.
    for name, function in reversed(functions.items()):
        if function.text.startswith(f"def {name}()") and speaks(function):
            call = made_up(f"{name}()", function)
            kept = needed(statements, [call], defined, beside)
            _note_left_out(notebook, statements, kept, beside)
            text, identity = _script(kept)
            return Script(f"{text}{call.text}\n", f"{identity}{call.text}\n")
    if scripts.speaks_protocol("\n".join(statement.text for statement in statements)):
        return _script(statements)
    for name in defined.classes:
        if any(f"{name}.{method}" in defined.functions for method in BOT_METHODS):
            raise Unfit(f"in {notebook.name}, {not_a_subclass(name)}.")
    raise Unfit(
        f"{notebook.name} has no cell that defines a subclass of arena.Bot or answers requests."
    )


def _note_left_out(
    notebook: Notebook, statements: list[Statement], kept: list[Statement], beside: FilesBeside
) -> None:
    places = notebook.left_out[_LOADED if beside.has_data else _UNUSED]
    staying = set(kept)
    cells_in_use = {statement.place.cell for statement in kept}
    for (cell, stays), group in groupby(statements, lambda one: (one.place.cell, one in staying)):
        run = [statement.place for statement in group]
        if cell not in cells_in_use:
            places.append(Place(cell))
        elif not stays:
            places.append(Place(cell, run[0].first_line, run[-1].last_line))


def _script(statements: list[Statement]) -> Script:
    futures = [one for one in statements if one.text.startswith("from __future__")]
    others = [one for one in statements if one not in futures]

    lines = [NOTEBOOK_HEADER, *_with_places(futures), *_preamble(others), *_with_places(others)]

    identity = [statement.text for statement in futures]
    for cell, group in groupby(statements, key=lambda statement: statement.place.cell):
        identity += [f"\n# Cell {cell}", *(one.text for one in group if one not in futures)]
    return Script("\n".join(lines) + "\n", "\n".join(identity).lstrip("\n") + "\n")


def _with_places(statements: list[Statement]) -> Iterator[str]:
    for statement in statements:
        yield place_comment(statement.place.cell, statement.place.first_line)
        yield statement.text


def _preamble(statements: list[Statement]) -> list[str]:
    """Lines that stand in for what the statements had in Jupyter."""
    lines = []
    if any("display" in one.names.read | one.names.read_later for one in statements):
        lines.append("display = print")
    if any(_imported(one.node) & PLOT_LIBRARIES for one in statements):
        lines.append("import arena.sdk.plots; arena.sdk.plots.ignore_missing_libraries()")
    return lines


def _imported(node: ast.stmt | None) -> set[str]:
    """The libraries that an import statement names."""
    match node:
        case ast.Import(aliases):
            return {alias.name.partition(".")[0] for alias in aliases}
        case ast.ImportFrom(str(module)):
            return {module.partition(".")[0]}
    return set()
