"""Whether the intervals and the sequential tests keep their promises.

    python -m benchmarks.simulations [raw] [adjusted]

Pairs are drawn from known win rates. As in real play, the shared cards decide some of them.
Everything is simulated twice: with real results, and with adjusted scores.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.random import Generator

from arena.tournament.stats import settling
from arena.tournament.stats.adjusted import WIN, Evidence, Margins
from arena.tournament.stats.intervals import certainty, win_rate_intervals
from arena.tournament.stats.outcomes import Pairs
from arena.tournament.stats.sprt import Test, score_of
from arena.tournament.stats.tally import Floats, Ints, Tally


def odds(score: float, decisive: float = 0.3) -> list[float]:
    """How often a pair is won, lost and split."""
    lead = 2 * score - 1
    decisive = max(decisive, abs(lead) + 0.02 * (1 - abs(lead)))
    return [(decisive + lead) / 2, (decisive - lead) / 2, 1 - decisive]


def margins(score: float, decisive: float, pairs: int, rng: Generator) -> Floats:
    """Adjusted ones, as in real play: often 0, with long tails and a third of the variance."""
    differ = min(3 * decisive, 1) if abs(score - 0.5) < decisive else 1
    sizes = rng.laplace((2 * score - 1) / differ, (decisive / differ / 6) ** 0.5, pairs)
    return np.asarray(sizes * (rng.random(pairs) < differ))


class Field:
    """A round robin of bots with these Elo strengths."""

    def __init__(self, elos: Sequence[float], rng: Generator, adjusted: bool = False) -> None:
        self.elos, self._rng = np.array(elos), rng
        self.pairings = list(combinations(range(len(elos)), 2))
        self._odds = np.array([odds(score_of(elos[a] - elos[b])) for a, b in self.pairings])
        self.pairs: Ints = np.zeros((len(self.pairings), 3), np.int64)
        self._sums = np.zeros((len(self.pairings), 3)) if adjusted else None

    def play(self, games: Sequence[int]) -> Tally:
        """Bring each pairing up to so many games."""
        more = np.array(games) // 2 - self.pairs.sum(axis=1)
        self.pairs += self._rng.multinomial(more, self._odds)
        met = self.pairs.any(axis=1)
        (first, second), pairs = np.array(self.pairings)[met].T, self.pairs[met]
        tally = Tally(len(self.elos), first, second, 2 * pairs[:, :2] + pairs[:, 2:], pairs)
        if self._sums is None:
            return tally
        for row in np.flatnonzero(more):
            a, b = self.pairings[row]
            new = margins(score_of(self.elos[a] - self.elos[b]), 0.3, more[row], self._rng)
            self._sums[row] += len(new) + new.sum(), new.sum(), new @ new
        return replace(tally, adjusted=self._sums[met])

    def true_rates(self, tally: Tally) -> Floats:
        """Against the opponents that each bot has met, as often as it has met them."""
        leads, games = self.elos[tally.first] - self.elos[tally.second], tally.wins.sum(axis=1)
        wins = games * np.array(list(map(score_of, leads)))
        return tally.by_bot(wins, games - wins) / tally.by_bot(games, games)


# The games that bots a and b play, in a field that is sorted from the strongest down.
Schedule = Callable[[int, int, Generator], int]
SCHEDULES: dict[str, Schedule] = {
    "a chain, 400 games a link": lambda a, b, _: 400 * (b == a + 1),
    "a gauntlet of the weakest, 400": lambda a, b, _: 400 * (b == 7),
    "a third of the pairings, 100": lambda a, b, rng: 100 * (b == a + 1 or rng.random() < 1 / 9),
    "from 2 to 2,000 games a pairing": lambda a, b, rng: 2 * int(1000 ** rng.random()),
}


def coverage(
    elos: Sequence[float], games: int | Schedule, runs: int, adjusted: bool = False
) -> tuple[float, float]:
    """How often a win rate's interval holds the truth, and how often a rank range does."""
    rng, rates, ranks = np.random.default_rng(1), [], []
    for _ in range(runs):
        field = Field(elos, rng, adjusted)
        tally = field.play(
            [games(*two, rng) if callable(games) else games for two in field.pairings]
        )
        (low, high), truth = win_rate_intervals(tally).T, field.true_rates(tally)
        best, worst = certainty(tally).rank_ranges().T
        ahead = (field.elos > field.elos[:, None]).sum(axis=1)
        level = (field.elos >= field.elos[:, None]).sum(axis=1)
        rates.append((low <= truth) & (truth <= high))
        ranks.append((best <= ahead + 1) & (level <= worst))
    return float(np.mean(rates)), float(np.mean(ranks))


def settle(
    elos: Sequence[float], games: int, runs: int, adjusted: bool = False
) -> tuple[float, float, float]:
    """How often a winner is crowned, how often a wrong one, and the games used as a share of a
    round robin that gives every pairing as many as the longest."""
    rng, crowned, wrong, used, full = np.random.default_rng(2), 0, 0, 0, 0
    for _ in range(runs):
        field, look = Field(elos, rng, adjusted), 0
        sizes = wanted = dict.fromkeys(field.pairings, games)
        while wanted:
            sizes, look = sizes | wanted, look + 1
            ranges = certainty(field.play([*sizes.values()])).rank_ranges(settling.alpha_at(look))
            wanted = settling.next_sizes(
                sizes, settling.contenders(ranges, 1), 100 * games * len(sizes)
            )
        for winner in np.flatnonzero(ranges[:, 1] == 1):
            crowned, wrong = crowned + 1, wrong + int((field.elos >= field.elos[winner]).sum() > 1)
        used, full = used + sum(sizes.values()), full + max(sizes.values()) * len(sizes)
    return crowned / runs, wrong / runs, used / full


def duels(
    test: Test, elo: float, decisive: float, runs: int, adjusted: bool = False
) -> tuple[float, float]:
    """How often the verdict is "better", and the games that a duel takes."""
    rng, better, games = np.random.default_rng(3), 0, 0
    verdict_on = lru_cache(200_000)(test.verdict)  # many duels pass through the same counts
    for _ in range(runs):
        for evidence in (_adjusted_duel if adjusted else _duel)(score_of(elo), decisive, rng):
            games += 2
            if (verdict := verdict_on(evidence)) != "undecided":
                better += verdict == "better"
                break
    return better / runs, games / runs


def _duel(score: float, decisive: float, rng: Generator) -> Iterator[Evidence]:
    """What is known after each pair."""
    counts = [0, 0, 0]
    while True:
        for outcome in rng.choice(3, 500, p=odds(score, decisive)).tolist():
            counts[outcome] += 1
            yield Pairs(*counts)


def _adjusted_duel(score: float, decisive: float, rng: Generator) -> Iterator[Evidence]:
    pairs = total = squares = 0
    while True:
        for margin in (margins(score, decisive, 500, rng) * WIN).round().astype(int).tolist():
            pairs, total, squares = pairs + 1, total + margin, squares + margin**2
            yield Margins(pairs, total, squares)


EIGHT, TWENTY = [-15.0 * n for n in range(8)], [-10.0 * n for n in range(20)]


def show_coverage(adjusted: bool) -> None:
    print("bots, games a pairing: win rates covered, ranks covered")
    fields = (
        ([0, -30], 40),
        ([0, -30], 1000),
        ([0, -60, -70, -350], 200),
        ([0] * 8, 200),
        (EIGHT, 20),
        (TWENTY, 4),
    )
    for elos, games in fields:
        rates, ranks = coverage(elos, games, 2000 // len(elos), adjusted)
        print(
            f"  {len(elos)} bots, {elos[-1]:g} Elo across, {games}: {rates:.1%}, {ranks:.1%}",
            flush=True,
        )
    for name, schedule in SCHEDULES.items():
        for step in 0, 60:
            rates, ranks = coverage([-step * n for n in range(8)], schedule, 250, adjusted)
            print(f"  8 bots, {7 * step} Elo across, {name}: {rates:.1%}, {ranks:.1%}", flush=True)


def show_settling(adjusted: bool) -> None:
    print("--until-settled from 200 games: crowned, wrongly, share of a full round robin")
    for name, elos in (
        ("8 bots 15 apart", EIGHT),
        ("20 bots 10 apart", TWENTY),
        ("8 bots, 2 level", [0, *EIGHT[:7]]),
        ("2 level bots", [0, 0]),
    ):
        crowned, wrong, share = settle(elos, 200, 50 if len(elos) > 8 else 200, adjusted)
        print(f"  {name}: {crowned:.1%}, {wrong:.1%}, {share:.0%}", flush=True)


def show_duels(adjusted: bool) -> None:
    print('duels of 0 against 10 Elo: "better", games')
    for decisive in 0.3, 0.05:
        for elo in 0, 10:
            better, mean = duels(Test(), elo, decisive, 2000, adjusted)
            print(f"  {decisive:.0%} decisive, truly {elo}: {better:.1%}, {mean:,.0f}", flush=True)


if __name__ == "__main__":
    for luck in sys.argv[1:] or ["raw", "adjusted"]:
        print(f"luck: {luck}")
        for show in show_coverage, show_settling, show_duels:
            show(luck == "adjusted")
