"""The table, the report and an upload in a second browser."""

import shutil
from contextlib import closing

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.firefox.service import Service
from selenium.webdriver.support.select import Select

from tests.helpers import BOLD, need, need_sandbox, wait_for
from tests.ladder.served import Served

# With `cup` all go to one worker, and Firefox starts once.
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("cup")]


class Firefox(webdriver.Firefox):
    def all(self, selector):
        """The elements that are shown."""
        script = "return [...document.querySelectorAll(arguments[0])].filter(n => n.offsetParent)"
        return self.execute_script(script, selector)

    def one(self, selector):
        return wait_for(lambda: self.all(selector), 180)[0]

    def wait_for_words(self, selector, words):
        script = "return document.querySelector(arguments[0])?.innerText ?? ''"
        wait_for(lambda: words in self.execute_script(script, selector), 180)

    def press(self, key):
        self.switch_to.active_element.send_keys(key)


@pytest.fixture(scope="module")
def firefox():
    need("firefox")
    need("geckodriver")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    # With both paths given, selenium looks for nothing and downloads nothing.
    options.binary_location = shutil.which("firefox")
    with Firefox(options, Service(shutil.which("geckodriver"))) as firefox:
        yield firefox


def test_the_report(firefox, cup):
    firefox.get((cup.path / "results/cup/report.html").as_uri())
    firefox.one(".search").send_keys("HOY")
    assert [name.text for name in firefox.all("[data-find] bdi")] == ["hoyle"]
    Select(firefox.one("[name=bot]")).select_by_visible_text("hoyle")
    firefox.wait_for_words("arena-viewer .title", "hoyle")
    Select(firefox.one(".view")).select_by_value("0")
    firefox.press(Keys.ARROW_RIGHT)
    firefox.one(".view").send_keys(Keys.ARROW_RIGHT)
    firefox.refresh()
    firefox.wait_for_words(".place", "step 2")
    assert firefox.all(".seat-1 .down") and not firefox.all(".seat-0 .down")
    firefox.one(".play-on").click()
    firefox.wait_for_words(".copied", "arena play builtin:master --browser --from 0_")


def test_an_upload_and_a_game_against_it(firefox, desk):
    need_sandbox()
    with closing(Served(desk)) as ladder:
        ladder.pause()
        (ada,) = ladder.invite("Ada")
        firefox.get(ada.link)
        firefox.find_element(By.CSS_SELECTOR, ".upload input[type=file]").send_keys(
            str(desk.write("bold.py", BOLD))
        )
        firefox.wait_for_words("#verdict", "Version 1 was accepted")

        firefox.find_element(By.LINK_TEXT, "Play").click()
        firefox.one("[data-opponent]").click()
        Select(firefox.one("#pace")).select_by_value("0")
        assert firefox.one("#table .far bdi").text == "Ada"
        while firefox.one("#buttons button") and not firefox.all("#controls.over"):
            if firefox.all(".pickable"):
                firefox.one(".pickable").click()
                firefox.press("d")
            else:
                firefox.all(".legal, #buttons .main")[0].click()
        firefox.wait_for_words("#question", "won the game")
        firefox.press(Keys.ENTER)
        firefox.one("#review .copy-test").click()
        firefox.wait_for_words(".copied", "make_view(")
        assert len(firefox.all("#review .seat [data-card]")) == 10
