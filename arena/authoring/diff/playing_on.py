"""Rollouts in which the old bot itself plays on, for both sides.

A decision in the tricks needs just one, of a few requests, so it need not rest on a stand-in.
"""

import math
from collections.abc import Sequence

from arena.authoring.pricing import Parting
from arena.engine.chances import winning_chance
from arena.engine.hand import Hand
from arena.hosting.entry import Entry
from arena.hosting.host import Host
from arena.match.table import Question, question
from arena.workers.asking import AskJob


def real_gains(partings: Sequence[Parting], old: Entry, host: Host) -> list[float | None]:
    """As `pricing.gains`, but None where the bot faulted."""
    rollouts = [(_Rollout(one, one.action), _Rollout(one, one.other)) for one in partings]
    waiting = [rollout for both in rollouts for rollout in both if not rollout.hand.over]
    while waiting:
        answers = AskJob(old, [rollout.question() for rollout in waiting], math.inf).run(host)
        answered = []
        for rollout, action in zip(waiting, answers.actions, strict=True):
            if action:
                rollout.take(action)
                answered.append(rollout)
        waiting = [rollout for rollout in answered if not rollout.hand.over]
    return [
        first.chance - second.chance if first.hand.over and second.hand.over else None
        for first, second in rollouts
    ]


class _Rollout:
    """The rest of a hand, after one action."""

    def __init__(self, parting: Parting, action: str) -> None:
        self.hand: Hand = parting.decision.hand.copy()
        self._seat = self.hand.turn
        self._request = parting.decision.request
        self.take(action)

    def question(self) -> Question:
        """Both rollouts of a parting get the same seeds."""
        seed = (self._request["seed"] + 1 + len(self.hand.played)) % 2**31
        return question(self.hand, seed, self._request["opponent"])

    def take(self, action: str) -> None:
        self.hand.apply(action)
        while len(self.hand.legal) == 1:
            self.hand.apply(self.hand.legal[0])

    @property
    def chance(self) -> float:
        """Of the game, for the player who took the first action, once the hand is over."""
        hand = self.hand
        score = hand.score[self._seat], hand.score[1 - self._seat]
        return winning_chance(score, self._seat != hand.dealer, hand.rules)
