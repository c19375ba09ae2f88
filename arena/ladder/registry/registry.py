"""The registry of one ladder, put together from its parts."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from arena.ladder.registry import uploads
from arena.ladder.registry.challenges import Challenges
from arena.ladder.registry.database import Database
from arena.ladder.registry.entrants import Entrants
from arena.ladder.registry.people import People
from arena.ladder.registry.settings import Settings
from arena.ladder.registry.versions import Versions
from arena.players.entry import Entry


class Registry(Database):
    def __init__(
        self, folder: Path, create: bool = False, clock: Callable[[], float] = time.time
    ) -> None:
        super().__init__(folder, create, clock)
        self.settings = Settings(self)
        self.entrants = Entrants(self, self.settings)
        self.challenges = Challenges(self)
        self.versions = Versions(self, self.challenges)
        self.people = People(self, self.entrants, self.versions)

    def configure(self, url: str, closes: datetime | None, house: Sequence[Entry]) -> None:
        """Store the config's settings and house bots. It is called at each start."""
        with self.transaction():
            self.settings.configure(url, closes)
            self.versions.set_house_bots(house)
        uploads.delete_leftovers(self.folder, self.snapshot().versions.values())
