"""Who is in the final, and how long it would take. There is no I/O here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot
from arena.ladder.status import why_not_playing
from arena.players.entry import Entry
from arena.tournament.config.ladder import Final
from arena.tournament.loading import ResolvedConfig


@dataclass(frozen=True)
class Lineup:
    """The final's bots under today's names, and the public entrants who are left out."""

    bots: tuple[Entry, ...]
    left_out: dict[str, str]  # the reason, by name


def finalists(
    snapshot: RegistrySnapshot, ranks: Mapping[str, int], most: int | None
) -> list[Entrant]:
    """The house's bots, and the `most` entrants who rank best. `ranks` is by key."""
    playing = [snapshot.entrants[entrant] for entrant in snapshot.playing]
    entrants = [entrant for entrant in playing if not entrant.house]
    best = set(sorted(entrants, key=lambda entrant: ranks.get(entrant.key, math.inf))[:most])
    return [entrant for entrant in playing if entrant.house or entrant in best]


def lineup_of(snapshot: RegistrySnapshot, ranks: Mapping[str, int], most: int | None) -> Lineup:
    admitted = set(finalists(snapshot, ranks, most))
    bots = []
    left_out = {}
    for entrant in snapshot.entrants.values():
        if entrant in admitted:
            bots.append(replace(snapshot.playing[entrant.id], name=entrant.name))
        elif entrant.id in snapshot.playing:
            left_out[entrant.name] = f"not among the ladder's best {most} entrants"
        elif entrant.is_public and not entrant.house:
            left_out[entrant.name] = why_not_playing(snapshot, entrant)
    return Lineup(tuple(bots), left_out)


def first_games(config: ResolvedConfig) -> int:
    """How many games each pairing has before the standings are first looked at."""
    return min(config.games, config.ladder.final.games // 2 * 2)


def fingerprint(lineup: Lineup, config: ResolvedConfig) -> str:
    """A hash of all that can change the final's result.

    The registry keeps that of a final which has ended, so the hashed text may never change.
    """
    terms = config.ladder.final
    bots = [(entry.name, entry.version) for entry in lineup.bots]
    final = f"Final(games={terms.games}, top={terms.top}, finalists={terms.finalists})"
    text = f"({bots!r}, {lineup.left_out!r}, {first_games(config)}, {final})"
    if terms.within:
        text += f" within {terms.within}"
    for mark in config.marks:
        text += f" {mark.mark!r} for {mark.wins} against {mark.yardstick.version}"
    return sha256(text.encode()).hexdigest()


def duration(
    game_seconds: Sequence[float], games: int, terms: Final, workers: int
) -> tuple[float, float]:
    """The least and the most seconds for the round robin, from each finalist's time in a game."""
    one_game_each = sum(game_seconds) * (len(game_seconds) - 1) / workers
    bound = max(terms.within or math.inf, 2 * one_game_each)  # a pair is always played
    return min(games * one_game_each, bound), min(terms.games * one_game_each, bound)
