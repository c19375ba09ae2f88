"""Challenges, and an entrant's mark."""

import re
from contextlib import closing

import pytest

from arena.ladder.status import challenge_folder
from arena.tournament.results.settings import StoredSettings
from arena.tournament.results.store import Store
from tests.helpers import BOLD
from tests.ladder.served import fragile


def challenge(person, **asked):
    return person.post("/api/v1/challenges", json=asked)


def test_a_challenge_has_a_verdict_lost_pairs_and_only_the_challengers_own_words(finished_site):
    ladder = finished_site
    for person, name, has_words in (ladder.ada, "Ada", True), (ladder.bo, "Bo", False):
        address = f"/challenges/{ladder.challenge_of(name)}"
        facts = person.get(f"/api/v1{address}").json()
        low, high = facts["win_rate_interval"]
        assert (facts["status"], facts["games"]) == ("done", 40)
        assert low < facts["win_rate"] < high

        page = person.get(address).text
        games = ladder.desk.games(ladder.folder / address.lstrip("/"))
        lost = [not game["bots"][game["winner"]].startswith(name) for game in games]
        lost_pairs = [games[n]["id"] for n in range(38, -1, -2) if lost[n] and lost[n + 1]]
        assert re.findall(r'data-game="(.*?)"', page) == lost_pairs[:10]
        assert facts["sentence"] in page and facts["win_rate"] == lost.count(False) / 40

        crash = next(game["id"] for game in games if game["forfeit"])
        replay = person.get(f"/api/v1{address}/games/{crash}").text
        log = person.get(f"/api/v1{address}/log").text
        said = ["last-words" in page, "last-words" in replay, "dear-diary" in log]
        assert said == [has_words] * 3


def test_only_the_games_that_a_challenge_counted_are_listed(finished_site):
    ladder = finished_site
    id = ladder.challenge_of("Ada")
    games = ladder.desk.games(challenge_folder(ladder.folder, id))
    result = ladder.registry.challenges.get(id).result
    lost = [not game["bots"][game["winner"]].startswith("Ada") for game in games]
    first_crash = next(n for n, game in enumerate(games) if game["forfeit"])
    last_lost_pair = max(n for n in range(0, 40, 2) if lost[n] and lost[n + 1])
    for counted in first_crash // 2 * 2, last_lost_pair:
        ladder.registry.challenges.finish(id, result | {"games": counted})
        page = ladder.ada.get(f"/challenges/{id}").text
        pairs = [games[n]["id"] for n in range(counted - 2, -1, -2) if lost[n] and lost[n + 1]]
        assert re.findall(r'data-game="(.*?)"', page) == pairs[:10]
        assert ("<h2>Faults" in page) == (counted > first_crash)


def test_a_challenge_shows_todays_names(finished_site):
    ladder = finished_site
    id = ladder.challenge_of("Ada")
    game = ladder.desk.games(challenge_folder(ladder.folder, id))[0]
    pages = [f"/challenges/{id}", f"/challenges/{id}/games/{game['id']}"]
    ladder.registry.entrants.hide(ladder.registry.snapshot().by_name["Bo"], True)
    for path in *pages, *(f"/api/v1{page}" for page in pages):
        text = ladder.ada.get(path).text
        assert "hidden entrant" in text and not re.search(r"\bBo\b", text), path
    shown = ladder.ada.get(f"/api/v1{pages[1]}").json()["bots"]
    assert shown.index("Ada, version 1") == game["bots"].index("Ada, version 1")


def test_commands_on_a_challenges_folder_show_todays_names(finished_site, desk):
    ladder = finished_site
    folder = challenge_folder(ladder.folder, ladder.challenge_of("Ada"))
    before = desk.arena("export", folder).stdout
    ladder.registry.entrants.rename(ladder.registry.snapshot().by_name["Ada"], "Zed")
    assert "Ada, version 1" in before
    assert desk.arena("export", folder).stdout == before.replace("Ada, version", "Zed, version")


def test_a_challenge_whose_store_has_no_players_yet_has_its_pages(site):
    ladder = site()
    (ada,) = ladder.invite("Ada")
    version = ladder.accept(ada)
    id = challenge(ada, against="greedy").json()["id"]
    folder = challenge_folder(ladder.folder, id)
    folder.mkdir(parents=True)
    with closing(Store(folder, writing=True)) as store:
        store.rank([], StoredSettings(seed="new", challengers=("Ada, version 1",)))
    for path in f"/challenges/{id}", f"/api/v1/challenges/{id}/log", f"/submissions/{version}":
        assert ada.get(path).status_code == 200
    assert ada.get(f"/challenges/{id}/games/0a").status_code == 404


@pytest.mark.slow
def test_a_practice_version_has_the_faults_and_the_log_of_its_challenge(site):
    ladder = site(bots=[], sandbox="off")
    (ada,) = ladder.invite("Ada")
    ladder.accept(ada)
    trial = ladder.accept(ada, fragile(every=1), practice="true")
    ladder.wait(lambda: not ladder.registry.snapshot().open_challenges)
    faults, log = ada.get(f"/submissions/{trial}").text.split('<div id="log"')
    assert "last-words" in faults and "dear-diary" in log
    assert ada.get(re.search(r'href="\.\.(/challenges/\d+/games/.*?)"', faults)[1]).is_success
    assert "dear-diary" in ada.get(f"/api/v1/submissions/{trial}/log").text


@pytest.mark.parametrize(
    ("asked", "status", "words"),
    [
        ({}, 400, 'Name the bot to play in "against"'),
        ({"against": "gready"}, 404, 'Did you mean "greedy"?'),
        ({"against": "greedy", "games": "ten"}, 400, "$.games"),
        ({"against": "greedy", "games": 10**9}, 400, "2 to 10,000 games"),
        ({"against": "greedy", "version": 1}, 400, "unknown field `version`"),
        ({"against": "greedy", "submission": 1}, 404, "no such submission"),
        ({"against_submission": 1}, 404, "no such submission"),
        ({"against": "Ada"}, 400, "cannot challenge itself"),
    ],
)
def test_a_challenge_that_is_refused(site, asked, status, words):
    ladder = site()
    (ada,) = ladder.invite("Ada")
    ladder.accept(ada)
    refused = challenge(ada, **asked)
    assert refused.status_code == status and words in refused.json()["detail"]


def test_the_form_makes_one_challenge_of_a_double_click_and_keeps_to_the_quota(site):
    ladder = site(ladder={"challenges": "2/day"})
    ada, bo = ladder.invite("Ada", "Bo")
    retired = ladder.accept(bo)
    ladder.accept(bo, BOLD)
    own = ladder.accept(ada)
    form = ada.form("/me", r"entrants/\d+/challenge")
    assert "no such submission" in ada.send_form(form, submission=own, against=retired).text
    assert "No such bot plays" in ada.send_form(form, against="bot-99").text
    rival = f"bot-{ladder.id_of('Bo')}"
    first, second = (ada.send_form(form, submission=own, against=rival) for _ in range(2))
    assert first.url == second.url and "It waits for its turn" in first.text
    assert ada.get(f"/api/v1{first.url.path}").json()["status"] == "queued"

    assert challenge(ada, against="builtin:greedy").status_code == 202
    over = challenge(ada, against="Bo")
    assert over.status_code == 429 and "2 challenges a day" in over.json()["detail"]
    assert challenge(bo, against_submission=retired).status_code == 202


@pytest.mark.slow
def test_an_entrant_sees_their_mark_all_term_and_the_final_one_when_it_is_published(site):
    marks = [
        {"mark": "pass", "against": "builtin:random", "wins": "5%"},
        {"mark": "merit", "against": "builtin:random", "wins": "98%"},
    ]
    ladder = site(bots=[], marks=marks, sandbox="off")
    ada, bo = ladder.invite("Ada", "Bo")
    assert "98% against random" in ladder.nobody.get("/start").text
    ada.submit(BOLD)
    ladder.wait(lambda: "The next mark" in ada.get("/me").text)
    page = ada.get("/me").text
    assert "<dt>Mark so far</dt><dd><bdi>pass</bdi>" in page
    sentence = r"between ([\d.]+)% and ([\d.]+)%, which is ([\d.]+) to ([\d.]+) points short"
    low, high, least, most = map(float, re.search(sentence, page).groups())
    assert low < high and [high + least, low + most] == pytest.approx([98, 98], abs=0.11)

    ladder.play_the_final()
    assert "fewer than two bots" in ladder.nobody.get("/final").text
    assert "Final mark" not in ada.get("/me").text
    ladder.registry.settings.publish_marks(True)
    assert "<dt>Final mark</dt><dd><bdi>pass</bdi>" in ada.get("/me").text
    assert "<dt>Final mark</dt><dd><small>none" in bo.get("/me").text
    assert "Not marked: no accepted upload." in bo.get("/me").text
    assert ladder.nobody.get("/final/marks.csv").status_code == 403
    assert "Bo" in ladder.organiser.get("/final/marks.csv").text
    assert not re.search(r"\bBo\b", ladder.nobody.get("/final").text)
