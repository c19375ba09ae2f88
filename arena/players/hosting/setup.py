"""What a machine must be told in order to host a tournament's bots."""

from dataclasses import dataclass
from pathlib import Path

from arena.game.engine.rules import Rules
from arena.players.entry import Limits


@dataclass(frozen=True)
class Setup:
    rules: Rules
    limits: Limits
    sandbox: str  # one of sandbox.MODES
    copies: Path  # holds each bot's files, under their digest
    private: tuple[Path, ...] = ()  # what no bot may read, wherever it lies
