"""Make arena/game/expert/weights.npz by self-play: python -m training.expert

Each round, two processes play and learn on their own, and their networks are averaged.
"""

import gc
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read when numpy loads

import numpy as np

from arena import make_view
from arena.game.expert.features import encode, rows
from arena.game.expert.judge import GRID, WEIGHTS
from training.network import Floats, Network
from training.selfplay import self_play


class Stage(NamedTuple):
    seed: str
    rounds: int
    start: float  # how far the rate of learning has already fallen, from 0 to 1
    book_share: float  # of hands that are played against hoyle


SELF_PLAY = Stage("training", 1500, start=0, book_share=0)
# Real opponents mostly mean what they say: it pays to have met some.
MIXED_PLAY = Stage("mixed", 120, start=0.75, book_share=0.5)
HANDS = 2000  # for each process in a round
HIDDEN = [256, 128, 64]


def practise(
    networks: list[Network], progress: float, book_share: float, seed: str
) -> list[Network]:
    rng = Random(seed)
    exchange, play = networks
    temperature = 0.015 + 0.1 * (1 - progress) ** 4
    rate = 1.5e-3 * (1 - progress) ** 1.5 + 1e-5
    played = self_play(exchange, play, HANDS, temperature, book_share, rng)
    for network, lessons in zip(networks, played, strict=True):
        rng.shuffle(lessons)
        inputs = encode([row for lesson in lessons for row in lesson.rows], network is play)
        labels = np.array([label for lesson in lessons for label in lesson.labels()], np.float32)
        network.fit(inputs, labels, [len(lesson.rows) for lesson in lessons], rate)
    return networks


def train(path: Path, stage: Stage, resume: bool) -> None:
    rng = np.random.default_rng(0)
    row = rows(make_view("7C 8C 9C TC AC", "7D"), ["7C"])
    networks = [Network([encode(row, play).shape[1], *HIDDEN, 1], rng) for play in (False, True)]
    if resume:
        with np.load(path) as stored:
            for name, layer in _named(networks).items():
                layer[:] = stored[name] / GRID
    with ProcessPoolExecutor(2, initializer=gc.disable) as pool:
        for number in range(stage.rounds):
            seeds = f"{stage.seed}/{number}/a", f"{stage.seed}/{number}/b"
            progress = stage.start + (1 - stage.start) * number / stage.rounds
            work = partial(practise, networks, progress, stage.book_share)
            networks, others = pool.map(work, seeds)
            for network, other in zip(networks, others, strict=True):
                network.merge(other)
            print(f"round {number + 1} of {stage.rounds}", end="\r", file=sys.stderr)
    layers = {name: np.round(w * GRID).astype(np.int32) for name, w in _named(networks).items()}
    np.savez_compressed(path, allow_pickle=False, **layers)


def _named(networks: list[Network]) -> dict[str, Floats]:
    return {
        f"{name}{index}": layer
        for name, network in zip(("exchange", "play"), networks, strict=True)
        for index, layer in enumerate(network.layers)
    }


if __name__ == "__main__":
    train(WEIGHTS, SELF_PLAY, resume=False)
    train(WEIGHTS, MIXED_PLAY, resume=True)
