"""The ranking, and how sure it is, worked out from a store."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from arena.match.pairing import Player
from arena.results.store import Results, Store
from arena.stats import ratings
from arena.stats.intervals import certainty, win_rate_intervals
from arena.stats.settling import alpha_at
from arena.stats.tally import Tally

_MOST_RETIRED = 400  # in the rank ranges and the Elo, whose cost grows with the cube of the bots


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


class Skill(NamedTuple):
    mu: float
    sigma: float
    games: int
    wins: int

    @property
    def rating(self) -> float:
        return self.mu - 3 * self.sigma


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


def stored_standings(store: Store) -> tuple[Standings, Results]:
    """With the games that the ranked players have played each other."""
    results, field = store.outcomes(store.counted), set(store.field)
    among_them = {two: games for two, games in results.items() if field.issuperset(two)}
    return standings_of(store, results), among_them


def standings_of(store: Store, results: Results) -> Standings:
    return rate(store, results)[0]


def rate(store: Store, results: Results) -> tuple[Standings, dict[Player, Skill]]:
    """The ranking of the field, and the skill of every counted player, from all their games."""
    field, counted, settings = store.field, store.counted, store.settings
    tally = tally_of(counted, results)
    wins = tally.by_bot(tally.wins[:, 0], tally.wins[:, 1])
    games = wins + tally.by_bot(tally.wins[:, 1], tally.wins[:, 0])
    fit = ratings.converged(tally)
    shown = rated_online(counted, results) if settings.ranking == "online" else fit
    (mu, sigma), rating = shown, shown.rating[: len(field)]
    kept = _best_known(tally, len(field))
    core = tally.among(kept)
    sure = certainty(core, shown.among(kept), fit.among(kept)).of_first(len(field))
    elo = ratings.elo(core)[: len(field)]
    elo -= elo.mean() if field else 0
    alpha, intervals = alpha_at(settings.look), win_rate_intervals(tally)
    names = [player.name for player in field]
    ranges = sure.rank_ranges(alpha).tolist()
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
    standings = Standings(
        name=settings.name,
        games=total,
        ranking=tuple(ranking),
        left_out=tuple(LeftOut(*both) for both in sorted(settings.left_out.items())),
        settled=growth < 1,
        games_to_settle=None if math.isinf(growth) else math.ceil(max(growth - 1, 0) * total),
        sandbox="mixed" if len(applied) > 1 else "on" if any(applied) else "off",
    )
    skills = map(Skill, mu.tolist(), sigma.tolist(), map(int, games), map(int, wins))
    return standings, dict(zip(counted, skills, strict=True))


def _best_known(tally: Tally, ranked: int) -> list[int]:
    """The ranked bots, and the retired ones that have played them most.

    Ranges that do without the others' games are wider than they need be, and so are safe.
    """
    games = tally.wins.sum(axis=1)
    against_them = tally.by_bot(games * (tally.second < ranked), games * (tally.first < ranked))
    retired = sorted(range(ranked, tally.bots), key=lambda bot: -against_them[bot])
    return [*range(ranked), *retired[:_MOST_RETIRED]]
