import pytest

from tests.helpers import BOLD, PLAIN, by_name, need, need_sandbox, slow_cases
from tests.players.submissions.handing_in import JAVA

SPELLER = PLAIN.replace(
    'message["legal"][0]',
    '(lambda a: a.split()[::-1] if message["phase"] == "discard" else a.swapcase())'
    '(message["legal"][-1].replace("T", "10"))',
)


@pytest.mark.parametrize("sandbox", ["required", *slow_cases("off")])
def test_bots_that_trip_runners_up(desk, sandbox):
    if sandbox == "required":
        need_sandbox()
    files = {
        "mes bots/étoile filante.py": BOLD,
        "random.py": "import random\nrandom.random()\n" + BOLD,
        "json.py": PLAIN,
        "talker.py": "print('hello')\n" + BOLD,
        "unflushed.py": "print('hello')\n" + PLAIN.replace(", flush=True", ""),
        "crlf.py": ("\ufeff" + BOLD).replace("\n", "\r\n").encode(),
        "script": ("#!/usr/bin/env python3\n" + PLAIN).replace("\n", "\r\n").encode(),
        "speller.py": SPELLER,
        "aliased.py": BOLD.replace("import Bot", "import Bot as Base").replace("(Bot)", "(Base)"),
        "engine-user.py": "import arena\nclass Mine(dict): pass\n" + PLAIN,
    }
    for name, text in files.items():
        desk.write(name, text)
    desk.write("data/main.py", "import helper\nassert open('book.txt').read() == 'e4'\n" + PLAIN)
    desk.write("data/helper.py", "")
    desk.write("data/book.txt", "e4")
    desk.write("own/sort", "#!/usr/bin/env python3\n" + PLAIN)
    desk.write("own/bot.yaml", "command: sort")
    desk.write("far/away.py", "import sys\nassert sys.argv[1:] == ['--fast']\n" + PLAIN)
    bots = [*files, "data", "own", {"command": "python3 far/away.py --fast"}]
    desk.config("builtin:hoyle", *bots, challengers=["hoyle"], sandbox=sandbox)
    standings = desk.run("--strict")
    assert len(standings["ranking"]) == len(bots) + 1
    assert by_name(standings)["étoile filante"]["games"] == 4
    assert standings["sandbox"] == {"off": "off", "required": "on"}[sandbox]
    assert (desk.path / "results/cup/logs/talker.log").read_text().startswith("hello\n")


@pytest.mark.slow
def test_java_starts_under_the_memory_limit(desk):
    need("javac")
    desk.write("jvm/Bot.java", JAVA.replace("Player", "Bot"))
    desk.write("jvm/bot.yaml", "build: javac Bot.java\ncommand: java Bot")
    desk.config("jvm", "builtin:random", limits={"move": 10, "startup": 30, "memory": "512MB"})
    assert desk.run("--strict")["games"] == 4


@pytest.mark.slow
def test_a_build_runs_once_for_each_version_on_the_copy(desk):
    desk.write("made/source.txt", PLAIN)
    desk.write(
        "made/bot.yaml", "build: cp source.txt made.py && echo built\ncommand: python3 made.py"
    )
    log = desk.path / "results/cup/logs/made.log"
    for games in 80, 120:
        desk.config("made", "builtin:random", games=games)
        desk.run("--strict")
    assert log.read_text() == "built\n"
    assert not (desk.path / "made/made.py").exists()
    desk.write("made/source.txt", PLAIN + "# again")
    desk.run("--strict")
    assert [file.read_text() for file in log.parent.glob("versions/made.*")] == ["built\n"] * 2


@pytest.mark.slow
def test_a_failed_or_endless_build_leaves_the_bot_out(desk):
    need("c++")
    desk.arena("new", "typo", "--lang", "cpp")
    desk.write("typo/bot.cpp", "int main() { return nothing; }")
    desk.write("slow/bot.yaml", "build: sleep 60\ncommand: ./bot")
    desk.config("typo", "slow", "builtin:random", "builtin:hoyle", limits={"build": 3})
    told = desk.arena("run", "cup.yaml")
    assert "typo was left out: its build failed: bot.cpp:1:21: error:" in told.stdout
    assert "return nothing;" in told.stderr
    assert "slow was left out: its build took more than 3 s" in told.stdout
