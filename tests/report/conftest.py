import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import Desk, need
from tests.report.fields import KINDS, RIGHT_TO_LEFT, make_field, team

CHROMIUM = next(filter(shutil.which, ["chromium", "chromium-browser", "google-chrome"]), "chromium")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    need(CHROMIUM)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=shutil.which(CHROMIUM), args=flags)


@pytest.fixture
def visit(browser):
    """Opens a file in a real browser, and fails on any console error or any other request."""
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda sent: sent.is_navigation_request() or trouble.append(sent.url))

    def visit(file, link=""):
        page.goto(file.as_uri() + link)
        return page

    yield visit
    page.close()
    assert not trouble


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
