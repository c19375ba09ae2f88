"""Plays the network that ../train.py saved. It needs neither torch nor Gymnasium."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from arena import Bot, View
from arena.rl import action_mask, action_of, observation

W1, B1, W2, B2, W3, B3 = np.load(Path(__file__).with_name("weights.npz")).values()


class Policy(Bot):
    stateless = True

    def act_many(self, views: Sequence[View]) -> list[str]:
        return [self.choose(view) for view in views]

    def choose(self, view: View) -> str:
        logits = np.tanh(np.tanh(observation(view) @ W1 + B1) @ W2 + B2) @ W3 + B3
        return action_of(np.where(action_mask(view), logits, -np.inf).argmax(), view)
