"""From a Python file to the class that plays."""

from types import ModuleType

from arena.sdk.bot import Bot


def find_bot(module: ModuleType) -> type[Bot]:
    """The last subclass of `Bot` that the module defines: earlier ones are its helpers."""
    found = [
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Bot)
        and value.__module__ == module.__name__
    ]
    if not found:
        raise TypeError("the file defines no subclass of arena.Bot")
    return found[-1]
