"""`builtin:expert` on arrays: the rows of `expert.features` and the choices of `expert.judge`.

A test holds it to the bot, action for action.
"""

from functools import lru_cache

import numpy as np

from arena.game.batch import cards, discards
from arena.game.batch.cards import Cards, Flags, Floats, Numbers, Rows
from arena.game.batch.playing import Policy, chance_table
from arena.game.batch.views import NO_ROUND, Views
from arena.game.engine.rules import Rules
from arena.game.engine.view import WHO, View
from arena.game.expert import features, judge

_MULTIPLIERS = np.random.PCG64(0).random_raw(features.COLUMNS) | np.uint64(1)


class ExpertPolicy(Policy):
    def propose(self, views: Views) -> Flags:
        return _says_yes(views, "stand", "propose")

    def accept(self, views: Views) -> Flags:
        return _says_yes(views, "refuse", "accept")

    def discard(self, views: Views) -> Cards:
        places = cards.split(cards.unrotate(views.hand, views.trump))
        candidates = _sensible_discards(views, places)
        view, option = _contested(candidates)
        thrown = discards.cards_of(discards.SUBSETS[option], places[:, view])
        table = _table(views, view, thrown, np.uint32(64) << np.bitwise_count(thrown))
        best = _best(views, candidates, _scores(table, playing=False))
        return cards.rotate(discards.cards_of(discards.SUBSETS[best], places), views.trump)

    def declare_king(self, views: Views) -> Flags:
        situations = np.array([*views.score, views.dealer, views.vulnerable]).T.tolist()
        return np.array([_declares(views.rules, *situation) for situation in situations], np.bool_)

    def lead(self, views: Views) -> Cards:
        legal = cards.split(cards.unrotate(views.playable, views.trump)).T
        view, option = _contested(legal != 0)
        if not len(view):
            return views.playable
        mine, theirs = np.array(views.tricks, np.int64)
        table = _table(views, view, legal[view, option], (1 << mine | 32 << theirs)[view])
        shown = [views.played_by_me, views.lead, views.played ^ views.played_by_me, views.possible]
        columns = slice(features.GONE, features.POSSIBLE + 1)
        table[:, columns] |= cards.unrotate(np.array(shown), views.trump).T[view]
        best = _best(views, legal != 0, _scores(table, playing=True))
        return cards.rotate(legal[np.arange(len(views)), best], views.trump)

    answer = lead


def _says_yes(views: Views, no: str, yes: str) -> Flags:
    candidates = np.ones((len(views), 2), np.bool_)
    view, option = _contested(candidates)
    words = np.array([1 << features.WORDS.index(word) for word in (no, yes)])
    table = _table(views, view, np.zeros(len(view), np.uint32), words[option])
    return _best(views, candidates, _scores(table, playing=False)) == 1


@lru_cache(maxsize=1 << 12)
def _declares(rules: Rules, mine: int, theirs: int, dealer: int, vulnerable: int) -> bool:
    fields = {"score": (mine, theirs), "dealer": dealer, "vulnerable": WHO[vulnerable]}
    return judge.king_matters(View(fields, rules))


def _sensible_discards(views: Views, places: Cards) -> Flags:
    """[view, subset]: plain cards from the bottom of their suits, if any such discard is legal."""
    suits = cards.number(places) & 24
    # As in a subset, each of the five places has a bit.
    bit = np.uint8(1) << np.arange(5, dtype=np.uint8)[:, None]
    trumps = cards.union(bit * (suits == views.trump))[:, None]
    above_another = cards.union(bit[1:] * (suits[1:] == suits[:-1]))[:, None]
    subsets = discards.SUBSETS
    legal = discards.allowed(views)
    next_below = (subsets & above_another) >> 1  # in the same suit, and so they must go too
    sensible = legal & (subsets & trumps == 0) & (next_below & ~subsets == 0)
    return sensible | (legal & ~sensible.any(axis=1, keepdims=True))


def _contested(candidates: Flags) -> tuple[Rows, Rows]:
    """The view and the option of each candidate that has a rival, and so must be scored."""
    view, option = np.nonzero(candidates & (candidates.sum(axis=1, keepdims=True) > 1))
    return view, option


def _best(views: Views, candidates: Flags, scores: Floats) -> Rows:
    """Each view's first best option, from the scores of the contested ones."""
    chances = chance_table(views.rules)
    mine, theirs = np.minimum(views.score, views.rules.target)
    deals_next = (~views.dealer).astype(np.intp)
    high = chances[mine + 1, theirs, deals_next]
    low = chances[mine, theirs + 1, deals_next]
    view, option = _contested(candidates)
    values = np.where(candidates, 0, -np.inf)
    values[view, option] = ((high + low) / 2)[view] + ((high - low) / 2)[view] * scores
    return values.argmax(axis=1)


def _scores(table: Numbers, playing: bool) -> Floats:
    """The network's scores. Rollouts repeat many rows, which are found by a 64-bit hash."""
    hashes = table.astype(np.uint64) @ _MULTIPLIERS
    _, distinct, copies = np.unique(hashes, return_index=True, return_inverse=True)
    return judge.scores(table[distinct], playing)[copies]


def _table(views: Views, view: Rows, moved: Cards, flags: Numbers) -> Numbers:
    """The `features` rows of these candidates, less the sets that only the play has.

    `view` is each one's place in `views`, and `moved` is in `engine`'s bits.
    """
    table = np.zeros((len(view), features.COLUMNS), np.uint32)
    table[:, features.KEPT] = cards.unrotate(views.hand, views.trump)[view] ^ moved
    table[:, features.MOVED] = moved
    table[:, features.GONE] = cards.unrotate(views.discarded | views.turned, views.trump)[view]
    exchanges = views.exchanges.astype(np.int64)
    table[:, features.STANDING] = _standing(views, (exchanges[:, 0] != NO_ROUND).sum(axis=0))[view]
    table[:, features.HISTORY] = _history(views, np.maximum(exchanges, 0))[view]
    table[:, features.ACTION] = flags
    table[:, features.TRUMP] = views.trump[view] // 8
    return table


def _standing(views: Views, rounds: Numbers) -> Numbers:
    mine, theirs = np.clip(views.rules.target - np.array(views.score, np.int64), 1, 6) - 1
    vulnerable, king, ended_by = np.array([views.vulnerable, views.king, views.ended_by], np.int64)
    return (
        features.rule_flags(views.rules)
        | 1 << mine
        | 1 << (6 + theirs)
        | 1 << (20 + views.dealer)
        | vulnerable << 22
        | king << 24
        | ended_by << 26
        | 1 << (28 + rounds)
    )


def _history(views: Views, exchanges: Numbers) -> Numbers:
    counts = *exchanges[1], *exchanges[0], views.offered.astype(np.int64)
    flags = sum(((1 << count) - 1) << (5 * place) for place, count in enumerate(counts))
    stock = views.stock.astype(np.int64)
    scarce = np.where(stock < 5, 6 - stock, stock < 10)
    return flags | ((1 << scarce) - 1) << 25
