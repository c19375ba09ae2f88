"""The Gymnasium environment: one learner against a bot."""

from typing import Any, SupportsIndex

import gymnasium

from arena.game.engine.view import View
from arena.game.match import driver
from arena.rl.encoding import ACTIONS, Bits, action_mask, observation
from arena.rl.episode import RENDER_MODES, Episode, check_choices, observation_space
from arena.rl.opponent import Opponent
from arena.tools.api.players import AnyBot, AnyRules, faults_as_errors, read_rules

Info = dict[str, Any]
_SEAT = 0  # the learner's. Who deals first is drawn by lot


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

    def action_masks(self) -> Bits:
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
        info = {"action_mask": action_mask(view), "illegal": episode.offender is not None}
        return observation(view), info
