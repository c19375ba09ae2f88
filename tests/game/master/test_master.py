from collections import Counter
from random import Random

import numpy as np
import pytest

import arena
from arena import Rules, ask, load_bot, make_view, search
from arena.game.batch.views import Views
from arena.game.master import networks
from arena.game.master.player import choose, choose_many, favourite, probabilities
from tests.game.batch.positions import VARIANTS, positions, spelled_choices
from training.master import course


@pytest.mark.parametrize("rules", VARIANTS)
def test_the_policy_on_arrays_chooses_as_the_bot_does(rules, monkeypatch):
    hands = positions(rules, 30)
    views = [hand.view() for hand in hands]
    words = np.array([Random(view.seed).getrandbits(32) for view in views], np.uint32)
    monkeypatch.setattr(Views, "random_word", property(lambda batch: words[batch.seed]))
    assert spelled_choices("master", hands) == choose_many(views)


def test_it_answers_alike_singly_and_in_a_batch_of_mixed_rules():
    bot = load_bot("builtin:master")
    views = [hand.view() for rules in VARIANTS[:3] for hand in positions(rules, 3)]
    assert [ask(bot, view) for view in views] == bot.act_many(views)


def test_it_mixes_its_actions_by_the_views_seed():
    def view(seed):
        return make_view(seen.hand, seen.turned, phase="propose", seed=seed)

    firsts = (arena.Game(seed=seed).view() for seed in range(500))
    seen = next(first for first in firsts if max(probabilities(first).values()) < 0.75)
    counts = Counter(choose_many([view(seed) for seed in range(1000)]))
    shares = {action: count / 1000 for action, count in counts.items()}
    assert shares == pytest.approx(probabilities(view(0)), abs=0.06)
    assert choose(view(1)) == choose(view(1))


def test_its_favourite_is_legal_wherever_it_is_asked():
    for hand in positions(Rules(), 10):
        assert sum(probabilities(hand.view()).values()) == pytest.approx(1)
        assert favourite(hand.view()) in hand.legal


def test_search_takes_it_as_a_policy():
    view = make_view("KS QS JS AS KH", "8S", phase="respond")
    found = search.rollouts(view, 50, policy="master", weighted=True)
    assert found["refuse"].mean > 0.75
    assert len(search.deals(view, 3, policy="builtin:master", weighted=True)) == 3


def test_the_shipped_networks_sum_exactly_so_that_machines_agree():
    rng = np.random.default_rng(0)
    with np.load(networks.WEIGHTS) as stored:
        for question, network in networks.load().items():
            *hidden, last = (stored[f"{question}{index}"].astype(np.int64) for index in range(4))
            inputs = rng.integers(0, 2, (hidden[0].shape[1] - 1, 200))
            values = inputs * networks.GRID
            for layer in hidden:
                sums = layer[:, :-1] @ values + layer[:, -1:] * networks.GRID
                values = np.rint(sums / networks.WEIGHT_GRID).astype(np.int64)
                values = values.clip(0, networks.CEILING * networks.GRID)
            sums = last[:, :-1] @ values + last[:, -1:] * networks.GRID
            assert (network(inputs) == sums / (networks.WEIGHT_GRID * networks.GRID)).all()


@pytest.mark.slow
def test_training_is_seeded_and_makes_a_file_like_the_shipped_one(tmp_path, monkeypatch):
    def trained(rounds):
        monkeypatch.setattr(course, "ROUNDS", rounds)
        course.train(tmp_path / "weights.npz")
        with np.load(tmp_path / "weights.npz") as stored:
            return dict(stored)

    sizes = dict.fromkeys(["COPYING_HANDS", "HANDS", "RIVAL_HANDS"], 100)
    for name, value in (sizes | {"COPYING_ROUNDS": 1, "PRESETS": (), "RATE": 0.05}).items():
        monkeypatch.setattr(course, name, value)
    first, second, unpractised = trained(1), trained(1), trained(0)
    assert all((first[layer] == second[layer]).all() for layer in first)
    assert all((first[layer] != unpractised[layer]).any() for layer in first)
    with np.load(networks.WEIGHTS) as shipped:
        assert {k: v.shape for k, v in first.items()} == {k: v.shape for k, v in shipped.items()}
