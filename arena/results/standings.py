"""The ranking, and how sure it is, worked out from a store."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from arena.match.pairing import Pairing
from arena.results.store import Store
from arena.stats import ratings
from arena.stats.intervals import certainty
from arena.stats.settling import alpha_at
from arena.stats.tally import FIRST_WON, Floats, Tally

Outcomes = Mapping[Pairing, bytearray]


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


def tally_of(names: list[str], outcomes: Outcomes) -> Tally:
    index = {name: number for number, name in enumerate(names)}
    return Tally.of(
        len(names),
        ((index[a], index[b], bytes(games)) for (a, b), games in sorted(outcomes.items())),
    )


def rate(method: str, names: list[str], outcomes: Outcomes, tally: Tally) -> tuple[Floats, Floats]:
    if method == "converged":
        return ratings.converged(tally)
    index = {name: number for number, name in enumerate(names)}
    games = (
        (index[a], index[b]) if outcome == FIRST_WON else (index[b], index[a])
        for (a, b), played in sorted(outcomes.items())
        for outcome in played
        if outcome
    )
    return ratings.online(len(names), games)


def standings_of(store: Store, outcomes: Outcomes) -> Standings:
    names, settings = list(store.bots), store.settings
    tally = tally_of(names, outcomes)
    mu, sigma = rate(settings["ranking"], names, outcomes, tally)
    rating, elo = (mu - 3 * sigma).round(4), ratings.elo(tally)
    sure, alpha = certainty(tally), alpha_at(settings.get("look", 0))
    ranges = sure.rank_ranges(alpha).tolist()
    wins = tally.by_bot(tally.wins[:, 0], tally.wins[:, 1])
    games = wins + tally.by_bot(tally.wins[:, 1], tally.wins[:, 0])
    faults: Counter[str] = Counter()
    for found in store.faults():
        faults[found.bot] += found.games

    def standing(bot: int) -> Standing:
        rank, (low, high) = 1 + int((rating > rating[bot]).sum()), sure.win_rate[bot].tolist()
        win_rate = float(wins[bot] / games[bot]) if games[bot] else None
        return Standing(
            rank=rank,
            bot=names[bot],
            rating=float(rating[bot]),
            mu=round(float(mu[bot]), 4),
            sigma=round(float(sigma[bot]), 4),
            games=int(games[bot]),
            wins=int(wins[bot]),
            faults=faults[names[bot]],
            win_rate=win_rate,
            win_rate_interval=(min(low, win_rate or 0), max(high, win_rate or 0)),
            rank_range=(min(rank, ranges[bot][0]), max(rank, ranges[bot][1])),
            elo=round(float(elo[bot]), 1) + 0.0,
            move_seconds=store.clock(names[bot]).mean,
        )

    ranking = sorted(map(standing, range(len(names))), key=lambda row: row.rank)
    total = int(tally.wins.sum())
    growth = sure.growth_to_settle(names.index(ranking[0].bot), alpha) if ranking else math.inf
    applied = settings.get("sandboxed", [])
    return Standings(
        name=settings["name"],
        games=total,
        ranking=tuple(ranking),
        left_out=tuple(LeftOut(*both) for both in sorted(settings["left_out"].items())),
        settled=growth < 1,
        games_to_settle=None if math.isinf(growth) else math.ceil(max(growth - 1, 0) * total),
        sandbox="mixed" if len(applied) > 1 else "on" if any(applied) else "off",
    )
