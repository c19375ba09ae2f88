"""The files of a ladder's final, and of the earlier finals that were put aside."""

from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from arena.files import write_whole
from arena.ladder.registry.snapshot import read_moment, stored_moment
from arena.report.publish import PAGE as PAGE
from arena.tournament.results.standings import Standings

FOLDER = "final"
STANDINGS = "standings.json"
MARKS = "marks.csv"
_DEADLINE = "deadline.json"


@dataclass(frozen=True)
class Deadline:
    """How the ladder stood when it closed. A final keeps it, so that it can be restored."""

    closes: datetime
    active: dict[int, int]  # a version's id, by its entrant's
    ranks: dict[str, int]  # on the ladder, by the entrant's key


@dataclass(frozen=True)
class EarlierFinal:
    name: str  # of its folder
    closes: datetime
    active: dict[int, int]
    winner: str | None
    games: int


def read_deadline(final: Path) -> Deadline | None:
    file = final / _DEADLINE
    if not file.exists():
        return None
    kept = msgspec.json.decode(file.read_bytes())
    kept["closes"] = read_moment(kept["closes"])
    return msgspec.convert(kept, Deadline, str_keys=True)


def write_deadline(final: Path, deadline: Deadline) -> None:
    """JSON's own form of a time would lose the name of its zone."""
    kept = asdict(deadline) | {"closes": stored_moment(deadline.closes)}
    write_whole(final / _DEADLINE, msgspec.json.encode(kept).decode())


def put_aside(ladder: Path) -> list[Path]:
    """The folders of the earlier finals, finished or not, with the newest first."""
    records = ladder.glob(f"{FOLDER}.old-*/{_DEADLINE}")
    newest_first = sorted(records, key=lambda file: file.stat().st_mtime, reverse=True)
    return [file.parent for file in newest_first]


def versions_put_aside(ladder: Path) -> set[int]:
    """The ids of the versions that it would take to restore the earlier finals."""
    deadlines = filter(None, map(read_deadline, put_aside(ladder)))
    return {version for deadline in deadlines for version in deadline.active.values()}


def earlier(ladder: Path) -> list[EarlierFinal]:
    """The finished finals that can be restored, with the newest first."""
    found = []
    for folder in put_aside(ladder):
        deadline = read_deadline(folder)
        if deadline and (folder / STANDINGS).exists():
            standings = msgspec.json.decode((folder / STANDINGS).read_bytes(), type=Standings)
            winner = standings.ranking[0].bot if standings.ranking else None
            found.append(
                EarlierFinal(folder.name, deadline.closes, deadline.active, winner, standings.games)
            )
    return found
