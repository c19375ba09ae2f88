"""Finding stored bots and games by the words that a user typed."""

import shlex
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import groupby
from pathlib import Path

from arena.errors import ArenaError, ConfigError, suggest
from arena.game.match.pairing import parse_game_id
from arena.game.match.records import Record
from arena.text import fold
from arena.tournament.config.values import clean_name
from arena.tournament.results.selection import PairingGames, Selection, every_game, ranked_games
from arena.tournament.results.settings import YARDSTICK
from arena.tournament.results.store import Store

StoredSources = Mapping[str, str]  # the source of each name that has games in a results folder


def find_bot(
    store: Store, text: str, among: Iterable[PairingGames] = (), or_left_out: bool = False
) -> str:
    """The name of the bot that the text means: a ranked one, or a player of the games `among`.

    The text is a name, or a part that no other name has, in any case and with or without accents.
    With `or_left_out`, a bot that was left out is returned, and not refused.
    """
    playing = {name for games in among for name in games.pairing.names}
    # Among the games for marks, a bot's name means the yardstick that it also is.
    ranked = sorted(playing | {p.name for p in store.field if YARDSTICK + p.name not in playing})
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
    """The one game that the id fits, ranked or not."""
    found = stored_with_id(store, game_id)
    if len(found) == 1:
        return found[0]
    folder = shlex.quote(str(store.folder))
    if not found:
        raise ConfigError(f'there is no game "{game_id}". `arena games {folder}` lists them.')
    command = f"arena games {folder} --all-versions"
    raise ConfigError(f'several games fit "{game_id}". `{command}` lists their ids.')


def others_with_its_id(store: Store, record: Record) -> list[Record]:
    """The games of other versions that format 1 gave the same id, under their unique ids."""
    others = [games for games in every_game(store) if games.pairing != record.pairing]
    same = [
        games.with_unique_ids() for games in others if games.pairing.code == record.pairing.code
    ]
    return list(filter(None, (games.record(record.played.number) for games in same)))


def stored_with_id(store: Store, game_id: str) -> list[Record]:
    """The ranked games that an id fits. If there are none, any others."""
    stored = every_game(store)
    counted = set(store.counted)
    return (
        with_id([games for games in stored if counted.issuperset(games.pairing)], game_id)
        or with_id(stored, game_id)
        or with_id([games.with_unique_ids() for games in stored], game_id)
    )


def with_id(selection: Selection, game_id: str) -> list[Record]:
    """The games that an id fits. The part before its dash may be cut short."""
    parsed = parse_game_id(game_id)
    if not parsed:
        return []
    code, number = parsed
    fitting = (games for games in selection if games.pairing.code.startswith(code))
    return list(filter(None, (games.record(number) for games in fitting)))


def find_games(
    store: Store,
    bot: str | None = None,
    opponent: str | None = None,
    result: str | None = None,
    fault: str | None = None,
    among: Selection | None = None,
) -> Iterator[Record]:
    """`games_that_fit` for names as a user typed them. `among` is the ranked games by default."""
    among = ranked_games(store) if among is None else among
    names = [None if text is None else find_bot(store, text, among) for text in (bot, opponent)]
    if result and bot is None:
        raise ConfigError("a result is some bot's result: add --bot NAME.")
    return games_that_fit(among, names[0], names[1], result, fault)


def games_that_fit(
    selection: Selection,
    bot: str | None = None,
    opponent: str | None = None,
    result: str | None = None,
    fault: str | None = None,
) -> Iterator[Record]:
    """The games that fit all that is given.

    `result` is won, lost or lost-both, and `fault` is a kind of fault or any. Both are the bot's.
    """

    def fits(record: Record) -> bool:
        seat = None if bot is None else record.bots.index(bot)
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

    for games in selection:
        if {bot, opponent} <= {None, *games.pairing.names}:
            records = filter(fits, games.records())
            yield from _whole_pairs(records) if result == "lost-both" else records


def _whole_pairs(records: Iterable[Record]) -> Iterator[Record]:
    """Those of one pairing's records whose mirror is among them too."""
    for _, group in groupby(records, key=lambda record: record.played.number // 2):
        pair = list(group)
        if len(pair) == 2:
            yield from pair
