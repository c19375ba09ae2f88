"""A worker's job in a diff: finding disagreements, and pricing them with the old bot itself.

A stand-in on arrays would be much faster. But it lacks the bot's habits, and those can decide
whether a change is good: what a proposal is worth depends on whether the bot proposes again.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from statistics import fmean

from arena.errors import ArenaError
from arena.game.engine.cards import bits, names
from arena.game.engine.chances import winning_chance
from arena.game.engine.hand import Hand
from arena.game.match.records import Decision, Record, kind_of
from arena.game.match.table import Question, question
from arena.players.entry import Entry
from arena.players.hosting.host import Host
from arena.text import one_line
from arena.tools.disagreements import Disagreement
from arena.tournament.workers.jobs import Job
from arena.tournament.workers.position_jobs import AskJob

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
        """The chance that whoever took the first action wins the game, once the hand is over."""
        hand = self.hand
        score = hand.score[self._seat], hand.score[1 - self._seat]
        return winning_chance(score, self._seat != hand.dealer, hand.rules)


def gains_with(old: Entry, disagreements: Sequence[Disagreement], host: Host) -> list[float | None]:
    """For each: the chance of winning after its `action`, less that after its `other`.

    It is None if the bot's faults left no two rollouts to compare.
    """
    by_disagreement = [list(_rollouts(disagreement)) for disagreement in disagreements]
    rollouts = [rollout for pairs in by_disagreement for pair in pairs for rollout in pair]
    _play_out(rollouts, old, host)
    found = []
    for pairs in by_disagreement:
        finished = [(one, other) for one, other in pairs if one.hand.over and other.hand.over]
        gains = [one.chance - other.chance for one, other in finished]
        found.append(fmean(gains) if gains else None)
    return found


def _rollouts(disagreement: Disagreement) -> Iterator[tuple[_Rollout, _Rollout]]:
    """Pairs of rollouts on the same cards and seeds, one for each action."""
    request = disagreement.decision.request
    rng = Random(request["seed"])
    for _ in range(_SHUFFLES if disagreement.in_exchange else 1):
        hand = _shuffled(disagreement.decision.hand, rng)
        seed = rng.getrandbits(31)
        yield (
            _Rollout(hand, disagreement.action, seed, request["opponent"]),
            _Rollout(hand, disagreement.other, seed, request["opponent"]),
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
    """Let the old bot finish the rollouts. One in which it faults stays unfinished."""
    waiting = [rollout for rollout in rollouts if not rollout.hand.over]
    while waiting:
        answers = AskJob(old, [rollout.question() for rollout in waiting], math.inf).run(host)
        answered = []
        for rollout, action in zip(waiting, answers.actions, strict=True):
            if action:
                rollout.take(action)
                answered.append(rollout)
        waiting = [rollout for rollout in answered if not rollout.hand.over]


@dataclass
class Compared:
    """What came of a `CompareJob`."""

    positions: Counter[str] = field(default_factory=Counter)  # that both answered, by kind
    gains: list[tuple[Disagreement, float]] = field(default_factory=list)  # NEW's
    unanswered: int = 0  # positions, because of a fault
    unpriced: int = 0  # disagreements, because of a fault. Their gain is given as 0


@dataclass
class CompareJob(Job[Compared]):
    """Put NEW's positions in some games to OLD, and price those in which they disagree."""

    records: Sequence[Record]  # whole pairs, in order
    old: Entry

    def run(self, host: Host) -> Compared:
        found = Compared()
        asked = self._to_ask(found)
        questions = [decision.question for _, decision in asked]
        answers = AskJob(self.old, questions, seconds=math.inf).run(host)
        if not answers.starts:
            raise ArenaError(f"{self.old.name} does not start: {one_line(answers.fault)}")
        disagreements = []
        for (record, decision), answer in zip(asked, answers.actions, strict=True):
            if answer is None:
                found.unanswered += 1
                continue
            found.positions[kind_of(decision.hand)] += 1
            if answer != decision.action:
                disagreements.append(Disagreement(record, decision, str(decision.action), answer))
        gains = gains_with(self.old, disagreements, host)
        found.unpriced = gains.count(None)
        found.gains = list(zip(disagreements, [gain or 0.0 for gain in gains], strict=True))
        return found

    @property
    def title(self) -> str:
        return f"the comparing of game {self.records[0].id}"

    @property
    def entries(self) -> Collection[Entry]:
        return [self.old]

    def _to_ask(self, found: Compared) -> list[tuple[Record, Decision]]:
        """NEW's decisions that must be put to OLD. The others are counted in `found`.

        If both games of a pair went alike, each bot has answered all the positions of either.
        """
        asked = []
        for pair in zip(self.records[::2], self.records[1::2], strict=True):
            first, second = (record.played for record in pair)
            if first.packed == second.packed and not (first.forfeit or second.forfeit):
                found.positions.update(kind_of(decision.hand) for decision in pair[0].decisions())
                continue
            for record in pair:
                for decision in record.decisions():
                    if decision.action is None:
                        found.unanswered += 1
                    elif decision.player.name != self.old.name:
                        asked.append((record, decision))
        return asked
