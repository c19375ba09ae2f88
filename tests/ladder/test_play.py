"""The card table on a ladder."""

import json
import re

import pytest
from playwright.sync_api import expect

from arena.players.submissions.copies import keep_copy
from arena.players.submissions.intake import HandedIn, take
from arena.tools.cardtable.tables import TableLimits
from tests.helpers import PLAIN
from tests.ladder.served import fragile
from tests.tools.cardtable.playing import Sitter


def opponents(person):
    found = re.findall(r'data-opponent="(\d+)"><bdi>(.*?)<', person.get("/play").text)
    return {name: id for id, name in found}


def opening(person, opponent):
    return person.post("/api/tables", json={"opponent": opponent})


def test_anyone_plays_the_house_and_an_entrant_their_own_versions_too(played_site, desk):
    ladder = played_site
    assert set(opponents(ladder.nobody)) == set(opponents(ladder.idle)) == {"house", "greedy"}
    adas = opponents(ladder.ada)
    assert set(adas) == {"Ada", "house", "greedy"}
    assert opening(ladder.bo, adas["Ada"]).status_code == 403

    before = ladder.ranking(), desk.games(ladder.folder)
    person = Sitter(ladder.nobody, adas["house"]).play_until()
    record = person.get("/record")
    assert (ladder.ranking(), desk.games(ladder.folder)) == before
    rated_decks = {hand["deck"] for game in before[1] for hand in game["hands"]}
    assert not rated_decks & {hand["deck"] for hand in record["hands"]}

    own = Sitter(ladder.ada, adas["Ada"])
    for other in ladder.bo, ladder.nobody:
        assert other.get(own.address).status_code == other.delete(own.address).status_code == 410
    elsewhere = {"Origin": "http://elsewhere.test"}
    assert ladder.nobody.post("/api/tables", json={}, headers=elsewhere).status_code == 403


def test_with_all_bots_a_faults_words_stay_with_the_owner(site, desk):
    ladder = site(ladder={"table": "all"})
    (ada,) = ladder.invite("Ada")
    ladder.accept(ada, fragile(every=1))
    keep_copy(take(HandedIn.at(desk.write("bot.py", fragile(every=1)))), ladder.folder / "bots")
    for visitor, is_owner in (ada, True), (ladder.nobody, False):
        person = Sitter(visitor, opponents(visitor)["Ada"]).play_until()
        assert "crashed" in person.prompt["question"]
        sent = json.dumps([person.state, person.get("/review"), person.get("/record")])
        assert [word in sent for word in ("last-words", "dear-diary")] == [is_owner] * 2


def test_a_version_whose_files_were_dropped_is_not_offered(site, desk):
    ladder = site()
    (ada,) = ladder.invite("Ada")
    dropped = ladder.accept(ada, fragile(every=1))
    playing = ladder.accept(ada, PLAIN)
    keep_copy(take(HandedIn.at(desk.write("bot.py", PLAIN))), ladder.folder / "bots")
    assert opponents(ada)["Ada"] == str(playing)
    assert opening(ada, str(dropped)).status_code == 403


def test_tables_are_capped_for_each_visitor_and_in_all(site):
    ladder = site()
    ladder.site.tables.limits = TableLimits(per_visitor=1, total=2, idle_minutes=15)
    house = opponents(ladder.nobody)["house"]
    ada, bo = ladder.invite("Ada", "Bo")
    first = Sitter(ladder.nobody, house)
    refused = opening(ladder.nobody, house)
    assert refused.status_code == 429 and "Your address has 1 game in play" in refused.text
    second = Sitter(ada, house)
    refused = opening(bo, house)
    assert refused.status_code == 503 and "Every table is taken" in refused.text
    ladder.nobody.delete(first.address)
    Sitter(bo, house)
    second.play_until()
    Sitter(ada, house)
    assert second.get("/review")["replay"]


def test_the_table_can_be_turned_off(site):
    ladder = site(ladder={"table": "off"})
    assert ladder.nobody.get("/play").status_code == opening(ladder.nobody, "1").status_code == 404
    assert 'play"' not in ladder.nobody.get("/").text


@pytest.mark.slow
def test_a_rated_game_is_played_on_from_and_its_bot_ends_with_the_ladder(serve, browser, desk):
    ladder = serve()
    ladder.wait_for_games("house")
    ladder.pause()
    game = desk.games(ladder.folder)[0]
    page = browser.new_page()
    page.goto(f"{ladder.url}/games/{game['id']}")
    page.click(".play-on")
    expect(page.locator("#from-position")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#table .far bdi")).to_have_text(game["bots"][0])
    held = page.locator("#table .near .card").evaluate_all("all => all.map(c => c.dataset.card)")
    assert set(held) == set(game["hands"][0]["deck"].split()[:5])
    page.close()
    ladder.kill()
    ladder.start()
