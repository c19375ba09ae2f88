import io
import json
import zipfile
from unittest.mock import patch

import pytest

from tests.helpers import BOLD, PLAIN
from tests.ladder.served import BROKEN, fragile


@pytest.mark.slow
def test_submitting_from_a_terminal_and_studying_the_folder_while_it_runs(serve, desk):
    ladder = serve(luck="adjusted")
    desk.write("class.csv", "\ufeffID;Name\r\n1;Zoë\r\n2;=Bo\r\n")
    header, zoe, bo = desk.arena("invite", ladder.folder, "--roster", "class.csv").stdout.split()
    assert header == "name,token,link" and bo.startswith("'=Bo,")
    _, token, link = zoe.split(",")
    desk.write("broken.py", BROKEN)
    desk.write("mine/bot.py", BOLD)
    assert "SyntaxError" in desk.arena("submit", "broken.py", "--to", link, status=1).stdout
    refused = desk.arena("submit", "mine", "--to", ladder.url, "--token", "wrong", status=1)
    assert "That token is not valid" in refused.stderr
    with patch.dict(desk.env, ARENA_URL=ladder.url, ARENA_TOKEN=token):
        assert "Version 2 is accepted" in desk.arena("submit", "mine").stdout

    ladder.wait_for_games("Zoë")
    game = next(game["id"] for game in desk.games() if "Zoë" in game["bots"])
    assert "Zoë" in desk.arena("games", ladder.folder, "--bot", "Zoë").stdout
    assert "won the game" in desk.arena("replay", ladder.folder, game).stdout
    assert desk.arena("debug", ladder.folder, game, "--step", 1).stdout
    assert json.loads(desk.arena("similar", ladder.folder, "--format", "json").stdout) is not None

    ladder.pause()
    ladder.close()
    ladder.start()
    printed = json.loads(desk.arena("rank", ladder.folder, "--format", "json").stdout)
    assert printed["luck"] == "adjusted" and ladder.nobody.get("/api/v1/ranking").json() == printed
    ladder.play_the_final()
    assert "Adj" in ladder.nobody.get("/final").text
    assert token not in ladder.stderr and ladder.organiser.token not in ladder.stderr


def test_an_upload_that_unpacks_too_far_or_is_empty_is_rejected(site):
    ladder = site(bots=[], ladder={"size": "100KB"})
    (ada,) = ladder.invite("Ada")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bot.py", PLAIN)
        archive.writestr("weights.bin", bytes(2 << 20))
    assert "more than the limit of 1 MB" in ada.submit(packed.getvalue(), "bot.zip")["reason"]
    assert ada.submit(b"", "../../empty.py")["status"] == "rejected"


@pytest.mark.slow
def test_a_slow_build_holds_up_nobody_else(site):
    ladder = site(bots=[], limits={"build": 600})
    *slow, quick = ladder.invite("Ada", "Bo", "Cy")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("bot.yaml", "build: sleep 500\ncommand: python3 bot.py\n")
        archive.writestr("bot.py", PLAIN)
    waiting = [(one, one.upload(packed.getvalue(), "slow.zip").json()["id"]) for one in slow * 2]
    assert quick.submit(PLAIN)["status"] == "accepted"
    assert {one.submission(id)["status"] for one, id in waiting} == {"queued"}


def test_a_version_that_keeps_faulting_gives_way_to_the_one_before(site):
    ladder = site()
    (ada,) = ladder.invite("Ada")
    sound = ada.submit(BOLD)["id"]
    faulty = ada.submit(fragile(every=1))["id"]
    assert "last-words" in ladder.wait(lambda: ada.submission(faulty)["benched"])
    assert ada.submission(sound)["active"]
    assert "Version 2 is benched, and version 1 plays in its place" in ada.get("/me").text
    assert "dear-diary" in ada.get(f"/api/v1/submissions/{faulty}/log").text
