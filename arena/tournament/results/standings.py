"""The ranking, and how sure it is, worked out from a store."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from arena import __version__
from arena.game.engine.rules import Rules
from arena.game.match.pairing import Player
from arena.tournament.results.store import Results, Store
from arena.tournament.stats import ratings
from arena.tournament.stats.intervals import Certainty, certainty, win_rate_intervals
from arena.tournament.stats.outcomes import Outcomes
from arena.tournament.stats.settling import alpha_at
from arena.tournament.stats.tally import Floats, Tally

_MOST_RETIRED = 400  # in the rank ranges and the Elo, whose cost grows with the cube of the bots
_QUICKLY_ADJUSTED = 3000  # games. With more to adjust, the user is told why it takes long


@dataclass(frozen=True)
class Standing:
    """One bot's row in the ranking."""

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
    """The ranking of a tournament. docs/reference.md describes it as JSON."""

    name: str
    games: int
    ranking: tuple[Standing, ...]
    left_out: tuple[LeftOut, ...]
    settled: bool  # whether the leader is surely above every other bot
    games_to_settle: int | None  # an estimate; None if there is no lead to go by
    sandbox: str  # "on", "off" or "mixed"
    rules: Rules
    arena_version: str
    unfinished: bool = False

    @property
    def adjusted(self) -> bool:
        return any(row.luck == "adjusted" for row in self.ranking)

    def as_json(self) -> dict[str, Any]:
        facts = asdict(self)
        if not self.unfinished:
            del facts["unfinished"]
        for row, standing in zip(facts["ranking"], self.ranking, strict=True):
            if row.pop("luck") == "adjusted":
                facts["luck"] = "adjusted"
                row["raw_win_rate"] = standing.raw_win_rate
        return facts


class Skill(NamedTuple):
    """The TrueSkill figures of one player, ranked or retired."""

    mu: float
    sigma: float
    games: int
    wins: int

    @property
    def rating(self) -> float:
        return self.mu - 3 * self.sigma


def among(field: Iterable[Player], results: Results) -> Results:
    """Only the games that these players played each other."""
    players = set(field)
    return {two: games for two, games in results.items() if players.issuperset(two)}


def tally_of(field: Sequence[Player], results: Results) -> Tally:
    """The results as a tally, in which bots are numbered by their places in `field`."""
    index = {player: number for number, player in enumerate(field)}
    rows = ((index[first], index[second], games) for (first, second), games in results.items())
    return Tally.of(len(field), rows)


def rated_online(field: Sequence[Player], results: Results) -> ratings.Ratings:
    """The ratings after one pass over the games, in the order of the export."""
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
    """The results of all the counted players, adjusted if the settings ask for that."""
    results = store.outcomes(store.counted)
    if store.settings.luck == "adjusted":
        _add_missing_adjusted_scores(store, results, note)
    return results


def stored_standings(
    store: Store, note: Callable[[str], None] = lambda text: None
) -> tuple[Standings, Results]:
    """The standings, and the games that the ranked players have played each other."""
    results = stored_results(store, note)
    return standings_of(store, results), among(store.field, results)


def _add_missing_adjusted_scores(
    store: Store, results: Results, note: Callable[[str], None]
) -> None:
    """Work out the adjusted scores that are not stored, and put them into `results` only."""
    games, pages = store.unadjusted(store.counted)
    if games > _QUICKLY_ADJUSTED:
        note(
            f"Taking the luck out of {games:,} games, at about a thousand a second. "
            "A run with `luck: adjusted` does that on all its workers, and keeps the scores."
        )
    for records in pages:
        from arena.tournament.luck.scores import adjusted_series  # its tables take a moment to make

        series = adjusted_series(records)
        outcomes = results.get(series.pairing, Outcomes())
        for game in series.games:
            # A run may have stored more games since `results` were read.
            if outcomes.played(game.number, game.number + 1):
                outcomes.add(game.number, game.winner, game.adjusted, bool(game.forfeit))


def standings_of(store: Store, results: Results) -> Standings:
    return rate(store, results)[0]


def rate(store: Store, results: Results) -> tuple[Standings, dict[Player, Skill]]:
    """The ranking of the field, and the skill of every counted player, from all their games."""
    settings = store.settings
    counted = store.counted
    tally = tally_of(counted, results)
    online = rated_online(counted, results) if settings.ranking == "online" else None
    luck = "raw" if results and tally.adjusted is None else settings.luck
    del results  # in a large field they are half the memory, and the caller may not need them
    converged = ratings.converged(tally)
    shown = online or converged
    skills = _skills(tally, shown)
    sure, elo = _compare(tally, len(store.field), shown, converged)
    ranking = _ranking(store, tally, skills, sure, elo, luck)
    standings = _standings(store, ranking, sure, games=int(tally.wins.sum()))
    return standings, dict(zip(counted, skills, strict=True))


def _skills(tally: Tally, shown: ratings.Ratings) -> list[Skill]:
    by_first, by_second = tally.wins.T
    wins = tally.by_bot(by_first, by_second)
    games = wins + tally.by_bot(by_second, by_first)
    return list(
        map(Skill, shown.mu.tolist(), shown.sigma.tolist(), map(int, games), map(int, wins))
    )


def _compare(
    tally: Tally, ranked: int, shown: ratings.Ratings, converged: ratings.Ratings
) -> tuple[Certainty, Floats]:
    """How sure the order of the first `ranked` bots is, and their Elo with a mean of 0."""
    kept = _bots_to_compare(tally, ranked)
    their_games = tally.among(kept)
    sure = certainty(their_games, shown.among(kept), converged.among(kept))
    elo = ratings.elo(their_games)[:ranked]
    if ranked:
        elo -= elo.mean()
    return sure.of_first(ranked), elo


def _ranking(
    store: Store, tally: Tally, skills: Sequence[Skill], sure: Certainty, elo: Floats, luck: str
) -> tuple[Standing, ...]:
    """A row for each player of the field, the best first."""
    rating = sure.ratings.rating
    ranges = sure.rank_ranges(alpha_at(store.settings.look)).tolist()
    credit = tally.by_bot(*tally.credit.T).tolist()
    intervals = win_rate_intervals(tally).tolist()
    faults: Counter[str] = Counter()
    for found in store.faults(store.field):
        faults[found.bot] += found.games

    rows = []
    for bot, player in enumerate(store.field):
        skill = skills[bot]
        win_rate = min(max(credit[bot] / skill.games, 0.0), 1.0) if skill.games else None
        low, high = intervals[bot]
        row = Standing(
            rank=1 + int((rating > rating[bot]).sum()),
            bot=player.name,
            rating=float(rating[bot]),
            mu=round(skill.mu, 4),
            sigma=round(skill.sigma, 4),
            games=skill.games,
            wins=skill.wins,
            faults=faults[player.name],
            win_rate=win_rate,
            # The interval comes from whole pairs, and the win rate from all games.
            win_rate_interval=(min(low, win_rate or 0), max(high, win_rate or 0)),
            rank_range=tuple(ranges[bot]),
            elo=round(float(elo[bot]), 1) + 0.0,  # the sum turns -0.0 into 0.0
            move_seconds=store.clock(player).mean,
            version=player.version,
            luck=luck,
        )
        rows.append(row)
    return tuple(sorted(rows, key=lambda row: row.rank))


def _standings(
    store: Store, ranking: tuple[Standing, ...], sure: Certainty, games: int
) -> Standings:
    settings = store.settings
    growth = math.inf
    if ranking:
        leader = [player.name for player in store.field].index(ranking[0].bot)
        growth = sure.growth_to_settle(leader, alpha_at(settings.look))
    return Standings(
        name=settings.name,
        games=games,
        ranking=ranking,
        left_out=tuple(LeftOut(bot, why) for bot, why in sorted(settings.left_out.items())),
        settled=growth < 1,
        games_to_settle=None if math.isinf(growth) else math.ceil(max(growth - 1, 0) * games),
        sandbox=_sandbox_status(settings.sandboxed),
        rules=settings.rules,
        arena_version=__version__,
        unfinished=settings.unfinished,
    )


def _sandbox_status(sandboxed: Sequence[bool]) -> str:
    if len(sandboxed) > 1:
        return "mixed"
    return "on" if any(sandboxed) else "off"


def _bots_to_compare(tally: Tally, ranked: int) -> list[int]:
    """The ranked bots, and the retired ones that have played them most.

    Leaving out the other retired bots' games can only make the ranges wider, which is safe.
    """
    games = tally.wins.sum(axis=1)
    against_them = tally.by_bot(games * (tally.second < ranked), games * (tally.first < ranked))
    retired = sorted(range(ranked, tally.bots), key=lambda bot: -against_them[bot])
    return [*range(ranked), *retired[:_MOST_RETIRED]]
