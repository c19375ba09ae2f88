"""The registry of one ladder, put together from its parts, and its names for other commands."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path

from arena.ladder.registry import uploads
from arena.ladder.registry.challenges import Challenges
from arena.ladder.registry.database import Database, RegistryDamaged
from arena.ladder.registry.people import Entrants, People
from arena.ladder.registry.settings import Settings
from arena.ladder.registry.versions import Versions
from arena.players.entry import Entry
from arena.tournament.results.database import LADDER_FILE, noticing_damage, open_file


class Registry(Database):
    def __init__(
        self, folder: Path, create: bool = False, clock: Callable[[], float] = time.time
    ) -> None:
        super().__init__(folder, create, clock)
        self.challenges = Challenges(self)
        self.versions = Versions(self, self.challenges)
        self.settings = Settings(self, self.versions)
        self.entrants = Entrants(self)
        self.people = People(self, self.entrants, self.versions)

    def configure(self, url: str, closes: datetime | None, house: Sequence[Entry]) -> None:
        """Store the config's settings and house bots. It is called at each start."""
        with self.transaction():
            self.settings.configure(url, closes)
            self.versions.set_house_bots(house)
        uploads.delete_leftovers(self.folder, self.snapshot().versions.values())


def changed_names(folder: Path, stored: Mapping[str, str]) -> dict[str, str]:
    """Each entrant's current name by its stored one, where they differ. The file is not upgraded.

    The stored name is the key, unless `stored` has others by key.
    """
    with noticing_damage(folder, RegistryDamaged), closing(open_file(folder / LADDER_FILE)) as db:
        rows = db.execute("SELECT id, key, name, removed FROM entrants").fetchall()
    names = {key: name for _, key, name, removed in rows if not removed}
    taken = set(names.values())
    for id, key, name, removed in rows:
        if removed:  # its name may have gone to another
            names[key] = f"{name} (removed entrant {id})" if name in taken else name
            taken.add(names[key])
    if stored:
        names = {stored[key]: name for key, name in names.items() if key in stored}
    return {old: name for old, name in names.items() if old != name}
