"""Steps a second of the environments, beside the card games of PettingZoo and RLCard.

    pip install ".[benchmarks]"
    python -m benchmarks.environments

A step is an observation with its mask, a random legal action, and the move. Deals are included.
"""

import argparse
from collections.abc import Iterator
from importlib.metadata import version
from itertools import islice
from random import Random
from statistics import median
from time import process_time
from typing import Any

import rlcard
from pettingzoo.classic import leduc_holdem_v4, texas_holdem_v4

from arena.rl import aec_env, gym_env

Steps = Iterator[None]
_choose = Random(1).choice


def pettingzoo_steps(env: Any) -> Steps:
    env.reset(seed=1)
    while True:
        for _ in env.agent_iter():
            seen, _, ended, cut, _ = env.last()
            if ended or cut:
                env.step(None)
            else:
                yield env.step(_choose(seen["action_mask"].nonzero()[0].tolist()))
        env.reset()


def gymnasium_steps(env: Any) -> Steps:
    """Only the learner's steps count."""
    _, info = env.reset(seed=1)
    while True:
        _, _, ended, _, info = env.step(_choose(info["action_mask"].nonzero()[0].tolist()))
        if ended:
            _, info = env.reset()
        yield None


def rlcard_steps(name: str) -> Steps:
    env = rlcard.make(name, config={"seed": 1})
    while True:
        state, _ = env.reset()
        while not env.is_over():
            state, _ = env.step(_choose(list(state["legal_actions"])))
            yield None


def speed(steps: Steps, seconds: float) -> float:
    """By processor time."""
    done, began = 0, process_time()
    while (took := process_time() - began) < seconds:
        done += len(list(islice(steps, 50)))
    return done / took


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    games = {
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
    print(f"{'':<26}{'steps a second':>15}{'aec_env against it':>20}")
    for name in games:
        ratio = median(each["aec_env"] / each[name] for each in speeds)
        print(f"{name:<26}{median(each[name] for each in speeds):>15,.0f}{ratio:>20.2f}")


if __name__ == "__main__":
    main()
