"""A disputed mark on a ladder: its games, by command and on the site."""

import json
import re
from datetime import UTC, datetime

import pytest

from tests.helpers import PLAIN
from tests.ladder.served import fragile

PRIVATE_YARDSTICK = fragile(every=70).replace("last", "hush").replace("dear", "private")


@pytest.mark.slow
def test_the_games_behind_provisional_final_and_late_marks(site, desk, monkeypatch):
    monkeypatch.setattr("arena.ladder.service.rating._FAULTS", 10_000)  # so that nobody is benched
    desk.write("hidden.py", PRIVATE_YARDSTICK)
    marks = [{"mark": 5, "against": "hidden.py", "wins": "1%"}]
    ladder = site(bots=[], sandbox="off", marks=marks, games=2, ladder={"final": {"games": 2}})
    organiser = ladder.organiser
    ada, bo = ladder.invite("Ada", "Bo")
    ladder.accept(ada, fragile(every=70))
    ladder.accept(bo, PLAIN)
    entrants = ladder.registry.snapshot().by_name
    page = f"/entrants/{entrants['Ada'].id}/mark"

    def printed(*words):
        return desk.arena(words[0], ladder.folder, *words[1:]).stdout

    def listed(*flags):
        return json.loads(printed("games", "--marks", "--format", "json", *flags))

    def assert_counts_agree():
        for row in json.loads(printed("marks", "--format", "json")):
            (evidence,) = row["evidence"]
            own = "--bot", row["entrant"]
            assert len(listed(*own)) == evidence["games"] > 0
            assert len(listed(*own, "--result", "won")) == evidence["wins"]

    def are_marked():
        text = organiser.get("/organiser/marks").text
        return text.count("Games and log") == 2 and "not over" not in text

    ladder.wait(are_marked)
    assert_counts_agree()
    assert [one.get(page).status_code for one in (organiser, ada)] == [200, 404]
    provisional = listed("--bot", "Ada", "--fault", "crash")[0]["id"]
    replayed = printed("replay", provisional)

    ladder.play_the_final()
    assert printed("replay", provisional) == replayed
    asked = desk.arena("debug", ladder.folder, provisional, status=1).stdout
    assert "Now:         crash" in asked
    assert ada.get(page).status_code == 404
    organiser.post("/organiser/publish")
    ladder.registry.entrants.rename(entrants["Ada"], "Zoë")
    in_time = {game["id"] for game in listed("--bot", "Bo")}
    until = datetime.fromtimestamp(ladder.registry.clock() + 0.2, UTC)
    ladder.registry.entrants.extend(entrants["Bo"], until)
    ladder.wait(are_marked)
    assert_counts_agree()
    late = listed("--bot", "Bo")[0]["id"]
    assert late not in in_time and f"Game {late}: " in printed("replay", late)
    assert late in bo.get(f"/entrants/{entrants['Bo'].id}/mark").text
    desk.write("games.jsonl", printed("export", "--marks"))
    assert f"{len(listed())} records checked: all" in desk.arena("verify", "games.jsonl").stdout

    assert f'href="./{page[1:]}"' in ada.get("/me").text
    forfeited = listed("--bot", "zoe", "--fault", "any")
    shown = ada.get(page, params={"result": "forfeited"}).text
    assert re.findall(r'data-game="(.*?)"', shown) == [game["id"] for game in forfeited][:40]
    own = forfeited[0]["id"]
    assert "dear-diary" in printed("replay", own, "--log", "zoe")
    yardsticks = listed("--bot", "hidden", "--opponent", "Zoë", "--fault", "crash")[0]["id"]
    game = f"/api/v1{page}/games"
    addresses = page, f"/api/v1{page}/log", f"{page}/games/{yardsticks}", f"{game}/{yardsticks}"
    for address in addresses:
        statuses = [one.get(address).status_code for one in (organiser, ada, bo, ladder.nobody)]
        assert statuses == [200, 200, 404, 401]
    seen = "".join(ada.get(address).text for address in addresses)
    assert "dear-diary" in seen and "last-words" in seen
    assert "hush-words" not in seen and "private-diary" not in seen
    assert "hush-words" in organiser.get(page).text
    mirror = ada.get(f"{game}/{own}").json()["mirror"]
    assert "Zoë" in ada.get(f"{game}/{mirror}").json()["bots"]
    assert ada.get(f"{game}/{late}").status_code == 404
