import csv
import io
import json
import re
import zipfile
from contextlib import closing

import pytest

from arena.errors import ConfigError
from arena.report.mark_table import render_marks
from arena.tournament.loading import load_config
from arena.tournament.results.marks import mark_sheet
from arena.tournament.results.settings import MarkedPerson
from arena.tournament.results.store import Store
from tests.helpers import BOLD, PLAIN, ROOT, Desk

MARKS = [
    {"mark": "pass", "against": "plain.py", "wins": "20%"},
    {"mark": 80, "against": "builtin:greedy", "wins": "90%"},
]
ZOE = "class/Zoë Brun_102_assignsubmission_file"


def marks_of(desk, folder="results/cup"):
    rows = json.loads(desk.arena("marks", folder, "--format", "json").stdout)
    return {row["name"]: row for row in rows}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("course"))
    desk.write("plain.py", PLAIN)
    desk.write(f"{ZOE}/bot.py", BOLD)
    desk.write("class/Copy Cat_103_assignsubmission_file/bot.py", PLAIN)
    desk.write("class/=1+1_104_assignsubmission_file/essay.pdf", "No bot.")
    desk.write("class/youngcy_LATE_105_567890_bot.py", "import missing")
    desk.write("class/crash.py", BOLD.replace("return max", "return 1 / 0 or max"))
    desk.config("class/*", "builtin:greedy", "plain.py", marks=MARKS)
    desk.shown = desk.arena("run", "cup.yaml").stdout
    return desk


def test_every_person_has_a_row_and_the_house_has_none(course):
    rows = marks_of(course)
    assert {name: (row["id"], row["mark"]) for name, row in rows.items()} == {
        "=1+1": ("104", None),
        "Copy Cat": ("103", "pass"),
        "crash": (None, None),
        "youngcy": ("105", None),
        "Zoë Brun": ("102", "pass"),
    }
    assert "No module named 'missing'" in rows["youngcy"]["note"]
    assert rows["crash"]["note"].startswith(
        "It wins 0.0%, below the lowest threshold of 20% against plain. "
        "It forfeited 80 games against the yardsticks: crash.py, line 8: ZeroDivisionError"
    )
    assert "Of those, 60 were skipped after faults in a row." in rows["crash"]["note"]
    assert [name for name, row in rows.items() if row["late"]] == ["youngcy"]
    assert re.search(r"Mark +Late .*\n(.*\n)*youngcy +105 +– +yes", course.shown)
    assert (rows["Copy Cat"]["resembles"], rows["crash"]["resembles"]) == (["plain"], [])
    first, second = rows["Copy Cat"]["evidence"]
    assert (first["against"], first["win_rate"], first["reached"]) == ("plain", 0.5, True)
    assert (second["mark"], second["reached"]) == (80, False)
    assert course.shown.index("First place") < course.shown.index("pass takes 20% against plain")


def test_accented_names_are_in_order_and_namesakes_are_told_apart(course):
    ids = {"1": "Fay", "2": "Émile", "3": "Fay"}
    people = [MarkedPerson(name, id, name, None, "no bot") for id, name in ids.items()]
    with closing(Store(course.path / "results/cup")) as store:
        notes = render_marks(mark_sheet(store, people), "table").splitlines()[-3:]
    assert [note.partition(":")[0] for note in notes] == ["Émile", "Fay (1)", "Fay (3)"]


def test_a_saved_file_is_for_excel_and_holds_no_formula(course):
    course.arena("marks", "results/cup", "--out", "marks.csv")
    text = (course.path / "marks.csv").read_text("utf-8")
    assert text.startswith("\ufeffname,id,entrant,mark,close,resembles,note,games (plain),")
    rows = list(csv.reader(text.splitlines()))
    assert rows[1][:4] == ["'=1+1", "104", "'=1+1", ""]
    assert rows[-1][:5] == ["Zoë Brun", "102", "Zoë Brun", "pass", "no"]
    assert len({len(row) for row in rows}) == 1
    assert [row[-1] for row in rows] == ["late", "no", "no", "no", "yes", "no"]
    course.arena("marks", "results/cup", "--out", "new/folder/marks.csv")
    assert (course.path / "new/folder/marks.csv").read_text("utf-8") == text
    assert "is a folder" in course.arena("marks", "results/cup", "--out", "new", status=2).stderr
    assert (
        "marks.csv" in course.arena("marks", "results/cup", "--out", "marks.xlsx", status=2).stderr
    )


def test_the_command_fills_in_a_copy_of_a_gradebook(course):
    def into(*flags, status):
        return course.arena("marks", "results/cup", "--into", "book.csv", *flags, status=status)

    text = 'Student,ID,Bot (7)\n"Brun, Zoë",102,fail\n"Cat, Copy",103,\n'
    book, new = course.write("book.csv", text), course.path / "filled.csv"
    assert "3  Bot (7)" in into("--out", new, status=2).stderr
    assert "is not one column" in into("--out", new, "--column", "Bot", status=2).stderr
    assert "needs --out" in into("--column", 3, status=2).stderr
    assert "write over" in into("--out", "./book.csv", "--column", 3, status=2).stderr
    assert not new.exists()
    told = into("--out", new, "--column", "bot (7)", status=0).stdout
    assert "fills 2 cells, and so changes 1 existing mark." in told and "from fail to pass" in told
    assert new.read_text() == text.replace("fail", "pass").replace("103,", "103,pass")
    assert book.read_text() == text

    course.write("book.csv", text.replace("Cat, Copy", "Dog, Copy"))
    assert (
        "by hand:\n  Copy Cat, id 103: pass" in into("--out", new, "--column", 3, status=1).stdout
    )
    assert "--into" in course.arena("marks", "results/cup", "--format", "moodle", status=2).stderr


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


@pytest.mark.slow
def test_whoever_hands_in_has_one_row_whatever_the_form(desk):
    cell = {"cell_type": "code", "metadata": {}, "source": BOLD, "outputs": []}
    notebook = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    handed_in = {
        "script": {"class/script.py": BOLD},
        "program": {"class/program/bot.yaml": "command: python a.py", "class/program/a.py": PLAIN},
        "notebook": {"class/notebook.ipynb": notebook},
        "archive": {"class/archive.zip": zipped({"bot.py": BOLD})},
        "greedy": {"class/greedy.py": (ROOT / "bots/greedy.py").read_bytes()},
        "broken": {"class/broken.py": "import missing"},
        "Mo One": {"moodle/Mo One_1_assignsubmission_file/bot.ipynb": notebook},
        "Mo Two": {"moodle/Mo Two_2_assignsubmission_file/essay.pdf": "No bot."},
        "Mo Three": {"moodle.zip": zipped({"Mo Three_3_assignsubmission_file/bot.py": BOLD})},
        "vascan": {"canvas/vascan_4_567890_bot.zip": zipped({"bot.ipynb": notebook})},
    }
    for files in handed_in.values():
        for name, content in files.items():
            desk.write(name, content)
    patterns = sorted({f"{name.split('/')[0]}/*" for files in handed_in.values() for name in files})
    marks = [{"mark": 50, "against": "builtin:random", "wins": "5%"}]
    desk.config(*patterns, "builtin:hoyle", marks=marks, challengers=["script"], games=2)
    desk.run()
    rows = json.loads(desk.arena("marks", "results/cup", "--format", "json").stdout)
    assert sorted(row["name"] for row in rows) == sorted(handed_in)
    assert [row["name"] for row in rows if row["mark"] != 50] == ["broken", "Mo Two"]


@pytest.mark.slow
def test_a_mark_is_the_same_without_classmates_and_on_other_workers(course):
    course.write("alone.yaml", json.dumps({"seed": 1, "bots": ["class/Zo*"], "marks": MARKS}))
    ranking = course.arena("run", "alone.yaml", "--workers", 2, "--format", "json").stdout
    assert [row["bot"] for row in json.loads(ranking)["ranking"]] == ["Zoë Brun"]
    assert marks_of(course, "results/alone") == {"Zoë Brun": marks_of(course)["Zoë Brun"]}


@pytest.mark.slow
def test_marks_leave_the_ranking_alone_and_can_be_taken_away(desk):
    desk.write("bold.py", BOLD)
    desk.config("bold.py", "builtin:random")
    before = desk.run(), desk.export()
    desk.config("bold.py", "builtin:random", marks=[MARKS[1] | {"against": "random", "wins": 0.1}])
    desk.run()
    assert marks_of(desk)["bold"]["mark"] == 80
    assert desk.export() == before[1]
    desk.config("bold.py", "builtin:random")
    assert [row["rating"] for row in desk.run()["ranking"]] == [
        row["rating"] for row in before[0]["ranking"]
    ]
    assert "has no marks" in desk.arena("marks", "results/cup", status=2).stderr


@pytest.mark.slow
def test_a_broken_yardstick_is_not_passed_over(desk):
    desk.write("bold.py", BOLD)
    desk.write("plain.py", "import missing")
    desk.config("bold.py", marks=MARKS[:1])
    assert "the yardstick plain does not start" in desk.arena("run", "cup.yaml", status=1).stderr
    done = desk.arena("marks", "results/cup")
    assert "not over for 1 row" in done.stderr
    desk.write("plain.py", BOLD.replace("return max", "return 1 / 0 or max"))
    assert "the mark of 1 row is withheld" in desk.arena("run", "cup.yaml").stderr
    (row,) = json.loads(desk.arena("marks", "results/cup", "--format", "json").stdout)
    assert row["mark"] is None and row["evidence"][0]["reached"]
    assert "would rest on a yardstick's forfeits" in row["note"]
    desk.write("plain.py", PLAIN)
    assert "withheld" not in desk.arena("run", "cup.yaml").stderr


def loaded(desk, *marks):
    lines = "".join(f"  - {mark}\n" for mark in marks)
    return load_config(desk.write("cup.yaml", f"bots: [builtin:hoyle]\nmarks:\n{lines}")).marks


@pytest.mark.parametrize(
    ("mark", "wins", "expected"),
    [
        ("80", "45%", (80, 0.45)),
        ("'80'", "'45,5 %'", ("80", 0.455)),
        ("no", "0.45", ("no", 0.45)),
        ("1.30", "45", ("1.30", 0.45)),
        ("1.3", "1%", (1.3, 0.01)),
    ],
)
def test_the_spellings(desk, mark, wins, expected):
    (found,) = loaded(desk, f"{{mark: {mark}, against: builtin:greedy, wins: {wins}}}")
    assert (found.mark, found.wins) == expected


@pytest.mark.parametrize(
    ("mark", "problem"),
    [
        ("pass", "write each mark as"),
        ("{mark: A, wins: 50%}", 'needs "against:"'),
        ("{mark: A, against: hoyle, wins: 120%}", "not a win rate"),
        ("{mark: A, against: hoyle, wins: 1}", "two ways"),
        ("{mark: A, against: greedy, wins: 50%}", 'Did you mean "builtin:greedy"'),
        ("{mark: A, against: [hoyle, hoyle], wins: 50%}", "expected one bot"),
        ("{mark: A, against: 'staff/*', wins: 50%}", "matches several bots"),
        ("{mark: A, against: builtin:hoyle, wins: 30%}", 'nobody could get "B"'),
    ],
)
def test_a_wrong_mark_is_refused_with_its_line(desk, mark, problem):
    desk.write("staff/one.py", BOLD)
    desk.write("staff/two.py", PLAIN)
    with pytest.raises(ConfigError, match=f"line 4: .*{problem}"):
        loaded(desk, "{mark: B, against: hoyle, wins: 40%}", mark)
