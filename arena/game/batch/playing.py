"""Policies, which decide for many views at once, and hands played by them."""

from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np

from arena.game.batch.cards import Cards, Flags, Floats, Numbers, Rows
from arena.game.batch.hands import DEALER, ELDER, EXCHANGE, TRICKS, Hands, Stage
from arena.game.batch.views import Views
from arena.game.engine.chances import winning_chance
from arena.game.engine.rules import Rules

AT_ONCE = 16_000  # hands in a batch whose arrays stay in the processor's cache
# The stages at which it is always the same role's turn, which makes for faster views.
_ROLES = {
    Stage.PROPOSE: ELDER,
    Stage.RESPOND: DEALER,
    Stage.ELDER_DISCARDS: ELDER,
    Stage.DEALER_DISCARDS: DEALER,
}


class Policy(ABC):
    """A `Bot` for arrays. Each answer is legal, and depends on its own view alone."""

    @abstractmethod
    def propose(self, views: Views) -> Flags: ...

    @abstractmethod
    def accept(self, views: Views) -> Flags: ...

    @abstractmethod
    def discard(self, views: Views) -> Cards: ...

    def declare_king(self, views: Views) -> Flags:
        return np.ones(len(views), np.bool_)

    @abstractmethod
    def lead(self, views: Views) -> Cards: ...

    @abstractmethod
    def answer(self, views: Views) -> Cards: ...


def decide(policy: Policy, hands: Hands, stage: Stage, rows: Rows) -> Cards:
    """The policy's actions in these hands, which all wait for `stage`."""
    methods = {
        Stage.PROPOSE: policy.propose,
        Stage.RESPOND: policy.accept,
        Stage.ELDER_DISCARDS: policy.discard,
        Stage.DEALER_DISCARDS: policy.discard,
        Stage.KING: policy.declare_king,
        Stage.LEAD: policy.lead,
        Stage.ANSWER: policy.answer,
    }
    return methods[stage](Views(hands, rows, _ROLES.get(stage))).astype(np.uint32, copy=False)


def choose(policy: Policy, hands: Hands, rows: Rows) -> Cards:
    """The policy's actions in these hands, whatever their stages."""
    actions = np.zeros(len(rows), np.uint32)
    for stage, places in hands.by_stage(rows):
        actions[places] = decide(policy, hands, stage, rows[places])
    return actions


def play_out(hands: Hands, policy: Policy) -> None:
    """Let the policy play both sides to the end of each hand.

    The hands wait for each other, so that the tricks are played on whole arrays. For the same
    reason a hand goes on after a king has won its game, with no further change in the score.
    """
    for stages in EXCHANGE, (Stage.KING,), TRICKS:
        while (hands.stage <= int(stages[-1])).any():
            for stage in stages:
                rows = hands.waiting_for(stage)
                if len(rows):
                    hands.apply(stage, rows, decide(policy, hands, stage, rows))


def compare(hands: Hands, actions: Cards, policy: Policy) -> Floats:
    """[hand, action]: the chance of the game, for the player to act, after each of `actions`.

    Each is tried on a copy of its hand, which the policy then plays out for both sides.
    """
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


def chances_after(hands: Hands, role: Numbers | int) -> Floats:
    """One player's chance of the game once these hands are over, by `winning_chance`."""
    # The elder deals next.
    elders = chance_table(hands.rules)[hands.score[ELDER], hands.score[DEALER], 1]
    return np.where(role == ELDER, elders, 1 - elders)


@lru_cache(maxsize=16)
def chance_table(rules: Rules) -> Floats:
    """`winning_chance` by [my score, the opponent's, whether I deal next]."""
    table = np.zeros((rules.target + 3, rules.target + 3, 2))
    for mine, theirs, dealer in np.ndindex(table.shape):
        table[mine, theirs, dealer] = winning_chance((mine, theirs), bool(dealer), rules)
    return table
