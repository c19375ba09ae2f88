"""Steps a second of the environments, beside the card games of PettingZoo and RLCard.

    pip install ".[benchmarks]"
    OPENBLAS_NUM_THREADS=1 python -m benchmarks.environments

A step is an observation with its mask, a random legal action, and the move. Deals are included.
"""

import argparse
from collections.abc import Iterator
from importlib.metadata import version
from random import Random
from statistics import median
from time import process_time
from typing import Any

import numpy as np
import rlcard
from pettingzoo.classic import leduc_holdem_v4, texas_holdem_v4

from arena.game.batch.cards import random_words
from arena.rl import aec_env, gym_env, vector_env

Steps = Iterator[int]  # how many steps each call took
ENVS = 4096
_choose = Random(1).choice


def pettingzoo_steps(env: Any) -> Steps:
    env.reset(seed=1)
    while True:
        for _ in env.agent_iter():
            seen, _, ended, cut, _ = env.last()
            if ended or cut:
                env.step(None)
            else:
                env.step(_choose(seen["action_mask"].nonzero()[0].tolist()))
                yield 1
        env.reset()


def gymnasium_steps(env: Any) -> Steps:
    """The learner's steps alone."""
    _, info = env.reset(seed=1)
    while True:
        _, _, ended, _, info = env.step(_choose(info["action_mask"].nonzero()[0].tolist()))
        if ended:
            _, info = env.reset()
        yield 1


def vector_steps(opponent: str, size: int = ENVS) -> Steps:
    """The learners' steps alone, without those that only reset an environment."""
    envs = vector_env(size, opponent)
    rng = np.random.default_rng(1)
    _, info = envs.reset(seed=1)
    while True:
        masks = info["action_mask"]
        lots = random_words(masks.size // 2, rng).view(np.int16).reshape(masks.shape)
        _, _, ended, _, info = envs.step(((lots & 0x7FFF | 1) * masks).argmax(axis=1))
        yield size - int(ended.sum())


def rlcard_steps(name: str) -> Steps:
    env = rlcard.make(name, config={"seed": 1})
    while True:
        state, _ = env.reset()
        while not env.is_over():
            state, _ = env.step(_choose(list(state["legal_actions"])))
            yield 1


def speed(steps: Steps, seconds: float) -> float:
    """Steps a second of processor time."""
    done = 0
    began = process_time()
    while process_time() - began < seconds:
        wanted = done + 50  # between looks at the clock
        while done < wanted:
            done += next(steps)
    return done / (process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    games = {
        **{
            f"vector_env against {name}": vector_steps(f"builtin:{name}")
            for name in ("random", "greedy", "hoyle", "expert")
        },
        "against hoyle, 256 envs": vector_steps("builtin:hoyle", 256),
        "against hoyle, 16,384 envs": vector_steps("builtin:hoyle", 16_384),
        "aec_env": pettingzoo_steps(aec_env()),
        "gym_env against random": gymnasium_steps(gym_env("builtin:random")),
        "PettingZoo Leduc hold'em": pettingzoo_steps(leduc_holdem_v4.env()),
        "PettingZoo Texas hold'em": pettingzoo_steps(texas_holdem_v4.env()),
        **{
            f"RLCard {name}": rlcard_steps(name)
            for name in ("leduc-holdem", "limit-holdem", "uno", "gin-rummy", "bridge")
        },
    }
    speeds = [{name: speed(steps, 0.2) for name, steps in games.items()} for _ in range(rounds)]
    print(f"PettingZoo {version('pettingzoo')}, RLCard {version('rlcard')}")
    print(f"{'':<26}{'steps a second':>15}{'against RLCard Leduc':>22}")
    for name in games:
        ratio = median(each[name] / each["RLCard leduc-holdem"] for each in speeds)
        print(f"{name:<26}{median(each[name] for each in speeds):>15,.0f}{ratio:>22.2f}")


if __name__ == "__main__":
    main()
