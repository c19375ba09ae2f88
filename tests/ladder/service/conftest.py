import io
import json
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest

from arena.ladder.service.loop import opened
from arena.tournament.loading import load_ladder
from arena.tournament.results.store import Store
from tests.helpers import PLAIN
from tests.ladder.registry.conftest import registry  # noqa: F401
from tests.ladder.served import no_copy_search


def plain(comment="", before=""):
    """The bot that takes the first legal action. Another comment makes another version."""
    return f"{before}\n{PLAIN}# {comment}\n"


class ClockedLadder:
    """The service in this process, with real workers. Its time is `now`, which tests move."""

    def __init__(self, desk, ladder=None, **settings):
        self.desk = desk
        self.folder = desk.path / "results/cup"
        self.now = 1_700_000_000.0
        self.stages = []  # each that it has been in
        desk.write("house.py", plain("house"))
        config = {"bots": [], "workers": 1, "sandbox": "off", "games": 4, "limits": {"move": 10}}
        config["seed"] = "one"
        config["ladder"] = {"final": {"games": 4}, "uploads": "100/day"} | (ladder or {})
        desk.write("cup.yaml", json.dumps(config | settings))
        self._stack = ExitStack()
        self.restart()

    def restart(self):
        self.close()
        self.config = load_ladder(self.desk.path / "cup.yaml")
        service = opened(self.config, self.folder, clock=lambda: self.now)
        self.service = self._stack.enter_context(service)
        self.registry = self.service.registry

    def close(self):
        self._stack.close()

    @property
    def snapshot(self):
        return self.registry.snapshot()

    def entrant(self, name):
        if name not in self.snapshot.by_name:
            self.registry.people.join(name)
        return self.snapshot.by_name[name]

    def upload(self, name, content, file="bot.py", **more):
        """The id of the version."""
        data = io.BytesIO(content if isinstance(content, bytes) else content.encode())
        quota = self.config.ladder.uploads
        return self.registry.versions.add(self.entrant(name), file, data, quota, **more)

    def submit(self, name, content, **more):
        """The version, with its verdict."""
        version = self.upload(name, content, **more)
        self.run_until(lambda: self.snapshot.versions[version].status != "queued")
        return self.snapshot.versions[version]

    def close_in(self, seconds):
        self.registry.settings.move_deadline(datetime.fromtimestamp(self.now + seconds, UTC))

    def finish(self):
        self.close_in(0)
        self.run_until(lambda: self.snapshot.final and self.service.state == "finished")

    def run_until(self, condition, tick=0):
        """`tick` is how many seconds pass in each turn."""
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, self.service.activity()
            self.step(tick)

    def step(self, seconds=0):
        self.now += seconds
        self.service.step()
        if self.stages[-1:] != [self.service.stage]:
            self.stages.append(self.service.stage)

    def store(self, folder=""):
        return closing(Store(self.folder / folder))

    def standings(self):
        return json.loads((self.folder / "final/standings.json").read_text())


@pytest.fixture
def ladder(desk):
    """Opens a `ClockedLadder`. The search for copies takes seconds, so a test must ask for it."""

    def open_ladder(finds_copies=False, **settings):
        if not finds_copies:
            stack.enter_context(no_copy_search())
        return stack.enter_context(closing(ClockedLadder(desk, **settings)))

    with ExitStack() as stack:
        yield open_ladder
