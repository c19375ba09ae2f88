"""Rollouts in which the old bot itself plays on, for both sides.

A stand-in on arrays would be much faster. But it lacks the bot's habits, and those can decide
whether a change is good: what a proposal is worth depends on whether the bot proposes again.
"""

import math
from collections.abc import Iterator, Sequence
from random import Random
from statistics import fmean

from arena.game.engine.cards import bits, names
from arena.game.engine.chances import winning_chance
from arena.game.engine.hand import Hand
from arena.game.match.table import Question, question
from arena.players.entry import Entry
from arena.players.hosting.host import Host
from arena.tools.pricing import Parting
from arena.tournament.workers.asking import AskJob

_SHUFFLES = 4  # for a decision of the exchange. More would cost more than further games


class _Rollout:
    """The rest of a hand, after one action."""

    def __init__(self, hand: Hand, action: str, seed: int, opponent: str) -> None:
        self.hand = hand.copy()
        self._seat = hand.turn
        self._seed = seed
        self._opponent = opponent
        self.take(action)

    def question(self) -> Question:
        self._seed = (self._seed + 1) % 2**31
        return question(self.hand, self._seed, self._opponent)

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


def gains_with(old: Entry, partings: Sequence[Parting], host: Host) -> list[float | None]:
    """For each, the chance of the game after its action, less that after the other.

    It is None if the bot's faults left no two rollouts to compare.
    """
    by_parting = [list(_rollouts(parting)) for parting in partings]
    _play_out([rollout for pairs in by_parting for pair in pairs for rollout in pair], old, host)
    found = []
    for pairs in by_parting:
        finished = [(one, other) for one, other in pairs if one.hand.over and other.hand.over]
        gains = [one.chance - other.chance for one, other in finished]
        found.append(fmean(gains) if gains else None)
    return found


def _rollouts(parting: Parting) -> Iterator[tuple[_Rollout, _Rollout]]:
    """Two on the same cards and seeds, one for each action."""
    request = parting.decision.request
    rng = Random(request["seed"])
    for _ in range(_SHUFFLES if parting.in_exchange else 1):
        hand = _shuffled(parting.decision.hand, rng)
        seed = rng.getrandbits(31)
        yield (
            _Rollout(hand, parting.action, seed, request["opponent"]),
            _Rollout(hand, parting.other, seed, request["opponent"]),
        )


def _shuffled(hand: Hand, rng: Random) -> Hand:
    """Shuffle the stock and, if the dealer has not been asked anything, the dealer's cards."""
    shuffled = hand.copy()
    unseen = list(hand.stock)
    dealer_is_unasked = hand.phase == "propose" and not hand.exchanges
    if dealer_is_unasked:
        unseen += names(hand.held[hand.dealer])
    rng.shuffle(unseen)
    shuffled.stock = tuple(unseen[: len(hand.stock)])
    if dealer_is_unasked:
        elders = hand.held[1 - hand.dealer]
        dealers = bits(unseen[len(hand.stock) :])
        shuffled.held = (dealers, elders) if hand.dealer == 0 else (elders, dealers)
    return shuffled


def _play_out(rollouts: Sequence[_Rollout], old: Entry, host: Host) -> None:
    """A rollout in which the bot faults stays unfinished."""
    waiting = [rollout for rollout in rollouts if not rollout.hand.over]
    while waiting:
        answers = AskJob(old, [rollout.question() for rollout in waiting], math.inf).run(host)
        answered = []
        for rollout, action in zip(waiting, answers.actions, strict=True):
            if action:
                rollout.take(action)
                answered.append(rollout)
        waiting = [rollout for rollout in answered if not rollout.hand.over]
