"""Games as the page's viewer draws them: every state is computed here, by the engine."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from arena.engine.cards import names
from arena.engine.hand import Hand
from arena.match.pairing import Pairing
from arena.match.records import Record
from arena.report import story
from arena.results.standings import Standings
from arena.results.store import Results, Store

MAX_PAIRS = 40
MAX_BYTES = 1_500_000


def chosen_games(store: Store, standings: Standings, results: Results) -> list[dict[str, Any]]:
    games: list[dict[str, Any]] = []
    size = 0
    for _, (pairing, pair) in zip(range(MAX_PAIRS), _by_interest(standings, results), strict=False):
        both = pair_frames(store, pairing, pair)
        size += len(json.dumps(both))
        if size > MAX_BYTES:
            break
        games += both
    return games


def _by_interest(standings: Standings, results: Results) -> Iterator[tuple[Pairing, int]]:
    """The leaders' pairings first, and in each the pairs that one bot won from both seats."""
    rank = {row.bot: row.rank for row in standings.ranking}
    pairings = sorted(sorted(results), key=lambda two: sum(rank[name] for name in two.names))
    choices = []
    for two in pairings[:MAX_PAIRS]:
        pairs = map(results[two].pair, range(5 * MAX_PAIRS))
        split = {number: pair.split for number, pair in enumerate(pairs) if any(pair)}
        choices.append([(two, number) for number in sorted(split, key=split.__getitem__)])
    return (choice for one_each in zip_longest(*choices) for choice in one_each if choice)


def pair_frames(store: Store, pairing: Pairing, pair: int) -> list[dict[str, Any]]:
    records = list(store.records(pairing, 2 * pair, 2 * pair + 2))
    games = [_game(record) for record in records]
    if len(records) == 2:
        # The seats have the same cards in both games, so they run alike until a choice differs.
        actions = [[step.action for _, steps in r.hands() for step in steps] for r in records]
        differs = next((n for n, (a, b) in enumerate(zip_longest(*actions), 1) if a != b), None)
        for game, mirror in zip(games, reversed(games), strict=True):
            game |= {"mirror": mirror["id"], "differs": differs}
    return games


def _game(record: Record) -> dict[str, Any]:
    frames = []
    for number, (dealt, steps) in enumerate(record.hands(), 1):
        frames.append(_frame(dealt, number, [story.deal(dealt)], story.points(dealt)))
        for step, before, action, after in steps:
            told = [story.step(before, action, after, viewer) for viewer in (None, 0, 1)]
            frame = _frame(
                after, number, told[: 1 if len({*told}) == 1 else 3], story.points(after, before)
            )
            on_table = after.played[-2:] if before.lead else after.played[-1:]
            frames.append(frame | {"step": step, "table": dict(on_table)})
    forfeit = record.played.forfeit
    return {
        "id": record.id,
        "bots": record.bots,
        "frames": frames,
        "ending": story.ending(record.played.winner, record.score, bool(forfeit)),
        "fault": forfeit and f"{record.bots[forfeit.seat]} ({forfeit.kind}): {forfeit.detail}",
    }


def _frame(hand: Hand, number: int, told: list[str], points: list[str]) -> dict[str, Any]:
    return {
        "hand": number,
        "dealer": hand.dealer,
        "held": [" ".join(names(held)) for held in hand.held],
        "turned": hand.turned,
        "stock": len(hand.stock),
        "tricks": hand.tricks,
        "score": hand.score,
        "told": told,  # with nothing hidden; then, if they differ, as each seat saw it
        "points": points,
    }
