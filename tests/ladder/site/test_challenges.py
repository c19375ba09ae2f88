"""Challenges, and an entrant's mark."""

import re

import pytest

from tests.helpers import BOLD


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
    playing = ladder.accept(bo, BOLD)
    own = ladder.accept(ada)
    form = ada.form("/me", "challenges")
    assert "No such bot plays" in ada.send_form(form, submission=own, against=retired).text
    first, second = (ada.send_form(form, submission=own, against=playing) for _ in range(2))
    assert first.url == second.url and "It waits for its turn" in first.text
    assert ada.get(f"/api/v1{first.url.path}").json()["status"] == "queued"

    assert challenge(ada, against="builtin:greedy").status_code == 202
    over = challenge(ada, against="Bo")
    assert over.status_code == 429 and "2 challenges a day" in over.json()["detail"]
    assert challenge(bo, against_submission=retired).status_code == 202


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
    wins, short = re.search(r"It wins ([\d.]+)%, which is ([\d.]+) points short", page).groups()
    assert float(wins) + float(short) == pytest.approx(98, abs=0.11)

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
