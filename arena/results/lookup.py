"""Finding stored bots and games by the words that a user typed."""

import sqlite3
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from arena.config.names import clean_name
from arena.errors import ArenaError, ConfigError, suggest
from arena.match.pairing import parse_game_id
from arena.match.records import Record
from arena.results.store import Store

StoredSources = Mapping[str, str]  # the source of each name that has games in a results folder


def find_bot(store: Store, text: str, retired: bool = False, or_left_out: bool = False) -> str:
    """By its name, or by a part that no other name has, in any case and with or without accents."""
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
    whole = [name for name in names if _loosely(name) == _loosely(text)]
    return whole or [name for name in names if text and _loosely(text) in _loosely(name)]


def _loosely(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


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
    """The part of an id before the dash may be cut short, as long as it fits only one game."""
    code, number = parse_game_id(game_id) or ("?", 0)
    fitting = (
        store.record(two, number)
        for two in store.pairings(store.counted)
        if two.code.startswith(code)
    )
    found = [record for record in fitting if record]
    if len(found) != 1:
        problem = "several games fit" if found else "there is no game"
        raise ConfigError(f'{problem} "{game_id}". `arena games {store.folder}` lists them.')
    return found[0]


def find_games(
    store: Store,
    bot: str | None = None,
    opponent: str | None = None,
    result: str | None = None,
    fault: str | None = None,
) -> Iterator[Record]:
    """`result` (won, lost or lost-both) and `fault` (a kind, or any) are the bot's, if given."""
    names = [find_bot(store, name, retired=True) for name in (bot, opponent) if name is not None]
    if result and bot is None:
        raise ConfigError("a result is some bot's result: add --bot NAME.")

    def fits(record: Record) -> bool:
        seat = None if bot is None else record.bots.index(names[0])
        forfeit = record.played.forfeit
        if fault and not (
            forfeit and fault in ("any", forfeit.kind) and seat in (None, forfeit.seat)
        ):
            return False
        return not result or (record.played.winner == seat) == (result == "won")

    outcomes = store.outcomes(store.counted) if result == "lost-both" else {}

    def is_of_a_decided_pair(record: Record) -> bool:
        pair = outcomes[record.pairing].pair(record.played.number // 2)
        return bool(pair.won or pair.lost)

    for pairing in store.pairings(store.counted):
        if set(names) <= set(pairing.names):
            records = filter(fits, store.records(pairing))
            yield from filter(is_of_a_decided_pair, records) if result == "lost-both" else records
