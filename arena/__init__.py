"""Écarté Arena. The names in `__all__` are the public API; everything else may change."""

from os import PathLike
from typing import TYPE_CHECKING

from arena.engine.cards import Card, Rank
from arena.engine.chances import stakes, winning_chance
from arena.engine.game import Game
from arena.engine.hand import Hand, IllegalAction
from arena.engine.rules import Rules
from arena.engine.solver import best_tricks, solve
from arena.engine.view import Phase, View
from arena.errors import ArenaError, ConfigError
from arena.sdk.bot import Bot
from arena.sdk.testing import make_view

if TYPE_CHECKING:
    from arena.results.standings import Standings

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
    "best_tricks",
    "make_view",
    "run",
    "solve",
    "stakes",
    "winning_chance",
]


def run(
    config: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    workers: int | None = None,
    fresh: bool = False,
) -> "Standings":
    """Do what `arena run` does, without printing, and return the standings."""
    from arena.api import run  # every bot's process imports this package, and needs no runner

    return run(config, out, workers, fresh)
