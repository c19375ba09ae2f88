import csv
import json
from contextlib import closing

import pytest

from arena.errors import ConfigError
from arena.report.marks import render_marks
from arena.results.mark_scheme import MarkedPerson
from arena.results.marks import mark_sheet
from arena.results.store import Store
from arena.tournament.loading import load_config
from tests.helpers import BOLD, PLAIN, Desk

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
    desk.write("class/youngcy_105_567890_bot.py", "import missing")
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
    assert rows["crash"]["note"] == "It forfeited 80 games against the yardsticks."  # 40 to each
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
    course.arena("marks", "results/cup", "--out", "new/folder/marks.csv")
    assert (course.path / "new/folder/marks.csv").read_text("utf-8") == text
    assert "is a folder" in course.arena("marks", "results/cup", "--out", "new", status=2).stderr
    assert (
        "marks.csv" in course.arena("marks", "results/cup", "--out", "marks.xlsx", status=2).stderr
    )


@pytest.mark.parametrize(
    ("platform", "header", "row"),
    [
        ("canvas", "Student,ID,Section,cup", "Zoë Brun,102,,pass"),
        (
            "moodle",
            "Identifier,Full name,Grade,Last modified (grade)",
            "Participant 102,Zoë Brun,pass,",
        ),
    ],
)
def test_a_gradebook_gets_its_own_columns(course, platform, header, row):
    done = course.arena("marks", "results/cup", "--format", platform)
    lines = done.stdout.splitlines()
    assert (lines[0], lines[-1], len(lines)) == (header, row, 5)
    assert f"no id from {platform.title()}: crash." in done.stderr


def test_a_mark_is_the_same_without_classmates_and_on_other_workers(course):
    course.write("alone.yaml", json.dumps({"seed": 1, "bots": ["class/Zo*"], "marks": MARKS}))
    ranking = course.arena("run", "alone.yaml", "--workers", 2, "--format", "json").stdout
    assert [row["bot"] for row in json.loads(ranking)["ranking"]] == ["Zoë Brun"]
    assert marks_of(course, "results/alone") == {"Zoë Brun": marks_of(course)["Zoë Brun"]}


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


def test_a_broken_yardstick_is_not_passed_over(desk):
    desk.write("bold.py", BOLD)
    desk.write("plain.py", "import missing")
    desk.config("bold.py", marks=MARKS[:1])
    assert "the yardstick plain does not start" in desk.arena("run", "cup.yaml", status=1).stderr
    done = desk.arena("marks", "results/cup")
    assert "not over for 1 row" in done.stderr
    desk.write("plain.py", BOLD.replace("return max", "return 1 / 0 or max"))
    assert "A yardstick forfeited games" in desk.arena("run", "cup.yaml").stderr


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
