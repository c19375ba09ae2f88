"""The final: an ordinary tournament among the active versions, with its own folder and decks."""

import math
from contextlib import closing
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import msgspec

from arena.ladder.registry.snapshot import RegistrySnapshot
from arena.ladder.service.format import BENCHED
from arena.ladder.status import Board
from arena.report.page import report_page
from arena.report.publish import PAGE, write_whole
from arena.report.ranking import render_ranking
from arena.results.folder import claimed
from arena.results.standings import LeftOut, standings_of
from arena.results.store import Store
from arena.tournament.loading import ResolvedConfig
from arena.tournament.runner import Watcher
from arena.tournament.tournament import Tournament
from arena.workers.pool import Pool

FOLDER, MARKS, STANDINGS = "final", "marks.csv", "standings.json"


def final_config(
    config: ResolvedConfig, snapshot: RegistrySnapshot, board: Board
) -> ResolvedConfig:
    """With a row for every entrant who is not hidden: as a bot, or as left out."""
    terms, bots, left_out = config.ladder.final, [], {}
    ranks = {row.bot: row.rank for row in board.standings.ranking}
    entrants = [snapshot.entrants[id] for id in snapshot.playing if not snapshot.entrants[id].house]
    best = sorted(entrants, key=lambda one: ranks.get(one.key, math.inf))[: terms.finalists]
    for entrant in snapshot.entrants.values():
        if entrant.id in snapshot.playing and (entrant.house or entrant in best):
            bots.append(replace(snapshot.playing[entrant.id], name=entrant.name))
        elif entrant.id in snapshot.playing:
            left_out[entrant.name] = f"not among the ladder's best {terms.finalists} entrants"
        elif entrant.is_public and not entrant.house:
            left_out[entrant.name] = (
                BENCHED if snapshot.is_benched(entrant) else "no accepted upload"
            )
    return replace(
        config,
        name=f"{config.name}: the final",
        bots=tuple(bots),
        unfit=left_out,
        games=min(config.games, terms.games // 2 * 2),
        seed=None,  # so the final's store draws its own
    )


def lineup(config: ResolvedConfig) -> str:
    """Differs when the final's result could."""
    bots = [(entry.name, entry.version) for entry in config.bots]
    return sha256(
        repr((bots, config.unfit, config.games, config.ladder.final)).encode()
    ).hexdigest()


def play_final(config: ResolvedConfig, ladder: Path, pool: Pool, watcher: Watcher) -> None:
    """Goes on where an earlier call was stopped."""
    folder, terms = ladder / FOLDER, config.ladder.final
    with claimed(folder), closing(Store(folder, writing=True)) as store:
        if not (folder / "bots").is_symlink():
            (folder / "bots").symlink_to("../bots")  # for `arena debug`
        tournament = Tournament(config, store, pool, watcher)
        tournament.play_until_settled(terms.top, terms.games * math.comb(len(config.bots), 2))
        standings = standings_of(store, tournament.results)
        # Why a bot did not start is told in its own words, which are not for the public.
        reasons = (config.unfit.get(out.bot, "it did not start") for out in standings.left_out)
        left_out = map(LeftOut, (out.bot for out in standings.left_out), reasons)
        standings = replace(standings, left_out=tuple(left_out))
        write_whole(folder / PAGE, report_page(store, standings, tournament.results))
        write_whole(folder / MARKS, render_ranking(standings, "csv", with_left_out=True) + "\n")
        write_whole(folder / STANDINGS, msgspec.json.encode(standings).decode())
