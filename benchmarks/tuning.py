"""How near `arena tune` comes to the best known setting of three badly set bots.

    python -m benchmarks.tuning search    # the search alone, on games that are played on arrays
    python -m benchmarks.tuning command   # the whole command, which takes about an hour
    python -m benchmarks.tuning best      # look for better settings than the best known
    python -m benchmarks.tuning starts    # the share of the command's time that is not games

Only `starts` depends on how busy the machine is.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from arena.game.batch.policies import BUILT_IN
from arena.tools.mean_score import MeanScore
from arena.tools.tuning.parameters import Options, read_parameters
from arena.tools.tuning.search import Search
from arena.tools.tuning.trial import divide_games
from arena.tournament.stats.tally import Floats
from benchmarks.tuning_arrays import pair_scores

ARENA = str(Path(sys.executable).with_name("arena"))
BOT = Path(__file__).resolve().with_name("bots") / "tunable.py"
JUDGING_PAIRS = 50_000
JUDGING_SEED = 1_000_000
_SENSIBLE = {"faces": 1, "trump": 1.17, "draw": 1, "length": 0.98}


class Problem(NamedTuple):
    start: Options
    ranges: str
    opponent: str
    games: int
    best_known: Options  # from `best`


PROBLEMS = {
    "counting": Problem(
        {**_SENSIBLE, "faces": 0, "trump": 1, "stand": 5, "refuse": 0, "keep": 10},
        "stand=0..5 refuse=0..5 keep=7..15",
        "hoyle",
        20_000,
        {"stand": 2, "refuse": 2, "keep": 14},
    ),
    "weighing": Problem(
        {**_SENSIBLE, "stand": 1.0, "refuse": 7.0, "keep": 10},
        "stand=0.0..8 refuse=0.0..8 keep=7..15",
        "hoyle",
        20_000,
        {"stand": 4.034, "refuse": 3.876, "keep": 14},
    ),
    "six": Problem(
        {**_SENSIBLE, "stand": 1.0, "refuse": 7.0, "trump": 0.2, "keep": 10, "length": -1.5},
        "stand=0.0..8 refuse=0.0..8 trump=0.0..2 keep=7..15 draw=1..5 length=-2.0..2",
        "greedy",
        100_000,
        {"stand": 3.256, "refuse": 2.987, "trump": 0.865, "keep": 14, "draw": 1, "length": 1.82},
    ),
}


def search_on_arrays(problem: Problem, seed: int) -> Options:
    """The search with the command's budget. These scores are not adjusted for luck."""
    parameters = read_parameters(problem.ranges.split(), problem.start)
    budget = divide_games(problem.games, len(parameters), opponents=1)
    search = Search(parameters, problem.start, str(seed))
    opponent = BUILT_IN[problem.opponent]
    for generation in range(budget.generations):
        settings = [{**problem.start, **each} for each in search.propose(budget.population)]
        scores = pair_scores(settings, opponent, budget.candidate // 2, [seed, generation])
        search.learn(settings, scores)
    return search.best


def command(name: str, options: Options, *flags: object) -> Any:
    bot = json.dumps({"path": str(BOT), "options": options})
    with tempfile.TemporaryDirectory() as folder:
        words = [ARENA, name, bot, *map(str, flags), "--move", "10s", "--format", "json"]
        return json.loads(subprocess.run(words, cwd=folder, stdout=subprocess.PIPE).stdout)


def tune(problem: Problem, seed: int) -> Any:
    against = "--against", f"builtin:{problem.opponent}"
    flags = "--param", *problem.ranges.split(), "--games", problem.games, "--seed", seed
    return command("tune", problem.start, *against, *flags)


def judge(problem: Problem, options: Options) -> Floats:
    """Scores on deals that no search has seen."""
    setting = {**problem.start, **options}
    return pair_scores([setting], BUILT_IN[problem.opponent], JUDGING_PAIRS, [JUDGING_SEED]).ravel()


def compare(names: list[str], seeds: list[int], find: Callable[[Problem, int], Options]) -> None:
    distances = []
    for name in names:
        problem = PROBLEMS[name]
        best = judge(problem, problem.best_known)
        print(f"{name}: starts at {judge(problem, {}).mean():.1%}, best known {best.mean():.1%}")
        for seed in seeds:
            found = find(problem, seed)
            behind = MeanScore.of(judge(problem, found) - best)
            print(f"  seed {seed}: {100 * behind.mean:+.2f} ± {100 * behind.margin:.2f} {found}")
            distances.append(behind.mean)
        print(f"  mean: {100 * np.mean(distances[-len(seeds) :]):+.2f}", flush=True)
    print(f"mean of all: {100 * np.mean(distances):+.2f} points")


def refine(problem: Problem, seed: int) -> Options:
    """A search of a million games, in a quarter of each range around the best known."""
    ranges = []
    for each in read_parameters(problem.ranges.split(), problem.start):
        place = each.place_of(problem.best_known[each.name])
        reach = 0.25 if each.whole else 0.125
        ranges.append(f"{each.name}={each.value_at(place - reach)}..{each.value_at(place + reach)}")
    start = {**problem.start, **problem.best_known}
    nearby = problem._replace(start=start, ranges=" ".join(ranges), games=1_000_000)
    return search_on_arrays(nearby, seed)


def starts(problem: Problem) -> None:
    """Against a duel of as many games, which starts its bots only once."""
    began = perf_counter()
    found = tune(problem, seed=1)
    tuning = perf_counter() - began
    flags = "--games", found["games"], "--luck", "adjusted"
    command("duel", found["options"], f"builtin:{problem.opponent}", *flags)
    playing = perf_counter() - began - tuning
    print(f"{found['games']:,} games: tune {tuning:.1f} s, duel {playing:.1f} s")
    print(f"All but the games is {1 - playing / tuning:.0%} of the tuner's time.")


def main() -> None:
    finders: dict[str, Callable[[Problem, int], Options]] = {
        "search": search_on_arrays,
        "command": lambda problem, seed: tune(problem, seed)["options"],
        "best": refine,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=[*finders, "starts"])
    parser.add_argument("--bots", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    arguments = parser.parse_args()
    if arguments.part == "starts":
        starts(PROBLEMS[arguments.bots[0]])
    else:
        compare(arguments.bots, arguments.seeds, finders[arguments.part])


if __name__ == "__main__":
    main()
