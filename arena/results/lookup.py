"""Finding stored bots and games by the words that a user typed."""

from collections.abc import Iterator

from arena.config.names import clean_name
from arena.errors import ConfigError, suggest
from arena.match.pairing import parse_game_id
from arena.match.records import Record
from arena.results.store import Store


def find_bot(store: Store, name: str) -> str:
    names = [player.name for player in store.field]
    if clean_name(name) not in names:
        raise ConfigError(f'{store.folder} ranks no bot called "{name}". {suggest(name, names)}')
    return clean_name(name)


def find_game(store: Store, game_id: str) -> Record:
    """The part of an id before the dash may be cut short, as long as it fits only one game."""
    code, number = parse_game_id(game_id) or ("?", 0)
    fitting = (
        store.record(two, number)
        for two in store.pairings(store.field)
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
    names = [find_bot(store, name) for name in (bot, opponent) if name is not None]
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

    outcomes = store.outcomes(store.field) if result == "lost-both" else {}
    for pairing in store.pairings(store.field):
        if set(names) <= set(pairing.names):
            for record in filter(fits, store.records(pairing)):
                if (
                    result != "lost-both"
                    or (pair := outcomes[pairing].pair(record.played.number // 2)).won
                    or pair.lost
                ):
                    yield record
