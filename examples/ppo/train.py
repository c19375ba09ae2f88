"""Train MaskablePPO, and save its weights for the bot in the folder `policy`.

pip install ".[rl]" sb3-contrib
python examples/ppo/train.py
arena duel examples/ppo/policy builtin:greedy
"""

from pathlib import Path

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from arena.rl import gym_env

STEPS = 400_000

torch.set_num_threads(1)  # the networks are too small to gain from more
# The end of a hand comes sooner than that of a game, and says more about its few choices.
envs = make_vec_env(lambda: gym_env("builtin:greedy", episode="hand"), n_envs=64, seed=1)
model = MaskablePPO(
    "MlpPolicy",
    envs,
    n_steps=64,
    batch_size=512,
    n_epochs=3,
    learning_rate=lambda left: 2e-3 * left,
    gamma=1,
    seed=1,
    verbose=1,
)
model.learn(STEPS, log_interval=10)

layers = *model.policy.mlp_extractor.policy_net[::2], model.policy.action_net
weights = [part.detach().numpy() for layer in layers for part in (layer.weight.T, layer.bias)]
np.savez(Path(__file__).with_name("policy") / "weights.npz", *weights)
