import json
import shutil
from hashlib import sha256

import pytest

from arena import Rules
from arena.tools.similarity import answers
from arena.tools.similarity.positions import FORMAT, POSITIONS, positions
from tests.helpers import BOLD, PLAIN, ROOT, Desk, need
from tests.players.submissions.handing_in import JAVASCRIPT

THREE_LINES = "from arena.bots.expert import Expert\nclass Mine(Expert):\n    pass\n"
DISGUISED = """
from arena.bots.hoyle import Hoyle
from arena.sdk.bot import decide

class Disguised(Hoyle):
    stateless = True

    def act_many(self, views):
        return [self.changed(view, decide(self, view)) for view in views]

    def changed(self, view, action):
        if view.rng.random() >= 0.05:
            return action
        return view.rng.choice([other for other in view.legal if other != action])
"""
HEURISTICS = {
    "counter": {"propose": "points", "accept": "points", "keep": "kings", "lead": "longest"},
    "careful": {"propose": "once", "accept": "good cards", "keep": "kings", "lead": "longest"},
    "eager": {"propose": "sure cards", "accept": "once", "keep": "queens", "lead": "trumps first"},
}


def similar(desk, *flags):
    told = desk.arena("similar", "results/cup", "--format", "json", *flags)
    return {tuple(row.pop("bots")): row for row in json.loads(told.stdout)}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A class in which everyone has played `hoyle` alone."""
    need("node")
    desk = Desk(tmp_path_factory.mktemp("course"))
    desk.write("first.py", PLAIN)
    desk.write("ported.js", JAVASCRIPT)
    desk.write("mine.py", (ROOT / "bots/random.py").read_text().replace("Random", "Mine"))
    desk.write("bold.py", BOLD)
    desk.write("short.py", THREE_LINES)
    desk.write("disguised.py", DISGUISED)
    for name in "crash1.py", "crash2.py":
        desk.write(name, PLAIN.replace('message["legal"][0]', "1 / 0"))
    desk.arena("new", "idle1.py")
    desk.arena("new", "idle2.py")
    desk.arena("new", "idle3", "--lang", "javascript")
    path = str(ROOT / "benchmarks/bots/heuristic.py")
    own = [{"name": name, "path": path, "options": rules} for name, rules in HEURISTICS.items()]
    bots = "*.py", "ported.js", "idle3", *own, "builtin:hoyle"
    desk.config(*bots, challengers=["hoyle"], games=2)
    desk.run()
    assert not (desk.path / "results/cup/answers").exists()
    desk.found = similar(desk)
    assert not list(desk.path.glob("results/cup/answers/*/builtin-searcher*"))  # it is slow
    return desk


@pytest.mark.slow
def test_copies_are_found_and_independent_bots_are_not(course):
    assert {bots: row["kind"] for bots, row in course.found.items()} == {
        ("first", "ported"): "entrant",
        ("disguised", "hoyle"): "entrant",
        ("mine", "builtin:random"): "builtin",
        ("short", "builtin:expert"): "builtin",
        ("idle1", "untouched starter"): "starter",
        ("idle2", "untouched starter"): "starter",
        ("idle3", "untouched starter"): "starter",
    }
    agreements = sorted(row["agreement"] for row in course.found.values())
    assert 0.9 < agreements[0] < 0.98 and set(agreements[1:]) == {1}
    assert {row["hands"] for row in course.found.values()} == {POSITIONS}


@pytest.mark.slow
def test_the_answers_are_kept(course):
    shutil.rmtree(course.path / "results/cup/bots")
    assert similar(course) == course.found
    told = course.arena("similar", "results/cup", "--min", "0", "--format", "csv")
    assert told.stdout.startswith("bot,other,agreement,hands\n")
    assert "\nbold,hoyle,0." in told.stdout and "crash" not in told.stdout
    assert "hint" in told.stderr and "games alone: crash1, crash2." in told.stderr
    shown = course.arena("similar", "results/cup").stdout
    assert "hint" in shown
    for spelling in "90%", "90", "0.9":
        assert course.arena("similar", "results/cup", "--min", spelling).stdout == shown
    assert "Write it as 90%" in course.arena("similar", ".", "--min", "101", status=2).stderr


def test_bots_that_cannot_be_asked_are_compared_by_their_games(desk):
    desk.write("one.py", PLAIN)
    desk.write("two.py", PLAIN + "# mine\n")
    desk.write("bold.py", BOLD)
    desk.config("*.py")
    desk.run()
    gone, *others = (desk.path / "results/cup/bots").glob("*/*.py")
    shutil.rmtree(gone.parent)
    for script in others:
        script.unlink()
    told = desk.arena("similar", "results/cup", "--format", "json")
    assert "lacks the files of 1 bot" in told.stderr and told.stderr.count("does not start") == 2
    assert [(*row["bots"], row["agreement"]) for row in json.loads(told.stdout)] == [
        ("one", "two", 1)
    ]
    assert not (desk.path / "results/cup/answers").exists()


def test_the_positions_change_only_with_their_format():
    requests = [question.request | {"id": 0} for question in positions(Rules(), "1")]
    digest = sha256(json.dumps(requests, sort_keys=True).encode()).hexdigest()[:12]
    assert (FORMAT, len(requests), digest) == (1, POSITIONS, "40057b3ca53b")


@pytest.mark.slow
@pytest.mark.parametrize("language", ["cpp", "java", "rust"])
def test_every_starter_is_known(desk, language):
    need({"cpp": "g++", "java": "javac", "rust": "rustc"}[language])
    desk.arena("new", "idle", "--lang", language)
    desk.config("idle", "builtin:hoyle", games=2)
    desk.run()
    assert list(similar(desk)) == [("idle", "untouched starter")]


@pytest.mark.slow
def test_the_searcher_is_told_from_the_expert(desk, monkeypatch):
    enough = 120  # the searcher is slow, and differs from the expert once in ten
    monkeypatch.setattr(answers, "POSITIONS", enough)
    monkeypatch.setattr(answers, "positions", lambda *terms: positions(*terms)[:enough])
    desk.write("short.py", THREE_LINES.replace("expert", "searcher").replace("Expert", "Searcher"))
    desk.config("short.py", "builtin:hoyle", games=2)
    desk.run()
    assert list(similar(desk)) == [("short", "builtin:searcher")]
