"""What the environments have in common: an episode at the referee's table, and its spaces."""

from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces

from arena.errors import ConfigError
from arena.game.encoding import OBSERVATION_SIZE, action_of
from arena.game.engine.hand import Hand, IllegalAction
from arena.game.engine.rules import Rules
from arena.game.engine.view import View
from arena.game.match.deals import Deals
from arena.game.match.table import Table
from arena.report import story
from arena.report.replay import Teller

RENDER_MODES = ["ansi", "human"]
FORFEIT = {"game": 1.0, "hand": 4.0}  # as much as can be lost by the rules


class Episode:
    """One game, worth 1 to its winner, or one hand at 0–0, worth the difference in points."""

    def __init__(self, rules: Rules, kind: str, rng: np.random.Generator) -> None:
        key = int(rng.integers(1 << 62))
        deals = Deals(str(key), (), 0)
        tags = "seat 0", "seat 1"
        self.table = Table(rules, deals, tags, dealer=key & 1, one_hand=kind == "hand")
        self.offender: int | None = None  # the seat that chose a masked action
        self._kind = kind

    @property
    def hand(self) -> Hand:
        return self.table.hand

    @property
    def over(self) -> bool:
        return not self.hand.legal or self.offender is not None

    def view(self, seat: int) -> View:
        return self.hand.view(seat)

    def act(self, index: SupportsIndex, view: View) -> None:
        """Take an action. A masked one, such as libraries' checks send, forfeits."""
        try:
            self.table.answer(action_of(index, view))
        except IllegalAction:
            self.offender = self.hand.turn

    def reward(self, seat: int) -> float:
        """What the episode was worth to a seat, once it is over."""
        if self.offender is not None:
            return -FORFEIT[self._kind] if seat == self.offender else FORFEIT[self._kind]
        if self._kind == "game":
            return 1.0 if self.hand.winner == seat else -1.0
        return float(self.hand.score[seat] - self.hand.score[1 - seat])

    def render(self, mode: str | None) -> str | None:
        """What the player whose turn it is knows."""
        lines = story.position(self.hand) if self.hand.legal else [f"Score {self.hand.score}"]
        text = "\n".join(map(Teller(("player_0", "player_1")), lines))
        if mode == "human":
            print(text)
        return text if mode == "ansi" else None


def check_choices(episode: str, render_mode: str | None) -> None:
    if episode not in FORFEIT:
        raise ConfigError(f'episode: choose "game" or "hand", not {episode!r}.')
    if render_mode not in (None, *RENDER_MODES):
        raise ConfigError(f'render_mode: choose "ansi", "human" or None, not {render_mode!r}.')


def observation_space() -> spaces.Space[Any]:
    return spaces.Box(0, 1, (OBSERVATION_SIZE,), np.int8)
