"""The Gymnasium vector environment: many learners against one opponent, on the batched engine."""

from collections.abc import Sequence
from operator import index
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from arena.errors import ConfigError
from arena.game.batch import cards
from arena.game.batch.adapters import BatchFunction, FunctionPolicy, is_batch_function
from arena.game.batch.cards import Cards, Flags, Floats, Numbers, Rows
from arena.game.batch.encoding import Encoded, read_indices
from arena.game.batch.hands import EXCHANGE, TRICKS, Hands, Stage
from arena.game.batch.playing import Policy, decide
from arena.game.batch.policies import BUILT_IN
from arena.game.batch.views import Views
from arena.game.encoding import ACTIONS, Bits
from arena.game.engine.actions import either
from arena.game.engine.rules import AnyRules
from arena.rl.episode import FORFEIT, check_choices, observation_space
from arena.tools.api.loading import read_rules

Info = dict[str, Any]
Seeds = int | Sequence[int | None] | None
_AUTORESET_MODES = {mode.value: mode for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)}


class VectorAgainst(VectorEnv[Bits, Any, Any]):
    """Environments with the episodes of `AgainstBot`, in each of which the learner has seat 0."""

    def __init__(
        self,
        num_envs: SupportsIndex,
        opponent: str | BatchFunction,
        rules: AnyRules,
        episode: str,
        autoreset_mode: str | AutoresetMode,
        render_mode: str | None,
    ) -> None:
        check_choices(episode, None)
        if render_mode is not None:
            raise ConfigError("render_mode: the vector environment cannot render, but gym_env can.")
        if not isinstance(num_envs, SupportsIndex) or index(num_envs) < 1:
            raise ConfigError(f"num_envs: give a whole number from 1, not {num_envs!r}.")
        self.num_envs = index(num_envs)
        self.metadata = {"autoreset_mode": _autoreset_mode(autoreset_mode), "render_modes": []}
        self.single_observation_space = observation_space()
        self.single_action_space = spaces.Discrete(len(ACTIONS))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._opponent = _opponent(opponent)
        self._episode = episode
        self._hands = Hands.undealt(read_rules(rules), self.num_envs)
        self._all = np.arange(self.num_envs)
        self._ended = np.zeros(self.num_envs, np.bool_)  # and waiting to be reset by the next step
        self._shown: Encoded | None = None

    def reset(self, *, seed: Seeds = None, options: Info | None = None) -> tuple[Bits, Info]:
        if options:
            raise ValueError(f"reset takes no options, and got {either(list(options))}")
        super().reset(seed=_one_seed(seed, self.num_envs))
        self._ended[:] = False
        self._start(self._all)
        return self._observe(np.zeros(self.num_envs, np.bool_))

    def step(self, actions: ArrayLike) -> tuple[Bits, Floats, Flags, Flags, Info]:
        shown = self._current()
        indices = read_indices(actions, self.num_envs, "step")
        playing = ~self._ended
        illegal = playing & ~shown.allows(indices)
        rows = np.flatnonzero(playing & ~illegal)
        self._hands.step(rows, shown.actions(indices)[rows])
        restarted = np.flatnonzero(self._ended)
        if len(restarted):
            self._deal_first(restarted)
        self._advance(~illegal)
        ended = (playing & self._hands.over()) | illegal
        rewards = np.where(illegal, -FORFEIT[self._episode], np.where(ended, self._results(), 0.0))

        if self.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP:
            final = self._final_info(ended, illegal)
            self._start(np.flatnonzero(ended))
            observations, info = self._observe(np.zeros_like(illegal))
            info |= final
        else:
            self._start(restarted[self._hands.over(restarted)])
            self._ended = ended.copy()
            observations, info = self._observe(illegal)
        return observations, rewards, ended, np.zeros_like(ended), info

    def action_masks(self) -> Flags:
        """A row for each environment, with True for each of `ACTIONS` that is legal."""
        return self._current().masks()

    def _current(self) -> Encoded:
        if self._shown is None:
            raise ResetNeeded("call reset() first")
        return self._shown

    def _learners_views(self, rows: Rows) -> Views:
        return Views(self._hands, rows, self._learners_role(rows))

    def _learners_role(self, rows: Rows) -> Numbers:
        return 1 - self._hands.dealer[rows]  # `DEALER`, which is 1, where seat 0 deals

    def _observe(self, illegal: Flags) -> tuple[Bits, Info]:
        self._shown = Encoded(self._learners_views(self._all))
        masks = self._shown.masks().view(np.int8)  # as `action_space.sample` demands
        info = {"action_mask": masks, "illegal": illegal}
        return self._shown.observations(), _present_in(np.ones(self.num_envs, np.bool_), info)

    def _final_info(self, ended: Flags, illegal: Flags) -> Info:
        """The last observation and info of the episodes that are about to be reset."""
        rows = np.flatnonzero(ended)
        last = Encoded(self._learners_views(rows))
        observations = np.full(self.num_envs, None, object)
        observations[rows] = np.fromiter(last.observations(), object, len(rows))
        masks = np.zeros((self.num_envs, len(ACTIONS)), np.int8)
        masks[rows] = last.masks()
        info = _present_in(ended, {"action_mask": masks, "illegal": illegal})
        return _present_in(ended, {"final_obs": observations, "final_info": info})

    def _results(self) -> Numbers:
        mine, theirs = self._learners_views(self._all).score
        return np.sign(mine - theirs) if self._episode == "game" else mine - theirs

    def _start(self, rows: Rows) -> None:
        """Begin episodes, again and again if they end before the learner has had any choice."""
        while len(rows):
            self._deal_first(rows)
            self._advance(np.isin(self._all, rows))
            rows = rows[self._hands.over(rows)]

    def _deal_first(self, rows: Rows) -> None:
        dealer = cards.random_words(len(rows), self.np_random) & 1
        self._hands.deal(rows, self._shuffle(rows), dealer, np.zeros((2, len(rows)), np.int8))

    def _shuffle(self, rows: Rows) -> Cards:
        """Decks for these hands, which also get new seeds."""
        self._hands.seed[rows] = cards.random_words(len(rows), self.np_random)
        return cards.shuffle(np.full(len(rows), cards.ALL), self.np_random)

    def _advance(self, moving: Flags) -> None:
        """Play on until the learner has a choice, or the episode is over.

        The hands go through each stage together, since the number of calls into numpy counts for
        more than the number of hands in each.
        """
        hands = self._hands
        while moving.any():
            self._play_stages(TRICKS, moving)
            finished = np.flatnonzero(moving & (hands.stage == int(Stage.OVER)))
            if self._episode == "hand":
                moving[finished] = False
            elif len(finished):
                hands.deal_next(finished, self._shuffle(finished))
            self._play_stages(EXCHANGE, moving)
            self._play_stages([Stage.KING], moving)

    def _play_stages(self, stages: Sequence[Stage], moving: Flags) -> None:
        """Play until no moving hand is at these stages. A hand that must stop leaves `moving`."""
        hands = self._hands
        moving &= ~hands.decided()
        while (moving & (hands.stage >= int(stages[0])) & (hands.stage <= int(stages[-1]))).any():
            for stage in stages:
                rows = (moving & (hands.stage == int(stage))).nonzero()[0]
                if len(rows):
                    moving[rows] = self._take_turns(stage, rows)
        moving &= ~hands.decided()

    def _take_turns(self, stage: Stage, rows: Rows) -> Flags:
        """Take the steps that are forced or the opponent's, and say which those were."""
        hands = self._hands
        forced, actions = Views(hands, rows).forced(stage)
        opponents = ~forced & (hands.turn[rows] != self._learners_role(rows))
        if opponents.any():
            actions[opponents] = decide(self._opponent, hands, stage, rows.compress(opponents))
        taken = forced | opponents
        if taken.any():
            hands.apply(stage, rows.compress(taken), actions.compress(taken))
        return taken


def _present_in(environments: Flags, info: Info) -> Info:
    """The info with a `_key` for each key, which tells Gymnasium the environments that have it."""
    return info | {f"_{key}": environments.copy() for key in info}


def _one_seed(seed: Seeds, num_envs: int) -> int | None:
    """The seed of the one generator that deals for all environments. A list is mixed into it."""
    if seed is None or isinstance(seed, int):
        return seed
    if len(seed) != num_envs:
        raise ValueError(f"reset: give one seed, or a list of {num_envs}, not of {len(seed)}")
    given = [each for each in seed if each is not None]
    return int(np.random.SeedSequence(given).generate_state(1, np.uint64)[0]) if given else None


def _opponent(opponent: str | BatchFunction) -> Policy:
    policies = {f"builtin:{name}": policy for name, policy in BUILT_IN.items()}
    if isinstance(opponent, str) and opponent.lower() in policies:
        return policies[opponent.lower()]
    if is_batch_function(opponent):
        return FunctionPolicy(opponent, "the opponent")
    raise ConfigError(
        f"opponent: {opponent!r} cannot play on arrays. Give {', '.join(policies)} or a function "
        "from observations and masks to actions. gym_env takes any bot."
    )


def _autoreset_mode(mode: str | AutoresetMode) -> AutoresetMode:
    name = mode.value if isinstance(mode, AutoresetMode) else mode
    if name not in _AUTORESET_MODES:
        raise ConfigError(f'autoreset_mode: choose "NextStep" or "SameStep", not {name!r}.')
    return _AUTORESET_MODES[name]
