import json
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from arena.report.frames import game_data, mirror_of
from arena.report.web import ASSETS, templates, viewer_snippet
from arena.tournament.results.lookup import find_game
from arena.tournament.results.store import Store
from tests.report.fields import team


def actions(game):
    return [action for hand in game["hands"] for action in hand["actions"]]


def mirror(course, game):
    return course.played[game["id"][:-1] + "ab"[game["id"].endswith("a")]]


def forfeited(course, kind):
    return next(g for g in course.played.values() if (g["forfeit"] or {}).get("kind") == kind)


def data(course, game):
    with closing(Store(course.path / "cup")) as store:
        record = find_game(store, game["id"])
        return game_data(record, mirror_of(store, record))


def opened(page, game):
    expect(page.locator(".title code")).to_have_text(game["id"])
    return page


@pytest.fixture
def replay(course, visit):
    def replay(game, link=""):
        file = course.arena("replay", "cup", game["id"], "--html").stdout.strip()
        return opened(visit(course.path / file, f"#game={game['id']}{link}"), game)

    return replay


def test_stepping_to_the_end_and_to_the_first_difference(course, replay):
    met = [g for g in course.played.values() if set(g["bots"]) == {team(13), team(14)}]
    game = min(met, key=lambda game: len(actions(game)))
    page, other = replay(game), mirror(course, game)
    page.click(".next")
    for _ in range(len(game["hands"]) + len(actions(game)) - 3):
        page.keyboard.press("ArrowRight")
    assert page.is_enabled(".next")
    page.keyboard.press("ArrowRight")
    assert page.is_disabled(".next")
    assert [int(page.inner_text(f".seat-{seat} .score")) for seat in (0, 1)] == game["score"]
    assert f"{game['bots'][game['winner']]} won the game" in page.inner_text(".told")

    page.click(".mirror")
    opened(page, other).click(".differs")
    both = zip(actions(game), actions(other), strict=False)
    differs = next(step for step, (one, two) in enumerate(both, 1) if one != two)
    assert page.url.endswith(f"#game={other['id']}&step={differs}")
    assert "mirrored game differs" in page.inner_text(".told")


@pytest.mark.slow
def test_a_view_hides_the_other_hand_and_survives_a_reload_and_a_change_of_seat(course, replay):
    game = next(g for g in course.played.values() if actions(g)[1:2] == [[0, "accept"]])
    page = replay(game, "&step=3")
    assert " threw " in page.inner_text(".told") and page.locator(".card.down").count() == 0
    page.select_option(".view", "0")
    page.reload()
    expect(page.locator(".told")).to_contain_text(" exchanged ")
    assert page.locator(".seat-1 .card.down").count() == 5
    page.click(".mirror")
    assert opened(page, mirror(course, game)).input_value(".view") == "1"
    assert page.locator(".seat-0 .card.down").count() > 0 == page.locator(".seat-1 .down").count()


@pytest.mark.slow
def test_a_view_stays_with_its_bot_when_another_game_is_picked(course, visit):
    page = visit(course.page)
    page.select_option("[name=bot]", label="Zoë")
    expect(page.locator(".title")).to_contain_text("Zoë")
    page.select_option(".view", label="what \u2068Zoë\u2069 sees")
    seats = set()
    for row in page.locator(".games li:visible").all()[:4]:
        game = course.played[row.get_attribute("data-game")]
        row.click()
        seats.add(seat := game["bots"].index("Zoë"))
        assert opened(page, game).input_value(".view") == str(seat)
        page.wait_for_url("**view=Zo*")
    assert seats == {0, 1}


@pytest.mark.slow
def test_arrow_keys_step_and_keep_the_view_that_was_just_chosen(course, replay):
    game = next(g for g in course.played.values() if not g["forfeit"])
    page = replay(game)
    page.focus(".view")
    page.select_option(".view", "0")
    for key in "ArrowRight", "ArrowUp", "ArrowDown":
        page.keyboard.press(key)
        assert page.input_value(".view") == "0"
    page.focus(".view")
    page.keyboard.press("ArrowRight")
    assert page.input_value(".view") == "0" and page.inner_text(".place").endswith("step 2")


@pytest.mark.slow
def test_a_link_to_a_view_hides_a_hand_after_a_rename(course, replay):
    game = next(g for g in course.played.values() if not g["forfeit"])
    page = replay(game, "&step=1&view=an+old+name&seat=1")
    assert page.locator(".seat-0 .card.down").count() == 5
    assert page.url.endswith("&seat=1") and "old" not in page.url

    page = replay(game, "&step=1&view=an+old+name")  # as an earlier release wrote it
    expect(page.locator(".absent")).to_contain_text("neither player has that name")
    assert page.is_hidden(".felt") and page.is_hidden(".told")
    page.select_option(".view", "0")
    assert page.locator(".seat-1 .card.down").count() == 5 and page.is_hidden(".absent")


@pytest.mark.slow
def test_the_address_keeps_the_game_the_view_and_the_filters(course, visit):
    game = next(g for g in course.played.values() if "Zoë" in g["bots"] and not g["forfeit"])
    seat = game["bots"].index("Zoë")
    page = opened(visit(course.page, f"#game={game['id']}&step=2&seat={seat}"), game)
    page.select_option("[name=bot]", label="Zoë")
    page.click(".next")
    page.reload()
    assert opened(page, game).inner_text(".place").endswith("step 3")
    assert page.input_value(".view") == str(seat)
    assert page.inner_text("[name=bot] :checked") == "Zoë"


@pytest.mark.slow
def test_lost_pairs_are_among_the_results(course, visit):
    def loser(game):
        return game["bots"][1 - game["winner"]]

    lost_twice = [g for g in course.played.values() if loser(g) == loser(mirror(course, g))]
    bot = loser(lost_twice[0])
    page = visit(course.page)
    page.select_option("[name=bot]", label=bot)
    page.select_option("[name=result]", label="lost pairs")
    ids = "rows => rows.map(row => row.dataset.game)"
    held = set(page.locator(".games li").evaluate_all(ids))
    wanted = held & {game["id"] for game in lost_twice if loser(game) == bot}
    assert set(page.locator(".games li:visible").evaluate_all(ids)) == wanted != set()


@pytest.mark.slow
def test_a_concealed_king_leaves_no_trace_in_the_other_view(course, replay):
    game = next(g for g in course.played.values() if [1, "conceal"] in actions(g))
    step = actions(game).index([1, "conceal"]) + 1
    page = replay(game, f"&step={step}")
    assert "concealed the king" in page.inner_text(".told")
    frames = int(page.get_attribute(".slider", "max"))
    page.select_option(".view", "0")
    assert int(page.get_attribute(".slider", "max")) == frames - actions(game).count([1, "conceal"])
    assert page.inner_text(".place").endswith(f"step {step - 1}")
    page.click(".next")
    assert page.inner_text(".place").endswith(f"step {step}") and f"step={step}&" in page.url
    assert " led " in page.inner_text(".told")
    assert "differ" not in page.inner_text("arena-viewer")


@pytest.mark.slow
def test_a_test_is_of_the_move_on_show_unless_the_view_hides_its_cards(course, replay):
    game = next(g for g in course.played.values() if actions(g)[1:2] == [[0, "accept"]])
    page = replay(game, "&step=2")
    for view, step in (-1, 2), (0, 2), (1, 3):
        page.select_option(".view", str(view))
        page.click(".copy-test")
        seat, action = actions(game)[step - 1]
        whose = f"\u2068{game['bots'][seat]}\u2069 at step {step}."
        expect(page.locator(".copied p")).to_contain_text(whose)
        assert f'== "{action}"' in page.inner_text(".copied pre")
        assert page.inner_text(".place").endswith(f"step {step}")


@pytest.mark.slow
def test_a_faults_words_are_not_in_the_winners_view(course, replay):
    game = forfeited(course, "illegal")
    page = replay(game, "&step=999")
    for seat, shown in (-1, True), (game["winner"], False), (1 - game["winner"], True):
        page.select_option(".view", str(seat))
        told = page.inner_text(".told")
        assert "made an illegal move" in told
        assert ("it played 10♣, but holds" in told) == ("holds" in told) == shown


@pytest.mark.slow
def test_the_mirror_of_a_short_game_returns_to_the_same_step(course, replay):
    short = forfeited(course, "skipped")
    game = mirror(course, short)
    page = replay(game, "&step=15")
    assert page.is_hidden(".differs")
    page.click(".mirror")
    assert "skipped" in opened(page, short).inner_text(".told") and page.is_hidden(".differs")
    page.click(".mirror")
    assert opened(page, game).inner_text(".place").endswith("step 15")


@pytest.mark.slow
def test_a_forfeit_can_be_the_first_difference(desk, visit):
    desk.config(desk.misbehaving("illegal"), desk.misbehaving("noise"), games=2)
    desk.run()
    page = visit(desk.path / "results/cup/report.html")
    for game in sorted(desk.games(), key=lambda game: game["id"]):
        opened(page, game).click(".differs")
        assert page.inner_text(".place") == "Hand 1 · step 1"
        assert "mirrored game differs" in page.inner_text(".told")
        page.click(".mirror")


@pytest.mark.slow
def test_an_absent_game_is_forgotten_and_the_keys_belong_to_the_viewer(course, visit):
    page = visit(course.page, "#game=abc-1a")
    expect(page.locator(".absent")).to_have_text("This page does not hold game abc-1a.")
    page.locator(".games li:visible").first.click()
    expect(page.locator("arena-viewer")).to_be_focused()
    expect(page.locator(".absent")).to_be_hidden()
    page.keyboard.press("ArrowRight")
    assert page.inner_text(".place") == "Hand 1 · step 1"
    page.click(".pager .hint")
    page.keyboard.press("ArrowRight")
    assert page.inner_text(".place") == "Hand 1 · step 1"


@pytest.mark.slow
def test_viewers_in_another_programs_page_keep_to_themselves(course, visit, tmp_path):
    games = [game for game in course.played.values() if not game["forfeit"]][:2]
    snippets = "".join(viewer_snippet([data(course, game)]) for game in games)
    (tmp_path / "notebook.html").write_text(f'<meta charset="utf-8">{snippets}')
    page = visit(tmp_path / "notebook.html")
    page.locator(".next").last.click()
    expect(page.locator(".place")).to_have_text(["Hand 1 · the deal", "Hand 1 · step 1"])
    assert "#" not in page.url


@pytest.mark.slow
def test_a_served_viewer_fetches_its_games_under_a_strict_policy(course, browser, tmp_path):
    class Handler(SimpleHTTPRequestHandler):
        def end_headers(self):
            self.send_header("Content-Security-Policy", "default-src 'self'")
            super().end_headers()

    game = forfeited(course, "crash")
    for one in game, mirror(course, game):
        (tmp_path / f"{one['id']}.json").write_text(json.dumps(data(course, one)))
    for name, asset in ASSETS.items():
        (tmp_path / name).write_text(asset.text)
    template = templates().from_string(
        '{% extends "base.html" %}{% import "parts.html" as parts %}'
        '{% block main %}{{ parts.viewer(source="/{id}.json", game=game) }}{% endblock %}'
    )
    (tmp_path / "index.html").write_text(template.render(title="Site", assets="", game=game["id"]))

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        page, trouble = browser.new_page(), []
        page.on("console", lambda message: trouble.append(message.text))
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        opened(page, game).click(".mirror")
        opened(page, mirror(course, game))
        assert not trouble
        (tmp_path / f"{game['id']}.json").unlink()
        page.click(".mirror")
        expect(page.locator(".absent")).to_have_text(f"Game {game['id']} could not be loaded.")
        assert opened(page, mirror(course, game)).is_visible(".stage")
        page.evaluate("location.hash = 'game=abc-1a'")
        expect(page.locator(".absent")).to_have_text("Game abc-1a could not be loaded.")
        page.close()
        server.shutdown()
