"""bots/tunable.py again as a policy on arrays, which plays whole games far faster."""

from collections.abc import Mapping, Sequence

import numpy as np

from arena.game.batch import cards
from arena.game.batch.cards import ALL, TRUMPS, Cards, Flags, Floats
from arena.game.batch.hands import ELDER, Hands, Stage
from arena.game.batch.playing import Policy, decide
from arena.game.batch.views import Views
from arena.game.engine.rules import Rules

_FACE_VALUES = np.array(
    [sum(((r + 1) / 8) ** 2 for r in range(8) if byte >> r & 1) for byte in range(256)]
)


class TunablePolicy(Policy):
    """Plays several settings at once. A hand's `seed` says which."""

    def __init__(self, settings: Sequence[Mapping[str, float]]) -> None:
        self._options = {key: np.array([each[key] for each in settings]) for key in settings[0]}

    def propose(self, views: Views) -> Flags:
        return self._strength(views) < self._option("stand", views)

    def accept(self, views: Views) -> Flags:
        return self._strength(views) < self._option("refuse", views)

    def discard(self, views: Views) -> Cards:
        ranks = ((1 << self._option("keep", views).astype(np.uint32) - 7) - 1).astype(np.uint32)
        weak = cards.count(cards.of_ranks(views.hand & ~TRUMPS, ranks))
        return cards.worst(views.hand, np.clip(weak, *views.discard_sizes), views.trump)

    def lead(self, views: Views) -> Cards:
        trumps = views.hand & TRUMPS
        enough = np.minimum(self._option("draw", views), cards.count(views.hand))
        draws = cards.count(trumps) >= enough
        listed = cards.rotate(cards.split(cards.unrotate(views.hand, views.trump)), views.trump)
        ranks = (cards.number(listed) & 7) + 7
        lengths = cards.count(views.hand & cards.suit_of(listed))
        worth = np.where(draws, ranks, ranks / 4 + self._option("length", views) * lengths)
        worth[listed & np.where(draws, TRUMPS, ~TRUMPS) == 0] = -np.inf
        return np.asarray(listed[worth.argmax(axis=0), np.arange(len(views))])

    def answer(self, views: Views) -> Cards:
        return cards.first_listed(cards.of_lowest_rank(views.playable), views.trump)

    def _strength(self, views: Views) -> Floats:
        faces = sum(_FACE_VALUES[views.hand >> shift & 255] for shift in (0, 8, 16, 24))
        trumps = cards.count(views.hand & TRUMPS)
        return np.asarray(
            self._option("faces", views) * faces + self._option("trump", views) * trumps
        )

    def _option(self, key: str, views: Views) -> Floats:
        return self._options[key][views.seed]


def pair_scores(
    settings: Sequence[Mapping[str, float]], opponent: Policy, pairs: int, seed: Sequence[int]
) -> Floats:
    """[setting, pair]: the share of a mirrored pair that it wins. All have the same deals."""
    setting, pair, seat = np.indices((len(settings), pairs, 2), np.int32).reshape(3, -1)
    policy = TunablePolicy(settings)
    rng = np.random.default_rng(seed)
    won = np.zeros(len(seat))
    games = np.arange(len(seat))  # those that go on
    score = np.zeros((2, len(seat)), np.int8)  # by role
    dealer = 0
    while len(games):
        decks = cards.shuffle(np.full(pairs, ALL), rng)
        hands = Hands.undealt(Rules(), len(games))
        hands.deal(np.arange(len(games)), decks[:, pair[games]], np.array(dealer), score)
        hands.seed[:] = setting[games]
        role = seat[games] == dealer
        _play_hand(hands, role, policy, opponent)
        over = hands.decided()
        won[games[over]] = ((hands.score[ELDER] >= hands.rules.target) != role)[over]
        games = games[~over]
        score = hands.score[::-1, ~over]
        dealer = 1 - dealer
    return np.asarray(won.reshape(len(settings), pairs, 2).mean(axis=2))


def _play_hand(hands: Hands, role: Flags, policy: Policy, opponent: Policy) -> None:
    """`policy` has `role` in each hand."""
    for last in Stage.DEALER_DISCARDS, Stage.ANSWER:
        while (hands.stage <= last).any():
            for stage in map(Stage, range(last + 1)):
                for player, own in (policy, True), (opponent, False):
                    rows = np.flatnonzero((hands.stage == stage) & ((hands.turn == role) == own))
                    if len(rows):
                        hands.apply(stage, rows, decide(player, hands, stage, rows))
