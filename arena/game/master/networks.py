"""The master's networks, and how an action is drawn from their outputs."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena.game.master.features import Choices, Flags, Kind, Numbers

Singles = NDArray[np.float32]
Networks = Mapping[Kind, Callable[[Numbers], Singles]]  # each gives logits for its inputs

WEIGHTS = Path(__file__).with_name("weights.npz")
WEIGHT_GRID = 512  # weights are whole multiples of 1 / WEIGHT_GRID
GRID = 64  # and activations of 1 / GRID
CEILING = 16  # of activations
AT_ONCE = 512  # views, so that their activations stay in the processor's cache
_LIMITS = np.float32(0), np.float32(CEILING * GRID)
_NOISE_BITS = 12


class Network:
    """Rectified layers whose sums are exact, so that all machines draw the same action."""

    def __init__(self, layers: list[Numbers]) -> None:
        """Each layer is in whole numbers, with a row for each output and its bias last."""
        scaled = [(layer / WEIGHT_GRID).astype(np.float32) for layer in layers]
        self._layers = [(layer[:, :-1].copy(), layer[:, -1:] * GRID) for layer in scaled]
        self._layers[0][0][:] *= GRID  # so that activations are whole numbers

    def __call__(self, inputs: Numbers) -> Singles:
        *hidden, (last_weights, last_biases) = self._layers
        logits = np.empty((len(last_weights), inputs.shape[1]), np.float32)
        for start in range(0, inputs.shape[1], AT_ONCE):
            part = slice(start, start + AT_ONCE)
            values = inputs[:, part].astype(np.float32)
            for weights, biases in hidden:
                values = weights @ values
                values += biases
                values.clip(*_LIMITS, out=values)
                np.rint(values, out=values)
            logits[:, part] = last_weights @ values + last_biases
        logits /= GRID
        return logits


@cache
def load() -> Networks:
    with np.load(WEIGHTS) as stored:
        return {
            kind: Network([stored[n] for n in sorted(stored) if n.startswith(kind)])
            for kind in Kind
        }


def draw(choices: Choices, logits: Singles, words: Numbers, views: Numbers) -> Numbers:
    """An action for each random uint32, by the softmax of the logits of its place in `views`."""
    noisy = np.where(choices.legal, logits, -np.inf).T.take(views, axis=0)
    noisy += _gumbel_noise(len(logits)).take(words >> (32 - _NOISE_BITS), axis=0)
    return np.asarray(choices.actions[noisy.argmax(axis=1), views])


def probabilities(legal: Flags, logits: Singles) -> Singles:
    """[output, view]: how likely `draw` is to take each action."""
    logits = np.where(legal, logits, -np.inf)
    odds: Singles = np.exp(logits - logits.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds


@cache
def _gumbel_noise(outputs: int) -> Singles:
    """[lot, output]. The largest of logits with such noise added is a draw from their softmax."""
    words = np.random.PCG64(0).random_raw((1 << _NOISE_BITS, outputs)) >> 32
    noise = -np.log(-np.log((words + 0.5) / 2**32))
    return np.array(np.rint(noise * GRID) / GRID, np.float32)
