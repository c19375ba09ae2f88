"""The ranking, and how sure it is, worked out from a store."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from arena import __version__
from arena.engine.rules import Rules
from arena.match.pairing import Player
from arena.results.store import Results, Store
from arena.stats import ratings
from arena.stats.intervals import certainty, win_rate_intervals
from arena.stats.outcomes import Outcomes
from arena.stats.settling import alpha_at
from arena.stats.tally import Tally

_MOST_RETIRED = 400  # in the rank ranges and the Elo, whose cost grows with the cube of the bots
_QUICKLY_ADJUSTED = 3000  # games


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
    version: str  # a hash of its files, command, options and env
    luck: str = "raw"  # or "adjusted": what the ratings, `win_rate` and the ranges go by

    @property
    def raw_win_rate(self) -> float | None:
        return self.wins / self.games if self.games else None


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
    rules: Rules
    arena_version: str

    @property
    def adjusted(self) -> bool:
        return any(row.luck == "adjusted" for row in self.ranking)

    def as_json(self) -> dict[str, Any]:
        facts = asdict(self)
        for row, standing in zip(facts["ranking"], self.ranking, strict=True):
            if row.pop("luck") == "adjusted":
                facts["luck"] = "adjusted"
                row["raw_win_rate"] = standing.raw_win_rate
        return facts


class Skill(NamedTuple):
    mu: float
    sigma: float
    games: int
    wins: int

    @property
    def rating(self) -> float:
        return self.mu - 3 * self.sigma


def among(field: Iterable[Player], results: Results) -> Results:
    """Without the games of anyone else, such as a bot that has left."""
    players = set(field)
    return {two: games for two, games in results.items() if players.issuperset(two)}


def tally_of(field: Sequence[Player], results: Results) -> Tally:
    """Bots are numbered by their places in `field`."""
    index = {player: number for number, player in enumerate(field)}
    rows = ((index[first], index[second], games) for (first, second), games in results.items())
    return Tally.of(len(field), rows)


def rated_online(field: Sequence[Player], results: Results) -> ratings.Ratings:
    index = {player: number for number, player in enumerate(field)}
    pairings = sorted(results)
    games = (
        (index[two.first], index[two.second])
        for two in pairings
        for _ in range(sum(results[two].wins))
    )
    shares = (share for two in pairings for share in results[two].shares())
    return ratings.online(len(field), games, shares)


def stored_results(store: Store, note: Callable[[str], None] = lambda text: None) -> Results:
    """Of all the counted players."""
    results = store.outcomes(store.counted)
    if store.settings.luck == "adjusted":
        _adjust_the_rest(store, results, note)
    return results


def stored_standings(
    store: Store, note: Callable[[str], None] = lambda text: None
) -> tuple[Standings, Results]:
    """With the games that the ranked players have played each other."""
    results = stored_results(store, note)
    return standings_of(store, results), among(store.field, results)


def _adjust_the_rest(store: Store, results: Results, note: Callable[[str], None]) -> None:
    """Work out the scores that are not stored. A reader cannot keep them."""
    games, pages = store.unadjusted(store.counted)
    if games > _QUICKLY_ADJUSTED:
        note(
            f"Taking the luck out of {games:,} games, at about a thousand a second. "
            "A run with `luck: adjusted` does that on all its workers, and keeps the scores."
        )
    for records in pages:
        from arena.luck.scores import adjusted_series  # its tables take a moment to make

        series = adjusted_series(records)
        outcomes = results.get(series.pairing, Outcomes())
        for game in series.games:
            if outcomes.played(game.number, game.number + 1):  # a run may have added it since
                outcomes.add(game.number, game.winner, game.adjusted, bool(game.forfeit))


def standings_of(store: Store, results: Results) -> Standings:
    return rate(store, results)[0]


def rate(store: Store, results: Results) -> tuple[Standings, dict[Player, Skill]]:
    """The ranking of the field, and the skill of every counted player, from all their games."""
    field = store.field
    counted = store.counted
    settings = store.settings
    tally = tally_of(counted, results)
    wins = tally.by_bot(tally.wins[:, 0], tally.wins[:, 1])
    games = wins + tally.by_bot(tally.wins[:, 1], tally.wins[:, 0])
    credit = np.clip(tally.by_bot(*tally.credit.T), 0, games)
    online = rated_online(counted, results) if settings.ranking == "online" else None
    luck = "raw" if results and tally.adjusted is None else settings.luck
    del results  # in a large field they are half the memory, and the caller may not need them
    fit = ratings.converged(tally)
    shown = online or fit
    mu, sigma = shown
    rating = shown.rating[: len(field)]
    kept = _best_known(tally, len(field))
    core = tally.among(kept)
    sure = certainty(core, shown.among(kept), fit.among(kept)).of_first(len(field))
    elo = ratings.elo(core)[: len(field)]
    elo -= elo.mean() if field else 0
    alpha = alpha_at(settings.look)
    intervals = win_rate_intervals(tally)
    names = [player.name for player in field]
    ranges = sure.rank_ranges(alpha).tolist()
    faults: Counter[str] = Counter()
    for found in store.faults(field):
        faults[found.bot] += found.games

    def standing(bot: int) -> Standing:
        low, high = intervals[bot].tolist()
        win_rate = float(credit[bot] / games[bot]) if games[bot] else None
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
            version=field[bot].version,
            luck=luck,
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
        rules=settings.rules,
        arena_version=__version__,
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
