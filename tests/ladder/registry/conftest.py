import io
from contextlib import closing

import pytest

from arena.ladder.registry.registry import Registry
from arena.players.entry import Entry
from arena.tournament.config.ladder import Ladder


class ClockedRegistry(Registry):
    """A registry whose time is `now`, with short ways to fill it."""

    def __init__(self, folder):
        self.now = 1_800_000_000.0
        super().__init__(folder, create=True, clock=lambda: self.now)

    def entrant(self, name):
        if name not in self.snapshot().by_name:
            self.people.join(name)
        return self.snapshot().by_name[name]

    def upload(self, name, content=b"bot", quota=Ladder.uploads, **more):
        self.now += 1
        file = io.BytesIO(content)
        added = self.versions.add(self.entrant(name), "bot.py", file, quota, **more)
        return self.snapshot().versions[added]

    def accept(self, version):
        key = self.snapshot().entrants[version.entrant].key
        self.versions.judge(version, "ok", Entry(key, "bot.py", f"digest{version.id}", ("bot.py",)))
        return self.snapshot().versions[version.id]


@pytest.fixture
def registry(tmp_path):
    with closing(ClockedRegistry(tmp_path)) as opened:
        yield opened
