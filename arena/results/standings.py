"""The ranking, and how sure it is, worked out from a store."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from arena.match.pairing import Player
from arena.results.store import Results, Store
from arena.stats import ratings
from arena.stats.intervals import certainty, win_rate_intervals
from arena.stats.settling import alpha_at
from arena.stats.tally import Tally


@dataclass(frozen=True)
class Standing:
    rank: int  # equal ratings share one
    bot: str
    rating: float  # mu − 3 sigma
    mu: float
    sigma: float
    games: int
    wins: int
    faults: int
    win_rate: float | None
    win_rate_interval: tuple[float, float]  # 95%
    rank_range: tuple[int, int]  # the best and the worst rank that the games allow
    elo: float
    move_seconds: float | None  # the mean


@dataclass(frozen=True)
class LeftOut:
    bot: str
    reason: str


@dataclass(frozen=True)
class Standings:
    name: str
    games: int
    ranking: tuple[Standing, ...]
    left_out: tuple[LeftOut, ...]
    settled: bool  # whether first place is
    games_to_settle: int | None  # an estimate; None if there is no lead to go by
    sandbox: str  # "on", "off" or "mixed"

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def tally_of(field: Sequence[Player], results: Results) -> Tally:
    """Bots are numbered by their places in `field`."""
    index = {player: number for number, player in enumerate(field)}
    rows = ((index[two.first], index[two.second], results[two]) for two in sorted(results))
    return Tally.of(len(field), rows)


def rated_online(field: Sequence[Player], results: Results) -> ratings.Ratings:
    index = {player: number for number, player in enumerate(field)}
    games = (
        (index[pairing[winner]], index[pairing[1 - winner]])
        for pairing in sorted(results)
        for _, winner in results[pairing].winners()
    )
    return ratings.online(len(field), games)


def standings_of(store: Store, results: Results) -> Standings:
    field, settings = store.field, store.settings
    tally = tally_of(field, results)
    sure = certainty(tally, rated_online(field, results) if settings.ranking == "online" else None)
    (mu, sigma), rating = sure.ratings, sure.ratings.rating
    alpha, elo, intervals = alpha_at(settings.look), ratings.elo(tally), win_rate_intervals(tally)
    names = [player.name for player in field]
    ranges = sure.rank_ranges(alpha).tolist()
    wins = tally.by_bot(tally.wins[:, 0], tally.wins[:, 1])
    games = wins + tally.by_bot(tally.wins[:, 1], tally.wins[:, 0])
    faults: Counter[str] = Counter()
    for found in store.faults(field):
        faults[found.bot] += found.games

    def standing(bot: int) -> Standing:
        low, high = intervals[bot].tolist()
        win_rate = float(wins[bot] / games[bot]) if games[bot] else None
        return Standing(
            rank=1 + int((rating > rating[bot]).sum()),
            bot=names[bot],
            rating=float(rating[bot]),
            mu=round(float(mu[bot]), 4),
            sigma=round(float(sigma[bot]), 4),
            games=int(games[bot]),
            wins=int(wins[bot]),
            faults=faults[names[bot]],
            win_rate=win_rate,
            win_rate_interval=(min(low, win_rate or 0), max(high, win_rate or 0)),
            rank_range=tuple(ranges[bot]),
            elo=round(float(elo[bot]), 1) + 0.0,
            move_seconds=store.clock(field[bot]).mean,
        )

    ranking = sorted(map(standing, range(len(names))), key=lambda row: row.rank)
    total = int(tally.wins.sum())
    growth = sure.growth_to_settle(names.index(ranking[0].bot), alpha) if ranking else math.inf
    applied = settings.sandboxed
    return Standings(
        name=settings.name,
        games=total,
        ranking=tuple(ranking),
        left_out=tuple(LeftOut(*both) for both in sorted(settings.left_out.items())),
        settled=growth < 1,
        games_to_settle=None if math.isinf(growth) else math.ceil(max(growth - 1, 0) * total),
        sandbox="mixed" if len(applied) > 1 else "on" if any(applied) else "off",
    )
