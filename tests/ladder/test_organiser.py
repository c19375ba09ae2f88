import csv
import re
import socket

import pytest

from tests.helpers import BOLD, PLAIN


@pytest.mark.slow
def test_managing_entrants(site, desk):
    ladder = site(sandbox="off", games=10)
    ada, bo, _ = ladder.invite("Ada", "Rude", "Idle")
    ada.submit(PLAIN), bo.submit(BOLD)
    ladder.wait_for_games("Rude")
    ladder.pause()
    ids = {name: ladder.id_of(name) for name in ("Ada", "Rude")}

    def act(verb, whom, **data):
        return ladder.organiser.post(f"/organiser/entrants/{ids[whom]}/{verb}", data=data)

    again = ladder.person(re.search(r"/enter/(\w+)", act("reissue", "Ada").text)[1])
    assert [one.get("/me").status_code for one in (ada, again)] == [401, 200]
    act("revoke", "Ada")
    assert again.get("/me").status_code == 401 and "Ada" in ladder.ranking()

    games = ladder.ranking()["Rude"]["games"]
    assert act("rename", "Rude", name="Hoyle").status_code == 409
    act("rename", "Rude", name="Bo")
    assert ladder.ranking()["Bo"]["games"] == games
    act("hide", "Rude")
    assert ladder.nobody.get(f"/bots/{ids['Rude']}").status_code == 404
    for path in "/", "/games", "/api/v1/ranking", *(f"/bots/{n}" for n in (1, 2, 3)):
        assert not re.search(r"\b(Rude|Bo)\b", ladder.nobody.get(path).text)
    act("show", "Rude")
    ladder.wait_for_games("Bo", games)
    act("remove", "Ada")
    assert "Ada" not in ladder.ranking()

    ladder.play_the_final()
    marks = {
        row["bot"]: row
        for row in csv.DictReader(ladder.organiser.get("/final/marks.csv").text.splitlines())
    }
    assert marks.keys() == {"Bo", "Idle"}
    assert marks["Bo"]["games"] == "20" and "no accepted upload" in marks["Idle"].values()
    act("rename", "Rude", name="Cy")
    assert ">Cy<" in ladder.nobody.get("/final").text
    act("hide", "Rude")
    ladder.wait(lambda: "hidden by the organiser" in ladder.organiser.get("/final/marks.csv").text)

    ladder.move_deadline("2999-01-01")
    assert bo.get("/final/marks.csv").status_code == 404
    ladder.wait((ladder.folder / "final.old-1").exists)

    token = desk.arena("invite", ladder.folder, "--organiser").stdout.split()[1].split(",")[1]
    statuses = [
        ladder.person(t).get("/organiser").status_code for t in (ladder.organiser.token, token)
    ]
    assert statuses == [401, 200]


def test_what_keeps_a_ladder_from_starting(desk, cup):
    desk.write("cup.yaml", "sandbox: off")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = desk.arena("serve", "cup.yaml", "--port", taken.getsockname()[1], status=1)
    assert "Choose another with --host or --port" in refused.stderr
    assert "The sandbox is off" in refused.stderr
    played = "--port", 0, "--out", cup.path / "results/cup"
    assert "holds a tournament" in desk.arena("serve", "cup.yaml", *played, status=2).stderr
    assert "holds no ladder" in desk.arena("invite", ".", "Ada", status=2).stderr
    desk.env["PATH"] = str(desk.path)
    assert "needs the sandbox" in desk.arena("serve", "--port", 0, status=1).stderr
