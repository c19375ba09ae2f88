"""Whole games in a real browser."""

import json
from random import Random

import pytest
from playwright.sync_api import expect

from arena import View
from arena.engine.cards import DECK
from arena.engine.rules import PRESETS
from tests.cardtable.playing import Sitter, cards_in, views_at_stops

PHONE = {"width": 390, "height": 664}
READY = "#table:not([hidden]) #buttons button"


@pytest.fixture
def page(browser):
    """A page with no pauses, which keeps what it is sent, and fails on any script's error."""
    page = browser.new_page(viewport=PHONE, reduced_motion="reduce")
    page.add_init_script("localStorage['arena /play pace'] ??= '0'")
    page.received = []
    errors = []
    page.on("response", lambda response: page.received.append(response))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


def latest_state(page):
    page.wait_for_selector(READY)
    return next(one for one in reversed(page.received) if "/api/tables" in one.url).json()


def by_clicks(page, state, action):
    kind = state["prompt"]["kind"]
    targets = [f"#table .near [data-card='{card}']" for card in cards_in(action)]
    if kind != "play":
        targets.append(f"#buttons >> text={action}" if kind == "choice" else "#buttons .main")
    for target in targets:
        page.click(target, force=True)  # a real click, without waiting for frames to be painted


def by_keys(page, state, action):
    kind = state["prompt"]["kind"]
    held = state["frames"][-1]["held"][state["seat"]]
    for card in cards_in(action):
        page.keyboard.press(str(held.index(card) // 2 + 1))
    if kind == "discard":
        page.keyboard.press("k" if action == "none" else "d")
    elif kind != "play":
        page.keyboard.press("Enter" if kind == "next" else action[0])


def play_game(page, choose, rng):
    """Returns the last state, and the actions that were meant."""
    meant = []
    state = latest_state(page)
    while state["prompt"]["kind"] != "over":
        action = rng.choice(state["prompt"].get("legal", ["next"]))
        if action != "next":
            meant.append(action)
        with page.expect_response("**/moves") as answered:
            choose(page, state, action)
        state = answered.value.json()
        page.wait_for_selector(READY)
    return state, meant


def check_nothing_hidden_was_sent(responses, record, seat):
    views = list(views_at_stops(record, seat))
    states = [response.json() for response in responses if "/api/" in response.url]
    assert [state["stop"] for state in states] == list(range(len(views)))
    for state, view in zip(states, views, strict=True):
        assert cards_in(json.dumps(state | {"id": ""})) == set(DECK) - set(view.unseen)
        assert "seed" not in json.dumps(state)
    for response in responses:
        if response.url.endswith("/play"):
            assert not cards_in(response.text()) and "seed" not in response.text()


@pytest.mark.parametrize("preset", PRESETS)
def test_whole_games_by_clicks_and_by_keys(local, page, desk, preset):
    server = local(rules=preset, listens=True)
    page.goto(server.url)
    records = []
    seats = []
    for choose in by_clicks, by_keys:
        if records:
            page.keyboard.press("Enter")
            expect(page.locator("#review .stage")).to_be_visible()
            assert page.locator("#review .cards .down").count() == 0
            page.received.clear()
            page.click("#other-seat")
        state, meant = play_game(page, choose, Random(preset))
        seat = state["seat"]
        record = server.client.get(f"/api/tables/{state['id']}/record").json()
        done = [one for hand in record["hands"] for by, one in hand["actions"] if by == seat]
        assert done == meant
        assert [int(page.inner_text(f"#table .seat-{n} .score")) for n in (0, 1)] == record["score"]
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        check_nothing_hidden_was_sent(page.received, record, seat)
        records.append(record)
        seats.append(seat)

    assert sorted(seats) == [0, 1]
    assert records[0]["hands"][0]["deck"] == records[1]["hands"][0]["deck"]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    verified = desk.arena("verify", desk.write("games.jsonl", lines))
    assert verified.stdout == "2 records checked: all correct.\n"


def test_a_turn_explains_itself_and_outlasts_a_reload_and_a_lost_connection(local, page):
    server = local(listens=True)
    page.goto(f"{server.url}/play#from=0_JH7C8C9CTCAHQH7S8D9D8S.stand.JH")
    expect(page.locator("#question")).to_contain_text("Your turn: answer J♥")
    expect(page.get_by_role("button", name="queen of hearts", exact=True)).to_be_focused()
    assert "vulnerable" in page.inner_text("#table .far .who")
    assert "must follow suit" in page.inner_text("#lessons")
    page.get_by_role("button", name="ace of hearts, not allowed").click()
    assert "The ace ranks below the jack" in page.inner_text("#details")
    page.keyboard.press("h")
    expect(page.locator("[data-card=QH] .odds")).to_contain_text("%")

    table = page.inner_text("#table arena-felt .near .who"), page.url
    page.reload()
    expect(page.locator("#question")).to_contain_text("Your turn: answer J♥")
    assert (page.inner_text("#table arena-felt .near .who"), page.url) == table

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.clock.install()
    page.route("**/moves", lose_the_answer, times=1)
    page.click("[data-card=QH]")
    expect(page.locator("#notice")).to_contain_text("connection is lost")
    page.clock.run_for(2000)
    expect(page.locator("#question")).to_have_text("Your turn: lead a card.")
    assert page.is_hidden("#notice") and page.inner_text("#table .near .tricks") == "1"

    server.tables.close()
    page.locator(".legal").first.click()
    expect(page.locator("#notice")).to_have_text("This table has closed.")
    assert page.is_visible("#lobby")


def test_a_trick_stays_until_it_has_been_seen(local, page):
    page.clock.install(time=0)
    page.goto(f"{local(listens=True).url}/play#from=1_7C7D8D9DTDKC7S8S9STS8H.stand")
    page.wait_for_selector(READY)
    page.select_option("#pace", "1")
    page.clock.pause_at(3600)
    page.click("[data-card='7C']")
    expect(page.locator("#story")).to_contain_text("You led 7♣")
    page.clock.run_for(1700)
    assert page.locator("#table .trick .card").count() == 2
    page.clock.run_for(600)
    assert page.locator("#table .trick .card").count() == 1


def test_any_step_of_the_replay_is_a_test_and_a_place_to_play_on_from(local, page):
    server = local(rules="additive", listens=True)
    person = Sitter(server.client)
    while person.prompt["kind"] != "over":
        is_early = person.state["frames"][-1]["stock"] > 14
        person.move(person.prompt.get("legal", ["next"])[-1 if is_early else 0])
    record = person.get("/record")
    page.goto(f"{server.url}/play#table={person.state['id']}")
    page.click("text=Review the game")
    expect(page.locator("#review .stage")).to_be_visible()

    tests = page.evaluate("""() => {
        const part = (name) => document.querySelector(`#review ${name}`);
        const tests = new Set();
        for (let place = 0; place <= part(".slider").max; place++) {
            part(".slider").value = place;
            part(".slider").dispatchEvent(new Event("input"));
            part(".copy-test").click();
            tests.add(part(".copied pre").textContent);
        }
        return [...tests];
    }""")
    made = []
    for test in tests:
        names = {}
        exec(test.rpartition("assert")[0] + "return view", names)
        made.append(names["test_position"]())
    real = [view for seat in (0, 1) for view in views_at_stops(record, seat) if view.legal]
    assert len(made) == len(real)
    assert all(View(view.fields | {"seed": 0}, view.rules) in made for view in real)

    page.locator("#costliest button").first.click()
    shown = page.locator("#review .near .card").evaluate_all("all => all.map(c => c.dataset.card)")
    hand_number = page.inner_text("#review .place").split(" · ")[0]
    page.click(".play-on")
    state = latest_state(page)
    assert state["id"] != person.state["id"] and page.inner_text("#hand-number") == hand_number
    assert state["frames"][-1]["held"][state["seat"]] == "".join(shown)
