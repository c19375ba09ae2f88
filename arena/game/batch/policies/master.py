"""`builtin:master` on arrays. A test holds it to the bot, action for action."""

import numpy as np

from arena.game.batch import cards
from arena.game.batch.cards import KING_OF_TRUMPS, Cards, Flags
from arena.game.batch.playing import Policy
from arena.game.batch.policies.expert import ExpertPolicy
from arena.game.batch.views import NO_ROUND, OPPONENT, Views
from arena.game.master import networks
from arena.game.master.features import FURTHEST, IN_TRICKS, Facts, Kind
from arena.game.master.player import decide


class MasterPolicy(Policy):
    def __init__(self, trained: networks.Networks | None = None) -> None:
        """`trained` are networks to play by in place of the shipped ones."""
        self._trained = trained

    def propose(self, views: Views) -> Flags:
        return self._decide(Kind.EXCHANGE, views) == 1

    accept = propose

    def discard(self, views: Views) -> Cards:
        return self._decide(Kind.DISCARD, views)

    def declare_king(self, views: Views) -> Flags:
        return ExpertPolicy().declare_king(views)

    def lead(self, views: Views) -> Cards:
        return self._play(Kind.LEAD, views)

    def answer(self, views: Views) -> Cards:
        return self._play(Kind.ANSWER, views)

    def _play(self, kind: Kind, views: Views) -> Cards:
        if (cards.count(views.playable) == 1).all():  # as in the last trick
            return views.playable
        return self._decide(kind, views)

    def _decide(self, kind: Kind, views: Views) -> Cards:
        return decide(kind, read(kind, views), views.rules, self._trained)


def read(kind: Kind, views: Views) -> Facts:
    """The facts of many views, as `master.player` reads those of one."""
    i_played = they_played = they_led = np.zeros(len(views), np.uint32)
    if kind in IN_TRICKS and views.played.any():
        i_played = views.played_by_me
        they_played = views.played ^ i_played
        they_led = cards.union(views.played_in_order[::2]) & they_played
        possible = views.possible
    else:
        possible = views.unseen
    king = views.king
    if kind in IN_TRICKS:
        possible &= ~(KING_OF_TRUMPS * (king != OPPONENT))
    i_need, they_need = np.minimum(
        np.maximum(views.rules.target - np.array(views.score), 1), FURTHEST
    )
    my_tricks, their_tricks = views.tricks
    exchanges = views.exchanges
    thrown = np.maximum(exchanges, 0)
    return Facts(
        i_played=i_played,
        lead=views.lead,
        they_led=they_led,
        they_played=they_played,
        possible=possible,
        hand=views.hand,
        playable=views.playable,
        random_word=views.random_word,
        i_need=i_need,
        they_need=they_need,
        dealer=views.dealer.view(np.int8),
        vulnerable=views.vulnerable,
        king=king,
        ended_by=views.ended_by,
        my_tricks=my_tricks,
        their_tricks=their_tricks,
        stock=views.stock,
        offered=views.offered,
        rounds=(exchanges[:, 0] != NO_ROUND).sum(axis=0, dtype=np.int8),
        i_threw=thrown[0, 0],
        they_threw=thrown[0, 1],
        i_threw_before=thrown[1, 0],
        they_threw_before=thrown[1, 1],
    )
