import json
import subprocess
import sys

import pytest

from arena import Bot, ask, make_view
from tests.helpers import by_name


def test_importing_the_package_stays_light():
    code = "from arena import *; import sys, arena.sdk.serve; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"typer", "yaml", "numpy", "rich", "sqlite3"} & set(loaded)


def test_a_view_from_a_few_words():
    view = make_view("8h qh kh 7c 10s", "8S", lead="JH")
    assert (view.legal, view.lead, view.trump, view.dealer) == (("QH", "KH"), "JH", "S", True)
    assert Bot().play(view) == "QH"
    for phase in "propose", "respond", "discard", "king", "play":
        assert make_view("KS QH KH 7C TS", "8S", phase=phase, score=(3, 2)).phase == phase
    assert Bot().discard(make_view("KS QH KH 7C TS", "8S", phase="discard")) == ["7C", "QH"]


def test_an_impossible_view_is_refused():
    with pytest.raises(ValueError, match="KH is there twice"):
        make_view("8H QH KH 7C TS", "KH")
    with pytest.raises(ValueError, match="never asked"):
        make_view("8H QH KH 7C TS", "8S", phase="king")


def test_a_bot_gets_its_options_and_rules_and_hears_of_every_hand(desk):
    desk.write(
        "learner.py",
        """\
        import json
        from arena import Bot

        class Learner(Bot):
            def __init__(self):
                assert (self.options, self.rules.target) == ({"depth": [1, "é"]}, 3)

            def hand_over(self, view):
                print(json.dumps([view.points, view.game_over, view.opponent]))
        """,
    )
    learner = {"path": "learner.py", "options": {"depth": [1, "é"]}}
    desk.config(learner, "builtin:greedy", rules={"target": 3}, games=10, workers=1)
    assert by_name(desk.run())["learner"]["faults"] == 0
    log = (desk.path / "results/cup/logs/learner.log").read_text()
    points, endings, tags = zip(*map(json.loads, log.splitlines()), strict=True)
    games = desk.games()
    assert (len(points), sum(endings)) == (sum(len(game["hands"]) for game in games), 10)
    assert sum(mine for mine, _ in points) == sum(
        g["score"][g["bots"].index("learner")] for g in games
    )
    assert len(set(tags)) == 1 and "greedy" not in tags[0]


def test_act_many_answers_for_a_class_that_has_nothing_else():
    class Net(Bot):
        def act_many(self, views):
            return [view.legal[-1] for view in views]

    class Helped(Bot):
        def act_many(self):
            return "QH"

        def play(self, view):
            return self.act_many()

    view = make_view("8H QH KH 7C TS", turned="8S", lead="JH")
    assert (ask(Net(), view), ask(Helped(), view)) == ("KH", "QH")
    with pytest.raises(TypeError, match="not an object of a Bot"):
        ask(Net, view)
