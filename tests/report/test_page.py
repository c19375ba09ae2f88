import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.helpers import PLAIN, need

CHROMIUM = next(filter(shutil.which, ["chromium", "chromium-browser", "google-chrome"]), "chromium")


@pytest.fixture
def visit():
    """Opens a file in a real browser, and fails on any console error or any other request."""
    need(CHROMIUM)
    trouble = []
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        page = playwright.chromium.launch(
            executable_path=shutil.which(CHROMIUM), args=flags
        ).new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on(
            "request",
            lambda request: request.is_navigation_request() or trouble.append(request.url),
        )

        def visit(file, link=""):
            page.goto(file.as_uri() + link)
            return page

        yield visit
    assert not trouble


def test_sorting_and_stepping_through_a_game(cup, visit):
    page = visit(cup.path / "results/cup/report.html")
    names = page.locator(".sortable td.name")
    assert names.all_inner_texts() == [row["bot"] for row in cup.standings["ranking"]]
    page.get_by_role("button", name="Bot").click()
    assert names.all_inner_texts() == ["fragile", "greedy", "hoyle", "random"]
    page.get_by_role("button", name="Faults").click()
    assert names.first.inner_text() == "fragile"

    games = {game["id"]: game for game in cup.games()}
    game = games[page.input_value("#game")]
    page.click("#next")
    for _ in range(sum(1 + len(hand["actions"]) for hand in game["hands"]) - 2):
        assert page.is_enabled("#next")
        page.keyboard.press("ArrowRight")
    assert page.is_disabled("#next")
    assert [int(page.inner_text(f"#seat-{seat} .score")) for seat in (0, 1)] == game["score"]
    assert f"{game['bots'][game['winner']]} won the game" in page.inner_text("#told")

    page.click("#mirror")
    page.click("#differs")
    mirror = games[page.input_value("#game")]
    steps = ([action for hand in g["hands"] for action in hand["actions"]] for g in (game, mirror))
    differs = next(n for n, (a, b) in enumerate(zip(*steps, strict=False), 1) if a != b)
    assert page.url.endswith(f"#game={mirror['id']}&step={differs}")
    assert "mirrored game differs" in page.inner_text("#told")

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360


def test_any_game_gets_a_page_that_links_to_a_step_and_keeps_a_players_secrets(cup, visit):
    game = next(g for g in cup.games() if g["hands"][0]["actions"][1:2] == [[0, "accept"]])
    file = cup.arena("replay", "results/cup", game["id"], "--html").stdout.strip()
    page = visit(cup.path / file, f"#game={game['id']}&step=3")
    assert " threw " in page.inner_text("#told") and page.locator(".card.back").count() == 0
    page.select_option("#eyes", "0")
    assert " exchanged " in page.inner_text("#told")
    assert page.locator("#seat-1 .card.back").count() == 5


def test_the_seed_and_the_logs_stay_out_unless_asked(cup, tmp_path):
    page = shutil.copytree(cup.path / "results/cup", tmp_path / "cup") / "report.html"
    secrets = "a-secret-seed", "a private remark"
    assert not any(secret in page.read_text() for secret in (*secrets, str(cup.path)))
    cup.arena("report", page.parent, "--with-seed", "--with-logs")
    assert all(secret in page.read_text() for secret in secrets)


def test_a_name_an_option_or_an_error_is_never_markup(desk, visit):
    evil = '</script><img src=x>{1}[KH]"'
    desk.write("plain.py", PLAIN)
    desk.write("broken.py", f"raise ValueError({evil!r})")
    bots = {"name": evil, "path": "plain.py", "options": {evil: evil}}, "broken.py"
    desk.config(*bots, desk.misbehaving("raise"), name=evil)
    desk.run("--out", "out")
    page = visit(desk.path / "out/report.html")
    assert page.locator("img").count() == 0
    assert page.inner_text("h1") == evil
    assert evil in page.inner_text("#faults") and evil in page.inner_text("#told")
