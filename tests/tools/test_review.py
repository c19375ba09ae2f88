import json

import pytest

from arena import Hand
from arena.game.engine.cards import DECK, parse
from arena.report import story
from tests.helpers import ROOT, Desk

FLAWS = {
    "stand or propose": "def propose(self, view): return False",
    "discard": "def discard(self, view): return view.rng.choice(view.legal)",
    "lead": "def play(self, view): "
    "return super().play(view) if view.lead else view.rng.choice(view.legal)",
}


@pytest.fixture(scope="module")
def flawed(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("flawed"))
    hoyle = (ROOT / "bots/hoyle.py").read_text()
    for kind, method in FLAWS.items():
        desk.write(f"{kind}.py", f"{hoyle}\nclass Flawed(Hoyle):\n    {method}\n")
    bots = "builtin:greedy", "builtin:hoyle", "builtin:expert", *(f"{kind}.py" for kind in FLAWS)
    desk.config(*bots, challengers=["greedy"], games=100)
    desk.run("--strict")
    return desk


def review(desk, bot, *flags):
    told = desk.arena("review", "results/cup", "--bot", bot, "--format", "json", *flags)
    return json.loads(told.stdout)


@pytest.mark.slow
def test_review_finds_planted_flaws(flawed):
    usual = review(flawed, "hoyle", "--worst", 0)["kinds"]
    for flaw in FLAWS:
        found = review(flawed, flaw, "--worst", 0)
        losses = {kind: facts["loss_per_game"] for kind, facts in found["kinds"].items()}
        assert max(losses, key=lambda kind: losses[kind] - usual[kind]["loss_per_game"]) == flaw
        assert found["kinds"][flaw]["stands_out"]
        errors = [error["error"] for error in found["kinds"]["stand or propose"]["errors"]]
        assert flaw != "stand or propose" or errors == ["You stand where proposing is better"]
        low, high = found["cost_interval"]
        assert 0 < low < found["cost"] < high
        assert found["cost"] == pytest.approx(sum(losses.values()))
        assert found["stand_in"]["agreement"] == 1  # `greedy` is known by its moves


def test_a_position_shows_the_exchange_and_the_king():
    deck = parse("7C 8C 9C TC AC  KH QH 7D 8D 9D  7H")
    hand = Hand([*deck, *(card for card in DECK if card not in deck)], dealer=1)
    at_once = hand.copy()
    at_once.apply("stand")
    assert "the elder stood at once" in story.position(at_once)
    for action in "propose", "accept", "7C 8C", "7D", "propose", "refuse", "declare":
        hand.apply(action)
    assert story.position(hand)[2] == (
        "exchanged 2–1 (threw [7C] [8C]), the dealer refused, the dealer declared the king"
    )


@pytest.mark.slow
def test_a_listed_mistake_stands_out_and_can_be_debugged(flawed):
    [worst] = review(flawed, "discard", "--games", 6, "--worst", 1)["costliest"]
    assert worst["loss"] > worst["loss_interval"][0] > 0
    assert f"In the game: {worst['action']}" in flawed.arena(*worst["debug"].split()[1:]).stdout


def test_the_expert_is_charged_nothing_and_a_few_games_prove_nothing(flawed):
    found = review(flawed, "expert", "--games", 20)
    assert (found["games"], found["cost_interval"], found["costliest"]) == (20, [0, 0], [])
    told = flawed.arena("review", "results/cup", "--bot", "hoyle", "--games", 1, "--worst", 0)
    assert "estimates" in told.stdout and "within noise" in told.stdout
    assert "costly" not in told.stdout and "1/1 games" in told.stderr
