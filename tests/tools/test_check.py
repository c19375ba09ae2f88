import json

import pytest

from arena import Rules
from arena.tools.check import positions, traits
from tests.helpers import BOLD, PLAIN, need


@pytest.mark.parametrize(
    ("language", "program"),
    [
        ("python", "sh"),
        pytest.param("javascript", "node", marks=pytest.mark.slow),
        pytest.param("cpp", "c++", marks=pytest.mark.slow),
        pytest.param("java", "javac", marks=pytest.mark.slow),
        pytest.param("rust", "rustc", marks=pytest.mark.slow),
    ],
)
def test_each_starter_is_fit_and_beats_random(desk, language, program):
    need(program)
    desk.arena("new", "mine", "--lang", language)
    told = desk.arena("check", "mine", "--rules", "additive").stdout
    assert "the same request gets the same answer" in told and "mine is fit to enter" in told
    flags = "--format", "json", "--workers", "inline", "--elo1", 100
    duel = json.loads(desk.arena("duel", "mine", "builtin:random", *flags).stdout)
    assert duel["verdict"] == "better"
    assert not any(game["forfeit"] for game in desk.games("results/mine-vs-random"))


def test_new_and_init_never_overwrite(desk):
    desk.write("mine/bot.py", "precious")
    desk.write("config.yaml", "precious")
    for command in ["new", "mine"], ["new", "mine/bot.py"], ["init"]:
        assert "already exists" in desk.arena(*command, status=1).stderr
    assert {path.read_text() for path in desk.path.rglob("*.*") if path.is_file()} == {"precious"}


@pytest.mark.parametrize("preset", ["standard", "casual", "additive"])
def test_the_positions_cover_the_rare_ones(preset):
    hands, finished = positions(Rules.preset(preset), "check")
    seen = set().union(*map(traits, hands))
    assert {"king as dealer", "king as elder", "discard on a low stock", "empty stock"} <= seen
    assert {"one point to win", "one point to lose", "respond as dealer", "answering"} <= seen
    assert len(finished) == 2


REPLY = 'json.dumps({"id": message["id"], "action": message["legal"][0]})'


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (BOLD.replace("return max", "max"), ['said "null"', "return the choice"]),
        (BOLD.replace("view.legal", "view.hand"), ["but must", "Position: score", "Legal:"]),
        (BOLD + "    def discard(self, view): return view.hand[:3]", ["the stock holds only"]),
        (
            BOLD.replace("< 2", "< 8 / (4 - view.score[1])"),
            ['"bot.py", line 5', "ZeroDivisionError"],
        ),
        (PLAIN.replace(REPLY, 'message["legal"][0]'), ["it wrote stand", "one line of JSON"]),
        (PLAIN.replace(REPLY + ",", REPLY + ', end="",'), ["end each reply with a newline"]),
        ("import sys\nsys.stdout = open(1, 'w')\n" + PLAIN.replace(", flush=True", ""), ["flush"]),
    ],
    ids=["no return", "illegal", "low stock", "at four", "bare", "newline", "flush"],
)
def test_a_failure_says_what_and_how_to_mend_it(desk, source, words):
    desk.write("bot.py", source)
    told = desk.arena("check", "bot.py", "--startup", "3s", status=1).stdout
    assert all(word in told for word in words), told
    assert "launch.py" not in told


def test_an_sdk_bot_is_never_told_to_flush(desk):
    desk.write("lazy.py", BOLD + "    def accept(self, view): __import__('time').sleep(60)")
    desk.write("late.py", BOLD + "__import__('time').sleep(60)")
    for bot, flags in ("lazy.py", ["--move", "0.5s"]), ("late.py", ["--startup", "1s"]):
        told = desk.arena("check", bot, *flags, status=1).stdout
        assert "__init__" in told and "limits.startup" in told and "flush" not in told


def test_it_names_the_class_that_plays_and_the_methods_that_are_never_called(desk):
    desk.write(
        "bot.py",
        BOLD + "class Last(Bot):\n    def replay(self, view): pass\n"
        "    def discards(self): pass\n"
        "    def accept(self, view): return bool((lambda: self.discards)())\n",
    )
    warned = [line for line in desk.arena("check", "bot.py").stdout.splitlines() if "warn" in line]
    assert warned == [
        "warn  Last plays, and not Bold: it is the last subclass of Bot in the file",
        'warn  the arena never calls Last.replay. Did you mean "play"?',
    ]


def test_a_default_never_plays_in_place_of_a_misspelt_method(desk, monkeypatch):
    desk.write("typo.py", BOLD.replace("propose", "propse").replace("play", "paly"))
    told = desk.arena("check", "typo.py", status=1).stdout
    assert "FAIL  a method is misspelt: the arena never calls Bold.paly" in told
    assert 'Bold.propse. Did you mean "propose"?' in told
    desk.config("typo.py", "builtin:random", "builtin:hoyle", games=2)
    (left_out,) = desk.run()["left_out"]
    assert left_out["bot"] == "typo" and 'Did you mean "play"?' in left_out["reason"]

    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("arena.tournament.runner.REFUSALS", ())
        desk.run()
    desk.config("typo.py", "builtin:random", "builtin:hoyle", games=4)
    assert desk.run()["left_out"] == []


def test_chance_of_its_own_gets_a_warning(desk):
    desk.write(
        "bot.py",
        "import random\n" + PLAIN.replace('message["legal"][0]', 'random.choice(message["legal"])'),
    )
    assert "warn  the same request got" in desk.arena("check", "bot.py").stdout


def test_a_compilers_error_gets_no_advice_about_the_network(desk):
    desk.write("mine/bot.yaml", "build: python3 -m py_compile bot.py\ncommand: python3 bot.py")
    desk.write("mine/bot.py", "def play(:\n")
    told = desk.arena("check", "mine", status=1).stdout
    assert "SyntaxError" in told and "network" not in told
