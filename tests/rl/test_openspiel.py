# ruff: noqa: E402

import subprocess
import sys
from collections import Counter
from random import Random

import pytest

pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel has no wheel for this Python")

from open_spiel.python.policy import UniformRandomPolicy

import arena
from arena import Game, make_view
from arena.game.engine.cards import DECK
from arena.game.engine.rules import PRESETS
from arena.rl import ACTIONS, index_of, observation
from arena.rl.openspiel import OpenSpielBot, state_of
from tests.helpers import ROOT


def load(rules="standard", **others):
    return pyspiel.load_game("python_ecarte", {"rules": rules, **others})


def decisions(game, rng):
    """The states of one random game at which a player acts, and the last. It likes to exchange."""
    state = game.new_initial_state()
    while not state.is_terminal():
        legal = state.legal_actions()
        if not state.is_chance_node():
            yield state
            legal += [a for a in legal if ACTIONS[a] in ("propose", "accept")] * 3
        state.apply_action(rng.choice(legal))
    yield state


def after(cards, *actions):
    """The state after this deal and these actions. The elder is player 1."""
    state = load().new_initial_state()
    for word in *cards.split(), *actions:
        is_chance = state.is_chance_node()
        state.apply_action(DECK.index(word) if is_chance else index_of(word, state.view()))
    return state


@pytest.mark.parametrize("episode", ["game", "hand"])
@pytest.mark.parametrize("preset", PRESETS)
def test_it_passes_openspiels_own_test(preset, episode):
    game = load(preset, episode=episode)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


@pytest.mark.parametrize("preset", PRESETS)
def test_it_is_the_engines_game_with_the_cards_that_chance_gave(preset):
    rng = Random(1)
    engine = Game(PRESETS[preset], seed=1, dealer=0)
    state = load(preset).new_initial_state()
    for hand in engine.hands:  # the list grows as the game goes on
        for card in *hand.deck, None:
            while not (state.is_chance_node() or hand.over):
                assert state.current_player() == engine.turn and state.view() == engine.view()
                assert state.observation_tensor() == observation(engine.view()).tolist()
                legal = {state.action_to_string(action): action for action in state.legal_actions()}
                assert legal.keys() == set(engine.legal)
                action = rng.choice(engine.legal)
                engine.apply(action)
                state.apply_action(legal[action])
            if not hand.over or card in hand.deck[:11]:
                left = hand.deck[hand.deck.index(card) :]
                assert {DECK[outcome] for outcome, _ in state.chance_outcomes()} == set(left)
                state.apply_action(DECK.index(card))
        assert hand.over
    assert state.returns()[engine.winner] == 1


def test_a_player_recalls_the_order_of_their_cards_and_knows_nothing_hidden():
    mine = "7C 8C 9C TC AC"
    concealed = after(f"{mine} KH 7H 7S 8S 9S 8H", "stand", "conceal")
    not_held = after(f"{mine} QH 7H 7S 8S 9S 8H", "stand")
    assert concealed.information_state_string(1) == not_held.information_state_string(1)
    assert concealed.information_state_string(0) != not_held.information_state_string(0)

    def discarding(first, second):
        exchanges = "propose", "accept", first, "KC", "none", "propose", "accept", second, "QC"
        return after(f"{mine} KH 7H 7S 8S 9S 8H", *exchanges)

    one, other = discarding("7C", "8C"), discarding("8C", "7C")
    assert one.observation_string(1) == other.observation_string(1)
    assert one.information_state_string(1) != other.information_state_string(1)
    assert one.information_state_string(0) == other.information_state_string(0)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_resampled_state_and_one_from_a_view_look_the_same(preset):
    rng = Random(2)
    for game in load(preset, target=3), *[load(preset, episode="hand")] * 8:
        for state in decisions(game, rng):
            for player in 0, 1:
                sample = state.resample_from_infostate(player, rng.random)
                known = state.information_state_string(player)
                assert sample.information_state_string(player) == known
                assert sample.view(player) == state.view(player)
                assert sample.current_player() == state.current_player()
            if not state.is_terminal():
                assert state_of(state.view()).clone().view() == state.view()


def test_resampling_is_uniform_over_the_cards_that_the_opponent_may_hold():
    state = after("7C 8C 9C TC AC KH 7H 7S 8S 9S 8H", "stand", "declare", "7C", "7H")
    rng = Random(3)
    samples = [state.resample_from_infostate(1, rng.random) for _ in range(300)]
    held = Counter(card for sample in samples for card in sample.view(0).hand)
    assert held.pop("KH") == 300
    assert held.keys() == {card for card in state.view(1).unseen if card[1] != "C"} - {"KH"}
    assert all(20 < times < 70 for times in held.values())  # 43 are expected


def test_a_hand_is_played_from_0_0_whatever_the_score():
    view = make_view("8H QH KH 7C TS", turned="KS", score=(3, 2))
    assert state_of(view).view().score == (3, 3)
    assert state_of(view, "hand").view().score == (0, 1)


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="not a preset"):
        load("usual")
    with pytest.raises(ValueError, match='"game" or "hand"'):
        load(episode="trick")
    with pytest.raises(ValueError, match="7C has already been dealt"):
        after("7C 7C")


def test_without_the_extra_the_error_names_it():
    code = "import sys; sys.modules['pyspiel'] = None; import arena.rl.openspiel"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ".[openspiel]" in ran.stderr.splitlines()[-1]


def test_a_policy_plays_under_any_rules():
    class Uniform(OpenSpielBot):
        def step(self, state, rng):
            policy = UniformRandomPolicy(state.get_game()).action_probabilities(state)
            return rng.choice(list(policy), p=list(policy.values()))

    rules = {"preset": "additive", "dealer_min_discard": 3, "turned_king": False}
    assert arena.play(Uniform, "builtin:greedy", games=4, seed=1, rules=rules).games == 4


def test_the_example_plays_the_same_games_in_a_process_of_its_own():
    example = ROOT / "examples/ismcts"
    options = {"simulations": 5}
    bots = arena.load_bot(example, options), {"path": example, "options": options}
    same = {"games": 2, "seed": 1, "rules": {"target": 2}, "names": ("one", "other")}
    here, there = (arena.play(bot, "builtin:greedy", **same) for bot in bots)
    assert here.records == there.records
