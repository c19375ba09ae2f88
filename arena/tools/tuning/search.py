"""Which settings to try next, and which is the best. It plays no games itself."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

import numpy as np

from arena.tools.tuning.parameters import Options, Parameter
from arena.tools.tuning.surface import Surface
from arena.tournament.stats.tally import Floats

_SPREAD_GENERATIONS = 2  # the first ones cover the ranges evenly
_NEIGHBOURS = 200  # of the best setting, among which the next are chosen
_STEPS = 0.04, 0.1, 0.3  # how far a neighbour may lie, as shares of the ranges
_UNMOVED = 0.3  # the share of a neighbour's parameters that stay as they are
_BOLDNESS = 1.5  # uncertainty is exaggerated, since losing a game of the search costs nothing
_CLIMBS = 3  # steps from the best point that has played towards the top of the surface


class Search:
    """Call `propose`, play those settings on the same deals, and pass their scores to `learn`."""

    def __init__(
        self, parameters: Sequence[Parameter], start: Mapping[str, Any], seed: str
    ) -> None:
        self._parameters = parameters
        self._rng = np.random.default_rng(Random(seed).getrandbits(64))
        self._surface = Surface(len(parameters))
        self._best = self._point(start)
        self._generations = 0

    @property
    def best(self) -> Options:
        """The top of the surface. The setting that won the most is mostly the luckiest."""
        return self._options(self._best)

    def propose(self, most: int) -> list[Options]:
        """Distinct settings: fewer than `most` only if whole numbers leave no more."""
        spread = self._generations < _SPREAD_GENERATIONS
        points = self._spread(most) if spread else self._promising(most)
        return list(map(self._options, points))

    def learn(self, settings: Sequence[Options], scores: Floats) -> None:
        """`scores` is [setting, pair of deals]."""
        self._generations += 1
        self._surface.add(np.array(list(map(self._point, settings))), scores)
        self._best = self._highest(self._surface.points)
        for _ in range(_CLIMBS):
            self._best = self._highest(self._neighbours())

    def _highest(self, points: Floats) -> Floats:
        return np.array(points[self._surface.mean(points).argmax()])

    def _spread(self, size: int) -> Floats:
        """A Latin hypercube, in which the best setting so far takes one place."""
        shape = size, len(self._parameters)
        slices = self._rng.random(shape).argsort(axis=0)  # each point has its own in every range
        points = (slices + self._rng.random(shape)) / size
        points[0] = self._best
        return self._distinct(points)

    def _promising(self, size: int) -> Floats:
        """Thompson sampling: each is the best on one surface that the games leave possible."""
        points = self._neighbours()
        rounding = 1e-8 * np.eye(len(points))  # or the covariance may seem a little negative
        uncertainty = np.linalg.cholesky(self._surface.covariance(points) + rounding)
        mean = self._surface.mean(points)
        chosen: list[int] = []
        for _ in range(min(size, len(points))):
            possible = mean + _BOLDNESS * uncertainty @ self._rng.normal(size=len(points))
            possible[chosen] = -np.inf
            chosen.append(int(possible.argmax()))
        return points[chosen]

    def _neighbours(self) -> Floats:
        """The best point, and others around it. Some have a parameter anywhere in its range."""
        rng = self._rng
        shape = _NEIGHBOURS, len(self._parameters)
        steps = rng.choice(_STEPS, (_NEIGHBOURS, 1)) * rng.normal(size=shape)
        points = self._best + steps * (rng.random(shape) > _UNMOVED)
        jumps = rng.random(shape) < 0.5 / len(self._parameters)
        anywhere = rng.uniform(-0.1, 1.1, shape)  # beyond an end, the end itself is played
        return self._distinct(np.vstack([self._best, np.where(jumps, anywhere, points)]))

    def _distinct(self, points: Floats) -> Floats:
        """The points as they would be played, within the ranges and rounded, each once."""
        return np.unique([self._point(self._options(point)) for point in points], axis=0)

    def _options(self, point: Floats) -> Options:
        places = zip(self._parameters, point.tolist(), strict=True)
        return {each.name: each.value_at(place) for each, place in places}

    def _point(self, options: Mapping[str, Any]) -> Floats:
        return np.array([each.place_of(options.get(each.name)) for each in self._parameters])
