"""What is said of a bot that fails leads to its fault."""

from contextlib import closing

import pytest

from arena.players.hosting.bad_replies import wrong_keys
from arena.players.submissions.platforms import read_name
from arena.report.ranking import trouble
from arena.tournament.results.renaming import RenamedStore, Renaming
from arena.tournament.results.standings import stored_standings
from tests.helpers import BOLD, PLAIN, need, need_sandbox
from tests.players.submissions.handing_in import JAVASCRIPT, notebook

ENDLESS = BOLD + "    def accept(self, view):\n        while True: pass\n"


def failure(desk, name, source, *flags):
    """The first line of the failure that `check` reports."""
    desk.write(name, source)
    lines = desk.arena("check", name, *flags, status=1).stdout.splitlines()
    return next(line for line in lines if line.startswith("FAIL"))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            BOLD.replace("(Bot)", ""),
            "Bold is not a subclass of arena.Bot. Write `class Bold(Bot):`",
        ),
        ("", "bot.py is empty"),
        ("# to do\n", "bot.py is empty"),
    ],
)
def test_a_file_without_a_bot(desk, source, words):
    assert failure(desk, "bot.py", source) == f"FAIL  crash: {words}"


@pytest.mark.parametrize(
    ("name", "source", "sandbox", "place"),
    [
        ("bot.py", ENDLESS, "required", "bot.py, line 10"),
        pytest.param(
            "a.ipynb", notebook("x = 1", ENDLESS), "off", "cell 3, line 10", marks=pytest.mark.slow
        ),
    ],
    ids=["script", "notebook"],
)
def test_an_endless_loop_is_found(desk, name, source, sandbox, place):
    if sandbox == "required":
        need_sandbox()
    told = failure(desk, name, source, "--move", "0.3s", "--sandbox", sandbox)
    assert told == f"FAIL  timeout: it did not answer within 0.3 s. It was at {place}"


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("bot.js", JAVASCRIPT.replace("legal[0]", "legl[0]"), "bot.js, line 3: ReferenceError"),
        ("bot.js", "\nconst = 1;", "bot.js, line 2: SyntaxError"),
        ("bot.mjs", "\n\nJSON.parse('{');", "bot.mjs, line 3: SyntaxError"),
    ],
    ids=["at a move", "syntax", "module"],
)
def test_an_error_in_javascript_has_its_place(desk, name, source, words):
    need("node")
    assert failure(desk, name, source).startswith(f"FAIL  crash: {words}")


@pytest.mark.parametrize("keys", [("Id", "Action"), ("id", "move")])
def test_a_reply_with_other_keys(desk, keys):
    source = PLAIN.replace('{"id"', f'{{"{keys[0]}"').replace('"action"', f'"{keys[1]}"')
    told = failure(desk, "bot.py", source, "--move", "0.3s")
    assert told.startswith("FAIL  protocol: ") and 'keys of a reply are "id" and "action"' in told


@pytest.mark.parametrize("ending", ["-{}", "-1-{}", "-{}-2"])
def test_a_later_resubmission_to_canvas_has_its_own_name(ending):
    ending = ending.format("0b9a6c1e-3f52-4d7a-9c41-7e2d5a8b1f60")
    assert read_name(f"doejo_3409_20849029_helper{ending}.py").names == ("helper.py",)


def test_a_run_names_an_endless_loop_a_wrong_encoding_and_a_greeting_taken_for_a_request(desk):
    bot = "from arena import Bot\nclass Mine(Bot):\n    def play(self, view):\n"
    desk.write("loop.py", bot + "        while True: pass")
    desk.write("wide.py", (bot + "        pass").encode("utf-16"))
    desk.config("builtin:hoyle", "loop.py", "wide.py", games=2, limits={"move": "300ms"})
    told = desk.arena("run", "cup.yaml").stdout
    assert "It was at loop.py, line 4." in told and "(save the file as UTF-8)" in told
    assert "answered the greeting with" in wrong_keys('{"Id":null,"Action":"stand"}\n', "")


@pytest.mark.slow
def test_an_endless_loop_is_still_named_after_a_rename(desk):
    desk.write("loop.py", ENDLESS)
    desk.config("builtin:random", "loop.py", games=6, limits={"move": "300ms"})
    desk.arena("run", "cup.yaml")
    with closing(RenamedStore(desk.path / "results/cup", Renaming({"loop": "zeta"}))) as store:
        standings, _ = stored_standings(store)
        told = "\n".join(trouble(store, standings))
    assert "zeta forfeited" in told and "It was at loop.py, line " in told
