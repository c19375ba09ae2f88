"""From a Python file to the class that plays."""

import json
from types import ModuleType

from arena.sdk.bot import Bot
from arena.sdk.notebook import CHOSEN_BOT

ABOUT = "The Bot: "  # starts the line that `describe` writes


def load_bot(path: str, name: str) -> type[Bot]:
    """The class that plays, from a file that is run in this process as the module `name`."""
    from arena.sdk.launch import Script

    script = Script(path, name)
    script.put_on_path()
    script.run_head()
    script.run_tail(main=False)
    return find_bot(script.module)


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


def describe(module: ModuleType) -> bytes:
    """A line about the class that plays, for the arena, which never imports a bot itself."""
    kind = find_bot(module)
    own = [base for base in kind.__mro__ if base not in Bot.__mro__]
    methods = [name for base in own for name, value in vars(base).items() if callable(value)]
    others = [other.__name__ for other in candidates(module) if other not in kind.__mro__]
    used = {name for base in own for value in vars(base).values() for name in _names_in(value)}
    about = {
        "name": kind.__name__,
        "others": others[:10],
        "methods": sorted({name for name in methods if name[0] != "_"} - used)[:50],
    }
    return f"\n{ABOUT}{json.dumps(about)}\n".encode()


def _names_in(value: object) -> tuple[str, ...]:
    return getattr(getattr(value, "__code__", None), "co_names", ())
