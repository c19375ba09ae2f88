"""A ladder's marks, from the command and on the organiser's page."""

import csv
import json

from tests.helpers import BOLD
from tests.ladder.site.test_organising import preview, send, tokens

ROSTER = """First name,Last name,ID number,Email address,Team
Ada,Sample,00101,ada@example.org,Red
Bo,Sample,,bo@example.org,Red
Cy,Sample,00103,cy@example.org,
"""
GRADEBOOK = "Name,Login,Bot\nAda Sample,ada@example.org,\nB. Sample,bo@example.org,3\n"


def test_a_gradebook_is_filled_in_on_the_page_as_by_the_command(site, desk):
    marks = [{"mark": 5, "against": "builtin:random", "wins": "5%"}]
    ladder = site(bots=[], sandbox="off", marks=marks)
    organiser = ladder.organiser
    made = send(organiser, preview(organiser, ROSTER), r"organiser/roster/[\w-]+")
    ladder.person(tokens(made)[0]).submit(BOLD)
    ladder.wait(lambda: ladder.registry.snapshot().playing)
    ladder.play_the_final()

    def upload(text):
        address, _ = organiser.form("/organiser/marks", "organiser/gradebook")
        files = {"gradebook": ("Übung.csv", text)}
        return organiser.post(address, files=files, follow_redirects=True)

    assert "is not a gradebook" in upload("Nothing").text
    asked = upload(GRADEBOOK)
    assert "Not picked" in asked.text and "Download the filled file" not in asked.text
    assert "says who is who" in organiser.get(asked.url, params={"column": "#2", "save": 1}).text
    shown = organiser.get(asked.url, params={"column": "#3"})
    assert "fills 2 cells, and so changes 1 existing mark." in shown.text
    saved = organiser.get(asked.url, params={"column": "#3", "save": "yes"})
    assert (
        saved.text == "Name,Login,Bot\nAda Sample,ada@example.org,5\nB. Sample,bo@example.org,5\n"
    )
    assert saved.headers["content-disposition"].endswith("%C3%9Cbung-filled.csv")

    book = desk.write("book.csv", GRADEBOOK)
    desk.arena("marks", ladder.folder, "--into", book, "--out", "new.csv", "--column", "Bot")
    assert (desk.path / "new.csv").read_bytes() == saved.content
    rows = json.loads(desk.arena("marks", ladder.folder, "--format", "json").stdout)
    assert [row["id"] for row in rows] == ["00101", None, "00103"]


def test_without_thresholds_every_person_has_their_teams_rank(finished_site, desk):
    ladder = finished_site
    ada = ladder.registry.snapshot().by_name["Ada"]
    ladder.registry.people.add(ada.id, "Uma", roster_id="007")
    text = ladder.organiser.get("/final/marks.csv").content.decode("utf-8-sig")
    rows = {row["name"]: row for row in csv.DictReader(text.splitlines())}
    assert list(rows) == ["Ada", "Bo", "Idle", "Tess", "Uma"]
    assert (rows["Uma"]["id"], rows["Uma"]["entrant"]) == ("007", "Ada")
    assert rows["Uma"]["rank"] == rows["Ada"]["rank"] != ""
    assert (rows["Idle"]["rank"], rows["Idle"]["note"]) == ("", "Not ranked: no accepted upload.")
    assert desk.arena("marks", ladder.folder, "--format", "csv").stdout == text
    assert "Rank" in desk.arena("marks", ladder.folder).stdout
    assert "<th>Rank</th>" in ladder.organiser.get("/organiser/marks").text
