"""Make arena/expert/weights.npz by self-play: python -m training.expert

Each round, two processes play and learn on their own, and their networks are averaged.
"""

import gc
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read when numpy loads

import numpy as np

from arena import make_view
from arena.expert.features import encode, rows
from arena.expert.judge import GRID, WEIGHTS
from training.network import Network
from training.selfplay import self_play

ROUNDS = 1500
HANDS = 2000  # for each process in a round
HIDDEN = [256, 128, 64]


def practise(networks: list[Network], seed: str, progress: float) -> list[Network]:
    rng, (exchange, play) = Random(seed), networks
    temperature = 0.015 + 0.1 * (1 - progress) ** 4
    rate = 1.5e-3 * (1 - progress) ** 1.5 + 1e-5
    played = self_play(exchange, play, HANDS, temperature, rng)
    for network, lessons in zip(networks, played, strict=True):
        rng.shuffle(lessons)
        inputs = encode([row for lesson in lessons for row in lesson.rows], network is play)
        labels = np.array([label for lesson in lessons for label in lesson.labels()], np.float32)
        network.fit(inputs, labels, [len(lesson.rows) for lesson in lessons], rate)
    return networks


def train(rounds: int, path: Path) -> None:
    rng, row = np.random.default_rng(0), rows(make_view("7C 8C 9C TC AC", "7D"), ["7C"])
    networks = [
        Network([encode(row, playing).shape[1], *HIDDEN, 1], rng) for playing in (False, True)
    ]
    with ProcessPoolExecutor(2, initializer=gc.disable) as pool:
        for number in range(rounds):
            seeds = f"training/{number}/a", f"training/{number}/b"
            networks, others = pool.map(practise, [networks] * 2, seeds, [number / rounds] * 2)
            for network, other in zip(networks, others, strict=True):
                network.merge(other)
            print(f"round {number + 1} of {rounds}", end="\r", file=sys.stderr)
    layers = {
        f"{name}{index}": np.round(layer * GRID).astype(np.int32)
        for name, network in zip(("exchange", "play"), networks, strict=True)
        for index, layer in enumerate(network.layers)
    }
    np.savez_compressed(path, allow_pickle=False, **layers)


if __name__ == "__main__":
    train(ROUNDS, WEIGHTS)
