"""The batched engine, held to `engine` at every step of whole games."""

from random import Random

import numpy as np
import pytest

from arena import Game
from arena.game.batch import cards, discards
from arena.game.batch.convert import from_actions, from_hands, to_names
from arena.game.batch.hands import PAIRS, SINGLES, Hands
from arena.game.batch.views import NO_ROUND, Views
from arena.game.engine.cards import BIT, DECK
from tests.game.batch.positions import VARIANTS, some_action

GAMES = 24
WHO = None, "me", "opponent"


def decks_of(hands):
    return np.array([[BIT[card] for card in hand.deck] for hand in hands], np.uint32).T


def assert_same_views(views, expected):
    for name in "hand", "discarded", "unseen", "possible":
        assert to_names(getattr(views, name), views.trump) == [getattr(v, name) for v in expected]
    for name in "ended_by", "vulnerable", "king":
        assert [WHO[who] for who in getattr(views, name)] == [getattr(v, name) for v in expected]
    for name in "score", "tricks":
        assert [*zip(*getattr(views, name), strict=True)] == [getattr(v, name) for v in expected]
    assert views.dealer.tolist() == [view.dealer for view in expected]
    assert views.my_turn.tolist() == [bool(view.legal) for view in expected]
    played = zip(*(to_names(card, views.trump) for card in views.played_in_order), strict=True)
    assert [sum(each, ()) for each in played] == [tuple(c for _, c in v.played) for v in expected]
    for rounds, view in zip(views.exchanges.transpose(2, 0, 1).tolist(), expected, strict=True):
        assert [tuple(r) for r in rounds if r[0] != NO_ROUND] == [*view.exchanges[::-1][:3]]


def assert_same_legal(views, hands):
    playable = to_names(views.playable, views.trump)
    for hand, legal, allowed in zip(hands, playable, discards.allowed(views), strict=True):
        if hand.phase == "play":
            assert legal == hand.legal
        elif hand.phase == "discard":
            held = hand.view().hand
            subsets = discards.SUBSETS[allowed].tolist()
            thrown = [[held[n] for n in range(5) if subset >> n & 1] for subset in subsets]
            assert tuple(" ".join(some) or "none" for some in thrown) == hand.legal


@pytest.mark.parametrize("rules", VARIANTS)
def test_whole_games_go_as_in_the_engine(rules):
    rng = Random(1)
    start = max(rules.target - 4, 0)
    games = [Game(rules, seed=seed, score=(start, start)) for seed in range(GAMES)]
    hands = [game.hands[0] for game in games]
    batch = Hands.undealt(rules, GAMES)
    everyone = np.arange(GAMES)
    batch.deal(everyone, decks_of(hands), np.array([hand.dealer for hand in hands]), start)
    while not batch.decided().all():
        rows = np.flatnonzero(~batch.over())
        acting = [hands[row] for row in rows]
        actions = [some_action(hand, rng) for hand in acting]
        if acting:
            converted = from_hands(acting)
            for name in PAIRS | SINGLES:
                assert (getattr(batch, name)[..., rows] == getattr(converted, name)).all(), name
            assert_same_legal(Views(batch, rows), acting)
        batch.step(rows, from_actions(actions, batch.trump[rows]))
        for row, action in zip(rows, actions, strict=True):
            games[row].apply(action)

        assert batch.over().tolist() == [hand.over for hand in hands]
        seat = rng.randrange(2)
        views = Views(batch, everyone, (batch.dealer == seat).astype(np.int8))
        assert_same_views(views, [hand.view(seat) for hand in hands])
        ended = np.flatnonzero(batch.over() & ~batch.decided())
        hands = [game.hand for game in games]
        if len(ended):
            batch.deal_next(ended, decks_of([hands[row] for row in ended]))
    assert all(game.over for game in games)


def test_a_shuffle_puts_each_card_of_a_set_anywhere_as_often():
    some = np.uint32(sum(BIT[card] for card in DECK[1::3]))
    order = cards.shuffle(np.full(22_000, some), np.random.default_rng(1))
    assert len(order) == 11 and (cards.union(order) == some).all()
    counts = np.array([np.unique(place, return_counts=True)[1] for place in order])
    assert abs(counts - 2000).max() < 170  # four standard deviations
