"""The ratings as the games accumulate, as lines in a box of 100 by 100."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.results.standings import Standings, rated_online, tally_of
from arena.results.store import Results, Store
from arena.stats.ratings import converged

POINTS = 12
LABELLED = 8
_LABEL_HEIGHT = 6.5


@dataclass(frozen=True)
class Line:
    bot: str
    points: str
    label_at: float | None


@dataclass(frozen=True)
class Chart:
    lines: list[Line]
    x_ticks: list[tuple[float, int]]  # a place, and its value
    y_ticks: list[tuple[float, float]]


def rating_chart(store: Store, standings: Standings, results: Results, most: int) -> Chart | None:
    """Each point rates the first so many pairs of every pairing."""
    field, online = store.field, store.settings.ranking == "online"
    names = [player.name for player in field]
    pairs = max(map(len, results.values()), default=0) // 2
    if pairs < 2:
        return None
    totals, history = [], []
    for cut in np.unique(np.ceil(np.linspace(0, 1, POINTS + 1)[1:] ** 1.5 * pairs)).astype(int):
        early = {two: games.until(cut) for two, games in results.items()}
        tally = tally_of(field, early)
        totals.append(int(tally.wins.sum()))
        history.append((rated_online(field, early) if online else converged(tally)).rating)
    ratings = np.array(history)[:, [names.index(row.bot) for row in standings.ranking[:most]]]

    ticks = _round_ticks(ratings.min(), ratings.max())
    xs, ys = (
        100 * np.array(totals) / max(totals[-1], 1),
        np.interp(ratings, ticks[[0, -1]], [100, 0]),
    )
    labels = _spread(ys[-1, :LABELLED].tolist())
    lines = [
        Line(
            row.bot,
            " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, column, strict=True)),
            labels[place] if place < len(labels) else None,
        )
        for place, (row, column) in enumerate(zip(standings.ranking, ys.T, strict=False))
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


def _spread(heights: list[float]) -> list[float]:
    """Labels, from the top down, moved just far enough to miss each other and stay in the box."""
    placed: list[float] = []
    for index, height in enumerate(heights):
        lowest = 100 - _LABEL_HEIGHT * (len(heights) - 1 - index)
        placed.append(min(max(height, placed[-1] + _LABEL_HEIGHT if placed else 0), lowest))
    return placed
