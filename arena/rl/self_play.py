"""The PettingZoo environment: both players are agents."""

from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv

from arena.game.encoding import ACTIONS, Bits, action_mask, observation
from arena.game.engine.rules import AnyRules
from arena.game.engine.view import View
from arena.rl.episode import RENDER_MODES, Episode, check_choices, observation_space
from arena.tools.api.loading import read_rules

_AGENTS = "player_0", "player_1"  # by seat


class SelfPlay(AECEnv):  # type: ignore[misc]  # PettingZoo declares no types
    metadata = {  # noqa: RUF012
        "name": "ecarte_v0",
        "render_modes": RENDER_MODES,
        "is_parallelizable": False,
    }

    def __init__(self, rules: AnyRules, episode: str, render_mode: str | None) -> None:
        super().__init__()
        check_choices(episode, render_mode)
        self.possible_agents = list(_AGENTS)
        self.action_spaces = {agent: spaces.Discrete(len(ACTIONS)) for agent in _AGENTS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=observation_space(),
                action_mask=spaces.Box(0, 1, (len(ACTIONS),), np.int8),
            )
            for agent in _AGENTS
        }
        self.render_mode = render_mode
        self._rules = read_rules(rules)
        self._kind = episode
        self._rng = np.random.default_rng()
        self._episode: Episode | None = None

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._episode = Episode(self._rules, self._kind, self._rng)
        while self._episode.over:  # a turned king can win a game to one point
            self._episode = Episode(self._rules, self._kind, self._rng)
        self.agents = list(_AGENTS)
        self.rewards = dict.fromkeys(_AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(_AGENTS, 0.0)
        self.terminations = dict.fromkeys(_AGENTS, False)
        self.truncations = dict.fromkeys(_AGENTS, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in _AGENTS}
        self._pass_turn(self._episode)

    def step(self, action: SupportsIndex | None) -> None:
        episode = self._current()
        if episode.over:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{self.agent_selection} is still playing, and needs an action")
        episode.act(action, episode.view(episode.hand.turn))
        if episode.over:
            for seat, agent in enumerate(_AGENTS):
                self.rewards[agent] = self._cumulative_rewards[agent] = episode.reward(seat)
                self.terminations[agent] = True
                self.infos[agent] = {"illegal": episode.offender == seat}
        self._pass_turn(episode)

    def observe(self, agent: str) -> dict[str, Bits]:
        view = self.view(agent)
        mask = action_mask(view).view(np.int8)  # as `action_space.sample` demands
        return {"observation": observation(view), "action_mask": mask}

    def view(self, agent: str) -> View:
        """What the agent's observation encodes."""
        return self._current().view(_AGENTS.index(agent))

    def render(self) -> str | None:
        return self._current().render(self.render_mode)

    def close(self) -> None:
        """It holds nothing that needs an ending."""

    def _current(self) -> Episode:
        if self._episode is None:
            raise ResetNeeded("call reset() first")
        return self._episode

    def _pass_turn(self, episode: Episode) -> None:
        self.agent_selection = _AGENTS[episode.hand.turn]
        if self.render_mode == "human":
            self.render()
