"""Python values as a config spells them, so that the one reader of configs checks them too."""

import json
import os
from collections.abc import Mapping, Set
from dataclasses import asdict

import numpy as np

from arena.errors import ConfigError
from arena.game.engine.rules import Rules


def as_config(value: object) -> str:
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
