"""Saves the state that a notebook's cells have left, and restores it in another process.

A snapshot is four pickles in one file, which share their objects:

1. the names of the author's own modules, and the settings of the process;
2. the bot with all that it refers to, and the contents of those modules;
3. whether that code looks variables up by name, and the names in the next pickle;
4. the variables that only such a lookup could reach. They are loaded when they are needed.
"""

import dis
import functools
import io
import marshal
import os
import pickle
import random
import re
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import takewhile
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import IO, Any

import cloudpickle

# Objects of which each process has its own. `from random import choice` refers to the first.
_OWN_OBJECTS = {
    "random": ["_inst"],
    "numpy.random.mtrand": ["_rand"],
    "os": ["environ"],
    "sys": ["stdin", "stdout", "stderr"],
}
_LOOKUPS = {"globals", "eval", "exec"}  # with which code may reach any variable
_LOCKS: dict[type, Callable[[], object]] = {
    type(threading.Lock()): lambda: threading.Lock(),
    type(threading.RLock()): lambda: threading.RLock(),
}
_FILES = io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.FileIO
_CACHED = type(functools.cache(len))


def process_settings() -> dict[str, Any]:
    """What cells commonly change in their process. A variable of the environment starts with $."""
    import numpy as np

    name, keys, *rest = np.random.get_state()
    return {
        **{f"${key}": value for key, value in os.environ.items()},
        "path": sys.path.copy(),
        "folder": os.getcwd(),
        "recursion": sys.getrecursionlimit(),
        "random": random.getstate(),
        "numpy": (name, np.asarray(keys).tolist(), *rest),
    }


def changes_since(before: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that are no longer as they were. The others may differ between machines."""
    now = process_settings()
    changes = {key: now.get(key) for key in now | dict(before) if now.get(key) != before.get(key)}
    first = list(takewhile(lambda folder: folder not in before["path"], sys.path))
    last = [folder for folder in sys.path[len(first) :] if folder not in before["path"]]
    return changes | {"path": (first, last)}


def _apply(settings: Mapping[str, Any]) -> None:
    for key, value in sorted(settings.items()):  # the environment before any import
        match key:
            case "path":
                sys.path[:] = [*value[0], *sys.path, *value[1]]
            case "folder":
                os.chdir(value)
            case "recursion":
                sys.setrecursionlimit(value)
            case "random":
                random.setstate(value)
            case "numpy":
                import_module("numpy.random").set_state(value)
            case _ if value is None:
                os.environ.pop(key[1:], None)
            case _:
                os.environ[key[1:]] = value


def save(
    file: IO[bytes],
    folders: Sequence[str],
    names: Sequence[str],
    settings: Mapping[str, Any],
) -> tuple[list[object], int]:
    """Save the variables of `__main__` with these names, of which the first holds the bot.

    Paths in `folders`, the bot's own and its home, will lead to those of the new process.
    Gives the objects that cannot be saved, and how many of them, from the start, the bot needs.
    """
    main = sys.modules["__main__"]
    helpers = {
        name: one for name, one in sys.modules.copy().items() if _is_own_module(one, folders[0])
    }
    pickler = _Pickler(file, folders, {"__main__": main, **helpers})
    pickler.dump((list(helpers), settings))
    variables = {name: vars(main)[name] for name in names}
    contents = {name: _contents(helper) for name, helper in helpers.items()}
    pickler.dump({"__main__": {names[0]: variables[names[0]]}, **contents})
    needed = len(pickler.unsaved)
    looks_up_names = pickler.looks_up_names
    if not looks_up_names:  # a pickle of the author's may still name a class or a function
        variables = {name: one for name, one in variables.items() if _is_definition(one)}
    pickler.dump((looks_up_names, list(variables)))
    with suppress(Exception):  # most bots never read this part
        pickler.dump(variables)
    return pickler.unsaved, needed


def restore(file: IO[bytes], folders: Sequence[str], unsaved: Sequence[object]) -> None:
    """Fill `__main__` from a file, which must stay open.

    `unsaved` take the places of the objects that could not be saved.
    """
    unpickler = _Unpickler(file, folders, unsaved)
    helpers, settings = unpickler.load()
    _apply(settings)
    for name in helpers:
        sys.modules.setdefault(name, ModuleType(name))
    for name, variables in unpickler.load().items():
        vars(sys.modules[name]).update(variables)
    main = vars(sys.modules["__main__"])
    looks_up_names, names = unpickler.load()

    def load_the_rest(name: str = "") -> Any:
        if name and name not in names:
            raise AttributeError(f"module '__main__' has no attribute {name!r}")
        del main["__getattr__"]
        changed = {} if unsaved else main.copy()  # loading a function resets what it refers to
        main.update(unpickler.load() | changed)
        return main.get(name)

    main["__getattr__"] = load_the_rest
    if looks_up_names or unsaved:
        load_the_rest()


class _Pickler(cloudpickle.CloudPickler):  # type: ignore[misc]
    """Saves the code of the author's modules, and lets it keep those modules for its globals."""

    def __init__(
        self, file: IO[bytes], folders: Sequence[str], modules: Mapping[str, ModuleType]
    ) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.unsaved: list[object] = []
        self.looks_up_names = False
        self._folders = tuple(folders)
        self._modules = modules
        self._references: dict[int, tuple[str, str, str]] = {}  # by the object's id
        for name, module in modules.items():
            cloudpickle.register_pickle_by_value(module)
            self.globals_ref[id(vars(module))] = vars(module)
            self._references[id(module)] = "module", name, ""
            self._references[id(vars(module))] = "attribute", name, "__dict__"
        for name in _OWN_OBJECTS.keys() & sys.modules.keys():
            for attribute in _OWN_OBJECTS[name]:
                self._references[id(getattr(sys.modules[name], attribute))] = (
                    "attribute",
                    name,
                    attribute,
                )

    def persistent_id(self, value: object) -> object:
        if isinstance(value, PurePath) or (type(value) is str and value.startswith(self._folders)):
            for number, folder in enumerate(self._folders):
                if f"{value}/".startswith(f"{folder}/"):
                    return "path", type(value), (number, f".{str(value).removeprefix(folder)}")
        return self._references.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is CodeType:  # cloudpickle would drop the name of its cell
            return marshal.loads, (marshal.dumps(self._prepared(value)),)
        if kind in _LOCKS:
            return _LOCKS[kind], ()
        if kind is _CACHED and value.__module__ in self._modules:
            return _cached, (value.__wrapped__, value.cache_parameters())
        if kind in _FILES and isinstance(getattr(value, "name", None), str):
            with suppress(AttributeError, OSError):  # then it is no plain file
                return _reopened, _file_state(value)
        if isinstance(value, type | FunctionType) or (
            kind in self.dispatch_table and kind not in _FILES
        ):
            return super().reducer_override(value)
        try:
            return value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        except Exception:
            self.unsaved.append(value)
            return _unsaved, (len(self.unsaved) - 1,)

    def _prepared(self, code: CodeType) -> CodeType:
        """The code with a file name that holds in any process. Notes whether it looks names up."""
        if not _LOOKUPS.isdisjoint(code.co_names):
            steps = dis.get_instructions(code)
            self.looks_up_names |= any(
                s.opname == "LOAD_GLOBAL" and s.argval in _LOOKUPS for s in steps
            )
        inner = [self._prepared(one) if type(one) is CodeType else one for one in code.co_consts]
        file = code.co_filename.removeprefix(f"{self._folders[0]}/")
        return code.replace(co_filename=file, co_consts=tuple(inner))


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], folders: Sequence[str], unsaved: Sequence[object]) -> None:
        super().__init__(file)
        self._folders = folders
        self._unsaved = unsaved

    def persistent_load(self, saved: Any) -> object:
        match saved:
            case "path", kind, (number, rest):
                return kind(self._folders[number] + rest.removeprefix("."))
            case "module", name, _:
                return sys.modules[name]
        _, name, attribute = saved
        return getattr(sys.modules.get(name) or import_module(name), attribute)

    def find_class(self, module: str, name: str) -> Any:
        if self._unsaved and (module, name) == (__name__, _unsaved.__name__):
            return self._unsaved.__getitem__
        return super().find_class(module, name)


def _unsaved(number: int) -> object:
    """Takes the place of an object that could not be saved. Any use of it fails."""
    return object()


def _cached(function: Callable[..., object], parameters: Mapping[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


def _file_state(file: Any) -> tuple[object, ...]:
    if file.closed:
        return os.devnull, "r", None, None
    file.flush()
    path = os.path.abspath(file.name)
    if not os.path.samestat(os.stat(path), os.fstat(file.fileno())):
        raise FileNotFoundError(path)
    mode = re.sub(r"[wx](b?)\+?", r"r+\1", file.mode)  # so that it is not emptied
    return path, mode, getattr(file, "encoding", None), file.tell()


def _reopened(path: str, mode: str, encoding: str | None, position: int | None) -> IO[Any]:
    file = open(path, mode, encoding=encoding)  # noqa: SIM115
    if position is None:
        file.close()
    else:
        file.seek(position)
    return file


def _is_own_module(module: object, folder: str) -> bool:
    """Whether `module` is Python source, or a package, that lies in the bot's folder."""
    variables = vars(module) if type(module) is ModuleType else {}
    spec = variables.get("__spec__")
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    paths = [os.path.abspath(place) for place in places if place and os.sep in place]
    return any(path.startswith(f"{folder}/") and not path.endswith(".so") for path in paths)


def _contents(module: ModuleType) -> dict[str, object]:
    variables = vars(module) | {"__loader__": None, "__spec__": None}
    variables.pop("__builtins__", None)
    if "__path__" in variables:
        variables["__path__"] = list(module.__path__)
    return variables


def _is_definition(value: object) -> bool:
    return isinstance(value, type | FunctionType) and value.__module__ == "__main__"
