import inspect
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial

import numpy as np
import psutil
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv
from pettingzoo.test import api_test, seed_test

import arena
from arena import Bot, ConfigError
from arena.rl import ACTIONS, aec_env, gym_env, index_of, observation, vector_env
from tests.helpers import PLAIN, ROOT, need_sandbox

pytestmark = pytest.mark.filterwarnings("ignore:.*(not having a spec|probably should be|all zeros)")


@pytest.mark.parametrize("episode", ["game", "hand"])
@pytest.mark.parametrize("rules", ["standard", "casual", "additive", {"target": 1}])
def test_the_libraries_own_checks(rules, episode):
    make = partial(aec_env, rules, episode=episode)
    api_test(make(), num_cycles=200)
    seed_test(make)
    check_env(gym_env("builtin:random", rules, episode=episode, render_mode="ansi"))


def rewards(env, bot, episodes):
    for seed in range(episodes):
        bits, info = env.reset(seed=seed)
        over = False
        while not over:
            view = env.view()
            assert (bits == observation(view)).all() and len(view.legal) > 1
            assert (info["action_mask"] == env.action_masks()).all()
            bits, reward, over, _, info = env.step(index_of(arena.ask(bot, view), view))
            assert over or not reward
        yield reward, env.view()


def test_the_reward_is_the_game_or_the_points_of_the_hand():
    hoyle = arena.load_bot("builtin:hoyle")
    games = list(rewards(gym_env("builtin:random"), hoyle, 100))
    assert all(reward == (1 if view.score[0] >= 5 else -1) for reward, view in games)
    assert sum(reward for reward, _ in games) > 40
    hands = list(rewards(gym_env("builtin:random", episode="hand"), hoyle, 100))
    assert all(reward == view.score[0] - view.score[1] for reward, view in hands)
    assert all(sum(view.tricks) == 5 for _, view in hands)
    assert 30 < sum(view.dealer for _, view in hands) < 70


def test_each_agent_of_a_self_play_game_gets_its_own_view_and_reward():
    env, bot, got = aec_env(), Bot(), {}
    env.reset(seed=3)
    for agent in env.agent_iter():
        seen, got[agent], over, _, _ = env.last()
        view = env.view(agent)
        assert (seen["observation"] == observation(view)).all()
        assert not set(view.hand) & set(env.view(f"player_{1 - int(agent[-1])}").hand)
        assert got[agent] == (0 if not over else 1 if view.score[0] >= 5 else -1)
        env.step(None if over else index_of(arena.ask(bot, view), view))
    assert sorted(got.values()) == [-1, 1]


def test_a_masked_action_forfeits():
    env = gym_env(episode="hand")
    _, info = env.reset(seed=1)
    with pytest.raises(ValueError, match="from 0 to 42"):
        env.step(43)
    _, reward, over, _, info = env.step(info["action_mask"].argmin())
    assert (reward, over, info["illegal"]) == (-4, True, True)
    env = aec_env()
    env.reset(seed=1)
    offender = env.agent_selection
    env.step(ACTIONS.index("play 0"))
    assert env.rewards[offender] == -1 == -max(env.rewards.values())
    assert all(env.terminations.values())


def test_vector_environments_agree_with_any_kind_of_opponent(tmp_path):
    (tmp_path / "plain.py").write_text(PLAIN)

    def history(kind, opponent):
        envs, seen = kind([partial(gym_env, opponent, episode="hand")] * 2), []
        _, info = envs.reset(seed=5)
        for _ in range(40):
            bits, reward, _, _, info = envs.step(info["action_mask"].argmax(axis=1))
            assert not info["illegal"].any()
            seen.append((bits.tobytes(), reward.tolist()))
        envs.close()
        return seen

    here = history(SyncVectorEnv, lambda view: view.legal[0])
    assert here == history(AsyncVectorEnv, tmp_path / "plain.py")
    assert here != history(SyncVectorEnv, "builtin:hoyle")


def test_an_opponent_hears_of_every_hand():
    heard = []

    class Listener(Bot):
        def hand_over(self, view):
            heard.append(view.game_over)

    ended = list(rewards(gym_env(Listener), Bot(), 5))
    assert sum(heard) == len(ended) < len(heard)


def test_wrong_calls_are_explained():
    with pytest.raises(ConfigError, match='"game" or "hand"'):
        aec_env(episode="trick")
    with pytest.raises(ConfigError, match="render_mode"):
        gym_env(render_mode="rgb_array")
    with pytest.raises(ResetNeeded):
        gym_env().step(0)


def test_the_examples_bot_plays_whatever_weights_it_is_given(desk):
    shutil.copytree(ROOT / "examples/ppo/policy", desk.path / "policy")
    inputs, rng = gym_env().observation_space.shape[0], np.random.default_rng(1)
    shapes = (inputs, 8), 8, (8, 8), 8, (8, len(ACTIONS)), len(ACTIONS)
    np.savez(desk.path / "policy/weights.npz", *(rng.normal(size=shape) for shape in shapes))
    assert arena.play(desk.path / "policy", Bot, games=4).games == 4


def play_on(env):
    steps = [env.step(env.action_masks().argmax())]
    while not steps[-1][2]:
        steps.append(env.step(env.action_masks().argmax()))
    env.close()
    return [(seen.tolist(), reward) for seen, reward, *_ in steps]


def begun(opponent):
    env = gym_env(opponent)
    env.reset(seed=1)
    env.step(env.action_masks().argmax())
    return env


@pytest.mark.parametrize("copy", [deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_the_middle_of_a_game_goes_on_alike(copy):
    env = begun("builtin:random")
    assert play_on(copy(env)) == play_on(env)


def test_a_pickle_with_any_opponent_goes_on_alike_in_another_process(tmp_path):
    class Counting(Bot):
        asked = 0

        def play(self, view):
            self.asked += 1
            return view.legal[self.asked % len(view.legal)]

    (tmp_path / "plain.py").write_text(PLAIN)
    opponents = "builtin:hoyle", arena.load_bot("builtin:greedy"), tmp_path / "plain.py", Counting
    envs = [begun(opponent) for opponent in (*opponents, lambda view: view.legal[-1])]
    code = f"""
import pickle, sys
{inspect.getsource(play_on)}
print([play_on(env) for env in pickle.load(sys.stdin.buffer)])
"""
    copies = pickle.dumps(pickle.loads(pickle.dumps(envs)))
    told = subprocess.run([sys.executable, "-c", code], input=copies, capture_output=True)
    assert told.stdout.decode().strip() == str(list(map(play_on, envs))), told.stderr


def test_a_sandboxed_opponent_outlives_the_thread_that_started_it(tmp_path):
    need_sandbox()
    (tmp_path / "plain.py").write_text(PLAIN)
    with ThreadPoolExecutor(1) as thread:
        env = thread.submit(begun, tmp_path / "plain.py").result()
    assert any(child.name() == "bwrap" for child in psutil.Process().children(recursive=True))
    assert play_on(env) == play_on(begun(lambda view: view.legal[0]))


def test_masks_are_booleans_except_where_a_space_samples_with_them():
    for env in gym_env(), vector_env(3):
        _, info = env.reset(seed=1)
        masks = env.action_masks()
        assert masks.dtype == bool and (~masks).sum() == (info["action_mask"] == 0).sum()
        assert info["action_mask"].dtype == np.int8
