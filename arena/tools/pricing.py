"""Pricing disagreements by rollouts from the true deal, with policies that stand in for bots."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.game.batch import cards
from arena.game.batch.cards import Cards, Flags, Floats
from arena.game.batch.convert import from_actions, from_hands
from arena.game.batch.hands import DEALER, STOCK, Hands, Stage
from arena.game.batch.piles import Piles
from arena.game.batch.playing import Policy, choose, compare
from arena.game.batch.policies import POLICIES
from arena.game.batch.views import Views
from arena.game.match.records import KINDS, Decision, kind_of
from arena.tools.disagreements import Disagreement

_CANDIDATES = "hoyle", "greedy", "quick", "random", "expert"  # the slow one last, to lose a tie
_MAX_DECISIONS = 3000  # from which a stand-in is chosen
_SHUFFLES = 12  # how often a decision of the exchange is played on, with the unseen cards shuffled


@dataclass(frozen=True)
class StandIn:
    """A fast imitation of a bot: the name of a policy for each kind of decision."""

    policies: Mapping[str, str]
    agreement: float = 1.0  # the share of the real decisions that it makes alike

    def by_kind(self) -> dict[str, Policy]:
        return {kind: POLICIES[name] for kind, name in self.policies.items()}


EXPERT = StandIn(dict.fromkeys(KINDS, "expert"))


def stand_in_for(decisions: Sequence[Decision]) -> StandIn:
    """For each kind of decision, the policy that makes most of these alike."""
    made = [decision for decision in decisions if decision.action][:_MAX_DECISIONS]
    if not made:
        return EXPERT
    hands = from_hands([decision.hand for decision in made])
    actions = from_actions([str(decision.action) for decision in made], hands.trump)
    kinds = np.array([KINDS.index(kind_of(decision.hand)) for decision in made])
    rows = np.arange(len(made))
    alike = [choose(POLICIES[name], hands, rows) == actions for name in _CANDIDATES]
    counts = np.array([np.bincount(kinds[same], minlength=len(KINDS)) for same in alike])
    best = [_CANDIDATES[index] for index in counts.argmax(axis=0)]
    return StandIn(dict(zip(KINDS, best, strict=True)), float(counts.max(axis=0).sum() / len(made)))


class TwoPlayers(Policy):
    """The elder and the dealer, each with a policy for each kind of decision."""

    def __init__(self, elder: Mapping[str, Policy], dealer: Mapping[str, Policy]) -> None:
        self._elder = elder
        self._dealer = dealer

    def propose(self, views: Views) -> Flags:
        return self._decide("stand or propose", views, lambda policy: policy.propose(views))

    def accept(self, views: Views) -> Flags:
        return self._decide("refuse or accept", views, lambda policy: policy.accept(views))

    def discard(self, views: Views) -> Cards:
        return self._decide("discard", views, lambda policy: policy.discard(views))

    def declare_king(self, views: Views) -> Flags:
        return self._decide("king", views, lambda policy: policy.declare_king(views))

    def lead(self, views: Views) -> Cards:
        return self._decide("lead", views, lambda policy: policy.lead(views))

    def answer(self, views: Views) -> Cards:
        return self._decide("answer", views, lambda policy: policy.answer(views))

    def _decide(
        self, kind: str, views: Views, ask: Callable[[Policy], NDArray[Any]]
    ) -> NDArray[Any]:
        elder = self._elder[kind]
        dealer = self._dealer[kind]
        if elder is dealer or not views.dealer.any():
            return ask(elder)
        if views.dealer.all():
            return ask(dealer)
        return np.where(views.dealer, ask(dealer), ask(elder))


def gains(disagreements: Sequence[Disagreement], mine: StandIn, theirs: StandIn) -> list[float]:
    """For each: the chance of winning after its `action`, less that after its `other`."""
    groups = defaultdict(list)
    for index, disagreement in enumerate(disagreements):
        hand = disagreement.decision.hand
        groups[hand.turn == hand.dealer, disagreement.in_exchange].append(index)
    found = np.zeros(len(disagreements))
    for (as_dealer, in_exchange), indices in groups.items():
        elder, dealer = (theirs, mine) if as_dealer else (mine, theirs)
        players = TwoPlayers(elder.by_kind(), dealer.by_kind())
        group = [disagreements[index] for index in indices]
        found[indices] = _mean_gains(group, players, _SHUFFLES if in_exchange else 1)
    return list(found.tolist())


def _mean_gains(
    disagreements: Sequence[Disagreement], players: TwoPlayers, shuffles: int
) -> Floats:
    hands = from_hands([disagreement.decision.hand for disagreement in disagreements])
    first = from_actions([disagreement.action for disagreement in disagreements], hands.trump)
    second = from_actions([disagreement.other for disagreement in disagreements], hands.trump)
    rows = np.arange(len(disagreements)).repeat(shuffles)
    copies = hands.take(rows)
    rng = np.random.default_rng(len(disagreements))
    copies.seed = cards.random_words(len(copies), rng)
    _shuffle_unseen(copies, rng)
    chances = compare(copies, np.stack([first, second], axis=1)[rows], players)
    return np.asarray((chances[:, 0] - chances[:, 1]).reshape(-1, shuffles).mean(axis=1))


def _shuffle_unseen(hands: Hands, rng: np.random.Generator) -> None:
    """Shuffle the cards on which no decision has depended yet, which changes no expectation.

    They are the stock and, until the dealer has been asked anything, the dealer's hand.
    """
    unasked = (hands.stage == int(Stage.PROPOSE)) & (hands.stock == STOCK)
    dealers = hands.cards[DEALER] * unasked  # no cards, where the dealer has been asked
    unseen = np.concatenate([hands.piles.peek(STOCK), cards.split(dealers)])
    order = (rng.random(unseen.shape) + (unseen == 0)).argsort(axis=0)  # 0, no card, goes last
    shuffled = np.take_along_axis(unseen, order, axis=0)
    hands.cards[DEALER] &= ~dealers
    hands.cards[DEALER] |= cards.union(shuffled[STOCK:])
    hands.piles = Piles.of(shuffled[:STOCK], hands.stock, two_ended=True)
