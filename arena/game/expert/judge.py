"""Estimates of the chance of the game after each action, from one player's view alone."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena.game.engine.cards import SUITS
from arena.game.engine.chances import stakes, winning_chance
from arena.game.engine.view import View
from arena.game.expert.features import Row, encode, rows

WEIGHTS = Path(__file__).with_name("weights.npz")
GRID = 4096  # weights and activations are whole multiples of 1 / GRID
_AT_ONCE = 512  # rows, so that their activations stay in the processor's cache


def choose(view: View) -> str:
    return choose_many([view])[0]


def choose_many(views: Sequence[View]) -> list[str]:
    """The expert's action for each view. Each network is run once for all of them."""
    options = [candidates(view) for view in views]
    chosen = [actions[0] for actions in options]
    for playing in False, True:
        places = [
            place
            for place, view in enumerate(views)
            if len(options[place]) > 1 and (view.fields["phase"] == "play") == playing
        ]
        batch = [row for place in places for row in rows(views[place], options[place])]
        outputs = iter(scores(batch, playing).tolist() if batch else ())
        for place in places:
            middle, reach = scale(views[place])
            values = [middle + reach * next(outputs) for _ in options[place]]
            chosen[place] = options[place][values.index(max(values))]
    return chosen


def chances(view: View, actions: Sequence[str]) -> NDArray[np.float64]:
    """The chance of the game after each action. An estimate may stray a little past 0 or 1."""
    middle, reach = scale(view)
    return middle + reach * scores(rows(view, actions), view.phase == "play")


def scores(batch: Sequence[Row] | NDArray[np.uint32], playing: bool) -> NDArray[np.float64]:
    """A network's output for each row, which `scale` turns into a chance."""
    first, *hidden, output = _layers("play" if playing else "exchange")
    results = np.zeros(len(batch))
    for start in range(0, len(batch), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        # All is in whole numbers and every sum is exact, so machines agree on the closest choice.
        sums = encode(batch[part], playing).astype(np.float32) @ first[:-1]
        sums += first[-1]
        values = np.maximum(sums, 0, out=sums).astype(np.float64)
        for layer in hidden:
            values = values @ layer[:-1]
            values += layer[-1] * GRID
            np.floor(np.maximum(values, 0, out=values), out=values)
        results[part] = (values @ output[:-1] / GRID + output[-1])[:, 0]
    return results


def scale(view: View) -> tuple[float, float]:
    """The chance that a network's 0 stands for, and what each unit adds to it.

    A network says +1 for the chance after winning one point, and −1 for that after losing one.
    """
    mine, theirs = view.score
    deals_next = not view.dealer
    high = winning_chance((mine + 1, theirs), deals_next, view.rules)
    low = winning_chance((mine, theirs + 1), deals_next, view.rules)
    return (high + low) / 2, (high - low) / 2


def candidates(view: View) -> Sequence[str]:
    """The legal actions, less those that another one plainly outdoes."""
    legal: Sequence[str] = view.fields["legal"]
    if view.phase == "king":
        return ["declare" if king_matters(view) else "conceal"]
    if view.phase != "discard":
        return legal
    plain = [[c for c in view.fields["hand"] if c[1] == s] for s in SUITS if s != view.trump]
    from_the_bottom = product(*([suit[:n] for n in range(len(suit) + 1)] for suit in plain))
    sensible = {" ".join(a + b + c) or "none" for a, b, c in from_the_bottom}
    return [discard for discard in legal if discard in sensible] or legal


def king_matters(view: View) -> bool:
    """Whether the king's point can change the game. If so, it is worth more than the secret."""
    return stakes(view, king="me") != stakes(view)


@cache
def _layers(network: str) -> list[NDArray[np.floating]]:
    """Each layer's weights, with its biases as the last row.

    The first is times `GRID`, and so are all activations. Its sums are exact in single precision.
    """
    with np.load(WEIGHTS) as stored:
        first, *others = (stored[name] for name in sorted(stored) if name.startswith(network))
    return [first.astype(np.float32), *(layer / GRID for layer in others)]
