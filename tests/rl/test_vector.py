import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from arena import ConfigError, Hand, IllegalAction, ask, load_bot
from arena.game.batch.convert import from_actions, from_hands
from arena.game.batch.encoding import Encoded
from arena.game.batch.hands import Hands
from arena.game.batch.views import Views
from arena.game.engine.cards import names
from arena.rl import FEATURES, action_mask, action_of, observation, vector_env
from tests.game.batch.positions import VARIANTS, positions


def any_legal(masks, rng):
    return (rng.random(masks.shape) * masks).argmax(axis=1)


def first_legal(observations, masks):
    return masks.argmax(axis=1)


@pytest.mark.parametrize("rules", VARIANTS)
def test_the_encoding_on_arrays_is_the_released_one(rules):
    hands = positions(rules, 12)
    batch = from_hands(hands)
    everyone = np.arange(len(hands))
    for seat in 0, 1:
        encoded = Encoded(Views(batch, everyone, (batch.dealer == seat).astype(np.int8)))
        assert (encoded.observations() == [observation(hand.view(seat)) for hand in hands]).all()
        assert (encoded.masks() == [action_mask(hand.view(seat)) for hand in hands]).all()
    views = Views(batch, everyone)
    encoded = Encoded(views)
    indices = any_legal(encoded.masks(), np.random.default_rng(1))
    spelled = [action_of(index, hand.view()) for index, hand in zip(indices, hands, strict=True)]
    expected = from_actions(spelled, batch.trump)
    assert (encoded.actions(indices) == expected).all()
    for stage, rows in batch.by_stage(everyone):
        forced, actions = Views(batch, rows).forced(stage)
        assert forced.tolist() == [len(hands[row].legal) == 1 for row in rows]
        assert (actions[forced] == expected[rows][forced]).all()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("episode", ["game", "hand"])
@pytest.mark.parametrize("rules", VARIANTS[2:4])
def test_its_episodes_are_the_engines_on_the_same_decks(rules, episode, mode, monkeypatch):
    envs = vector_env(4, "builtin:hoyle", rules, episode=episode, autoreset_mode=mode)
    dealt = [[] for _ in range(4)]
    hoyle = load_bot("builtin:hoyle")

    def deal(self, rows, decks, dealer, score, deal=Hands.deal):
        for row, deck, seat in zip(rows, decks.T.tolist(), dealer.tolist(), strict=True):
            dealt[row].append(([names(card)[0] for card in deck], seat))
        deal(self, rows, decks, dealer, score)

    def advance(hand, row):
        while True:
            if hand.over and hand.winner is None and episode == "game":
                hand = hand.next(dealt[row].pop(0)[0])
            elif len(hand.legal) == 1 or (hand.legal and hand.turn == 1):
                hand.apply(ask(hoyle, hand.view()))
            else:
                return hand

    def start(row):
        deck, dealer = dealt[row].pop(0)
        hand = advance(Hand(deck, rules, dealer), row)
        return start(row) if hand.over else hand

    monkeypatch.setattr(Hands, "deal", deal)
    rng = np.random.default_rng(1)
    seen, info = envs.reset(seed=1)
    hands = [start(row) for row in range(4)]
    endings = 0
    for _ in range(40):
        assert (seen == [observation(hand.view(0)) for hand in hands]).all()
        assert (info["action_mask"] == [action_mask(hand.view(0)) for hand in hands]).all()
        actions = any_legal(envs.action_masks(), rng)
        seen, rewards, ended, cut, info = envs.step(actions)
        assert not cut.any() and not info["illegal"].any()
        for row, hand in enumerate(hands):
            if hand.over:
                hands[row] = start(row)
                assert (rewards[row], ended[row]) == (0, False)
                continue
            hand.apply(action_of(actions[row], hand.view()))
            hands[row] = hand = advance(hand, row)
            lead = hand.score[0] - hand.score[1]
            result = lead if episode == "hand" else np.sign(lead)
            assert (rewards[row], ended[row]) == (result if hand.over else 0, hand.over)
            endings += hand.over
            if hand.over and mode == "SameStep":
                assert (info["final_obs"][row] == observation(hand.view(0))).all()
                hands[row] = start(row)
    assert endings >= 4


def test_a_function_of_the_batch_plays_from_its_own_side():
    def opponent(observations, masks):
        assert (masks.sum(axis=1) > 1).all()
        assert not observations[:, FEATURES["phase"]][:, 5:].any()  # neither waiting nor over
        return first_legal(observations, masks)

    envs = RecordEpisodeStatistics(vector_env(500, opponent, episode="hand"))
    seen, info = envs.reset(seed=1)
    returns = []
    for _ in range(20):
        seen, _, ended, _, info = envs.step(first_legal(seen, info["action_mask"]))
        if ended.any():
            returns += list(info["episode"]["r"][ended])
    assert seen in envs.observation_space
    assert abs(np.mean(returns)) < 3 * np.std(returns) / len(returns) ** 0.5  # it plays itself


def test_a_masked_action_forfeits():
    envs = vector_env(3, episode="hand")
    _, info = envs.reset(seed=1)
    masks = info["action_mask"]
    _, rewards, ended, _, info = envs.step(
        [masks[0].argmax(), masks[1].argmin(), masks[2].argmax()]
    )
    assert info["illegal"].tolist() == [False, True, False] and ended[1] and rewards[1] == -4
    _, rewards, ended, _, info = envs.step(info["action_mask"].argmin(axis=1))
    assert (rewards[1], ended[1], info["illegal"][1]) == (0, False, False)


@pytest.mark.parametrize("kind", ["vector_entry_point", "sync"])
def test_a_forfeit_is_in_the_final_info_as_in_gymnasiums_own_vector_env(kind):
    mode = {"autoreset_mode": "SameStep"}
    mode = {"vector_kwargs": mode} if kind == "sync" else mode
    envs = gymnasium.make_vec("arena.rl:Ecarte-v0", 2, kind, render_mode=None, **mode)
    seen, info = envs.reset(seed=[1, 2])
    masks = info["action_mask"]
    *_, info = envs.step(np.array([masks[0].argmax(), masks[1].argmin()]))
    assert info["illegal"].tolist() == [False, False]
    assert info["final_info"].keys() == {"illegal", "_illegal", "action_mask", "_action_mask"}
    assert info["final_info"]["illegal"].tolist() == info["_final_info"].tolist() == [False, True]
    assert (envs.reset(seed=[1, 2])[0] == seen).all()
    assert (envs.reset(seed=[3, 4])[0] != seen).any()


@pytest.mark.parametrize("opponent", ["builtin:random", "builtin:master", first_legal])
def test_a_seed_or_a_pickle_gives_the_same_episodes(opponent):
    def history(envs):
        return [envs.step(envs.action_masks().argmax(axis=1))[0].tobytes() for _ in range(8)]

    envs = vector_env(8, opponent, episode="hand")
    envs.reset(seed=1)
    copy = pickle.loads(pickle.dumps(envs))
    first = history(envs)
    envs.reset(seed=1)
    assert first == history(envs) == history(copy)
    envs.reset(seed=2)
    assert first != history(envs)


def test_wrong_calls_are_explained():
    with pytest.raises(ConfigError, match=r"cannot play on arrays. Give builtin:random"):
        vector_env(2, "builtin:sampler")
    with pytest.raises(ConfigError, match="from observations and masks to actions"):
        vector_env(2, lambda view: view.legal[0])
    for wrong in 0, 1e3:
        with pytest.raises(ConfigError, match="num_envs"):
            vector_env(wrong)
    with pytest.raises(ConfigError, match='"NextStep" or "SameStep"'):
        vector_env(2, autoreset_mode="Disabled")
    with pytest.raises(IllegalAction, match=r"the opponent chose .*, which was masked"):
        vector_env(20, lambda seen, masks: masks.argmin(axis=1)).reset(seed=1)
    envs = vector_env(2)
    with pytest.raises(ResetNeeded):
        envs.step([0, 0])
    envs.reset()
    with pytest.raises(ValueError, match="from 0 to 42, not 43"):
        envs.step([0, 43])
    with pytest.raises(ValueError, match="there must be 2 actions"):
        envs.step([0.5, 1])


def test_the_ids_make_both_kinds_of_environment():
    env = gymnasium.make("arena.rl:EcarteHand-v0", opponent="builtin:random")
    _, info = env.reset(seed=1)
    assert env.step(info["action_mask"].argmin())[1] == -4
    envs = gymnasium.make_vec("arena.rl:Ecarte-v0", 5, rules="casual")
    assert type(envs) is type(vector_env(1)) and len(envs.reset()[0]) == 5


def test_the_ids_are_there_when_gymnasium_is_imported_last():
    code = """
import sys, arena.rl
assert "gymnasium" not in sys.modules
import gymnasium
gymnasium.spec("Ecarte-v0")
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
