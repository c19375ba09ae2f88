"""How sure the table is, found by resampling the pairs within each pairing."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from arena.stats.tally import Floats, Ints, Tally

ALPHA = 0.05
_DRAWS = 5_000_000  # in all, so that a large field takes fewer resamples


@dataclass(frozen=True)
class Certainty:
    win_rate: Floats  # the low and the high end, for each bot
    gaps: Floats  # [i, j]: how far bot i leads bot j, in standard errors

    def needed(self, alpha: float = ALPHA) -> float:
        """The gap that counts as sure, given that each bot is compared with all the others."""
        return -NormalDist().inv_cdf(alpha / 2 / max(len(self.gaps) - 1, 1))

    def rank_ranges(self, alpha: float = ALPHA) -> Ints:
        """The best and the worst rank that each bot may deserve."""
        ahead = self.gaps > self.needed(alpha)
        return np.stack([1 + ahead.sum(axis=0), len(ahead) - ahead.sum(axis=1)], axis=1)

    def growth_to_settle(self, leader: int, alpha: float = ALPHA) -> float:
        """By what factor the games must grow if the leader keeps its lead. Infinite without one."""
        closest = float(np.delete(self.gaps[leader], leader).min(initial=np.inf))
        return (self.needed(alpha) / closest) ** 2 if closest > 1e-6 else np.inf


def certainty(tally: Tally) -> Certainty:
    whole = tally.pairs.sum(axis=1) > 0
    tally = Tally(
        tally.bots, *(a[whole] for a in (tally.first, tally.second, tally.wins, tally.pairs))
    )
    rng = np.random.default_rng(0)
    sizes = tally.pairs.sum(axis=1)
    rates = (tally.pairs[:, 0] + tally.pairs[:, 1] / 2) / sizes
    pairs, won = tally.by_bot(sizes, sizes), tally.by_bot(sizes * rates, sizes * (1 - rates))

    # Drawing n − 1 of n pairs gives the right variance. One pair shows none, so it gets a coin's.
    shares = np.where(sizes[:, None] > 1, tally.pairs / sizes[:, None], [0.25, 0.5, 0.25])
    drawn, middle = np.maximum(sizes - 1, 1), shares[:, 0] + shares[:, 1] / 2
    resamples = int(np.clip(_DRAWS // max(len(sizes), 1), 200, 2000))
    luck, even_luck = np.zeros((2, resamples, tally.bots))
    for first in range(0, resamples, 20):
        counts = rng.multinomial(drawn, shares, (min(20, resamples - first), len(sizes)))
        for row, shift in enumerate((counts[..., 0] + counts[..., 1] / 2) / drawn - middle, first):
            luck[row] = tally.by_bot(shift * sizes, -shift * sizes)
            even_luck[row] = tally.by_bot(shift, -shift)

    # Jeffreys's half a win and half a loss keep a width at 0% and 100%.
    for_it, against = rng.gamma(0.5, size=(2, resamples, tally.bots))
    sampled = (np.clip(won + luck, 0, pairs) + for_it) / (pairs + for_it + against)
    low, high = np.quantile(sampled, [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    win_rate = np.stack([np.where(won > 0, low, 0), np.where(won < pairs, high, 1)], axis=1)
    return Certainty(win_rate, _gaps(tally, rates, even_luck, pairs))


def _gaps(tally: Tally, rates: Floats, luck: Floats, pairs: Floats) -> Floats:
    """Bots are compared by least squares on win rates, with every pairing weighing the same.

    In a round robin that is the order of an endless one, however unevenly games were spent.
    """
    laplacian = tally.laplacian(np.ones(len(rates)))
    inverse = np.linalg.pinv(laplacian, 1e-9, hermitian=True)
    linked = np.eye(tally.bots) - inverse @ laplacian > 1e-6  # by some chain of pairings
    strength = inverse @ tally.by_bot(rates - 0.5, 0.5 - rates)
    spread = inverse @ (luck.T @ luck / len(luck)) @ inverse
    unseen = 1 / (pairs + 1) ** 2  # the doubt that is left when all pairs came out alike
    own = spread.diagonal() + unseen
    errors = np.sqrt(own[:, None] + own - 2 * spread)
    return np.where(linked, (strength[:, None] - strength) / errors, 0)
