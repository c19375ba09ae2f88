"""From a Python file to the class that plays."""

import json
import re
import sys
from collections.abc import Sequence
from types import CodeType, ModuleType

from arena.sdk.bot import Bot
from arena.sdk.never_true import NEVER_TRUE, find_never_true_tests, sources_beside

WARNING = "Warning of the arena: "  # starts a line that `log_warnings` writes
ABOUT = "The Bot: "  # starts the line that `describe` writes
CHOSEN_BOT = "__bot_that_plays__"  # the variable that holds a notebook's bot
_METHODS = [name for name, value in vars(Bot).items() if callable(value) and name[0] != "_"]
_PHASES = {"respond": "accept", "king": "declare_king"}  # whose methods have other names
MISSPELT = "a method is misspelt: "
REFUSALS = MISSPELT, NEVER_TRUE  # how the warnings start that keep a new version from playing


def find_bot(module: ModuleType) -> type[Bot]:
    found = candidates(module)
    if not found:
        raise TypeError("the file defines no subclass of arena.Bot")
    return found[-1]


def candidates(module: ModuleType) -> list[type[Bot]]:
    """The module's own subclasses of `Bot`, or else those that it imports. Public ones win."""
    kinds = [
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Bot) and value is not Bot
    ]
    if any(kind is vars(module).get(CHOSEN_BOT) for kind in kinds):
        return [vars(module)[CHOSEN_BOT]]
    own = [kind for kind in kinds if kind.__module__ in (module.__name__, "__mp_main__")]
    found = own or [kind for kind in kinds if not _has_subclass(kind, kinds)]
    public = [kind for kind in found if not kind.__name__.startswith("_")]
    return public or found


def _has_subclass(kind: type[Bot], kinds: list[type[Bot]]) -> bool:
    return any(other is not kind and issubclass(other, kind) for other in kinds)


def why_no_subclass(module: ModuleType) -> str | None:
    """The way out, if a class of the module has a bot's methods, and does not extend `Bot`."""
    for name, value in vars(module).items():
        is_own_class = isinstance(value, type) and value.__module__ == module.__name__
        if is_own_class and (vars(value).keys() - {"hand_over"}) & set(_METHODS):
            return f"{name} is not a subclass of arena.Bot. Write `class {name}(Bot):`"
    return None


def describe(module: ModuleType, warnings: Sequence[str]) -> bytes:
    """A line about the class that plays, for the arena, which never imports a bot itself."""
    kind = find_bot(module)
    others = [other.__name__ for other in candidates(module) if other not in kind.__mro__]
    warnings = [*warnings, *_misspelt_methods(kind), *find_never_true_tests(kind)]
    about = {"name": kind.__name__, "others": others[:10], "warnings": warnings}
    return f"\n{ABOUT}{json.dumps(about)}\n".encode()


def log_warnings(kind: type[Bot], warnings: Sequence[str]) -> None:
    for warning in *warnings, *_misspelt_methods(kind):
        print(f"\n{WARNING}{warning}", file=sys.stderr)


def _misspelt_methods(kind: type[Bot]) -> list[str]:
    """A warning for each method that nothing calls, and whose name is nearly one of `Bot`'s."""
    own = [vars(base) for base in kind.__mro__ if base not in Bot.__mro__]
    methods = {name for members in own for name, value in members.items() if callable(value)}
    called = {name for members in own for value in members.values() for name in _names_in(value)}
    unused = sorted(name for name in methods - called - set(_METHODS) if name[0] != "_")
    warnings = []
    for method in unused[:50]:
        from difflib import get_close_matches  # most bots never need it

        close = get_close_matches(method.lower(), [*_METHODS, *_PHASES], n=1, cutoff=0.75)
        meant = _PHASES.get(close[0], close[0]) if close else None
        if not meant or meant in methods:
            continue
        warning = f'the arena never calls {kind.__name__}.{method}. Did you mean "{meant}"?'
        is_typo = _is_typo(method.lower(), close[0]) and "act_many" not in methods
        if is_typo and not _may_be_helper(kind, method):
            warning = f"{MISSPELT}{warning} If it is a helper, start its name with an underscore."
        warnings.append(warning)
    return warnings


def _is_typo(written: str, meant: str) -> bool:
    """Whether a name is too near to be another word, as "plan" and "plays" are beside "play"."""
    from difflib import SequenceMatcher

    if re.fullmatch(f"{meant}(s|e?d|e?r)", written):
        return False
    return sorted(written) == sorted(meant) or SequenceMatcher(None, written, meant).ratio() > 0.85


def _may_be_helper(kind: type[Bot], method: str) -> bool:
    """Whether it takes other arguments than a view, or code outside the class names it."""
    code = getattr(getattr(kind, method), "__code__", None)
    use = re.compile(rf"""[."']{re.escape(method)}\b""")
    return not code or code.co_argcount != 2 or any(map(use.search, sources_beside(kind).values()))


def _names_in(value: object) -> list[str]:
    """The names that a function uses, also in its lambdas and comprehensions."""
    code = getattr(getattr(value, "__wrapped__", value), "__code__", value)
    if not isinstance(code, CodeType):
        return []
    return [*code.co_names, *(name for inner in code.co_consts for name in _names_in(inner))]
