"""The files of a ladder's final, and of the earlier finals that were put aside.

A final stores its games under entrants' keys. Their names are looked up when it is shown.
"""

import shutil
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from hashlib import sha256
from itertools import product
from pathlib import Path

import msgspec

from arena.errors import ConfigError
from arena.files import STORE_FILE, write_whole
from arena.game.match.pairing import Player
from arena.ladder.registry.names import unused_key
from arena.ladder.registry.snapshot import Entrant, RegistrySnapshot, read_moment, stored_moment
from arena.ladder.registry.uploads import fsync
from arena.report.publish import PAGE as PAGE
from arena.tournament.results.database import Damaged
from arena.tournament.results.renaming import Renaming
from arena.tournament.results.settings import YARDSTICK
from arena.tournament.results.standings import Standings
from arena.tournament.results.store import Store

FOLDER = "final"
STANDINGS = "standings.json"  # written last, so it shows that a final has ended
MARKS = "marks.csv"
LATE = "late"  # in a final's folder: the results folder of the late marks
_DEADLINE = "deadline.json"
_NAMES = "names.json"
_FINGERPRINT = "fingerprint"  # of the line-up that it ended with
_SUCCESSOR = "next"  # a folder


@dataclass(frozen=True)
class Deadline:
    """How the ladder stood when it closed. A final keeps it, so that it can be restored."""

    closes: datetime
    active: dict[int, int]  # a version's id, by its entrant's
    ranks: dict[str, int]  # on the ladder, by the entrant's key

    def is_same(self, other: "Deadline") -> bool:
        """Whether both have the same moment and versions, and so the same final."""
        return self.closes.timestamp() == other.closes.timestamp() and self.active == other.active


@dataclass(frozen=True)
class EarlierFinal:
    name: str  # of its folder
    closes: datetime
    active: dict[int, int]
    winner: str | None
    games: int


def active_versions(snapshot: RegistrySnapshot) -> dict[int, int]:
    """What a `Deadline` keeps of the versions that play now."""
    entrants = (entrant for entrant in snapshot.entrants.values() if not entrant.house)
    return {entrant.id: entrant.active for entrant in entrants if entrant.active}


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


def earlier_folders(ladder: Path) -> list[Path]:
    """The folders of the earlier finals, finished or not, with the newest first."""
    records = ladder.glob(f"{FOLDER}.old-*/{_DEADLINE}")
    newest_first = sorted(records, key=lambda file: file.stat().st_mtime, reverse=True)
    return [file.parent for file in newest_first]


def versions_put_aside(ladder: Path) -> set[int]:
    """The ids of the versions that it would take to restore the earlier finals."""
    deadlines = filter(None, map(read_deadline, earlier_folders(ladder)))
    return {version for deadline in deadlines for version in deadline.active.values()}


def earlier(ladder: Path, snapshot: RegistrySnapshot) -> list[EarlierFinal]:
    """The finished finals that can be restored, newest first, without one that is coming back."""
    present = snapshot.closes and Deadline(snapshot.closes, active_versions(snapshot), {})
    found = []
    for folder in earlier_folders(ladder):
        deadline = read_deadline(folder)
        if deadline and has_ended(folder) and not (present and deadline.is_same(present)):
            standings = standings_in(folder, snapshot)
            winner = standings.ranking[0].bot if standings.ranking else None
            found.append(
                EarlierFinal(folder.name, deadline.closes, deadline.active, winner, standings.games)
            )
    return found


def has_ended(final: Path) -> bool:
    return (final / STANDINGS).exists()


def read_fingerprint(final: Path) -> str:
    file = final / _FINGERPRINT
    return file.read_text() if file.exists() else ""


def write_fingerprint(final: Path, fingerprint: str) -> None:
    write_whole(final / _FINGERPRINT, fingerprint)


def folder_to_play_in(final: Path) -> Path:
    """The final's own folder or, once it has ended, its successor's, with a copy of its games."""
    if not has_ended(final):
        return final
    swap_in_successor(final)
    successor = final / _SUCCESSOR
    if not (successor / STORE_FILE).exists():
        shutil.rmtree(successor, ignore_errors=True)
        successor.mkdir()
        (final / "logs").mkdir(exist_ok=True)
        (successor / "logs").symlink_to("../logs")
        draft = successor / "draft"
        shutil.copy(final / STORE_FILE, draft)
        fsync(draft)
        draft.rename(successor / STORE_FILE)
    return successor


def swap_in_successor(final: Path) -> None:
    """Put a successor that has ended in the final's place, or finish doing so after a kill."""
    successor = final / _SUCCESSOR
    if has_ended(successor):
        for name in STORE_FILE, _FINGERPRINT, STANDINGS:
            with suppress(FileNotFoundError):
                (successor / name).replace(final / name)
        shutil.rmtree(successor)


def standings_in(final: Path, snapshot: RegistrySnapshot) -> Standings:
    """The standings of a final that has ended, under today's public names."""
    stored = msgspec.json.decode((final / STANDINGS).read_bytes(), type=Standings)
    entrants = entrants_in(final, snapshot)
    public = {name for name, entrant in entrants.items() if entrant.is_public}
    left_out = (one for one in stored.left_out if one.bot in public)
    return renaming(final, snapshot).standings(replace(stored, left_out=tuple(left_out)))


def names_stamp(snapshot: RegistrySnapshot) -> str:
    """The last line of a report that has today's names. Renaming or hiding changes it."""
    shown = ((key, snapshot.public_name(key)) for key in snapshot.by_key)
    changed = [(snapshot.by_key[key].id, name) for key, name in shown if name != key]
    return f"<!-- names {sha256(msgspec.json.encode(changed)).hexdigest()[:16]} -->\n"


def renaming(final: Path, snapshot: RegistrySnapshot) -> Renaming:
    """From a final's stored names to today's public ones."""
    names = stored_names(final, snapshot)
    return Renaming({stored: snapshot.public_name(key) for key, stored in names.items()})


def entrants_in(final: Path, snapshot: RegistrySnapshot) -> dict[str, Entrant]:
    """Every entrant, by the name that it has in a final's store."""
    return {stored: snapshot.by_key[key] for key, stored in stored_names(final, snapshot).items()}


def stored_names(final: Path, snapshot: RegistrySnapshot) -> dict[str, str]:
    """The name that each entrant has in a final's store, by its key.

    It is the key itself, except in a final that was begun with registry format 1 or 2.
    """
    names = read_names(final) if (final / _NAMES).exists() else _match_names(final, snapshot)
    used = set(names.values())
    for key in snapshot.by_key:
        if key not in names:
            names[key] = unused_key(key, used)
            used.add(names[key])
    return {key: names[key] for key in snapshot.by_key}


def read_names(final: Path) -> dict[str, str]:
    """The stored names that `write_names` has noted, by key."""
    file = final / _NAMES
    return msgspec.json.decode(file.read_bytes(), type=dict[str, str]) if file.exists() else {}


def write_names(final: Path, names: dict[str, str]) -> None:
    if not (final / _NAMES).exists() or names != read_names(final):
        write_whole(final / _NAMES, msgspec.json.encode(names).decode())


def migrate(ladder: Path, snapshot: RegistrySnapshot) -> None:
    """Note whose the players of older finals are. It must be done before anyone is renamed."""
    for store in ladder.glob(f"{FOLDER}*/{STORE_FILE}"):
        if not (store.parent / _NAMES).exists():
            write_names(store.parent, stored_names(store.parent, snapshot))


def _match_names(final: Path, snapshot: RegistrySnapshot) -> dict[str, str]:
    """The stored names, by key, of a final that went by the names of its day.

    A player belongs to an entrant who has its version. Among several, the name or the key decides.
    """
    try:
        with closing(Store(final, audited=True)) as store:
            marked = (person.player for person in store.settings.marks.people if person.player)
            counted = sorted({*store.field, *marked})
            everyone = [one for one in store.entries if not one.name.startswith(YARDSTICK)]
    except (ConfigError, Damaged):  # there are no games to keep
        return {}
    owners = defaultdict(list)  # by the version's hash
    for version in snapshot.versions.values():
        if version.entry:
            owners[version.entry.version].append(snapshot.entrants[version.entrant])
    clues: list[Callable[[Player, Entrant], bool]] = [
        lambda player, entrant: player.name == entrant.name and not entrant.removed,
        lambda player, entrant: player.name == entrant.key,
        lambda player, entrant: True,
    ]
    keys: dict[str, str] = {}  # by the stored name
    for players, fits in product([counted, everyone], clues):
        for player in players:
            for entrant in owners[player.version]:
                if fits(player, entrant) and entrant.key not in keys.values():
                    keys.setdefault(player.name, entrant.key)
    for name, entrant in snapshot.by_name.items():  # those who were left out
        if entrant.key not in keys.values():
            keys.setdefault(name, entrant.key)
    return {key: stored for stored, key in keys.items()}
