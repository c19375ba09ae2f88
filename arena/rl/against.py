"""The Gymnasium environment: one learner against a bot."""

import os
import pickle
import sys
from collections.abc import Mapping
from typing import Any, SupportsIndex

import cloudpickle
import gymnasium
import numpy as np

from arena.game.encoding import ACTIONS, Bits, Mask, action_mask, observation
from arena.game.engine.rules import AnyRules, Rules
from arena.game.engine.view import View
from arena.game.match import driver
from arena.game.match.driver import Seat
from arena.rl.episode import RENDER_MODES, Episode, check_choices, observation_space
from arena.tools.api.loading import read_rules
from arena.tools.api.players import AnyBot, Contestant, contestant, faults_as_errors

Info = dict[str, Any]
_SEAT = 0  # the learner's. Who deals first is drawn by lot


class Opponent:
    """Any bot that `arena.play` takes, in one seat.

    A copy of an object keeps its state. A bot that is named, such as by a path, starts afresh.
    Either is only loaded when it has to play, since `SubprocVecEnv` makes copies that never do.
    """

    def __init__(self, bot: AnyBot, rules: Rules, seat_number: int) -> None:
        self._rules = rules
        self._seat_number = seat_number
        self._named = bot if isinstance(bot, str | os.PathLike | Mapping) else None
        self._pickled = b""
        self._contestant: Contestant | None = contestant(bot, rules)
        self._seat: Seat | None = None

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"_contestant": None, "_seat": None}
        if self._named is None and self._contestant:
            state["_pickled"] = _dumps(self._contestant)
        return state

    def new_game(self) -> None:
        self._seat = None

    def seat(self) -> Seat:
        """Its seat in the current game. Call this within `faults_as_errors`."""
        if self._seat is None:
            self._contestant = self._contestant or self._load()
            self._seat = self._contestant.seat(self._seat_number)
        return self._seat

    def close(self) -> None:
        if self._contestant:
            self._contestant.close()

    def _load(self) -> Contestant:
        if self._named is not None:
            return contestant(self._named, self._rules)
        loaded: Contestant = pickle.loads(self._pickled)
        return loaded


def _dumps(bot: Contestant) -> bytes:
    """Pickle it with the code of lambdas, local classes and all that `arena.load_bot` loaded."""
    for name, module in sys.modules.copy().items():
        if name.startswith("_bot_"):
            cloudpickle.register_pickle_by_value(module)
    pickled: bytes = cloudpickle.dumps(bot)
    return pickled


class AgainstBot(gymnasium.Env[Bits, SupportsIndex]):
    """A learner in seat 0, against any bot."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self, opponent: AnyBot, rules: AnyRules, episode: str, render_mode: str | None
    ) -> None:
        check_choices(episode, render_mode)
        self.observation_space = observation_space()
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))
        self.render_mode = render_mode
        self._rules = read_rules(rules)
        self._kind = episode
        self._opponent = Opponent(opponent, self._rules, 1 - _SEAT)
        self._now: tuple[Episode, View] | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Bits, Info]:
        super().reset(seed=seed)
        while True:  # it may end before the learner has had any choice
            episode = Episode(self._rules, self._kind, self.np_random)
            self._opponent.new_game()
            self._let_opponent_play(episode)
            if not episode.over:
                return self._observe(episode)

    def step(self, action: SupportsIndex) -> tuple[Bits, float, bool, bool, Info]:
        episode, view = self._current()
        if episode.over:  # Gymnasium's own check steps on after an end
            bits, info = self._observe(episode)
            return bits, 0.0, True, False, info
        episode.act(action, view)
        self._let_opponent_play(episode)
        bits, info = self._observe(episode)
        return bits, episode.reward(_SEAT) if episode.over else 0.0, episode.over, False, info

    def action_masks(self) -> Mask:
        """The legal actions, under the name that sb3-contrib's MaskablePPO looks for."""
        return action_mask(self.view())

    def view(self) -> View:
        """What the last observation encodes."""
        return self._current()[1]

    def render(self) -> Any:
        return self._current()[0].render(self.render_mode)

    def close(self) -> None:
        self._opponent.close()

    def _current(self) -> tuple[Episode, View]:
        if self._now is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._now

    def _let_opponent_play(self, episode: Episode) -> None:
        with faults_as_errors():
            seats = None, self._opponent.seat()  # the driver stops for the learner's
            if episode.offender is None:
                driver.play(episode.table, seats)
            else:
                driver.end_game(episode.table, seats)

    def _observe(self, episode: Episode) -> tuple[Bits, Info]:
        view = episode.view(_SEAT)
        self._now = episode, view
        if self.render_mode == "human":
            self.render()
        mask = action_mask(view).view(np.int8)  # as `action_space.sample` demands
        info = {"action_mask": mask, "illegal": episode.offender is not None}
        return observation(view), info
