"""Blackboard's, Brightspace's and Gradescope's exports, and what any export says of its people."""

import pytest

from arena.players.submissions.files import Unfit
from arena.players.submissions.intake import take
from arena.players.submissions.platforms import Person, moment, read_name
from arena.tournament.config.specs import BotSpec
from arena.tournament.field import naming
from arena.tournament.field.locate import Locator
from tests.helpers import BOLD, PLAIN, by_name
from tests.players.submissions.handing_in import zipped

ADA = "My_bot_a_sample77_attempt_2027-03-01-17-55-02"
BLACKBOARD = {
    "My_bot_a_sample77_attempt_2027-02-01-09-00-00.txt": "Name: Ada Sample (a_sample77)\n",
    "My_bot_a_sample77_attempt_2027-02-01-09-00-00_old.py": PLAIN,
    f"{ADA}.txt": "Name: Ada Sample (a_sample77)\r\nAssignment: My_bot\r\n\r\nFiles:\r\n"
    f"\tOriginal filename: my table.json\r\n\tFilename: {ADA}_my20table.json\r\n",
    f"{ADA}_bot.py": BOLD,
    f"{ADA}_my20table.json": "",
    "My_bot_bsample77_attempt_2027-03-01-12-00-02_bot.py": PLAIN,
}
BRIGHTSPACE = {
    "771234-67890 - Ada Sample - Feb 27, 2027 101 PM/old.py": PLAIN,
    "771234-67890 - Ada Sample - Mar 1, 2027 955 AM/bot.py": BOLD,
    "771234-67890 - Ada Sample - Mar 2, 2027 955 AM/report.pdf": "",
    "771235-67890 - bsample77 Bo Sample-Roe - Mar 1, 2027 1200 PM - bot - final.py": PLAIN,
    "771236-67890 - Team 1 - Cy Sample - 1 March 2027 0905/bot.py": PLAIN,
    "index.html": "",
}
GRADESCOPE = {
    "assignment_1_export/submission_771234/bot.py": BOLD,
    "assignment_1_export/submission_771235/bot.py": PLAIN,
    "assignment_1_export/submission_metadata.yml": """\
---
submission_771234:
  :submitters:
  - :name: Ada Sample
    :sid: 0077
    :email: ada77@example.org
  - :name: Bo Sample
    :sid:
    :email: bo77@example.org
  :created_at: 2027-03-01 17:55:02.123456000 Z
submission_771235:
  :submitters:
  - :name: Cy Sample
""",
}


@pytest.fixture(params=["zip", "folder"])
def located(desk, request):
    def locate(members):
        if request.param == "zip":
            desk.write("in.zip", zipped(members))
            return Locator(desk.path).locate("in.zip/*").hand_ins
        for name, content in members.items():
            desk.write(f"in/{name.removeprefix('assignment_1_export/')}", content.encode())
        return Locator(desk.path).locate("in/*").hand_ins

    return locate


def summary(things):
    return {thing.name: (thing.people, sorted(take(thing).files)) for thing in things}


def test_blackboard(located):
    assert summary(located(BLACKBOARD)) == {
        "Ada Sample": ((Person("Ada Sample", "a_sample77"),), ["bot.py", "my table.json"]),
        "Unnamed": ((Person("Unnamed", "bsample77"),), ["bot.py"]),
    }


def test_brightspace(located):
    assert summary(located(BRIGHTSPACE)) == {
        "Ada Sample": ((Person("Ada Sample", "771234", None, True),), ["bot.py"]),
        "Bo Sample-Roe": ((Person("Bo Sample-Roe", "bsample77"),), ["bot - final.py"]),
        "Team 1": ((Person("Team 1", "771236", None, True),), ["bot.py"]),
    }


def test_gradescope(located):
    ada = Person("Ada Sample", "0077", "ada77@example.org")
    bo = Person("Bo Sample", None, "bo77@example.org")
    assert summary(located(GRADESCOPE)) == {
        "Ada Sample & Bo Sample": ((ada, bo), ["bot.py"]),
        "Cy Sample": ((Person("Cy Sample"),), ["bot.py"]),
    }


def test_the_entry_names_the_attempt_that_plays_if_a_later_one_has_no_bot(located):
    uploads = {"1 Mar 2027 0900/bot.py": BOLD, "2 Mar 2027 0900/report.pdf": "text"}
    (thing,) = located({f"123-456 - Ada - {path}": text for path, text in uploads.items()})
    assert take(thing).entry.chosen_file == "the one from the attempt of 1 Mar 2027 0900"


def test_attempts_are_put_in_order_or_refused(located):
    dates = ["Dec 31, 2026 1159 PM", "Jan 2, 2027 1201 AM", "Jan 2, 2027 955 AM"]
    dates += [
        "2 janv. 2027 12 h 05",
        "Jan 2, 2027 1:01 p.m.",
        "10 mrt 2027 0900",
        "2027-04-01 0800",
    ]
    assert list(map(moment, dates)) == sorted(set(map(moment, dates)))
    (thing,) = located({f"123-456 - Ada - 1 {month} 2027 0900/bot.py": BOLD for month in "XY"})
    with pytest.raises(Unfit, match="several attempts, whose dates cannot be read"):
        take(thing)


def test_canvas_says_who_was_late_and_its_files_keep_their_names(located):
    uploads = ["bot-1.py", "table-1.v2.json", "w-1.npy", "w.npy", "config-2.yaml"]
    members = {f"ada_LATE_34_2084{n}_{name}": BOLD + f"#{n}" for n, name in enumerate(uploads)}
    ada, bo = located(members | {"bo_35_20849_late_1_2_bot.py": BOLD})
    assert (ada.late, bo.late, read_name("LATE_anon_aB3x9_20849_b.py").late) == (True, False, True)
    files = take(ada).files
    assert set(files) == {"bot.py", *uploads[1:], "table.v2.json", "config.yaml"}
    assert files["w.npy"].text().endswith("#3")


def test_a_canvas_file_without_a_name_keeps_its_ids_private(located):
    things = located({"ada_1102_90002_bot.py": BOLD, "1103_90003_bot.py": BOLD})
    assert {thing.name: thing.people[0].id for thing in things} == {
        "ada": "1102",
        "Unnamed": "1103",
    }


def test_attempts_that_were_stored_as_entrants_are_joined_and_lose_their_ids(desk, located):
    (ada, *_) = located(BRIGHTSPACE)
    stored = {ada.source.name: str(ada.source)}
    bot = naming.FoundBot(ada.name, ada, BotSpec(1, "", "*", [], None, {}, {}, 0))
    naming.keep_stored([bot], stored)
    assert (bot.name, naming.stored_apart(stored)) == ("Ada Sample", set())


def test_no_id_is_published(desk):
    exports = {"a.zip": BLACKBOARD, "b.zip": BRIGHTSPACE, "c.zip": GRADESCOPE}
    for name, members in exports.items():
        desk.write(name, zipped(members))
    desk.config(*(f"{name}/*" for name in exports), challengers=["Team 1"], games=2)
    assert len(by_name(desk.run())) == 7
    page = (desk.path / "results/cup/report.html").read_text()
    assert not any(id in page for id in ("sample77", "77123", "77@", "_attempt_"))
