"""Train MaskablePPO for two minutes, and save its weights for the bot in the folder `policy`.

pip install ".[rl]" sb3-contrib
python examples/ppo/train.py
arena duel examples/ppo/policy builtin:greedy
"""

import argparse
from pathlib import Path
from time import process_time

import numpy as np
import torch
from adapter import Sb3VecEnv
from sb3_contrib import MaskablePPO

from arena.rl import vector_env

parser = argparse.ArgumentParser()
parser.add_argument("--seconds", type=float, default=120, help="of processor time")
parser.add_argument("--opponent", default="builtin:greedy")
parser.add_argument("--out", type=Path, default=Path(__file__).with_name("policy"))
arguments = parser.parse_args()
deadline = process_time() + arguments.seconds


def share_left() -> float:
    return max(deadline - process_time(), 0) / arguments.seconds


torch.set_num_threads(1)  # the networks are too small to gain from more
# The end of a hand comes sooner than that of a game, and says more about its few choices.
envs = vector_env(1024, arguments.opponent, episode="hand", autoreset_mode="SameStep")
model = MaskablePPO(
    "MlpPolicy",
    Sb3VecEnv(envs),
    n_steps=8,
    batch_size=1024,
    n_epochs=3,
    learning_rate=lambda _: 3e-3 * share_left(),
    gamma=1,
    ent_coef=0.01,
    seed=1,
)
model.learn(10**12, callback=lambda *_: share_left() > 0)
print(f"Trained on {model.num_timesteps:,} steps.")

layers = *model.policy.mlp_extractor.policy_net[::2], model.policy.action_net
weights = [part.detach().numpy() for layer in layers for part in (layer.weight.T, layer.bias)]
np.savez(arguments.out / "weights.npz", *weights)
