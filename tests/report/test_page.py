import json
import re
import shutil
import zlib
from base64 import b64decode
from contextlib import closing

import pytest
from playwright.sync_api import expect

from arena.report import choice
from arena.report import page as pages
from arena.report.frames import game_data
from arena.report.web import short_names
from arena.tournament.results.standings import stored_standings
from arena.tournament.results.store import Store
from tests.helpers import PLAIN
from tests.report.fields import KINDS, RIGHT_TO_LEFT, make_field, team

PHONE = {"width": 390, "height": 800}


def embedded(html):
    return json.loads(re.search('<script type="application/json">(.*?)</script>', html)[1])


def shown_results(games):
    won = {(game["bots"][game["winner"]], "won") for game in games}
    return won | {(game["bots"][1 - game["winner"]], "lost") for game in games}


def listed(page):
    names = page.locator(".games li:visible bdi").all_inner_texts()
    return list(zip(names[::2], names[1::2], strict=True))


def edges(locator, side):
    return locator.evaluate_all(f"all => all.map(node => node.getBoundingClientRect().{side})")


def test_sorting_says_which_way_it_goes(cup, visit):
    page = visit(cup.path / "results/cup/report.html")
    names, sorted_by = page.locator(".ranking td.name"), page.locator("[aria-sort]")
    ranked = [row["bot"] for row in cup.standings["ranking"]]
    assert names.all_inner_texts() == ranked
    for heading, order, first in [
        ("Bot", "ascending", "fragile"),
        ("Bot", "descending", "random"),
        ("Faults", "descending", "fragile"),
        ("Rating", "descending", ranked[0]),
        ("Rating", "ascending", ranked[-1]),
    ]:
        page.get_by_role("button", name=heading).click()
        assert (sorted_by.inner_text(), sorted_by.get_attribute("aria-sort")) == (heading, order)
        assert names.first.inner_text() == first


@pytest.mark.slow
def test_the_grid_has_tenths_and_counts_and_leads_to_the_games(cup, visit):
    page = visit(cup.path / "results/cup/report.html")
    first, second = (row["bot"] for row in cup.standings["ranking"][:2])
    met = [game for game in cup.games() if {*game["bots"]} == {first, second}]
    wins = sum(game["bots"][game["winner"]] == first for game in met)
    cell = page.locator(".heat td a").first
    assert cell.inner_text().split() == [f"{wins / 0.6:.1f}", f"{wins}–{60 - wins}"]
    for _ in range(2):
        cell.click()
        expect(page.locator(".filters")).to_be_in_viewport()
        assert {frozenset(bots) for bots in listed(page)} == {frozenset((first, second))}


@pytest.mark.slow
def test_a_hundred_bots_each_have_a_win_a_loss_and_their_faults_in_five_megabytes(desk):
    names = [f"{team(number)}-{'é' * 70}" for number in range(100)]
    make_field(desk.path / "cup", names, 4, dict.fromkeys(names, KINDS), opponents=3)
    desk.arena("report", "cup")
    html, played = (desk.path / "cup/report.html").read_text(), desk.games("cup")
    games = embedded(html)
    assert len(html.encode()) < 5_000_000
    assert shown_results(games) == shown_results(played)
    faults = {(g["bots"][1 - g["winner"]], g["forfeit"]["kind"]) for g in played if g["forfeit"]}
    assert len(faults) > 400
    assert {(g["bots"][1 - g["winner"]], g["fault"]) for g in games if g["fault"]} == faults
    assert html.count('<code><a href="#game=') == len(faults)


def test_a_win_or_a_loss_is_a_forfeit_only_if_the_bot_has_no_other(desk, monkeypatch):
    monkeypatch.setattr(choice, "MAX_PAIRS", 0)
    make_field(desk.path / "cup", "abcd", 12, {"a": ["skipped"] * 4, "d": ["crash"] * 36})
    with closing(Store(desk.path / "cup")) as store:
        games = embedded(pages.report_page(store, *stored_standings(store)))
    played = desk.games("cup")
    assert shown_results(games) == shown_results(played)
    ended = shown_results([game for game in played if not game["forfeit"]])
    assert shown_results([game for game in games if not game["fault"]]) == ended


@pytest.mark.slow
def test_a_small_field_fits_a_phone_and_opens_on_a_game_with_cards(desk, visit):
    make_field(desk.path / "cup", [*map(team, range(4))], 60, {team(1): ["skipped"]})
    page = visit(desk.path / desk.arena("report", "cup").stdout.strip())
    page.set_viewport_size(PHONE)
    assert "forfeit: skipped" in page.locator(".games li").first.inner_text()
    expect(page.locator(".felt")).to_be_visible()
    for part in "nav", "#cross .scroll":
        assert page.locator(part).evaluate("node => node.scrollWidth <= node.clientWidth")


def test_a_page_that_is_too_large_drops_only_the_extra_games(course, monkeypatch):
    most = course.page.stat().st_size * 2 // 3
    monkeypatch.setattr(pages, "MAX_BYTES", most)
    with closing(Store(course.path / "cup")) as store:
        html = pages.report_page(store, *stored_standings(store))
    assert len(html.encode()) <= most
    assert shown_results(embedded(html)) == shown_results(course.played.values())
    assert {game["fault"] for game in embedded(html)} == {None, *KINDS}


@pytest.mark.slow
def test_an_entrant_finds_their_bot_and_its_games_on_a_phone(course, visit):
    page = visit(course.page)
    page.set_viewport_size(PHONE)
    assert "1 left out" in page.inner_text(".facts")
    found = page.locator("[data-find]:visible bdi")
    for typed, names in ("ZOE", ["Zoë"]), ("larry", ["late-larry"]), ("nobody", []):
        page.fill(".search", typed)
        assert found.all_inner_texts() == names
        assert page.is_visible(".unfound") == (not names)

    page.fill(".search", "team 03")
    row = page.locator(".ranking tbody tr:visible")
    assert row.locator(".interval").bounding_box()["width"] > 140
    assert row.locator(".more:visible").count() == 0
    row.get_by_role("button", name="More figures").click()
    assert row.locator(".more:visible").count() == 6
    assert max(edges(row.locator("td"), "right")) <= PHONE["width"]
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    row.locator("[data-label=Faults] a").click()
    tags = page.locator(".games li:visible .tag")
    expect(tags).to_have_count(5)
    assert sorted(tags.all_inner_texts()) == sorted(f"forfeit: {kind}" for kind in KINDS)

    row.get_by_role("link", name=team(3)).click()
    page.locator("details:target").get_by_role("link", name="Won").click()
    expect(tags).to_have_count(0)
    assert {winner for winner, _ in listed(page)} == {team(3)}
    page.select_option("[name=result]", "lost")
    page.reload()
    assert {loser for _, loser in listed(page)} == {team(3)}


@pytest.mark.slow
def test_the_address_never_lacks_the_filters_while_a_game_opens(course, visit):
    page = visit(course.page)
    page.select_option("[name=result]", "lost")
    page.evaluate("""() => {
        window.written = [];
        const write = history.replaceState.bind(history);
        history.replaceState = (...given) => (written.push(given[2]), write(...given));
    }""")
    game = page.locator(".games li:visible").last.get_attribute("data-game")
    page.evaluate("game => document.querySelector('arena-viewer').open(game)", game)
    written = page.evaluate("written")
    assert game in written[-1] and all("result=lost" in address for address in written)


@pytest.mark.slow
def test_the_search_takes_letters_and_marks_as_they_are_plainly_typed(course, visit):
    page = visit(course.page)
    name = page.locator("[data-find] bdi").first
    name.evaluate(
        "node => node.textContent = 'Łukasz Bjørn Đorđe Y\u0131ld\u0131z Weiß O\u2019Neil İpek'"
    )
    for typed in "lukasz", "bjorn", "dorde", "YILDIZ", "weiss", "o'neil", "ipek", "Weiß":
        page.fill(".search", typed)
        assert name.is_visible() and page.locator("[data-find]:visible").count() == 1


@pytest.mark.slow
def test_the_list_tells_each_result_and_turns_its_pages(course, visit):
    page, seen = visit(course.page), set()
    expect(page.locator(".games .current")).to_be_visible()
    for _ in range(2):
        rows = page.locator(".games li:visible")
        ids = rows.evaluate_all("rows => rows.map(row => row.dataset.game)")
        for game_id, text in zip(ids, rows.all_inner_texts(), strict=True):
            game = course.played[game_id]
            won, lost, forfeit = game["winner"], 1 - game["winner"], game["forfeit"]
            score = f"{game['score'][won]}–{game['score'][lost]}"
            assert text.splitlines() == [
                f"{game['bots'][won]} beat {game['bots'][lost]}",
                f"forfeit: {forfeit['kind']}" if forfeit else score,
                game["id"],
            ]
            seen.add(game["id"])
        page.get_by_role("button", name="Later games").click()
    assert len(seen) == 16

    page.select_option("[name=bot]", label=team(1))
    page.select_option("[name=opponent]", label=team(14))
    assert not listed(page) and "no such game" in page.inner_text(".pager")
    assert page.locator(".heat td a[href]").count() == len(course.played) // 2


@pytest.mark.slow
def test_the_ranking_never_scrolls_inside_the_page_and_names_stay_apart(course, visit):
    page = visit(course.page)
    scrolls = "node => node.scrollHeight > node.clientHeight || node.scrollWidth > node.clientWidth"
    for width in 320, 700, 970, 1280:
        page.set_viewport_size({"width": width, "height": 400})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert not page.locator("#ranking").evaluate(scrolls)
        assert page.locator(".ranking").bounding_box()["height"] > 400
    for place in ".heat tbody th", ".chart li", "summary", "details[open] .met":
        names = page.locator(f"{place} bdi").all_inner_texts()
        assert len(set(names)) == len(names) > 3


@pytest.mark.slow
def test_a_right_to_left_name_keeps_its_place_in_a_line(course, visit):
    page = visit(course.page)
    page.select_option("[name=bot]", label=RIGHT_TO_LEFT)
    expect(page.locator(".title")).to_contain_text(RIGHT_TO_LEFT)
    for line in [*page.locator(".games li:visible").all(), page.locator(".title")]:
        lefts = edges(line.locator("bdi, small, b, code"), "left")
        assert lefts == sorted(lefts)


def test_a_short_name_keeps_what_tells_it_apart():
    twins = [f"{start}-and-a-long-middle-part-{end}" for start in "ab" for end in "12"]
    short = short_names([team(1), team(2), "hoyle", "a lonely name that is very long", *twins])
    assert short[team(1)] == "…2026-team-01"
    assert short["hoyle"] == "hoyle"
    assert short["a lonely name that is very long"] == "a lonely name that…"
    assert len(set(short.values())) == 8


def test_a_replay_has_the_seed_of_each_request_at_its_step(course):
    with closing(Store(course.path / "cup")) as store:
        records = [one for two in store.pairings(store.field) for one in store.records(two)]
    assert {one.played.forfeit.kind for one in records if one.played.forfeit} == set(KINDS)
    for record in records:
        frames = json.loads(zlib.decompress(b64decode(game_data(record, luck=False)["frames"])))
        steps = enumerate((frame for frame in frames if frame.get("step")), 1)
        seeds = {step: frame["seed"] for step, frame in steps if "seed" in frame}
        assert seeds == {asked.step: asked.request["seed"] for asked in record.decisions()}


def test_the_seed_the_logs_and_a_faults_words_stay_out_unless_asked(cup, tmp_path):
    page = shutil.copytree(cup.path / "results/cup", tmp_path / "cup") / "report.html"
    secrets = "a-secret-seed", "a private remark", "no luck"
    assert not any(secret in page.read_text() for secret in (*secrets, str(cup.path)))
    cup.arena("report", page.parent, "--with-seed", "--with-logs")
    assert all(secret in page.read_text() for secret in secrets)


@pytest.mark.slow
def test_a_private_page_has_all_of_its_owners_and_nothing_of_anyone_elses(course, visit):
    def secrets(html):
        unpacked = "".join(zlib.decompress(b64decode(g["frames"])).decode() for g in embedded(html))
        return set(re.findall(r"(\w+)-(secret|diary)", html + unpacked))

    public = course.page.read_text()
    assert not secrets(public)
    written = course.arena("report", "cup", "--for", "zoe", "--for", "larry").stdout.splitlines()
    zoe, larry = (course.path / file for file in written)
    assert secrets(zoe.read_text()) == {("Zoë", "secret"), ("Zoë", "diary")}
    assert secrets(larry.read_text()) == {("larry", "secret"), ("larry", "diary")}
    assert course.page.read_text() == public
    hers = {key for key, game in course.played.items() if "Zoë" in game["bots"]}
    assert hers <= {game["id"] for game in embedded(zoe.read_text())}

    page = visit(zoe)
    assert "it played 10♣, but holds" in page.inner_text("#own")
    assert all("Zoë" in bots for bots in listed(page))
    assert "ImportError" in visit(larry).inner_text("#own")

    assert "fits several" in course.arena("report", "cup", "--for", "team", status=2).stderr
    assert "never" in course.arena("report", "cup", "--for", "zoe", "--with-logs", status=2).stderr


def test_an_owner_gets_forfeits_that_the_choice_of_pairs_would_miss(course, monkeypatch):
    monkeypatch.setattr(choice, "MAX_PAIRS", 0)
    make_field(course.path / "duel", ["a", "b"], 20, {"b": ["crash"] * 9})
    with closing(Store(course.path / "duel")) as store:
        html = pages.report_page(store, *stored_standings(store), owner="b")
    assert sum("words" in game for game in embedded(html)) == 9


def test_a_name_an_option_or_an_error_is_never_markup(desk, visit):
    evil = '</script><img src=x>{1}[KH]"'
    desk.write("plain.py", PLAIN)
    desk.write("broken.py", f"raise ValueError({evil!r})")
    bots = {"name": evil, "path": "plain.py", "options": {evil: evil}}, "broken.py"
    desk.config(*bots, desk.misbehaving("raise"), name=evil)
    desk.run("--out", "out")
    desk.arena("report", "out", "--with-logs")
    page = visit(desk.path / "out/report.html")
    expect(page.locator(".told")).to_contain_text(evil)
    assert page.locator("img").count() == 0
    assert page.inner_text("h1") == evil
    assert evil in page.inner_text("#left-out")
