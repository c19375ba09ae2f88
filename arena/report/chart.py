"""The chart of the ratings as the games accumulate, as lines in a box of 100 by 100."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.tournament.results.standings import Standings, rated_online, tally_of
from arena.tournament.results.store import Results, Store
from arena.tournament.stats.ratings import converged

POINTS = 12  # on each line
LABELLED = 8  # lines in the legend


@dataclass(frozen=True)
class Line:
    """One bot's ratings, as the points of an SVG polyline."""

    bot: str
    points: str
    style: int | None  # its number in the legend, if it is there


@dataclass(frozen=True)
class Chart:
    lines: list[Line]
    x_ticks: list[tuple[float, int]]  # a place, and its value
    y_ticks: list[tuple[float, float]]


def rating_chart(
    store: Store, standings: Standings, results: Results, most: int, owner: str = ""
) -> Chart | None:
    """The chart of the `most` best bots and the owner, or None for too few games.

    Each point rates the first so many pairs of every pairing.
    """
    field = store.field
    online = store.settings.ranking == "online"
    names = [player.name for player in field]
    pairs = max(map(len, results.values()), default=0) // 2
    if pairs < 2:
        return None
    totals = []
    history = []
    for cut in np.unique(np.ceil(np.linspace(0, 1, POINTS + 1)[1:] ** 1.5 * pairs)).astype(int):
        early = {two: games.until(cut) for two, games in results.items()}
        tally = tally_of(field, early)
        totals.append(int(tally.wins.sum()))
        history.append((rated_online(field, early) if online else converged(tally)).rating)
    drawn = [row.bot for n, row in enumerate(standings.ranking) if n < most or row.bot == owner]
    labelled = sorted(drawn, key=lambda bot: bot != owner)[:LABELLED]
    ratings = np.array(history)[:, [names.index(bot) for bot in drawn]]

    ticks = _round_ticks(ratings.min(), ratings.max())
    xs = 100 * np.array(totals) / max(totals[-1], 1)
    ys = np.interp(ratings, ticks[[0, -1]], [100, 0])
    lines = [
        Line(
            bot,
            " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, column, strict=True)),
            labelled.index(bot) + 1 if bot in labelled else None,
        )
        for bot, column in zip(drawn, ys.T, strict=True)
    ]
    x_ticks = [(share * 100, round(share * totals[-1])) for share in (0, 0.5, 1)]
    return Chart(
        lines,
        x_ticks,
        list(zip(np.linspace(100, 0, len(ticks)).tolist(), ticks.tolist(), strict=True)),
    )


def _round_ticks(low: float, high: float) -> NDArray[np.float64]:
    step = next(step for step in (0.2, 0.5, 1, 2, 5, 10, 20, np.inf) if (high - low) / step <= 6)
    return (np.arange(np.floor(low / step), np.floor(high / step) + 2) * step).round(1)
