import re

import pytest
from playwright.sync_api import expect

from tests.helpers import BOLD, PLAIN
from tests.ladder.served import BROKEN

MARKUP = "<img src=x onerror=alert(1)> & Bo"
PATIENT = {"timeout": 180_000}


@pytest.fixture
def window(browser):
    """Each has its own cookies. An error in a script, or against the policy, fails the test."""
    pages = []
    trouble = []

    def window(link, width=1200):
        size = {"width": width, "height": 800}
        page = browser.new_page(viewport=size, reduced_motion="reduce")  # or it draws without end
        pages.append(page)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda asked: asked.accept())
        page.goto(link)
        return page

    yield window
    for page in pages:
        page.close()
    assert not trouble


def upload(page, text, outcome):
    file = {"name": "bot.py", "mimeType": "text/plain", "buffer": text.encode()}
    page.set_input_files(".upload input", file)
    expect(page.locator("#verdict")).to_contain_text(outcome, **PATIENT)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.slow
def test_two_entrants_from_their_links_to_the_final(serve, window):
    ladder = serve()
    organiser = window(ladder.organiser.link)
    organiser.fill("[name=names]", f"Ada\n{MARKUP}")
    organiser.click("text=Make personal links")
    expect(organiser.locator(".links bdi")).to_have_text(["Ada", MARKUP])
    links = [box.input_value() for box in organiser.locator(".links input").all()]
    ada = window(links[0])
    bo = window(links[1], width=360)
    public = window(ladder.url)
    assert ada.url == f"{ladder.url}/me" and ada.evaluate("document.cookie") == ""
    for page in ada, public:
        page.evaluate("window.loadedOnce = true")

    upload(ada, BOLD, "Version 1 was accepted")
    upload(ada, BROKEN, "Version 2 was rejected. Version 1 plays on")
    expect(ada.locator("#verdict")).to_contain_text("SyntaxError")
    upload(ada, PLAIN, "Version 3 was accepted")
    upload(bo, BROKEN, "Version 1 was rejected")
    assert fits(bo)
    upload(bo, BOLD, "Version 2 was accepted")
    for name in "Ada", MARKUP:
        row = public.locator(".ranking tr", has_text=name)
        expect(row.locator(".rating")).to_have_text(re.compile(r"\d"), **PATIENT)
    assert ada.evaluate("window.loadedOnce") and public.evaluate("window.loadedOnce")

    ada.click("#version-1 >> text=Play this one")
    expect(ada.locator(".versions .tag")).to_have_text(["retired", "rejected", "playing"])
    ladder.pause()

    bo.click("nav >> text=Ranking")
    assert fits(bo)
    bo.click(".ranking .own a >> nth=0")
    assert fits(bo)
    bo.click(".chips >> text=Lost")
    bo.click(".games [data-game$=b] a >> nth=0")  # the first of a pair may lack its mirror yet
    bo.click(".last")
    expect(bo.locator(".told")).to_contain_text("won the game")
    expect(bo.locator(".title")).to_contain_text(MARKUP)
    first = bo.inner_text(".title code")
    bo.click(".mirror")
    expect(bo.locator(".title code")).not_to_have_text(first)
    assert fits(bo)

    organiser.click("text=Done")
    organiser.click("text=Close now")
    organiser.click("button.main:text-is('Close now')")
    organiser.click("text=Resume play")
    expect(public.locator("#notice")).to_contain_text("The contest is over", **PATIENT)
    expect(ada.locator("#practice")).to_contain_text("The ladder closed")
    expect(ada.locator("[type=checkbox]")).to_have_count(0)
    public.click("text=see the final")
    names = public.locator(".ranking bdi").all_inner_texts()
    assert sorted(names) == sorted(["Ada", MARKUP, "greedy", "house"])
    organiser.click("nav >> text=Final")
    with organiser.expect_download() as download:
        organiser.click("text=Marks as CSV")
    assert "Ada" in download.value.path().read_text()
    public.click("text=The report")
    expect(public.locator("arena-viewer .stage")).to_be_visible()
