"""Écarté Arena. The names in `__all__` are the public API; everything else may change."""

import sys
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, SupportsIndex

from arena.errors import ArenaError, ConfigError
from arena.game.engine.cards import Card, Rank
from arena.game.engine.chances import stakes, winning_chance
from arena.game.engine.game import Game
from arena.game.engine.hand import Hand, IllegalAction
from arena.game.engine.rules import Rules
from arena.game.engine.solver import best_tricks, solve
from arena.game.engine.view import Phase, View
from arena.sdk.bot import Bot, ask
from arena.sdk.testing import make_view

if TYPE_CHECKING:
    from arena.game.engine.rules import AnyRules
    from arena.tools.api.matches import Match
    from arena.tools.api.players import AnyBot
    from arena.tournament.results.standings import Standings

__version__ = "1.0.0"
__all__ = [
    "ArenaError",
    "Bot",
    "Card",
    "ConfigError",
    "Game",
    "Hand",
    "IllegalAction",
    "Phase",
    "Rank",
    "Rules",
    "View",
    "ask",
    "best_tricks",
    "load_bot",
    "make_view",
    "play",
    "run",
    "solve",
    "stakes",
    "winning_chance",
]

# Stored bots hold pickles, such as tables keyed by cards, that name the engine's modules so.
for _name in "engine", "engine.cards", "engine.game", "engine.hand", "engine.rules", "engine.view":
    sys.modules[f"arena.{_name}"] = sys.modules[f"arena.game.{_name}"]


# Each of these imports its work when it is called, since every bot's process imports this package.


def run(
    config: str | PathLike[str] | Mapping[str, Any],
    *,
    out: str | PathLike[str] | None = None,
    workers: int | None = None,
    fresh: bool = False,
) -> "Standings":
    """Do what `arena run` does, without printing, and return the standings.

    `config` is a file, or a mapping with the same keys.
    """
    from arena.tools.api.tournaments import run

    return run(config, out, workers, fresh)


def play(
    first: "AnyBot",
    second: "AnyBot",
    games: SupportsIndex = 200,
    *,
    seed: SupportsIndex | str | None = None,
    rules: "AnyRules" = "standard",
    names: Sequence[str] | None = None,
) -> "Match":
    """Play mirrored pairs in this process, with no limits, and return how `first` fared.

    A bot is an object or a subclass of `Bot`, a function from a view to an action, or
    "builtin:NAME". Any other that a config takes, such as a path, gets its own processes.
    """
    from arena.tools.api.matches import play

    return play(first, second, games, seed, rules, names)


def load_bot(
    bot: str | PathLike[str],
    options: Mapping[str, Any] | None = None,
    rules: "AnyRules" = "standard",
) -> Bot:
    """The `Bot` of "builtin:NAME" or of a Python file or folder, run in this process."""
    from arena.tools.api.loading import load_bot

    return load_bot(bot, options or {}, rules)
