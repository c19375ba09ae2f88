"""A small network of rectified layers, fitted with Adam."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
BATCH = 256  # decisions for each step
LEVEL_WEIGHT = 0.1


class Network:
    def __init__(self, sizes: list[int], rng: np.random.Generator) -> None:
        self.layers = [
            rng.normal(0, (1 / max(inputs, 64)) ** 0.5, (inputs + 1, outputs)).astype(np.float32)
            for inputs, outputs in pairwise(sizes)
        ]
        self.momentum = [np.zeros_like(layer) for layer in self.layers]
        self.variance = [np.full_like(layer, 1e-3) for layer in self.layers]

    def activations(self, inputs: NDArray[np.uint8]) -> list[Floats]:
        values = [inputs.astype(np.float32)]
        for layer in self.layers:
            value = values[-1] @ layer[:-1]
            value += layer[-1]
            values.append(value if layer is self.layers[-1] else np.maximum(value, 0, out=value))
        return values

    def predict(self, inputs: NDArray[np.uint8]) -> Floats:
        return self.activations(inputs)[-1][:, 0]

    def fit(self, inputs: NDArray[np.uint8], labels: Floats, sizes: list[int], rate: float) -> None:
        """One pass. The rows come in groups of `sizes`: the actions of one decision."""
        starts = np.cumsum([0, *sizes])
        for first in range(0, len(sizes) - BATCH // 2, BATCH):
            edges = starts[first : first + BATCH + 1]
            values = self.activations(inputs[edges[0] : edges[-1]])
            error = values[-1][:, 0] - labels[edges[0] : edges[-1]]
            # The luck of a deal moves all its actions alike, so their differences count most.
            counts = np.diff(edges)
            level = np.repeat(np.add.reduceat(error, edges[:-1] - edges[0]) / counts, counts)
            error -= (1 - LEVEL_WEIGHT) * level
            self._step(values, error[:, None] / BATCH, rate)

    def _step(self, values: list[Floats], slope: Floats, rate: float) -> None:
        for index in reversed(range(len(self.layers))):
            layer = self.layers[index]
            below = values[index]
            gradient = np.vstack([below.T @ slope, slope.sum(axis=0)])
            if index:
                slope = (slope @ layer[:-1].T) * (below > 0)
            # The tiny terms keep idle weights out of the processor's slow denormal range.
            self.momentum[index] += 0.1 * (gradient + 1e-15 - self.momentum[index])
            self.variance[index] += 0.01 * (gradient**2 + 1e-15 - self.variance[index])
            layer *= 1 - rate * 0.02
            layer -= rate * self.momentum[index] / np.sqrt(self.variance[index])

    def merge(self, other: "Network") -> None:
        for mine, theirs in zip(self.layers, other.layers, strict=True):
            mine += (theirs - mine) / 2
