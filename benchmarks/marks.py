"""How often the test for marks is wrong, and how many games it plays, by simulation.

python -m benchmarks.marks [--bots 100000]
"""

import argparse
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from arena.tournament.stats.tally import Floats
from arena.tournament.stats.thresholds import WinRateEstimate, next_look

DISTANCE = 0.03  # from a threshold, at which a mark must be right
RISK = 0.01
# The share of pairs that are not split, between even bots. At 0.5 a pair's games are independent.
UNSPLIT = 0.3, 0.4, 0.5
SCHEMES = [0.45], [0.55], [0.45, 0.55]


def pair_chances(rates: Floats, unsplit: float) -> Floats:
    """Of winning, losing and splitting a pair, for bots with these true win rates."""
    split = np.minimum(4 * rates * (1 - rates) * (1 - unsplit), 2 * np.minimum(rates, 1 - rates))
    return np.stack([rates - split / 2, 1 - rates - split / 2, split], axis=-1)


def simulate(
    rates: Floats, unsplit: float, thresholds: Sequence[float], rng: np.random.Generator
) -> tuple[WinRateEstimate, Floats]:
    """Each bot's estimate when its test ends, and its games."""
    chances = pair_chances(rates, unsplit)
    pairs = np.zeros(chances.shape)
    playing = np.arange(len(rates))
    look = 0
    while len(playing):
        pairs[playing] += rng.multinomial(next_look(look) - look, chances[playing])
        look = next_look(look)
        playing = playing[~WinRateEstimate.of(*pairs[playing].T).decides(thresholds)]
    return WinRateEstimate.of(*pairs.T), 2 * pairs.sum(axis=1)


def wrong_marks(
    unsplit: float, thresholds: Sequence[float], bots: int, rng: np.random.Generator
) -> float:
    """The share that is wrong, at the worst of the places 3 points from a threshold."""
    shares = []
    for rate in (threshold + side for threshold in thresholds for side in (-DISTANCE, DISTANCE)):
        estimate, _ = simulate(np.full(bots, rate), unsplit, thresholds, rng)
        wrong = [(estimate.rate >= threshold) != (rate >= threshold) for threshold in thresholds]
        shares.append(float(np.any(wrong, axis=0).mean()))
    return max(shares)


def fixed_games(unsplit: float, thresholds: Sequence[float]) -> float:
    """The games that hold the risk to `RISK`, for someone who knows how often pairs are split."""
    rates = np.add.outer(thresholds, [-DISTANCE, DISTANCE]).ravel()
    won, lost, _ = pair_chances(rates, unsplit).T
    variance = float(((won + lost) / 4 - (rates - 0.5) ** 2).max())
    return 2 * variance * (NormalDist().inv_cdf(RISK) / DISTANCE) ** 2


def class_games(
    unsplit: float, thresholds: Sequence[float], bots: int, rng: np.random.Generator
) -> float:
    """The mean for a class spread evenly from 20% to 65%."""
    return float(simulate(np.linspace(0.2, 0.65, bots), unsplit, thresholds, rng)[1].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=100_000, help="for each figure")
    bots = parser.parse_args().bots
    rng = np.random.default_rng(0)
    print("| not split | thresholds | wrong | games | fixed games | ratio | close if on it |")
    print("|---|---|---|---|---|---|---|")
    for thresholds in SCHEMES:
        for unsplit in UNSPLIT:
            wrong = wrong_marks(unsplit, thresholds, bots, rng)
            games = class_games(unsplit, thresholds, bots, rng)
            fixed = fixed_games(unsplit, thresholds)
            on_it, _ = simulate(np.full(bots // 10, thresholds[0]), unsplit, thresholds, rng)
            close = 1 - on_it.is_clear_of(thresholds[0]).mean()
            named = " and ".join(f"{threshold:.0%}" for threshold in thresholds)
            print(
                f"| {unsplit:.0%} | {named} | {wrong:.2%} | {games:,.0f} | {fixed:,.0f} "
                f"| {games / fixed:.2f} | {close:.0%} |"
            )


if __name__ == "__main__":
    main()
