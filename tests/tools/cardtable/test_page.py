"""Whole games in a real browser."""

import json
import re
from contextlib import contextmanager
from random import Random

import pytest
from playwright.sync_api import expect

from arena.game.engine.cards import DECK
from tests.browsing import listening, shared_page
from tests.tools.cardtable.playing import Sitter, cards_in, views_at_stops

PHONE = {"width": 390, "height": 664}
# By preset, for the clicks and for the keys. Each gives a short game with every kind of question.
CHOICE_SEEDS = {"standard": (6, 5), "casual": (3, 0), "additive": (6, 0)}
READY = "#table:not([hidden]) #buttons button"
BY_CHANCE = """\
from arena import Bot

class MyBot(Bot):
    def act_many(self, views):
        return [view.rng.choice(view.legal) for view in views]

    stateless = True
"""
slow = pytest.mark.slow


def new_phone_page(browser):
    """A page on which the table makes no pauses."""
    page = browser.new_page(viewport=PHONE, reduced_motion="reduce")
    page.add_init_script("if (location.host) localStorage['arena /play pace'] ??= '0'")
    return page


@contextmanager
def watched(page):
    """The page keeps what it is sent, and any script's error fails the test."""
    page.received = []
    errors = []
    with listening(
        page,
        response=lambda response: page.received.append(response),
        pageerror=lambda error: errors.append(error),
    ):
        yield page
    assert not errors


@pytest.fixture
def page(browser):
    with shared_page(browser, new_phone_page) as page, watched(page):
        yield page


@pytest.fixture
def own_page(browser):
    """For a test that installs a clock, which cannot be removed."""
    with new_phone_page(browser) as page, watched(page):
        yield page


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
    kinds = set()
    state = latest_state(page)
    while state["prompt"]["kind"] != "over":
        action = rng.choice(state["prompt"].get("legal", ["next"]))
        kinds.add(state["prompt"]["kind"])
        if action != "next":
            meant.append(action)
        with page.expect_response("**/moves") as answered:
            choose(page, state, action)
        state = answered.value.json()
        page.wait_for_selector(READY)
    assert kinds == {"choice", "discard", "play", "next"}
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


@pytest.mark.parametrize(
    "preset", ["standard", *(pytest.param(name, marks=slow) for name in ("casual", "additive"))]
)
def test_whole_games_by_clicks_and_by_keys(local, page, desk, preset):
    server = local(rules=f"{{preset: {preset}, target: 2}}", listens=True)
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
        state, meant = play_game(page, choose, Random(CHOICE_SEEDS[preset][len(records)]))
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


@slow
def test_a_turn_explains_itself_and_outlasts_a_reload_and_a_lost_connection(local, own_page):
    page = own_page
    server = local(listens=True)
    page.goto(f"{server.url}/play#from=0_JH7C8C9CTCAHQH7S8D9D8S.stand.JH")
    expect(page.locator("#question")).to_contain_text("Your turn: answer J♥")
    expect(page.get_by_role("button", name="queen of hearts", exact=True)).to_be_focused()
    assert "vulnerable" in page.inner_text("#table .far .who")
    assert "must follow suit" in page.inner_text("#lessons")
    page.get_by_role("button", name="ace of hearts, not allowed").click()
    assert "The ace ranks below the jack" in page.inner_text("#details")
    page.keyboard.press("h")
    expect(page.locator("[data-card=QH] .odds.best")).to_contain_text("%")
    assert "The master would play Q♥" in page.inner_text("#details")

    table = page.inner_text("#table arena-felt .near .who"), page.url
    page.reload()
    expect(page.locator("#question")).to_contain_text("Your turn: answer J♥")
    assert (page.inner_text("#table arena-felt .near .who"), page.url) == table

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.clock.install()
    page.route("**/moves", lose_the_answer, times=1)
    felt_top = page.locator("#table arena-felt").bounding_box()["y"]
    page.click("[data-card=QH]")
    expect(page.locator("#notice")).to_contain_text("connection is lost")
    assert page.locator("#table arena-felt").bounding_box()["y"] == felt_top
    page.clock.run_for(2000)
    expect(page.locator("#question")).to_have_text("Your turn: lead a card.")
    assert page.is_hidden("#notice") and page.inner_text("#table .near .tricks") == "1"

    server.tables.close()
    page.locator(".legal").first.click()
    expect(page.locator("#notice")).to_have_text("This table has closed.")
    assert page.is_visible("#lobby")


@slow
def test_a_trick_stays_until_it_has_been_seen(local, own_page):
    page = own_page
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


@slow
def test_any_step_of_the_replay_is_a_test_and_a_place_to_play_on_from(local, page):
    server = local(BY_CHANCE, rules="{preset: additive, target: 4}", listens=True)
    person = Sitter(server.client, position="1_7C8C9CTCACKH7H7S8S9S8H.propose.7C.accept")
    while person.prompt["kind"] != "over":
        is_early = person.state["frames"][-1]["stock"] > 14
        person.move(person.prompt.get("legal", ["next"])[-1 if is_early else 0])
    record = person.get("/record")
    assert len(record["hands"]) > 1
    page.goto(f"{server.url}/play#table={person.state['id']}")
    page.click("text=Review the game")
    expect(page.locator("#review .stage")).to_be_visible()

    tests = page.evaluate("""() => {
        const part = (name) => document.querySelector(`#review ${name}`);
        const tests = {};
        for (let place = 0; place <= part(".slider").max; place++) {
            part(".slider").value = place;
            part(".slider").dispatchEvent(new Event("input"));
            const step = part(".place").textContent.match(/step (\\d+)/)?.[1];
            part(".copy-test").click();
            if (step) tests[step] = part(".copied").hidden ? null : part(".copied pre").textContent;
        }
        return tests;
    }""")
    real = [list(views_at_stops(record, seat)) for seat in (0, 1)]
    real = [iter([view for view in views if view.legal]) for views in real]
    actions = [action for hand in record["hands"] for action in hand["actions"]]
    for (step, test), (seat, action) in zip(tests.items(), actions, strict=True):
        view = next(real[seat])
        assert (test is None) == (len(view.legal) == 1)
        if test:
            assert f'The move of "{record["bots"][seat]}"' in test and f'== "{action}"' in test
            names = {}
            exec(BY_CHANCE + test.replace("assert ask", "return view, ask"), names)
            made, is_the_same = names[re.search(rf"test_\w+_step_{step}\b", test)[0]]()
            assert (made.fields | {"seed": 0}, made.rules) == (
                view.fields | {"seed": 0},
                view.rules,
            )
            assert is_the_same or seat == 1 or int(step) <= 3  # the position's moves were not its

    page.locator("#costliest button").first.click()
    page.click(".copy-test")
    step = person.get("/review")["costliest"][0]["step"]
    expect(page.locator(".copied p")).to_contain_text(f"It is your move at step {step}.")
    assert page.locator(".copied pre").text_content() == tests[str(step)]
    shown = page.locator("#review .near .card").evaluate_all("all => all.map(c => c.dataset.card)")
    hand_number = page.inner_text("#review .place").split(" · ")[0]
    page.click(".play-on")
    state = latest_state(page)
    assert state["id"] != person.state["id"] and page.inner_text("#hand-number") == hand_number
    assert state["frames"][-1]["held"][state["seat"]] == "".join(shown)
    page.go_back()
    expect(page.locator("#review .stage")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("button", name="Review the game")).to_be_visible()
    page.keyboard.press("n")  # meant for "Next hand"
    assert page.get_attribute("body", "aria-busy") is None and person.state["id"] in page.url


@slow
def test_a_game_goes_on_after_a_new_visit_a_reload_and_a_move_in_another_tab(local, page):
    server = local(listens=True)
    other_tab = Sitter(server.client, position="1_KS7C8C9CTCAHQH7S8D9D8S.propose.accept")
    page.goto(server.url)
    page.wait_for_selector(READY)
    assert page.url.endswith(other_tab.state["id"])
    page.focus("#pace")
    page.keyboard.press("2")
    page.reload()
    expect(page.locator("[aria-pressed=true]")).to_have_attribute("data-card", "8C")

    other_tab.move("7C")
    page.keyboard.press("d")
    expect(page.locator("#notice")).to_contain_text("gone on in another tab")
    expect(page.locator("#question")).to_have_text("Stand, or propose an exchange?")
    page.focus("#pace")
    page.select_option("#pace", "0")
    page.keyboard.press("Enter")
    expect(page.locator("#story")).to_contain_text("You stood")
    assert page.is_hidden("#notice")


@pytest.mark.parametrize("size", [(844, 340), (375, 553)])
@slow
def test_a_small_screen_shows_the_cards_the_question_and_the_lessons(local, page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto(f"{local(listens=True).url}/play#from=1_KS7C8C9CTCAHQH7S8D9D8S")
    page.wait_for_selector(READY)
    assert page.locator("#lessons p").count() == 2
    for part in "#table arena-felt", "#controls", "#lessons":
        expect(page.locator(part)).to_be_in_viewport(ratio=1, timeout=1000)


@slow
def test_stray_taps_decide_nothing_and_a_hint_picks_a_discard(local, page):
    server = local(listens=True)
    page.goto(f"{server.url}/play#from=1_KS7C8C9CTCAHQH7S8D9D8S")
    page.click("[data-card='7C']")
    assert page.inner_text("#details") == "First stand or propose, with a button."

    page.hover("#buttons >> text=Stand")
    for count in 1, 2:  # the second lands on "Declare"
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator("#question")).to_contain_text("Declare it for a point?")
    page.dblclick("#question")
    assert page.evaluate("String(getSelection())") == ""
    assert "Declare it" in page.inner_text("#question")

    page.goto(f"{server.url}/play#from=1_KS7C8C9CTCAHQH7S8D9D8S.propose.accept")
    page.click(".pickable[data-card=KS]")
    page.keyboard.press("h")
    page.locator(".suggestions button").first.click()
    picked = page.locator("[aria-pressed=true]").evaluate_all("all => all.map(c => c.dataset.card)")
    assert picked == ["7C", "8C", "9C", "TC"]
    assert page.get_by_role("button", name=re.compile(r"^Discard 4 \d+%$")).is_enabled()

    # Each game in play counts towards the cap, so the lobby leads to each.
    page.goto(f"{server.url}/play#from=1_KS7C8C9CTCAHQH7S8D9D8S")
    expect(page.locator("#question")).to_contain_text("Stand, or propose")
    page.once("dialog", lambda asked: asked.accept())
    page.click("#leave")
    expect(page.locator("#resume a")).to_have_text(["Go on against rival"] * 2)
    page.locator("#resume a").last.click()
    expect(page.locator("#question")).to_contain_text("Declare it for a point?")


@slow
def test_a_crash_shows_the_end_of_its_log(local, page):
    source = (
        "import sys\nprint(*range(900), sep=chr(10), file=sys.stderr)\nraise ValueError('oh no')"
    )
    page.goto(local(source, listens=True).url)
    log = page.locator("#details pre")
    expect(log).to_contain_text("oh no")
    assert log.inner_text().startswith("[Earlier output is cut.]")
    assert log.evaluate("log => log.scrollTop > 0 && log.scrollTop + 200 > log.scrollHeight")
