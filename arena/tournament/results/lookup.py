"""Finding stored bots and games by the words that a user typed."""

import shlex
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from arena.errors import ArenaError, ConfigError, suggest
from arena.game.match.pairing import parse_game_id
from arena.game.match.records import Record
from arena.text import fold
from arena.tournament.config.values import clean_name
from arena.tournament.results.store import Store

StoredSources = Mapping[str, str]  # the source of each name that has games in a results folder


def find_bot(store: Store, text: str, retired: bool = False, or_left_out: bool = False) -> str:
    """The name of the bot that the text means.

    The text is a name, or a part that no other name has, in any case and with or without accents.
    With `retired`, bots that are no longer ranked are found too. With `or_left_out`, a bot that was
    left out is returned, and not refused.
    """
    ranked = sorted({player.name for player in (store.counted if retired else store.field)})
    left_out = store.settings.left_out
    names = list(dict.fromkeys([*ranked, *left_out]))
    by_stored_name = {store.stored_name(name): name for name in names}
    fitting = _fitting(clean_name(text), list(dict.fromkeys([*names, *by_stored_name])))
    found = list(dict.fromkeys(name if name in names else by_stored_name[name] for name in fitting))
    if not found:
        raise ConfigError(f'{store.folder} ranks no bot called "{text}". {suggest(text, ranked)}')
    if len(found) > 1:
        listed = ", ".join(found if len(found) <= 12 else [*found[:12], "..."])
        raise ConfigError(f'"{text}" fits several bots: {listed}. Give more of the name.')
    if found[0] not in ranked and not or_left_out:
        raise ConfigError(f"{found[0]} was left out: {left_out[found[0]]}")
    return found[0]


def _fitting(text: str, names: list[str]) -> list[str]:
    if text in names:
        return [text]
    wanted = fold(text)
    plain = {name: fold(name) for name in names}
    whole = [name for name in names if plain[name] == wanted]
    return whole or [name for name in names if text and wanted in plain[name]]


def stored_sources(folder: Path) -> StoredSources:
    """The names that have games in a folder, each with the source of its latest version."""
    try:
        with closing(Store(folder)) as store:
            played = {player for pairing in store.pairings(store.entries) for player in pairing}
            players = sorted(played, key=lambda player: (player in store.field, player.edition))
            return {player.name: store.entries[player].source for player in players}
    except (ArenaError, OSError, sqlite3.Error):  # none yet, or one that the run will refuse
        return {}


def find_game(store: Store, game_id: str) -> Record:
    """The game with this id. The part before the dash may be cut short, if it fits one game."""
    found: list[Record] = []
    parsed = parse_game_id(game_id)
    if parsed:
        code, number = parsed
        for pairing in store.pairings(store.counted):
            if pairing.code.startswith(code):
                found += store.records(pairing, number, number + 1)
    if len(found) != 1:
        problem = "several games fit" if found else "there is no game"
        folder = shlex.quote(str(store.folder))
        raise ConfigError(f'{problem} "{game_id}". `arena games {folder}` lists them.')
    return found[0]


def find_games(
    store: Store,
    bot: str | None = None,
    opponent: str | None = None,
    result: str | None = None,
    fault: str | None = None,
) -> Iterator[Record]:
    """The counted games that fit all that is given.

    `result` is won, lost or lost-both, and `fault` is a kind of fault or any. Both are the bot's.
    """
    names = [find_bot(store, name, retired=True) for name in (bot, opponent) if name is not None]
    if result and bot is None:
        raise ConfigError("a result is some bot's result: add --bot NAME.")

    def fits(record: Record) -> bool:
        seat = None if bot is None else record.bots.index(names[0])
        forfeit = record.played.forfeit
        if fault:
            if not forfeit or fault not in ("any", forfeit.kind):
                return False
            if seat is not None and forfeit.seat != seat:
                return False
        if not result:
            return True
        has_won = record.played.winner == seat
        return has_won if result == "won" else not has_won

    outcomes = store.outcomes(store.counted) if result == "lost-both" else {}

    def is_of_a_decided_pair(record: Record) -> bool:
        pair = outcomes[record.pairing].pair(record.played.number // 2)
        return bool(pair.won or pair.lost)

    for pairing in store.pairings(store.counted):
        if set(names) <= set(pairing.names):
            records = filter(fits, store.records(pairing))
            yield from filter(is_of_a_decided_pair, records) if result == "lost-both" else records
