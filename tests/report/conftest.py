import pytest

from tests.browsing import browser, visit  # noqa: F401
from tests.helpers import Desk
from tests.report.fields import KINDS, RIGHT_TO_LEFT, make_field, team


@pytest.fixture
def few_replays():
    """Overrides the fixture that shortens the page."""


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """A class of 16 with its public page. Team 3 has every kind of fault, and Larry is left out."""
    desk = Desk(tmp_path_factory.mktemp("course"))
    names = [*map(team, range(1, 15)), "Zoë", RIGHT_TO_LEFT]
    faults = {team(3): KINDS, "Zoë": ["illegal"]}
    make_field(desk.path / "cup", names, 4, faults, ["late-larry"], opponents=4)
    desk.page = desk.path / desk.arena("report", "cup").stdout.strip()
    desk.played = {game["id"]: game for game in desk.games("cup")}
    return desk
