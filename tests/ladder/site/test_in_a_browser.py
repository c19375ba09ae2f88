"""What only a browser does: going back, double clicks, live parts and a cut connection."""

import pytest
from playwright.sync_api import expect

from arena.tournament.results.logs import append_bot_log
from tests.helpers import BOLD, PLAIN

FILE = {"name": "bot.py", "mimeType": "text/plain", "buffer": PLAIN.encode()}


@pytest.mark.slow
def test_a_double_click_on_join_and_back_after_signing_out(site, browser):
    ladder = site(bots=[], listening=True, ladder={"join": "open"})
    with browser.new_page() as page:
        sent = []

        def lose_the_first_answer(route):
            sent.append(route)
            if len(sent) > 1:
                return route.continue_()
            headers = {"Content-Type": "application/x-www-form-urlencoded"}
            ladder.person(None).post(route.request.url, content=b"name=Ada", headers=headers)
            route.fulfill(status=204)

        page.route("**/join?page=*", lose_the_first_answer)
        page.goto(f"{ladder.url}/join")
        page.fill("[name=name]", "Ada")
        page.click("button.main")
        page.click("button.main")
        link = page.input_value(".notice input")
        assert len(sent) == 2 and "/enter/" in link

        page.click("text=Sign out")
        page.click("button.main")
        page.wait_for_url(f"{ladder.url}/")
        page.go_back()
        page.go_back()
        expect(page.locator("main")).to_contain_text("You are not signed in")
        assert link not in page.content()


def test_a_cut_connection_and_a_page_that_was_opened_during_the_check(site, browser):
    ladder = site(bots=[], listening=True)
    (ada,) = ladder.invite("Ada")
    with browser.new_page() as page:
        page.goto(ada.link)
        page.route("**/api/v1/entrants/*/submissions*", lambda route: route.abort(), times=1)
        page.set_input_files(".upload input", FILE)
        expect(page.locator(".upload .words")).to_contain_text("The connection was cut")

        page.set_input_files(".upload input", FILE)
        page.click(".versions >> text=Version 1")
        expect(page.locator("#version")).to_contain_text("being checked")
        entry = ladder.pass_check(1)
        append_bot_log(ladder.folder, "Ada", entry.version, b"a line\n" * 500 + b"the last")
        expect(page.locator("#version")).to_contain_text("playing")
        expect(page.locator(".log")).to_contain_text("the last")
        box, text = (page.locator(part).bounding_box() for part in (".log", ".log pre"))
        assert text["height"] > 2 * box["height"]
        assert abs(text["y"] + text["height"] - box["y"] - box["height"]) < 2


@pytest.mark.slow
def test_the_practice_tick_and_the_challenge_menus_mean_what_they_show(site, browser):
    ladder = site(listening=True)
    ada, bo, zoe = ladder.invite("Ada", "Bo", "Zoe")
    for person in ada, bo, zoe:
        ladder.accept(person)
    with browser.new_page() as page:
        page.goto(ada.link)
        page.select_option("[name=against]", label="Zoe")
        page.check("[name=practice]")
        for number in 2, 3:
            page.set_input_files(".upload input", FILE)
            expect(page.locator("#verdict")).to_contain_text(f"{number} is being checked")
            (version,) = ladder.registry.snapshot().queue
            assert version.practice
            ladder.registry.versions.judge(version, "FAIL  no", None)
            expect(page.locator("#verdict")).to_contain_text(f"{number} was rejected")

        page.uncheck("[name=practice]")
        page.set_input_files(".upload input", FILE)
        expect(page.locator("#verdict")).to_contain_text("4 is being checked")
        rival = ladder.accept(zoe, BOLD)
        (own,) = ladder.registry.snapshot().queue
        ladder.pass_check(own.id)
        expect(page.locator("[name=submission]")).to_contain_text("Version 4")
        page.click("button:text-is('Challenge')")
        expect(page.locator("#challenge h2")).to_have_text("Version 4 against Zoe")
        assert ladder.registry.challenges.get(ladder.challenge_of("Ada")).against == rival


@pytest.mark.slow
def test_a_chosen_rival_who_leaves_is_not_replaced_by_another(site, browser):
    ladder = site(listening=True)
    ada, zoe = ladder.invite("Ada", "Zoe")
    for person in ada, zoe:
        ladder.accept(person)
    with browser.new_page() as page:
        page.goto(ada.link)
        page.select_option("[name=against]", label="Zoe")
        zoe.post("/api/v1/withdraw")
        ladder.accept(ada, BOLD)
        expect(page.locator("[name=submission]")).to_contain_text("Version 2")
        page.click("button:text-is('Challenge')")
        expect(page.locator("#refused")).to_contain_text("No such bot plays")


@pytest.mark.slow
def test_a_replay_from_a_list_takes_the_arrow_keys_and_keeps_its_own_style(site, contest, browser):
    ladder = site(copy_of=contest.paused, listening=True, **contest.settings)
    with browser.new_page() as page:
        page.goto(f"{ladder.url}/games")
        page.click(".games [data-game] a >> nth=0")
        expect(page.locator(".place")).to_contain_text("the deal")
        page.keyboard.press("ArrowRight")
        expect(page.locator(".slider")).to_have_value("1")

        styles = """parts => parts.map(getComputedStyle).map(s => [s.margin, s.padding, s.font])"""
        with_the_sites = page.eval_on_selector_all("arena-viewer button", styles)
        page.eval_on_selector("[href$='ladder.css']", "link => link.remove()")
        assert page.eval_on_selector_all("arena-viewer button", styles) == with_the_sites


@pytest.mark.slow
def test_every_column_of_the_marks_is_in_view(site, browser):
    marks = [{"mark": "pass", "against": "builtin:random", "wins": "5%"}]
    ladder = site(bots=[], marks=marks, sandbox="off", listening=True)
    ada, _ = ladder.invite("W" * 40, "Bo")
    ladder.accept(ada, BOLD)
    ladder.wait(lambda: "All marks" in ada.get("/me").text)
    with browser.new_page() as page:
        page.goto(ladder.organiser.link)
        page.goto(f"{ladder.url}/organiser/marks")
        for width in 320, 660, 1200:
            page.set_viewport_size({"width": width, "height": 800})
            for box in "html", ".sheet":
                assert page.eval_on_selector(box, "box => box.scrollWidth <= box.clientWidth")
            lines = page.eval_on_selector(
                "td bdi:text-is('pass')", "mark => mark.getClientRects().length"
            )
            assert lines == 1
