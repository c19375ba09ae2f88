"""The price of taking one action and not another, found by playing on from the true deal.

Summed over a bot's own decisions, such gains are the difference in win rate between that bot and
the one that gave the other actions and played on. docs/improving.md says what that assumes.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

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
from arena.game.engine.actions import discard_size
from arena.game.engine.cards import Card
from arena.game.match.habits import KINDS, kind_of
from arena.game.match.records import Decision, Record
from arena.report import story
from arena.report.replay import Teller

_CANDIDATES = "hoyle", "greedy", "quick", "random", "expert"  # the slow one last, to lose a tie
_MAX_DECISIONS = 3000  # that a stand-in is chosen by
_SHUFFLES = 12  # how often a decision of the exchange is played on, with the unseen cards shuffled
_SWING = 0.25  # about what the winning of one hand is worth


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


class Change(NamedTuple):
    """A way in which one action differs from another."""

    kind: str  # of decision
    how: str  # such as "stands" or "leads a trump"


class Disagreement(NamedTuple):
    """A decision of a stored game at which another bot would have acted otherwise."""

    record: Record
    decision: Decision
    action: str
    other: str

    @property
    def in_exchange(self) -> bool:
        return self.decision.hand.phase not in ("king", "play")

    @property
    def position(self) -> str:
        return Teller(colour=False)("; ".join(story.position(self.decision.hand)))

    @property
    def change(self) -> Change:
        """How the action differs from the other."""
        hand = self.decision.hand
        kind = kind_of(hand)
        if kind == "discard":
            return Change(kind, f"throws {_other_discard(self.action, self.other)}")
        if kind in ("lead", "answer"):
            verb = "leads" if kind == "lead" else "answers with"
            card = _other_card(Card(self.action), Card(self.other), hand.turned[1])
            return Change(kind, f"{verb} {card}")
        return Change(kind, f"{self.action}s")


def _other_card(card: Card, other: Card, trump: str) -> str:
    if (card.suit == trump) != (other.suit == trump):
        return "a trump" if card.suit == trump else "a plain card"
    if card.rank == other.rank:
        return "another suit"
    return "a higher card" if card.rank > other.rank else "a lower card"


def _other_discard(discard: str, other: str) -> str:
    more = discard_size(discard) - discard_size(other)
    if not more:
        return "other cards"
    return "more cards" if more > 0 else "fewer cards"


def gains(disagreements: Sequence[Disagreement], mine: StandIn, theirs: StandIn) -> list[float]:
    """For each, the chance of the game after its action, less that after the other."""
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


class Effect(NamedTuple):
    """A difference of win rates, and its 95% margin."""

    mean: float
    margin: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.mean - self.margin, self.mean + self.margin

    @property
    def stands_out(self) -> bool:
        return abs(self.mean) > self.margin

    def __str__(self) -> str:
        """In points."""
        return f"{100 * self.mean:+.2f} ± {100 * self.margin:.2f}"


class Totals:
    """Gains or losses in some games, added up by `Change`.

    The games of a pair share their cards, and so count as one sample.
    """

    def __init__(self) -> None:
        self.entries = Counter[Change]()  # how many amounts each change has
        self._games = Counter[Hashable]()  # by pair
        self._sums: dict[Change, dict[Hashable, float]] = defaultdict(lambda: defaultdict(float))

    @property
    def games(self) -> int:
        return self._games.total()

    def add_game(self, record: Record) -> None:
        self._games[_pair_of(record)] += 1

    def add(self, record: Record, change: Change, amount: float) -> None:
        self.entries[change] += 1
        self._sums[change][_pair_of(record)] += amount

    def effect(self, *changes: Change) -> Effect:
        """The mean for a game, of these changes together."""
        sums = [self._sums[change] for change in changes if change in self._sums]
        if not sums:
            return Effect(0.0, 0.0)
        by_pair = np.array([sum(one.get(pair, 0) for one in sums) for pair in self._games])
        mean = float(by_pair.sum() / self.games)
        errors = by_pair - mean * np.array(list(self._games.values()))
        # The swing is a floor, or a few decisions that changed nothing would seem certain.
        standard_error = math.sqrt(errors @ errors + _SWING**2) / self.games
        return Effect(mean, _margin(standard_error, pairs=len(by_pair)))

    def total(self) -> Effect:
        return self.effect(*self._sums)


def _margin(standard_error: float, pairs: int) -> float:
    """A few pairs tell little about their own spread, and one tells nothing."""
    if pairs < 2:
        return 1.0
    freedom = pairs - 1
    students_t = 1.96 + 2.37 / freedom + 3 / freedom**2 + 5 / freedom**4  # within 3%
    return min(students_t * math.sqrt(pairs / freedom) * standard_error, 1.0)


def _pair_of(record: Record) -> Hashable:
    return record.pairing, record.played.number // 2
