"""Sampled deals and rollouts for bots that search. They use nothing but the view."""

from collections.abc import Iterable
from operator import index
from random import Random
from typing import Any, SupportsIndex

import numpy as np

from arena.game.batch.adapters import BatchFunction, FunctionPolicy, ViewPolicy, is_batch_function
from arena.game.batch.cards import Numbers
from arena.game.batch.hands import Hands
from arena.game.batch.playing import Policy
from arena.game.batch.policies import POLICIES
from arena.game.engine.actions import either, spell, why_illegal
from arena.game.engine.hand import Hand, IllegalAction
from arena.game.engine.rules import Rules
from arena.game.engine.view import View
from arena.game.expert.judge import chances
from arena.game.search.estimates import Estimate, estimate
from arena.game.search.sampling import as_hands, uniform_deals
from arena.game.search.weighting import weighted_deals
from arena.sdk.bot import Bot, answerer, create

__all__ = ["Estimate", "action_values", "deals", "rollouts"]

MAX_DEALS = 100_000
Seed = SupportsIndex | str | None
AnyPolicy = str | Bot | type[Bot] | BatchFunction


def action_values(view: View) -> dict[Any, float]:
    """The expert's estimate of my chance of the game after each action of `view.legal`."""
    _check_turn(view)
    values = chances(view, view.fields["legal"]).clip(0, 1)
    return dict(zip(view.legal, values.tolist(), strict=True))


def deals(
    view: View,
    count: SupportsIndex = 200,
    *,
    seed: Seed = None,
    weighted: bool = False,
    policy: AnyPolicy = "quick",
) -> list[Hand]:
    """Random hands that fit all that the view shows. I am seat 0 in each.

    With `weighted`, it favours the deals on which `policy` would have exchanged and played as
    the opponent did. Without `seed`, the view's is used.
    """
    _check_turn(view)
    hands, copies = _sample(view, count, seed, weighted, _policy(policy, view.rules))
    return as_hands(view, hands.take(np.arange(len(hands)).repeat(copies)))


def rollouts(
    view: View,
    count: SupportsIndex = 200,
    *,
    seed: Seed = None,
    weighted: bool = False,
    policy: AnyPolicy = "quick",
    actions: Iterable[str | Iterable[str]] | None = None,
) -> dict[Any, Estimate]:
    """My chance of the game after each action, when `policy` plays out the hand for both sides.

    Every action is tried on the same deals, which are those of `deals`. `actions` are the ones
    to try, by default all of `view.legal`. `policy` is a built-in's name, a `Bot`, or a function
    from observations and masks to actions, in the encoding of `arena.rl`.
    """
    _check_turn(view)
    player = _policy(policy, view.rules)
    hands, copies = _sample(view, count, seed, weighted, player)
    tried = view.legal if actions is None else _legal(view, actions)
    return estimate(hands, copies, tried, player)


def _sample(
    view: View, count: SupportsIndex, seed: Seed, weighted: bool, policy: Policy
) -> tuple[Hands, Numbers]:
    """Distinct samples, and how many of the `count` deals each one stands for."""
    if not isinstance(count, SupportsIndex):
        raise TypeError(f"count must be a whole number, not {count!r}")
    if not isinstance(seed, SupportsIndex | str | None):
        raise TypeError(f"seed must be a whole number or text, not {seed!r}")
    size = index(count)
    if not 1 <= size <= MAX_DEALS:
        raise ValueError(f"count must be from 1 to {MAX_DEALS:,}, not {size:,}")
    if seed is None:
        seed = view.seed
    entropy = Random(seed if isinstance(seed, str) else index(seed)).getrandbits(128)
    rng = np.random.Generator(np.random.PCG64(entropy))
    if weighted:
        return weighted_deals(view, size, policy, rng)
    return uniform_deals(view, size, rng), np.ones(size, np.intp)


def _policy(policy: AnyPolicy, rules: Rules) -> Policy:
    if isinstance(policy, str) and (name := policy.removeprefix("builtin:")) in POLICIES:
        return POLICIES[name]
    if isinstance(policy, type) and issubclass(policy, Bot):
        policy = create(policy, policy.options, rules)
    if isinstance(policy, Bot):
        policy.rules = rules
        return ViewPolicy(answerer(policy), type(policy).__name__)
    if is_batch_function(policy):
        return FunctionPolicy(policy, "the policy")
    if callable(policy) and not isinstance(policy, type):
        raise ValueError(
            "as a policy, a function of observations and masks must take those two arguments. "
            "To decide from a view, make a subclass of Bot"
        )
    others = "a Bot (see arena.load_bot)", "a function of observations and masks"
    raise ValueError(f"policy must be {either([*POLICIES, *others])}, not {policy!r}")


def _legal(view: View, actions: Iterable[str | Iterable[str]]) -> list[str]:
    """The actions as `view.legal` has them, each once."""
    if isinstance(actions, str):
        raise TypeError(f"actions must be a list of actions, such as [{actions!r}]")
    legal = {action: action for action in view.legal}
    spelled = dict.fromkeys(map(spell, actions))
    for action in spelled:
        if action not in legal:
            raise IllegalAction(why_illegal(view, action))
    return [legal[action] for action in spelled]


def _check_turn(view: View) -> None:
    if not isinstance(view, View):
        raise TypeError(f"view must be a View, as a Bot's methods get, not {type(view).__name__}")
    if not view.legal:
        raise ValueError("the view must be of a player whose turn it is")
