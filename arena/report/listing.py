"""Games as lines, printed as they are found: there may be a million."""

import json
from collections.abc import Collection, Iterable, Iterator

from wcwidth import wcswidth

from arena.game.match.records import Record


def listing(records: Iterable[Record], names: Collection[str], form: str) -> Iterator[str]:
    return _as_json(records) if form == "json" else _as_table(records, names)


def _as_table(records: Iterable[Record], names: Collection[str]) -> Iterator[str]:
    width = max(map(wcswidth, [*names, "Winner"]))
    found = False

    def line(game: str, winner: str, loser: str, result: str) -> str:
        both = "  ".join(name + " " * (width - wcswidth(name)) for name in (winner, loser))
        return f"{game:<19} {both}  {result}"

    for record in records:
        if not found:
            found = True
            yield line("Game", "Winner", "Loser", "Score")
        winner = record.played.winner
        forfeit = record.played.forfeit
        score = f"{record.score[winner]}–{record.score[1 - winner]}"
        result = f"forfeit ({forfeit.kind})" if forfeit else score
        yield line(record.id, record.bots[winner], record.bots[1 - winner], result)
    if not found:
        yield "No game fits."


def _as_json(records: Iterable[Record]) -> Iterator[str]:
    yield "["
    for index, record in enumerate(records):
        facts: dict[str, object] = {"id": record.id, "bots": record.bots, "score": record.score}
        forfeit = record.played.forfeit
        facts |= {"winner": record.played.winner, "fault": forfeit and forfeit.kind}
        yield f"{',' if index else ' '}{json.dumps(facts)}"
    yield "]"
