"""The effects of a call to something that a notebook has imported, or that is built in."""

import ast

from arena.submissions.notebooks import libraries
from arena.submissions.notebooks.definitions import HELPERS
from arena.submissions.notebooks.effects import RECEIVER, Event, Recorder
from arena.submissions.notebooks.references import Refs, Relation, holding, itself, parts


def call_library(
    recorder: Recorder, path: str, call: ast.Call, arguments: Refs, is_discarded: bool
) -> Refs:
    """Add a call's effects, and give its result. `is_discarded` if nothing takes that result."""
    library = path.partition(".")[0]
    function = path.rpartition(".")[2]
    if library in libraries.DRAWING or libraries.ONLY_SHOWS.fullmatch(function):
        return set()
    recorder.note_events(function, path)
    if function == "open":
        modes = [*call.args[1:2], *(k.value for k in call.keywords if k.arg == "mode")]
        is_writing = any(set(ast.unparse(mode)) & set("wax+") for mode in modes)
        recorder.effects.events.add(Event.WRITES_A_FILE if is_writing else Event.READS_A_FILE)
    if library != "builtins" and libraries.SETS_UP_A_LIBRARY.fullmatch(function):
        recorder.change_library(path)
    if library == "arena" or not recorder.defined.is_known(path):
        recorder.play_games(arguments)
    if not recorder.defined.is_known(path):
        return _call_unknown(recorder, path, arguments)
    if library == "builtins":
        return _call_builtin(recorder, function, arguments)
    return _call_known(recorder, path, call, arguments, is_discarded)


def _call_known(
    recorder: Recorder, path: str, call: ast.Call, arguments: Refs, is_discarded: bool
) -> Refs:
    library = path.partition(".")[0]
    function = path.rpartition(".")[2]
    # A call whose result is thrown away was probably made for what it does to its arguments.
    is_for_effect = is_discarded and library != "arena" and not libraries.only_looks(function)
    if library == "numpy" and is_discarded and libraries.ONLY_READS.fullmatch(function):
        is_for_effect = len(call.args) > 1  # the last may be its `out`, as in np.exp(w, w)
    may_not_copy = any(keyword.arg == "copy" for keyword in call.keywords)
    if is_for_effect or may_not_copy or libraries.CHANGES_AN_ARGUMENT.fullmatch(function):
        recorder.change(parts(arguments))
    if may_not_copy:
        return parts(arguments)
    if library in libraries.NUMERIC and not libraries.GIVES_A_VIEW.fullmatch(function):
        return parts(arguments) if libraries.DRAWS_AT_RANDOM.fullmatch(function) else set()
    if library == "torch" and function.islower() and not libraries.GIVES_A_VIEW.fullmatch(function):
        return holding(arguments)  # a new tensor, whose `backward` reaches them
    return set() if library == "arena" else _result_of(function, arguments)


def _call_builtin(recorder: Recorder, function: str, arguments: Refs) -> Refs:
    if function == "super":
        return itself(RECEIVER)
    if libraries.USES_ANY_NAME.fullmatch(function):
        recorder.effects.events.add(Event.USES_ANY_NAME)
    if libraries.CHANGES_AN_ARGUMENT.fullmatch(function):
        recorder.change(parts(arguments), arguments)
    if function == "getattr":  # it may give any method
        for key in recorder.defined.functions:
            if key.startswith(".") and key[1:] in recorder.effects.strings:
                recorder.call_own(key, arguments, set())
    return _result_of(function, arguments)


def _call_unknown(recorder: Recorder, path: str, arguments: Refs) -> Refs:
    """A call into a helper file, or into a package of which nothing is known."""
    recorder.effects.events.add(Event.DRAWS_AT_RANDOM)
    function = path.rpartition(".")[2]
    only_looks = libraries.only_looks(function)
    if not only_looks:
        recorder.change(parts(arguments))
    is_loader = libraries.READS_A_FILE.fullmatch(function)
    is_method = path.count(".") > 1 and not (only_looks or is_loader)
    is_helper = recorder.defined.module_object(path) == HELPERS
    if is_helper and (is_method or recorder.defined.helpers_have_state):
        recorder.change_library(path)
        return parts(arguments | itself(HELPERS))
    return parts(arguments)


def _result_of(function: str, arguments: Refs) -> Refs:
    """The refs of a function's result. Unless its name says more, it may be an argument's part."""
    if libraries.GIVES_NUMBERS.fullmatch(function):
        return {ref for ref in arguments if ref.relation is Relation.RUNS}
    return holding(arguments) if libraries.GIVES_A_COPY.fullmatch(function) else parts(arguments)
