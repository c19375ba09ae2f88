"""A policy network in training, and its optimiser."""

from itertools import pairwise

import numpy as np

from arena.game.batch.cards import Numbers
from arena.game.master.networks import AT_ONCE, CEILING, GRID, WEIGHT_GRID, Singles

DECAY = 0.01  # of the weights, for each unit of the rate


class Network:
    """Rectified layers. Each has a row for each output, with its bias last."""

    def __init__(self, sizes: list[int], rng: np.random.Generator) -> None:
        self.layers = [
            rng.normal(0, inputs**-0.5, (outputs, inputs + 1)).astype(np.float32)
            for inputs, outputs in pairwise(sizes)
        ]

    def __call__(self, inputs: Numbers) -> Singles:
        parts = [inputs[:, at : at + AT_ONCE] for at in range(0, inputs.shape[1], AT_ONCE)]
        return np.hstack([self.activations(part)[-1] for part in parts])

    def activations(self, inputs: Numbers) -> list[Singles]:
        """What each layer reads, with a row of ones for its biases, and then the logits."""
        size = inputs.shape[1]
        values = [np.empty((layer.shape[1], size), np.float32) for layer in self.layers]
        values[0][:-1] = inputs
        values[0][-1] = 1
        for layer, (below, above) in zip(self.layers, pairwise(values), strict=False):
            np.matmul(layer, below, out=above[:-1])
            above[-1] = 1
            above.clip(0, CEILING, out=above)
        return [*values, self.layers[-1] @ values[-1]]

    def gradients(self, values: list[Singles], slope: Singles) -> list[Singles]:
        """The gradient for each layer, from the `activations` and the slope of each logit."""
        gradients = []
        for index in reversed(range(len(self.layers))):
            gradients.append(slope @ values[index].T)
            if index:
                slope = self.layers[index][:, :-1].T @ slope
                slope *= values[index][:-1] > 0
        return gradients[::-1]

    def rounded(self) -> list[Numbers]:
        """The layers in whole numbers, for `arena.game.master.networks.Network`."""
        layers = [np.rint(layer * WEIGHT_GRID).astype(np.int16) for layer in self.layers]
        for layer in layers:
            largest_sum = max(layer.clip(min=0).sum(axis=1).max(), -layer.clip(max=0).sum(1).min())
            if largest_sum * CEILING * GRID > 2**24:
                raise OverflowError("the weights are too large for exact sums in single precision")
        return layers


class Soap:
    """Adam in the eigenbasis of a layer's gradients (Vyas et al., arXiv 2409.11321)."""

    REFRESH = 40  # steps between two eigendecompositions

    def __init__(self, layer: Singles) -> None:
        self._layer = layer
        self._steps = 0
        self._momentum = np.zeros_like(layer)
        self._variance = np.zeros_like(layer)
        self._covariances = [1e-12 * np.eye(size, dtype=np.float32) for size in layer.shape]
        self._bases: list[Singles] = []

    def step(self, gradient: Singles, rate: float) -> None:
        # The tiny terms keep idle weights out of the processor's slow denormal range.
        gradient = gradient + 1e-12
        for covariance, side in zip(self._covariances, (gradient, gradient.T), strict=True):
            covariance += 0.01 * (side @ side.T - covariance)
        if self._steps % self.REFRESH == 0 or self._steps < 10:
            self._bases = [np.linalg.eigh(covariance)[1] for covariance in self._covariances]
        self._steps += 1
        left, right = self._bases
        self._momentum += 0.1 * (gradient - self._momentum)
        squares = np.square(left.T @ gradient @ right) + 1e-14
        self._variance += max(0.02, 1 / self._steps) * (squares - self._variance)
        direction = (left.T @ self._momentum @ right) / np.sqrt(self._variance)
        self._layer *= 1 - rate * DECAY
        self._layer -= rate * (left @ direction @ right.T)
