import subprocess
import sys
from collections import Counter
from random import Random
from statistics import fmean

import numpy as np
import pytest

from arena import Card, Hand, IllegalAction, Rules, ask, load_bot, make_view, search, stakes
from arena.game.batch.convert import from_hands
from arena.game.batch.hands import PAIRS, SINGLES
from arena.game.batch.policies import POLICIES
from arena.game.engine.cards import ALL_BITS, BIT, DECK, bits, names
from arena.game.expert.judge import choose
from arena.game.search.sampling import as_hands
from arena.game.search.weighting import EXACT, LENIENT, replay
from tests.game.batch.positions import VARIANTS, play_on, positions


def assert_fits(deal, view):
    assert deal.view() == view
    parts = [*deal.held, *deal.discarded, bits(deal.stock), BIT[deal.turned]]
    assert sum(parts) + bits(card for _, card in deal.played) == ALL_BITS
    theirs = names(deal.held[1])
    assert set(theirs) <= set(view.possible)
    if view.king == "opponent" and "K" + view.trump in view.unseen:
        assert "K" + view.trump in theirs
    if view.phase == "respond":
        assert (deal.picked & deal.held[1]).bit_count() == (view.offered or 0)


@pytest.mark.parametrize("rules", VARIANTS[1:5])
@pytest.mark.parametrize("weighted", [False, True])
def test_deals_fit_all_that_the_view_shows(rules, weighted):
    for hand in positions(rules, 4):
        deals = search.deals(hand.view(), 3, weighted=weighted)
        assert len(deals) == 3
        for deal in deals:
            assert_fits(deal, hand.view())


@pytest.mark.parametrize("rules", VARIANTS[2:5])
def test_a_replay_arrives_at_the_view(rules):
    """Rollouts start from its arrays, and not from the hands that `deals` makes of them."""
    for hand in positions(rules, 5, seed=2):
        view = hand.view()
        samples, _ = replay(view, 50, POLICIES["quick"], LENIENT, np.random.default_rng(1))
        if len(samples):
            expected = from_hands(as_hands(view, samples.take(np.arange(1))))
            for name in PAIRS | SINGLES:
                if name not in ("seed", "exchanges"):
                    assert (getattr(samples, name)[..., :1] == getattr(expected, name)).all(), name


def test_each_possible_card_is_dealt_as_often():
    dealt = ["KH", *DECK[:4], *DECK[8:13], "7S"]
    hand = Hand([*dealt, *(card for card in DECK if card not in dealt)])
    for action in "stand", "KH", "7D":  # they have neither hearts nor trumps
        hand.apply(action)
    view = hand.view()
    held = Counter(card for deal in search.deals(view, 1100) for card in deal.view(1).hand)
    assert held.keys() == set(view.possible) and len(held) == 11
    assert all(340 < times < 460 for times in held.values())


def test_weighting_hears_that_the_opponent_stood_and_declared_no_king():
    view = make_view("8H QH KH 7C TS", turned="8S", lead="JH")

    def trumps(weighted):
        hands = [deal.view(1).hand for deal in search.deals(view, 400, weighted=weighted)]
        return Counter(card for hand in hands for card in hand if card.suit == "S")

    plain, weighted = trumps(False), trumps(True)
    assert weighted.pop("KS", 0) < 10 and plain.pop("KS") > 40
    assert weighted.total() > 1.5 * plain.total()


def test_exact_beliefs_foretell_the_opponents_cards():
    """On average, a belief that is exact gives the true hand's trumps and kings."""
    rng, hoyle, errors = Random(1), load_bot("builtin:hoyle"), []
    while len(errors) < 120:
        hand = Hand(rng.sample(DECK, 32))
        while len(hand.played) < 1:
            hand.apply(ask(hoyle, hand.view()))
        beliefs, _ = replay(hand.view(), 2000, POLICIES["hoyle"], EXACT, np.random.default_rng(1))
        if len(beliefs):
            believed = np.bitwise_count(beliefs.cards[0] & ~beliefs.played & 0x808080FF).mean()
            errors.append(believed - (hand.held[1] & (hand.trumps | 0x80808080)).bit_count())
    assert abs(np.mean(errors)) < 3 * np.std(errors) / len(errors) ** 0.5


@pytest.mark.parametrize("weighted", [False, True])
def test_rollouts_are_the_deals_played_on(weighted):
    for hand in positions(Rules.preset("additive"), 2):
        view = hand.view()
        options = {"seed": "any", "weighted": weighted, "policy": "hoyle"}
        found = search.rollouts(view, 10, **options)
        deals = search.deals(view, 10, **options)
        played = play_on(deals, [view.legal] * 10, POLICIES["hoyle"], two_ended=True)
        assert tuple(found) == view.legal
        assert [each.mean for each in found.values()] == pytest.approx(played.mean(axis=0))


def test_a_sure_vole_has_no_margin():
    view = make_view("KS QS JS AS TS", turned="8S")
    for card, found in search.rollouts(view, 20).items():
        assert isinstance(card, Card)
        assert (found.mean, found.margin) == pytest.approx((stakes(view)[5], 0))


@pytest.mark.slow
@pytest.mark.parametrize("weighted", [False, True])
def test_margins_cover_the_truth(weighted):
    view = make_view("8H QH KH 7C TS", turned="8S", phase="respond")

    def gain(count, seed):
        found = search.rollouts(view, count, seed=seed, weighted=weighted)
        return found["accept"] - found["refuse"]

    truth = gain(20_000, "truth").mean
    gains = [gain(100, seed) for seed in range(100)]
    assert 0.88 <= fmean(abs(each.mean - truth) <= each.margin for each in gains) < 1


def test_the_same_view_gives_the_same_answer_unless_a_seed_is_given():
    def found(view_seed, **more):
        return search.rollouts(make_view("8H QH KH 7C TS", "8S", seed=view_seed), 50, **more)

    assert found(1) == found(1) != found(2)
    assert found(1, seed=np.int64(3)) == found(2, seed=3)


def test_action_values_are_the_experts():
    for hand in positions(Rules(), 4):
        values = search.action_values(view := hand.view())
        assert tuple(values) == view.legal and all(0 <= v <= 1 for v in values.values())
        if view.phase in ("propose", "respond", "play"):
            assert values[choose(view)] == max(values.values())


def test_estimates_sort_by_their_means():
    found = search.rollouts(make_view("8H QH KH 7C TS", turned="8S", phase="discard"), 20)
    means = sorted(estimate.mean for estimate in found.values())
    assert [estimate.mean for estimate in sorted(found.values())] == means
    assert found[max(found, key=found.get)].mean == means[-1] > means[0]


def test_wrong_calls_are_explained():
    view = make_view("8H QH KH 7C TS", turned="8S", lead="JH")
    assert list(search.rollouts(view, 5, actions=["kh", "KH"])) == ["KH"]
    with pytest.raises(IllegalAction, match="must beat the JH"):
        search.rollouts(view, actions=["8H"])
    with pytest.raises(TypeError, match="a list of actions"):
        search.rollouts(view, actions="KH")
    with pytest.raises(ValueError, match=r"expert, master, a Bot .*, not 'sampler'"):
        search.rollouts(view, policy="sampler")
    with pytest.raises(ValueError, match="count must be from 1 to 100,000"):
        search.deals(view, 0)
    with pytest.raises(TypeError, match=r"count must be a whole number, not 1000\.0"):
        search.deals(view, 1e3)
    with pytest.raises(TypeError, match="seed must be a whole number or text"):
        search.rollouts(view, seed=view.rng)
    with pytest.raises(TypeError, match=r"view must be a View, .* not dict"):
        search.action_values(dict(view.fields))
    with pytest.raises(ValueError, match="whose turn it is"):
        search.action_values(Hand(DECK).view(0))
    with pytest.raises(ValueError, match="same call"):
        search.rollouts(view)["KH"] - search.rollouts(view)["QH"]


def test_a_bot_that_does_not_search_imports_none_of_it():
    code = "import sys, arena; sys.exit('numpy' in sys.modules or 'arena.search' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
