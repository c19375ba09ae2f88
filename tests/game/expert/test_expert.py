from random import Random

import numpy as np
import pytest

from arena import make_view
from arena.game.expert.features import encode
from arena.game.expert.judge import WEIGHTS, choose
from tests.helpers import slow_cases
from training.expert import MIXED_PLAY, SELF_PLAY, train
from training.network import Network
from training.selfplay import self_play


@pytest.mark.parametrize(
    "rules", ["standard", *slow_cases("casual", "additive", "{dealer_min_discard: 5, target: 1}")]
)
@pytest.mark.parametrize("bot", ["expert", "master", "sampler"])
def test_they_play_legally_and_repeatably_under_any_rules(desk, bot, rules):
    told = desk.arena("check", f"builtin:{bot}", "--rules", rules, "--move", "10s").stdout
    assert "the same request gets the same answer" in told


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["standard", "casual", "additive"])
def test_the_expert_is_better_than_the_book(desk, rules):
    desk.arena("duel", "builtin:expert", "builtin:hoyle", "--rules", rules, "--seed", "test")


def test_the_king_is_concealed_only_when_its_point_cannot_matter():
    def says(score):
        return choose(make_view("KS QH KH 7C TS", "8S", phase="king", score=score))

    assert [says((0, 0)), says((3, 4)), says((2, 4))] == ["declare", "declare", "declare"]
    view = make_view("KS QH KH 7C TS", "8S", phase="king", dealer=True, score=(3, 4))
    assert (view.vulnerable, choose(view)) == ("opponent", "conceal")


@pytest.mark.slow
def test_training_is_seeded_and_makes_a_file_like_the_shipped_one(tmp_path, monkeypatch):
    monkeypatch.setattr("training.expert.HANDS", 250)  # an eighth of the hands, in as many steps
    monkeypatch.setattr("training.network.BATCH", 32)
    for name in "ab":
        train(tmp_path / f"{name}.npz", SELF_PLAY._replace(rounds=1), resume=False)
        train(tmp_path / f"{name}.npz", MIXED_PLAY._replace(rounds=1), resume=True)
    first, second, shipped = map(np.load, (tmp_path / "a.npz", tmp_path / "b.npz", WEIGHTS))
    assert all((first[layer] == second[layer]).all() for layer in first)
    assert {k: v.shape for k, v in first.items()} == {k: v.shape for k, v in shipped.items()}
    assert WEIGHTS.stat().st_size < 2_000_000
    train(tmp_path / "untrained.npz", SELF_PLAY._replace(rounds=0), resume=False)
    untrained = np.load(tmp_path / "untrained.npz")
    assert all((first[layer] != untrained[layer]).mean() > 0.1 for layer in first)


@pytest.mark.slow
def test_fitting_teaches_a_network_which_card_to_play():
    with np.load(WEIGHTS) as shipped:
        sizes = [[len(shipped[f"{name}0"]) - 1, 32, 1] for name in ("exchange", "play")]
    exchange, play = (Network(size, np.random.default_rng(0)) for size in sizes)
    _, lessons = self_play(exchange, play, 1500, 0.1, 0, Random(1))
    Random(1).shuffle(lessons)
    unseen, taught = lessons[:2000], lessons[2000:]

    def regret():
        """What the cards that it prefers lose against the best ones."""
        choices = (play.predict(encode(lesson.rows, True)).argmax() for lesson in unseen)
        pairs = zip(unseen, choices, strict=True)
        return sum(max(lesson.chances) - lesson.chances[choice] for lesson, choice in pairs)

    before = regret()
    inputs = encode([row for lesson in taught for row in lesson.rows], True)
    labels = np.array([label for lesson in taught for label in lesson.labels()], np.float32)
    for _ in range(10):
        play.fit(inputs, labels, [len(lesson.rows) for lesson in taught], rate=5e-3)
    assert regret() < 0.75 * before
