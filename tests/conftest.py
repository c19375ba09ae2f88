import gc
from contextlib import suppress
from functools import cache

import psutil
import pytest
from hypothesis import settings

from arena.tools import check
from tests.helpers import Desk

SESSION_FIXTURES = {"contest", "cup"}
LOCAL_FIXTURES = {"adjusted", "course", "edited", "flawed"}  # of a file or a folder

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("quick")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out of `make test`, and run by `make test-all`")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "cluster" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
        # The tests of one costly fixture go to one worker, which alone builds it.
        if shared := SESSION_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(min(shared)))
        elif shared := LOCAL_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}-{min(shared)}"))
    # The long tests go first, so that no worker is left alone with one at the end.
    items.sort(key=lambda item: not item.get_closest_marker("slow"))


def pytest_collection_finish():
    """Collect garbage as the command does, and never among all that the tests have imported."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def few_replays(monkeypatch):
    """A report's replays cost more than a short run does. The report's own tests keep them all."""
    monkeypatch.setattr("arena.report.choice.MIN_PAIRS", 2)


@pytest.fixture(autouse=True, scope="session")
def positions_found_once():
    """Every check looks for the same positions, which takes longer than asking them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(check, "positions", cache(check.positions))
        yield


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    yield desk
    for process in desk.processes():
        with suppress(psutil.NoSuchProcess):
            if "reaping.py" not in " ".join(process.info["cmdline"] or []):  # it ends the bots
                process.kill()


@pytest.fixture(scope="session")
def cup(tmp_path_factory):
    """A finished tournament, for tests that only read."""
    desk = Desk(tmp_path_factory.mktemp("cup"))
    desk.write(
        "fragile.py",
        """\
        from arena import Bot

        class Fragile(Bot):
            def play(self, view):
                if view.seed % 40 == 0:
                    print("a private remark")
                    raise ValueError("no luck")
                return super().play(view)
        """,
    )
    bots = "builtin:hoyle", "builtin:greedy", "builtin:random", "fragile.py"
    desk.config(*bots, games=60, seed="a-secret-seed", sandbox="auto")
    desk.standings = desk.run()
    return desk
