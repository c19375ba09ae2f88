"""docs/course.md, followed in a browser with its own config and roster."""

import csv
import io
import json
import re

import pytest
import yaml
from playwright.sync_api import expect

from tests.helpers import PLAIN, ROOT
from tests.ladder.test_browser import PATIENT, fits, upload, window  # noqa: F401

PAGE = (ROOT / "docs/course.md").read_text().split("\n## Run a course on a ladder\n")[1]
COPY = "from arena.bots.expert import Expert\n\nclass Ours(Expert):\n    pass\n"
NAIVE = PLAIN.replace("[0]", "[-1]")


def block(kind):
    return re.search(rf"(?s)```{kind}\n(.*?)```", PAGE)[1]


def click(page, words):
    assert f"**{words}**" in " ".join(PAGE.split())
    page.get_by_text(words, exact=True).locator("visible=true").last.click()


def download(page, words):
    with page.expect_download() as started:
        click(page, words)
    data = started.value.path().read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


@pytest.mark.slow
def test_three_teams_from_a_roster_to_the_gradebook(serve, window, desk):  # noqa: F811
    config = yaml.safe_load(block("yaml"))
    config["ladder"]["final"]["games"] = 4
    ladder = serve(**config)
    organiser = window(ladder.organiser.link)

    organiser.set_input_files("[name=roster]", desk.write("class.csv", block("csv")))
    click(organiser, "Check the roster")
    expect(organiser.locator("#pick-id-for-the-gradebook :checked")).to_have_text("ID number")
    organiser.select_option("#pick-teams", "")
    expect(organiser.locator("tbody th").first).to_have_text("Ada Sample")
    organiser.select_option("#pick-teams", label="Team")
    expect(organiser.locator("tbody th").first).to_have_text("Red")
    organiser.dblclick("text=Make 6 personal links")
    expect(organiser.locator(".links li")).to_have_count(6)
    organiser.reload()
    links = {row["Email address"]: row["link"] for row in download(organiser, "Download as CSV")}
    organiser.click("text=Done")

    organiser.fill("[name=closes]:visible", "2127-03-01 6 pm")
    organiser.click("button:text-is('Set')")
    expect(organiser.get_by_role("alert")).to_contain_text("Saturday, 2127-03-01 18:00")
    organiser.click("text=Set it")

    ada, bo, noel, kaethe = (
        window(links[f"{n}@example.org"]) for n in ("ada", "bo", "noel", "kaethe")
    )
    upload(ada, COPY, "Version 1 was accepted")
    upload(noel, NAIVE, "Version 1 was accepted")
    upload(kaethe, "import missing", "Version 1 was rejected")
    expect(bo.locator("#versions")).to_contain_text("Ada Sample", **PATIENT)
    expect(bo.locator("#standing")).to_contain_text(re.compile(r"Mark so far\s*80"), **PATIENT)
    expect(organiser.locator(".alike")).to_contain_text("Red and the built-in expert", **PATIENT)

    organiser.click(".entrants >> text=Green")
    elodie = organiser.locator(".members li", has_text="Élodie")
    elodie.locator("select").select_option(label="Red")
    elodie.locator("button:text-is('Move')").click()
    expect(organiser.locator(".members li")).to_have_count(3)
    organiser.click("nav >> text=Organiser")

    organiser.click("text=Close now")
    organiser.click("button.main:text-is('Close now')")
    expect(organiser.locator("#outcome")).to_contain_text("The final has ended", **PATIENT)
    expect(bo.locator("#standing")).to_contain_text("has not published the marks", **PATIENT)
    click(organiser, "Publish the marks")
    expect(bo.locator("#standing")).to_contain_text(re.compile(r"Final mark\s*80"), **PATIENT)

    click(organiser, "Check and download the marks")
    rows = download(organiser, "Download as CSV")
    assert {row["id"]: (row["entrant"], row["mark"], row["resembles"]) for row in rows} == {
        **dict.fromkeys(["00101", "00102", "00103"], ("Red", "80", "builtin:expert")),
        "00104": ("Green", "50", ""),
        "00105": ("Blue", "", ""),
        "00106": ("Cy Sample", "", ""),
    }
    desk.arena("marks", ladder.folder, "--out", "marks.csv")
    with (desk.path / "marks.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.DictReader(file)) == rows
    organiser.set_viewport_size({"width": 390, "height": 800})
    assert fits(organiser)

    gradebook = "Student,SIS ID,Bot (7)\nSample Ada,00101,\nModèle Noël,00104,20\n"
    organiser.set_input_files("[name=gradebook]", desk.write("gradebook.csv", gradebook))
    click(organiser, "Fill in the gradebook")
    organiser.select_option("#pick-column", label="Bot (7)")
    expect(organiser.locator("#counts")).to_contain_text("2 cells, and so changes 1 existing mark")
    assert fits(organiser)
    with organiser.expect_download() as started:
        click(organiser, "Download the filled file")
    filled = started.value.path().read_text("utf-8")
    assert filled == gradebook.replace("00101,", "00101,80").replace(",20", ",50")


@pytest.mark.slow
def test_the_untouched_starter_does_not_earn_the_top_mark(desk):
    marks = yaml.safe_load(block("yaml"))["marks"]
    desk.arena("new", "starter")
    desk.config("starter", marks=marks)
    desk.run()
    (row,) = json.loads(desk.arena("marks", "results/cup", "--format", "json").stdout)
    assert (row["mark"], row["close"]) == (marks[0]["mark"], False)
