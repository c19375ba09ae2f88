"""Stand-ins: policies on arrays that play on in a rollout, in place of a bot's process."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.game.batch.cards import Cards, Flags
from arena.game.batch.convert import from_actions, from_hands
from arena.game.batch.playing import Policy, choose
from arena.game.batch.policies import POLICIES
from arena.game.batch.views import Views
from arena.game.match.kinds import KINDS, kind_of
from arena.game.match.records import Decision

_CANDIDATES = "hoyle", "greedy", "quick", "random", "expert"  # the slow one last, to lose a tie
_MAX_DECISIONS = 3000  # that a stand-in is chosen by


@dataclass(frozen=True)
class StandIn:
    """The name of a policy for each kind of decision."""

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
