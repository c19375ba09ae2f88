"""Learning to play: environments, and the encoding that they share with a trained bot.

Only the environments need the extra `rl`, so that a bot's process can import this package.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, SupportsIndex

from arena.errors import ArenaError
from arena.game.encoding import ACTIONS, FEATURES, action_mask, action_of, index_of, observation
from arena.rl.registration import register_with_gymnasium

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from arena.game.batch.adapters import BatchFunction
    from arena.game.engine.rules import AnyRules
    from arena.rl.against import AgainstBot
    from arena.rl.self_play import SelfPlay
    from arena.rl.vector import VectorAgainst
    from arena.tools.api.players import AnyBot

__all__ = [
    "ACTIONS",
    "FEATURES",
    "action_mask",
    "action_of",
    "aec_env",
    "gym_env",
    "index_of",
    "observation",
    "vector_env",
]

register_with_gymnasium()


def aec_env(
    rules: "AnyRules" = "standard", *, episode: str = "game", render_mode: str | None = None
) -> "SelfPlay":
    """A PettingZoo environment with both players as agents. An episode is a "game" or a "hand"."""
    with _extra():
        from arena.rl.self_play import SelfPlay

    return SelfPlay(rules, episode, render_mode)


def gym_env(
    opponent: "AnyBot" = "builtin:hoyle",
    rules: "AnyRules" = "standard",
    *,
    episode: str = "game",
    render_mode: str | None = None,
) -> "AgainstBot":
    """A Gymnasium environment against any bot that `arena.play` takes."""
    with _extra():
        from arena.rl.against import AgainstBot

    return AgainstBot(opponent, rules, episode, render_mode)


def vector_env(
    num_envs: SupportsIndex,
    opponent: "str | BatchFunction" = "builtin:hoyle",
    rules: "AnyRules" = "standard",
    *,
    episode: str = "game",
    autoreset_mode: "str | AutoresetMode" = "NextStep",
    render_mode: None = None,
) -> "VectorAgainst":
    """A Gymnasium `VectorEnv` that plays `num_envs` of `gym_env`'s episodes at once, on arrays.

    The opponent is `random`, `greedy`, `hoyle`, `expert` or `master`, as "builtin:NAME", or a
    function from an array of observations and one of masks to an array of actions.
    """
    with _extra():
        from arena.rl.vector import VectorAgainst

    return VectorAgainst(num_envs, opponent, rules, episode, autoreset_mode, render_mode)


@contextmanager
def _extra() -> Iterator[None]:
    """Turn a failed import into a message that names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ArenaError(
            f'this environment needs {error.name}: in the checkout, `pip install ".[rl]"`.'
        ) from None
