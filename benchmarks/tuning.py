"""`arena tune` on a bot with six badly set numbers.

    python -m benchmarks.tuning quality   # against random search, and the best known setting
    python -m benchmarks.tuning starts    # the share of its time that starts take

The win rates of `quality` do not depend on how busy the machine is.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from time import perf_counter
from typing import Any

import numpy as np

import arena
from arena.authoring.tuning.findings import Estimate
from arena.authoring.tuning.parameters import read_parameters
from arena.authoring.tuning.trial import Scores

ARENA = str(Path(sys.executable).with_name("arena"))
BOT = Path(__file__).resolve().with_name("bots") / "tunable.py"
OPPONENT = "builtin:greedy"
RANGES = "stand=0.0..8 refuse=0.0..8 trump=0.0..2 keep=7..15 draw=1..5 length=-2.0..2".split()  # noqa: SIM905
BADLY_SET = {"stand": 1.0, "refuse": 7.0, "trump": 0.2, "keep": 10, "draw": 1, "length": -1.5}
# From tuning a good guess for 400,000 games.
BEST_KNOWN = {"stand": 3.56, "refuse": 3.33, "trump": 1.17, "keep": 15, "draw": 1, "length": 0.98}
CANDIDATE = 500  # games for each of random search's

Options = dict[str, float]


def command(name: str, options: Options, *flags: object) -> Any:
    bot = json.dumps({"path": str(BOT), "options": options})
    with tempfile.TemporaryDirectory() as folder:
        words = [ARENA, name, bot, *map(str, flags), "--move", "10s", "--format", "json"]
        return json.loads(subprocess.run(words, cwd=folder, stdout=subprocess.PIPE).stdout)


def tune(games: int, seed: int, workers: str) -> Any:
    flags = "--games", games, "--seed", seed, "--workers", workers
    return command("tune", BADLY_SET, "--against", OPPONENT, "--param", *RANGES, *flags)


def random_search(games: int, seed: int) -> Options:
    """All its candidates play the same deals, and it spends no game on confirming."""
    rng, parameters = Random(seed), read_parameters(RANGES, {})
    candidates = [
        {each.name: each.value_at(rng.random()) for each in parameters}
        for _ in range(games // CANDIDATE)
    ]
    bots = (arena.load_bot(BOT, options) for options in candidates)
    rates = [arena.play(bot, OPPONENT, CANDIDATE, seed=seed).win_rate for bot in bots]
    return candidates[rates.index(max(rates))]


def judge(options: Options, games: int) -> Scores:
    """On deals that no search has seen."""
    match = arena.play(arena.load_bot(BOT, options), OPPONENT, games, seed="judge")
    won = [game["bots"][game["winner"]] == match.names[0] for game in match.records]
    return np.add(won[::2], won[1::2], dtype=np.float64) / 2


def quality(games: int, seeds: list[int], workers: str) -> None:
    best = judge(BEST_KNOWN, games // 5)

    def show(label: str, options: Options) -> None:
        scores = judge(options, games // 5)
        behind = Estimate.of(scores - best).points
        print(f"{label:<22}{scores.mean():.1%}  {behind:>12}  {options}", flush=True)

    print(f"{'best known':<22}{best.mean():.1%}", flush=True)
    show("badly set", BADLY_SET)
    for seed in seeds:
        show(f"arena tune, seed {seed}", tune(games, seed, workers)["options"])
        show(f"random search, seed {seed}", random_search(games, seed))


def starts(games: int, workers: str) -> None:
    """Against a duel of as many games, which starts its bots only once."""
    began = perf_counter()
    found = tune(games, 1, workers)
    tuning, began = perf_counter() - began, perf_counter()
    command("duel", found["options"], OPPONENT, "--games", found["games"], "--workers", workers)
    playing = perf_counter() - began
    print(f"{found['games']:,} games: tune {tuning:.1f} s, duel {playing:.1f} s")
    print(f"All but the games is {1 - playing / tuning:.0%} of the tuner's time.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["quality", "starts"])
    parser.add_argument("--games", type=int, help="default: 100,000 for quality, else 40,000")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5, 6])
    parser.add_argument("--workers", default="auto")
    arguments = parser.parse_args()
    if arguments.part == "quality":
        quality(arguments.games or 100_000, arguments.seeds, arguments.workers)
    else:
        starts(arguments.games or 40_000, arguments.workers)


if __name__ == "__main__":
    main()
