"""How far a local best response beats a resident (Lisý and Bowling, arXiv 1612.07547).

    python -m benchmarks.best_response [--against master] [--games 100] [--bot builtin:searcher]

It knows who its opponent is, and so has exact beliefs: it keeps just those guesses at the hidden
cards with which the resident would have done all that the opponent did. At each close decision it
tries the likely actions on those deals, with the resident playing on for both sides.

A game takes several seconds, so counting wins would say little. Each departure from the resident's
action is priced instead, on fresh deals. Over a game the prices add up to what it gains.
With --bot, that bot is priced in the same way. Set OPENBLAS_NUM_THREADS=1.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from math import log
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np

from arena import Game, View, ask, load_bot, search
from arena.game.batch.playing import Policy
from arena.game.batch.policies import POLICIES
from arena.game.expert import judge
from arena.game.master import player as master
from arena.game.search.estimates import estimate
from arena.game.search.weighting import EXACT, replay
from training.master.course import LAST_TEMPERATURE

CLOSE = 0.02  # an action is tried if the resident puts it within this of its best
MOST_ACTIONS = 3
MOST_GUESSES = 6000
# In the exchange and in the tricks: how many deals it wants, and how many the resident's own
# estimate counts for, which keeps it from following noise.
DEALS = {False: 800, True: 300}
PRIOR = {False: 400, True: 50}

Gains = dict[str, float]  # in one game, by phase


class Resident(NamedTuple):
    policy: Policy
    choose: Callable[[View], str]
    values: Callable[[View], dict[str, float]]  # its own estimates of the actions that it considers


def experts_values(view: View) -> dict[str, float]:
    values = search.action_values(view)
    return {action: values[action] for action in judge.candidates(view)}


def masters_values(view: View) -> dict[str, float]:
    """Less a constant. Its training makes an action's probability exp(value / temperature)."""
    _, point = judge.scale(view)
    found = master.probabilities(view).items()
    return {action: point * LAST_TEMPERATURE * log(odds + 1e-30) for action, odds in found}


RESIDENTS = {
    "expert": Resident(POLICIES["expert"], judge.choose, experts_values),
    "master": Resident(POLICIES["master"], master.choose, masters_values),
}


def exact_values(
    view: View, actions: Sequence[str], policy: Policy, rng: np.random.Generator
) -> tuple[int, dict[str, float]]:
    """How many deals were found that fit the exact beliefs, and each action's mean over them."""
    wanted = DEALS[view.phase == "play"]
    found = 0
    totals = dict.fromkeys(actions, 0.0)
    guesses = wanted
    left = MOST_GUESSES
    while left and found < wanted:
        hands, _ = replay(view, guesses, policy, EXACT, rng)
        hands = hands.take(np.arange(min(len(hands), wanted - found)))
        if len(hands):
            for action, value in estimate(hands, np.ones(len(hands)), actions, policy).items():
                totals[action] += value.mean * len(hands)
        found += len(hands)
        left -= guesses
        guesses = min(left, 1 + (wanted - found) * (MOST_GUESSES - left) * 5 // (4 * found + 1))
    return found, {action: total / max(found, 1) for action, total in totals.items()}


def best_response(view: View, resident: Resident, rng: np.random.Generator) -> str:
    values = resident.values(view)
    ranked = sorted(values, key=lambda action: -values[action])[:MOST_ACTIONS]
    close = [action for action in ranked if values[action] > values[ranked[0]] - CLOSE]
    second_opinion = judge.choose(view)
    if second_opinion in values and second_opinion not in close:
        close.append(second_opinion)
    if len(close) == 1:
        return close[0]
    deals, means = exact_values(view, close, resident.policy, rng)
    prior = PRIOR[view.phase == "play"]
    return max(close, key=lambda action: deals * means[action] + prior * values[action])


def priced_game(player: Callable[[View], str], resident: Resident, seed: int) -> Gains:
    """What seat 0 gains over playing as the resident, in the chance of a game against it."""
    rng = np.random.default_rng([seed, 1])
    game = Game(seed=f"held-out {seed}", dealer=seed % 2)
    gains: Gains = defaultdict(float)
    while not game.over:
        view = game.view()
        usual = resident.choose(view)
        action = player(view) if game.turn == 0 and len(view.legal) > 1 else usual
        if action != usual:
            _, means = exact_values(view, [action, usual], resident.policy, rng)
            gains[view.phase] += means[action] - means[usual]
        game.apply(action)
    return gains


def report(games: Sequence[Gains]) -> None:
    def points(gains: list[float]) -> str:
        return f"{100 * fmean(gains):+.2f} ± {196 * stdev(gains) / len(gains) ** 0.5:.2f}"

    print(f"points of win rate above 50%, with 95% margins, over {len(games)} games")
    for phase in "propose", "respond", "discard", "play":
        print(f"  {phase}: {points([game[phase] for game in games])}")
    print(f"  in all: {points([sum(game.values()) for game in games])}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", choices=RESIDENTS, default="expert")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--bot", help="a Python bot to price instead of the best response")
    arguments = parser.parse_args()
    resident = RESIDENTS[arguments.against]
    player: Callable[[View], str]
    player = partial(best_response, resident=resident, rng=np.random.default_rng(0))
    if arguments.bot:
        player = partial(ask, load_bot(arguments.bot))
    games = []
    for seed in range(arguments.games):
        games.append(priced_game(player, resident, seed))
        if len(games) % 20 == 0 or len(games) == arguments.games:
            report(games)


if __name__ == "__main__":
    main()
