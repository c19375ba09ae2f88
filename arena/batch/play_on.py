"""What actions are worth on the true cards: the measure behind `arena review` and `arena diff`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arena.batch.cards import Cards, Floats
from arena.batch.convert import from_actions, from_hands
from arena.batch.hands import Hands
from arena.batch.playing import AT_ONCE, Policy, chances_after, play_out
from arena.engine.hand import Hand


def play_on(
    hands: Sequence[Hand],
    actions: Sequence[Sequence[str]],
    policy: Policy,
    two_ended: bool = False,
) -> Floats:
    """[hand, action]: the chance of the game, for the player to act, once the hand is played out.

    The hands share their rules, and each has the same number of actions, which must be legal.
    After each action the policy plays both sides. For `two_ended`, see `Piles`.
    """
    if not hands:
        return np.zeros((0, 0))
    batch = from_hands(hands)
    batch.piles = replace(batch.piles, two_ended=two_ended)
    batch.seed[:] = np.arange(len(batch))
    spelled = [list(map(hand.check, some)) for hand, some in zip(hands, actions, strict=True)]
    columns = [from_actions(column, batch.trump) for column in zip(*spelled, strict=True)]
    return compare(batch, np.array(columns).T, policy)


def compare(hands: Hands, actions: Cards, policy: Policy) -> Floats:
    """`play_on` for a batch, which it leaves unchanged. `actions` is [hand, action]."""
    rows = np.arange(len(hands)).repeat(actions.shape[1])
    firsts = actions.ravel()
    chances = np.zeros(len(rows))
    for start in range(0, len(rows), AT_ONCE):
        part = slice(start, start + AT_ONCE)
        copies = hands.take(rows[part])
        role = copies.turn.copy()
        copies.step(np.arange(len(copies)), firsts[part])
        play_out(copies, policy)
        chances[part] = chances_after(copies, role)
    return chances.reshape(actions.shape)
