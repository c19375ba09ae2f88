"""Configs, rules and bots, loaded from the values that the Python API is given."""

import json
import os
import sys
from collections.abc import Callable, Mapping, Set
from contextlib import chdir
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import numpy as np

from arena.errors import ConfigError
from arena.game.engine.rules import AnyRules, Rules
from arena.players.entry import Entry
from arena.players.submissions.copies import keep_copy
from arena.sdk import launch, loader
from arena.sdk.bot import METHODS, Bot, create
from arena.sdk.never_true import find_never_true_tests
from arena.tournament.loading import ResolvedConfig, config_from_flags

T = TypeVar("T")
Described = str | os.PathLike[str] | Mapping[str, Any]  # as in a config's `bots`


def as_config(value: object) -> str:
    """A Python value as a config spells it, so that the one reader of configs checks it too."""
    try:
        return json.dumps(value, default=_plain, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ConfigError(f"the config cannot be read: {error}.") from None


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value)
    if isinstance(value, Rules):
        return asdict(value)
    raise ConfigError(
        f"a config holds text, numbers, paths, lists and mappings, and not {value!r}. "
        "To play a bot that is an object or a class, call arena.play."
    )


def read_rules(rules: AnyRules) -> Rules:
    return rules if isinstance(rules, Rules) else config_of(rules=rules).rules


def load_bot(bot: str | os.PathLike[str], options: Mapping[str, Any], rules: AnyRules) -> Bot:
    """The bot as an object. One with data files is made, and asked, in the folder of a run."""
    submission = config_of(bot).submissions[0]
    entry = submission.entry
    if entry.built_in or not entry.has_data:
        return create(class_of(entry), options, read_rules(rules))
    keep_copy(submission, Path(_copies().name))
    folder = Path(_copies().name, entry.digest, entry.workdir)
    kind = class_of(entry, folder)
    loaded: Bot = _call_in(folder, create, kind, options, read_rules(rules))
    for method in *METHODS.values(), "hand_over", "act_many":
        setattr(loaded, method, partial(_call_in, folder, getattr(loaded, method)))
    return loaded


@cache
def _copies() -> TemporaryDirectory[str]:
    """The folder for the files of loaded bots, which lasts until this process ends."""
    return TemporaryDirectory(prefix="arena-")


def _call_in(folder: Path, function: Callable[..., T], /, *arguments: Any, **named: Any) -> T:
    with chdir(folder):
        return function(*arguments, **named)


def config_of(*bots: Described, rules: str | Mapping[str, Any] = "standard") -> ResolvedConfig:
    def spelled(value: Described) -> str:
        return as_config(value) if isinstance(value, Mapping) else os.fspath(value)

    return config_from_flags(list(map(spelled, bots)), {"rules": spelled(rules)}, "an argument")


def class_of(entry: Entry, copy: Path | None = None) -> type[Bot]:
    """A bot's class, loaded with `copy` as the current folder. Its own file runs, for debuggers."""
    source = Path(entry.source).resolve()
    folder = source if source.is_dir() else source.parent
    places = [folder / entry.workdir] if source.exists() else []
    names = [word for word in entry.command if word.endswith(".py")][:1]
    scripts = [place / name for place in filter(None, [*places, copy]) for name in names]
    script = next(filter(Path.is_file, scripts), None)
    if not script:
        raise ConfigError(
            f"{entry.source} is not a Python file or a folder with one, so it cannot be loaded. "
            "arena.play takes it as it is."
        )
    load = partial(_load, script, entry.digest, is_built_in=bool(entry.built_in))
    return _call_in(copy, load) if copy else load()


@cache
def _load(script: Path, digest: str, is_built_in: bool) -> type[Bot]:
    search_path = sys.path.copy()
    try:
        module = launch.load_module(str(script), f"_bot_{digest}")
    finally:
        sys.path[:] = search_path  # files beside the bot must not hide the caller's modules
    kind = loader.find_bot(module)
    if not is_built_in:
        for refusal in find_never_true_tests(kind):
            raise ConfigError(f"{refusal}.")
    return kind
