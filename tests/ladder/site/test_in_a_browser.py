"""What only a browser does: going back, double clicks, live parts and a cut connection."""

from playwright.sync_api import expect

from arena.tournament.results.logs import append_bot_log
from tests.helpers import PLAIN

FILE = {"name": "bot.py", "mimeType": "text/plain", "buffer": PLAIN.encode()}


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
        page.route("**/api/v1/submissions*", lambda route: route.abort(), times=1)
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
