import subprocess
import sys
from hashlib import sha256

import numpy as np
import pytest

from arena import Game, Hand, IllegalAction, Rules, make_view
from arena.game.engine.cards import DECK
from arena.rl import ACTIONS, FEATURES, action_mask, action_of, index_of, observation

RULES = [*map(Rules.preset, ("standard", "casual", "additive")), Rules(dealer_min_discard=5)]


def positions(games):
    for seed in range(games):
        game = Game(RULES[seed % 4], seed=seed)
        while not game.over:
            yield game.hand
            view = game.view()
            eager = view.phase in ("propose", "respond") and seed % 3 == 0  # to empty the stock
            game.apply(view.legal[1] if eager else view.legal[view.seed % len(view.legal)])
        yield game.hand


def test_the_mask_has_just_the_legal_actions():
    used = np.zeros(len(ACTIONS))
    for hand in positions(24):
        view = hand.view()
        used += (mask := action_mask(view))
        assert sorted(action_of(index, view) for index in mask.nonzero()[0]) == sorted(hand.legal)
        assert sorted(index_of(action, view) for action in view.legal) == [*mask.nonzero()[0]]
        for index in np.flatnonzero(mask == 0)[::5]:
            with pytest.raises(IllegalAction):
                action_of(index, view)
        assert not action_mask(hand.view(1 - hand.turn)).any()
    assert used.all()


def test_an_observation_does_not_depend_on_hidden_cards():
    for hand in positions(8):
        view = hand.view()
        if view.legal:
            other = Hand.from_view(view, view.unseen[: len(view.hand) - bool(view.lead)])
            assert (observation(other.view()) == observation(view)).all()


def test_a_waiting_player_is_not_told_that_the_other_holds_the_king():
    def seen_by_the_dealer(first, last):
        rest = [card for card in DECK if card not in ("KS", "QS", "7S")]
        hand = Hand([first, *rest[:9], "7S", *rest[9:], last])
        hand.apply("stand")
        return observation(hand.view(0)).tolist()

    assert seen_by_the_dealer("KS", "QS") == seen_by_the_dealer("QS", "KS")


def test_the_parts_are_as_documented():
    view = make_view("8H QH KH 7C TS", turned="8S", lead="JH", score=(1, 3))
    bits = {name: [*observation(view)[part].nonzero()[0]] for name, part in FEATURES.items()}
    assert bits["hand"] == [3, 8, 25, 30, 31]  # spades, clubs, diamonds, hearts
    assert bits["slots"] == [0, 9, 13, 23, 30, 35, 43, 47, 51, 56]  # 7C 8H QH KH TS
    assert (bits["turned"], bits["lead"], bits["played"]) == ([1, 8], [5, 11], [5, 11])
    assert bits["score"] == [0, 1, 2, 3, 7, 8]
    assert [ACTIONS[index] for index in action_mask(view).nonzero()[0]] == ["play 2", "play 3"]
    view = make_view("8H QH KH 7C TS", turned="8S", phase="discard")
    assert ACTIONS[index_of(["10s", "7c"], view)] == "discard 0 4"


def test_the_encoding_never_changes():
    """Trained policies depend on it."""
    total, step = sha256(), 0
    for seed in range(8):
        game = Game(RULES[seed % 4], seed=seed)
        while not game.over:
            mask = action_mask(view := game.view())
            total.update(observation(view).tobytes() + mask.tobytes())
            step += 7
            game.apply(action_of(mask.nonzero()[0][step // 3 % int(mask.sum())], view))
    assert total.hexdigest()[:16] == "ba4ff5cc8b25c6a9"


def test_it_needs_none_of_the_libraries():
    code = """
import sys
sys.modules["gymnasium"] = sys.modules["pettingzoo"] = None
import arena, arena.rl
assert arena.rl.observation(arena.Game().view()).any() and "yaml" not in sys.modules
arena.rl.gym_env()
"""
    told = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "needs gymnasium" in told.splitlines()[-1] and "[rl]" in told
