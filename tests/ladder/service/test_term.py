"""What happens to a final after it is played: new names, successors and extensions."""

import json
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from arena.ladder import finals
from arena.ladder.mark_sheet import ladder_sheet
from arena.ladder.registry.refusal import Refused
from arena.ladder.registry.registry import Registry
from arena.ladder.service.stages import Stage
from arena.report.mark_table import row_as_json
from tests.helpers import BOLD
from tests.ladder.service.conftest import plain

MARKS = [
    {"mark": "pass", "against": "house.py", "wins": "10%"},
    {"mark": "top", "against": "house.py", "wins": "95%"},
]


@pytest.fixture
def course(ladder):
    """A ladder with marks, on which Ada and Bo have bots."""
    ladder = ladder(bots=["house.py"], marks=MARKS, workers="inline")
    ladder.submit("Ada", plain())
    ladder.submit("Bo", plain("Bo"))
    return ladder


def marks(ladder):
    return {
        row.person.name: row_as_json(row)
        for row in ladder_sheet(ladder.folder, ladder.snapshot).rows
    }


def ranking(ladder):
    rows = finals.standings_in(ladder.folder / "final", ladder.snapshot).ranking
    return {row.bot: (row.rank, row.rating, row.games) for row in rows}


def games(ladder):
    return (ladder.folder / "final/arena.db").read_bytes()


def final_version(ladder, name):
    return next(row["version"] for row in ladder.standings()["ranking"] if row["bot"] == name)


def settle(ladder):
    ladder.step()
    ladder.run_until(lambda: ladder.snapshot.final and ladder.service.is_idle)


def extend(ladder, name, seconds):
    until = seconds and datetime.fromtimestamp(ladder.now + seconds, UTC)
    ladder.registry.entrants.extend(ladder.entrant(name), until)


@pytest.mark.slow
def test_a_name_is_only_a_label(course, desk):
    course.finish()
    before = games(course), ranking(course), marks(course)
    exported = desk.arena("export", course.folder / "final").stdout
    course.close_in(100)
    course.step()
    course.registry.entrants.rename(course.entrant("Ada"), "Zed")
    (earlier,) = finals.earlier(course.folder, course.snapshot)
    course.registry.settings.restore_final(earlier.closes, earlier.active)
    settle(course)
    course.registry.entrants.rename(course.entrant("Bo"), "Ada")
    course.entrant("Newcomer")
    course.stages.clear()
    settle(course)

    assert course.stages == [Stage.FINISHED] and games(course) == before[0]
    names = {"Ada": "Zed", "Bo": "Ada", "house": "house"}
    assert ranking(course) == {names[bot]: row for bot, row in before[1].items()}
    for old in "Ada", "Bo":
        assert marks(course)[names[old]]["evidence"] == before[2][old]["evidence"]
    for file in "report.html", "marks.csv":
        text = (course.folder / "final" / file).read_text()
        assert "Zed" in text and ">Bo<" not in text and "Bo," not in text
    shown = json.loads(desk.arena("rank", course.folder / "final", "--format", "json").stdout)
    assert [row["bot"] for row in shown["ranking"]] == list(ranking(course))
    renamed = desk.arena("export", course.folder / "final").stdout
    assert renamed == exported.replace('"Ada"', '"Zed"').replace('"Bo"', '"Ada"')


@pytest.mark.slow
def test_a_final_stands_until_its_successor_is_ready(course):
    in_time = course.snapshot.playing[course.entrant("Ada").id].version
    course.now += 10
    course.submit("Ada", BOLD)
    course.finish()
    assert final_version(course, "Ada") != in_time
    course.registry.settings.publish_marks(True)
    before = games(course), ranking(course), marks(course)

    course.registry.settings.pause(True)
    course.close_in(-5)
    course.run_until(lambda: course.service.state == "paused")
    course.restart()
    course.run_until(lambda: course.service.state == "paused")
    assert course.snapshot.marks_published
    assert (games(course), ranking(course), marks(course)) == before

    course.registry.settings.pause(False)
    settle(course)
    assert course.snapshot.marks_published and final_version(course, "Ada") == in_time
    assert marks(course)["Bo"] == before[2]["Bo"]
    assert marks(course)["Ada"]["evidence"][0]["win_rate"] == 0.5


class Killed(BaseException):
    pass


@pytest.mark.slow
def test_a_kill_while_a_successor_is_swapped_in_leaves_the_right_final(course, monkeypatch):
    """Bo is hidden, and is shown again before the restart. The kill comes at each file in turn."""
    course.finish()
    before = ranking(course), marks(course)
    replace = Path.replace
    for name in "arena.db", "standings.json", "report.html":

        def replace_or_die(file, target, fatal=course.folder / "final" / name):
            if target == fatal:
                raise Killed
            return replace(file, target)

        course.registry.entrants.hide(course.entrant("Bo"), True)
        with monkeypatch.context() as patched, pytest.raises(Killed):
            patched.setattr(Path, "replace", replace_or_die)
            settle(course)
        course.registry.entrants.hide(course.entrant("Bo"), False)
        course.restart()
        settle(course)
        assert (ranking(course), marks(course)) == before, name


@pytest.mark.slow
def test_an_extension_changes_one_mark_and_nothing_else(course):
    course.close_in(0)
    extend(course, "Cy", 100)  # before the final
    settle(course)
    before = games(course), ranking(course), marks(course)["Bo"]
    in_time = marks(course)["Ada"]
    extend(course, "Ada", 100)  # and after it
    extend(course, "Idle", 100)
    course.stages.clear()
    course.now += 50
    course.submit("Ada", BOLD)
    course.submit("Cy", plain("Cy"))
    with pytest.raises(Refused, match="The ladder closed"):
        course.upload("Bo", BOLD)
    settle(course)
    assert course.service.activity().marks["Cy"].mark == "pass"
    for name in "Ada", "Cy", "Idle":
        row = marks(course)[name]
        assert (row["mark"], row["finished"], row["late"]) == (None, False, True)
        assert row["note"].startswith("Awaited")

    course.now += 50
    with pytest.raises(Refused, match="Your extension ended"):
        course.upload("Ada", plain())
    course.step()
    course.restart()
    settle(course)
    rows = marks(course)
    assert [rows[name]["mark"] for name in ("Ada", "Cy", "Idle")] == ["pass", "pass", None]
    assert rows["Ada"]["late"] and rows["Ada"]["evidence"][0]["win_rate"] > 0.5
    assert rows["Idle"]["finished"] and "no version" in rows["Idle"]["note"]
    assert (games(course), ranking(course), rows["Bo"]) == before
    assert course.stages == [Stage.FINISHED]
    with course.store("final") as final, course.store("final/late") as late:
        assert late.settings.seed != final.settings.seed

    extend(course, "Ada", None)
    assert marks(course)["Ada"] == in_time


@pytest.mark.slow
def test_a_final_that_went_by_the_names_of_its_day_keeps_its_games(course, monkeypatch):
    """Ada and Bo have swapped names, and then Ada has changed hers while the final was aside."""
    for old, new in ("Ada", "Swap"), ("Bo", "Ada"), ("Swap", "Bo"):
        course.registry.entrants.rename(course.entrant(old), new)
    with monkeypatch.context() as patched:
        names = {"house": "house", "Ada": "Bo", "Bo": "Ada"}
        patched.setattr(finals, "stored_names", lambda final, snapshot: names)
        course.finish()
    before = ranking(course)
    course.close_in(100)
    course.step()
    course.close()
    for new_file in "names.json", "fingerprint":
        (course.folder / "final.old-1" / new_file).unlink()
    with closing(Registry(course.folder)) as registry:
        registry.entrants.rename(registry.snapshot().by_name["Bo"], "Zed")

    course.restart()
    (earlier,) = finals.earlier(course.folder, course.snapshot)
    course.registry.settings.restore_final(earlier.closes, earlier.active)
    settle(course)
    assert ranking(course) == {{"Bo": "Zed"}.get(bot, bot): row for bot, row in before.items()}
    with course.store("final") as store:
        assert {player.name for player in store.field} == {"Ada", "Bo", "house"}
