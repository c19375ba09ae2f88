"""Deals that fit a view, weighted by how well a policy explains what the opponent did.

This is a particle filter. Each sample guesses every card that the opponent was dealt or drew. The
hand is then replayed from the deal, and the sample loses weight wherever the policy would have
acted otherwise than they did.
"""

from typing import NamedTuple

import numpy as np

from arena.game.batch import cards
from arena.game.batch.cards import Cards, Floats, Numbers, Rows
from arena.game.batch.hands import DEALER, ELDER, Hands, Stage
from arena.game.batch.playing import Policy, decide
from arena.game.batch.views import Views
from arena.game.engine.cards import BIT, SUITS, bits
from arena.game.engine.view import View, possible_bits, unseen_bits
from arena.game.search import history
from arena.game.search.sampling import uniform_deals

_GUESSES_PER_DEAL = 8
_FEWEST_GUESSES = 400
_MOST_GUESSES = 100_000  # to bound the memory
_SHUFFLES_PER_GUESS = 8  # where the opponent is known to lack some cards


class Tolerance(NamedTuple):
    """The share of its weight that a sample keeps when the policy would have acted otherwise."""

    answer: float  # in proposing or accepting
    discard: float  # for each card by which the size differs
    king: float
    card: float


LENIENT = Tolerance(answer=1 / 32, discard=1 / 16, king=1 / 256, card=1 / 32)
EXACT = Tolerance(answer=0, discard=0, king=0, card=0)  # for an opponent who is that policy


def weighted_deals(
    view: View, size: int, policy: Policy, rng: np.random.Generator
) -> tuple[Hands, Numbers]:
    """Distinct samples, and how many of `size` deals each one stands for."""
    if history.exchange_steps(view):
        guesses = min(max(_GUESSES_PER_DEAL * size, _FEWEST_GUESSES), _MOST_GUESSES)
        hands, weights = replay(view, guesses, policy, LENIENT, rng)
        if len(hands):
            copies = _resample(weights, size, rng)
            drawn = np.flatnonzero(copies)
            return hands.take(drawn), copies[drawn]
    # The opponent has not acted yet, or so strangely that no guess leads to their cards.
    return uniform_deals(view, size, rng), np.ones(size, np.intp)


def replay(
    view: View, guesses: int, policy: Policy, tolerance: Tolerance, rng: np.random.Generator
) -> tuple[Hands, Floats]:
    """The samples, out of `guesses`, that can have led to the view; and their weights."""
    dealt = _deal(view, _guess_decks(view, guesses, rng), rng)
    samples = _Samples(view, dealt, policy, tolerance, rng)
    for stage, said in history.exchange_steps(view):
        if stage in (Stage.PROPOSE, Stage.RESPOND):
            samples.answer(stage, said)
        else:
            samples.discard(stage, said)
    samples.drop_misfits()
    if view.phase == "play":
        samples.king()
        for who, card in view.played:
            samples.play(who, card)
    return samples.hands, samples.weights


def _resample(weights: Floats, size: int, rng: np.random.Generator) -> Numbers:
    """How often each sample is drawn by systematic resampling."""
    totals = weights.cumsum()
    offset = int(cards.random_words(1, rng)[0]) / 2**32
    return np.diff(np.floor(totals / totals[-1] * size + offset).astype(np.intp), prepend=0)


def _guess_decks(view: View, guesses: int, rng: np.random.Generator) -> Cards:
    """Up to `guesses` decks, as columns, in which I get my real cards and the opponent a guess."""
    opponent = history.opponents_role(view)
    draws = [(ELDER, 5), (DEALER, 5)]  # who got how many cards, in the order of the deck
    for mine, theirs in view.exchanges:
        draws += sorted([(1 - opponent, mine), (opponent, theirs)])
    if view.phase == "discard" and view.dealer:
        draws.append((ELDER, view.offered or 0))
    is_theirs = np.array([role == opponent for role, size in draws for _ in range(size)])

    shown = history.shown_by_opponent(view)
    lacking = unseen_bits(view) & ~possible_bits(view)
    to_guess = is_theirs.sum() - shown.bit_count()
    shuffles = min(_SHUFFLES_PER_GUESS * guesses, _MOST_GUESSES) if lacking else guesses
    order = cards.shuffle(np.full(shuffles, unseen_bits(view) & ~shown, np.uint32), rng)
    received = order[:to_guess]
    if shown:
        received = cards.shuffle(cards.union(received) | shown, rng)
    # They kept all of their last draw, so many guesses fail before a policy has to be asked.
    last_draw = [size for role, size in draws if role == opponent and size][-1]
    fitting = np.flatnonzero(cards.union(received[-last_draw:]) & lacking == 0)[:guesses]

    drawn = np.zeros((len(is_theirs), len(fitting)), np.uint32)
    drawn[is_theirs] = received[:, fitting]
    drawn[~is_theirs] = [[BIT[card]] for card in _my_cards(view)]
    turned = np.full((1, len(fitting)), BIT[view.turned], np.uint32)
    return np.concatenate([drawn[:10], turned, drawn[10:], order[to_guess:, fitting]])


def _deal(view: View, decks: Cards, rng: np.random.Generator) -> Hands:
    """A hand from each deck, in which I have seat 0."""
    hands = Hands.undealt(view.rules, decks.shape[1])
    score = np.array(history.score_at_deal(view))[:, None]
    hands.deal(np.arange(len(hands)), decks, np.array(not view.dealer), score)
    hands.seed = cards.random_words(len(hands), rng)
    return hands


def _my_cards(view: View) -> list[str]:
    """All that I was dealt or drew, with those that I threw first."""
    return [*view.discarded, *history.my_final_cards(view)]


class _Samples:
    """Weighted hands that replay a view's steps together. Each method takes one step in all."""

    def __init__(
        self,
        view: View,
        hands: Hands,
        policy: Policy,
        tolerance: Tolerance,
        rng: np.random.Generator,
    ) -> None:
        self.hands = hands
        self.weights = np.ones(len(hands))
        self._view = view
        self._policy = policy
        self._tolerance = tolerance
        self._rng = rng
        self._opponent = history.opponents_role(view)
        self._trump = np.array([8 * SUITS.index(view.trump)], np.uint32)
        self._shown = self._rotated(history.shown_by_opponent(view))
        self._thrown = 0  # how many cards I have thrown

    def answer(self, stage: Stage, said: int) -> None:
        """The elder proposes or stands, or the dealer accepts or refuses."""
        if (ELDER if stage is Stage.PROPOSE else DEALER) == self._opponent:
            self._weigh(np.where(self._decide(stage) == said, 1, self._tolerance.answer))
        self._apply(stage, np.uint32(said))

    def discard(self, stage: Stage, size: int) -> None:
        """Where the policy throws a wrong number of cards, the opponent throws their worst."""
        if (ELDER if stage is Stage.ELDER_DISCARDS else DEALER) != self._opponent:
            # The view does not tell which of my discards went in which round, nor does it matter.
            mine = _my_cards(self._view)[self._thrown :]
            self._apply(stage, self._rotated(bits(mine[:size])))
            self._thrown += size
            return
        thrown = self._decide(stage)
        distance = abs(cards.count(thrown) - size)
        wrong = np.flatnonzero(distance)
        held = self.hands.cards[self._opponent][wrong]
        thrown[wrong] = cards.worst(held, np.full(len(wrong), size), self._trump)
        self._apply(stage, thrown)
        self._weigh(self._tolerance.discard**distance * self._kept_shown_cards())

    def drop_misfits(self) -> None:
        """Drop the samples in which the opponent is left with cards that they cannot have."""
        allowed = self._shown | self._rotated(possible_bits(self._view))
        self._weigh(self._kept_shown_cards() & (self.hands.cards[self._opponent] & ~allowed == 0))

    def king(self) -> None:
        rows = self.hands.waiting_for(Stage.KING)
        declared = self._view.king is not None
        theirs = rows[self.hands.turn[rows] == self._opponent]
        differs = self._policy.declare_king(Views(self.hands, theirs)) != declared
        factors = np.ones(len(self.hands))
        factors[theirs[differs]] = self._tolerance.king
        self.hands.apply(Stage.KING, rows, np.full(len(rows), declared, np.uint32))
        self._weigh(factors)

    def play(self, who: str, name: str) -> None:
        stage = Stage.ANSWER if self.hands.lead.any() else Stage.LEAD
        card = self._rotated(BIT[name])
        if who == "opponent":
            self._weigh(np.where(self._decide(stage) == card, 1, self._tolerance.card))
        self._apply(stage, card)

    @property
    def _rows(self) -> Rows:
        return np.arange(len(self.hands))

    def _kept_shown_cards(self) -> Numbers:
        return self.hands.discarded[self._opponent] & self._shown == 0

    def _rotated(self, engine_bits: int) -> Cards:
        """A set of the engine's cards as `batch` has it, with the trumps first."""
        return cards.rotate(np.array([engine_bits], np.uint32), self._trump)

    def _decide(self, stage: Stage) -> Cards:
        return decide(self._policy, self.hands, stage, self._rows)

    def _apply(self, stage: Stage, actions: Cards | np.uint32) -> None:
        self.hands.apply(stage, self._rows, np.broadcast_to(actions, len(self.hands)))

    def _weigh(self, factors: Numbers) -> None:
        """Multiply the weights by the factors, and drop most light samples, which saves work.

        One that is below the mean survives by lot, and then has the mean weight, which is fair.
        """
        weights = self.weights * factors
        mean = weights.sum() / max(len(weights), 1)
        lots = cards.random_words(len(weights), self._rng) / 2**32
        survivors = np.flatnonzero(weights > mean * lots)
        self.hands = self.hands.take(survivors)
        self.weights = np.maximum(weights[survivors], mean)
