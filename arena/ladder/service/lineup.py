"""The line-up of a final: who is in it, and the fingerprint by which it is known again."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256

from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot
from arena.ladder.status import why_not_playing
from arena.players.entry import Entry
from arena.tournament.loading import ResolvedConfig


@dataclass(frozen=True)
class Lineup:
    """The final's bots, and the public entrants who are left out, all under their stored names."""

    bots: tuple[Entry, ...]
    left_out: dict[str, str]  # the reason, by name
    marked: dict[int, Entry]  # every entrant's bot, finalist or not, by the entrant's id


def finalists(
    snapshot: RegistrySnapshot, ranks: Mapping[str, int], most: int | None
) -> list[Entrant]:
    """The house's bots, and the `most` entrants who rank best. `ranks` is by key."""
    playing = [snapshot.entrants[entrant] for entrant in snapshot.playing]
    entrants = [entrant for entrant in playing if not entrant.house]
    best = set(sorted(entrants, key=lambda entrant: ranks.get(entrant.key, math.inf))[:most])
    return [entrant for entrant in playing if entrant.house or entrant in best]


def lineup_of(
    snapshot: RegistrySnapshot, ranks: Mapping[str, int], most: int | None, names: Mapping[str, str]
) -> Lineup:
    """`ranks` and the stored `names` are by key."""
    admitted = set(finalists(snapshot, ranks, most))
    playing = {id: replace(bot, name=names[bot.name]) for id, bot in snapshot.playing.items()}
    left_out = {}
    for entrant in snapshot.entrants.values():
        if entrant.id in playing and entrant not in admitted:
            left_out[names[entrant.key]] = f"not among the ladder's best {most} entrants"
        elif entrant.id not in playing and entrant.is_public and not entrant.house:
            left_out[names[entrant.key]] = why_not_playing(snapshot, entrant)
    bots = (bot for id, bot in playing.items() if snapshot.entrants[id] in admitted)
    marked = {id: bot for id, bot in playing.items() if not snapshot.entrants[id].house}
    return Lineup(tuple(bots), left_out, marked)


def first_games(config: ResolvedConfig) -> int:
    """How many games each pairing has before the standings are first looked at."""
    return min(config.games, config.ladder.final.games // 2 * 2)


def fingerprints(lineup: Lineup, config: ResolvedConfig) -> tuple[str, str]:
    """A hash of all that can change the final's result, and the one that registry format 2 had.

    The registry keeps that of a final which has ended, so the hashed text may never change.
    Format 2 also went by those without a bot, so that an invitation made it another final.
    """
    left_out = lineup.left_out
    others = {bot.name: bot.version for bot in lineup.marked.values() if bot.name in left_out}
    return _hashed(lineup, others, config), _hashed(lineup, left_out, config)


def _hashed(lineup: Lineup, others: dict[str, str], config: ResolvedConfig) -> str:
    terms = config.ladder.final
    bots = [(entry.name, entry.version) for entry in lineup.bots]
    final = f"Final(games={terms.games}, top={terms.top}, finalists={terms.finalists})"
    text = f"({bots!r}, {others!r}, {first_games(config)}, {final})"
    if terms.within:
        text += f" within {terms.within}"
    for mark in config.marks:
        text += f" {mark.mark!r} for {mark.wins} against {mark.yardstick.version}"
    return sha256(text.encode()).hexdigest()
