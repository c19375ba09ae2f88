"""Estimates of the chance of the game after each action, from one player's view alone."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena.engine.cards import SUITS
from arena.engine.chances import stakes, winning_chance
from arena.engine.view import View
from arena.expert.features import Row, encode, rows

WEIGHTS = Path(__file__).with_name("weights.npz")
GRID = 4096  # weights and activations are whole multiples of 1 / GRID


def choose(view: View) -> str:
    return choose_many([view])[0]


def choose_many(views: Sequence[View]) -> list[str]:
    """Each network is run once for all the views."""
    options = [candidates(view) for view in views]
    chosen = [actions[0] for actions in options]
    for playing in False, True:
        places = [
            place
            for place, view in enumerate(views)
            if len(options[place]) > 1 and (view.fields["phase"] == "play") == playing
        ]
        batch = [row for place in places for row in rows(views[place], options[place])]
        scores = iter(_scores(batch, playing).tolist() if batch else ())
        for place in places:
            middle, reach = scale(views[place])
            values = [middle + reach * next(scores) for _ in options[place]]
            chosen[place] = options[place][values.index(max(values))]
    return chosen


def chances(view: View, actions: Sequence[str]) -> NDArray[np.float64]:
    middle, reach = scale(view)
    return middle + reach * _scores(rows(view, actions), view.phase == "play")


def _scores(batch: Sequence[Row], playing: bool) -> NDArray[np.float64]:
    values: NDArray[np.float64] = encode(batch, playing).astype(np.float64)
    *hidden, output = _layers("play" if playing else "exchange")
    for layer in hidden:
        # On the grid every sum is exact, so all machines agree even on the closest choice.
        values = np.floor(np.maximum(values @ layer[:-1] + layer[-1], 0) * GRID) / GRID
    return np.asarray((values @ output[:-1] + output[-1])[:, 0], np.float64)


def scale(view: View) -> tuple[float, float]:
    """A network says +1 for the chance after winning one point, and −1 after losing one."""
    (mine, theirs), deal = view.score, not view.dealer
    high = winning_chance((mine + 1, theirs), deal, view.rules)
    low = winning_chance((mine, theirs + 1), deal, view.rules)
    return (high + low) / 2, (high - low) / 2


def candidates(view: View) -> Sequence[str]:
    """The legal actions, less those that another one plainly outdoes."""
    legal: Sequence[str] = view.fields["legal"]
    if view.phase == "king":
        # The point is worth more than the secret, unless it cannot change the game at all.
        return ["conceal" if stakes(view, king="me") == stakes(view) else "declare"]
    if view.phase != "discard":
        return legal
    plain = [[c for c in view.fields["hand"] if c[1] == s] for s in SUITS if s != view.trump]
    from_the_bottom = product(*([suit[:n] for n in range(len(suit) + 1)] for suit in plain))
    sensible = {" ".join(a + b + c) or "none" for a, b, c in from_the_bottom}
    return [discard for discard in legal if discard in sensible] or legal


@cache
def _layers(network: str) -> list[NDArray[np.float64]]:
    """Each layer's weights, with its biases as the last row."""
    with np.load(WEIGHTS) as stored:
        return [stored[name] / GRID for name in sorted(stored) if name.startswith(network)]
