import pytest

from arena.players.submissions.files import Unfit
from arena.tools.scaffold import starter
from tests.helpers import BOLD, PLAIN, need
from tests.players.submissions.handing_in import (
    CARGO,
    CPP,
    JAVA,
    JAVASCRIPT,
    RUST,
    TEST,
    notebook,
    taken,
    zipped,
)

GUARDED = (
    "import json, sys\n\ndef choose(legal):\n    return legal[0]\n\ndef main():\n"
    + "".join(f"    {line}\n" for line in PLAIN.splitlines()[2:])
    + "\nif __name__ == '__main__':\n    main()\n"
)
UNIT_TEST = (
    "import unittest\nfrom arena import make_view\nimport my_bot\n\n"
    "class Tests(unittest.TestCase):\n    def test(self):\n        my_bot.choose([1])\n\n"
    "unittest.main()\n"
)
DRIVER = (
    "from subprocess import PIPE, Popen\n"
    "bot = Popen(['python', 'my_bot.py'], stdin=PIPE, stdout=PIPE)\n"
    "bot.stdin.write(b'hello')\nassert b'ready' in bot.stdout.readline()\n"
)
LAUNCHER = (
    "import subprocess\nsubprocess.run(['make'], capture_output=True)\n"
    "subprocess.run(['python', 'x.py'], stderr=subprocess.PIPE)\n"
)
FEEDER = "import io, sys, my_bot\nsys.stdin = io.StringIO('')\nmy_bot.main()\n"
CHILD = "from base import Bold\n\nclass Mine(Bold):\n    pass\n"


@pytest.mark.parametrize(
    ("files", "plays"),
    [
        ({"my_bot.py": BOLD}, "my_bot.py"),
        ({"Bot.py": BOLD, "rival.py": BOLD}, "Bot.py"),
        ({"bot (1).py": "a typo"}, "bot (1).py"),
        ({"agent.mjs": JAVASCRIPT, "package.json": "{}"}, "agent.mjs"),
        ({"ai.py": BOLD, "train.py": "import ai", "test_ai.py": BOLD}, "ai.py"),
        ({"mine.py": CHILD, "base.py": BOLD}, "mine.py"),
        ({"go.py": "import kit\nkit.main()", "kit.py": GUARDED}, "go.py"),
        ({"a/b/c/bot.py": BOLD, "README.md": ""}, "bot.py"),
        ({"test/bot.py": BOLD}, "bot.py"),
        ({"setup.py": "", "docs/conf.py": "", "mine/ai.py": BOLD, "tests/ai.py": BOLD}, "ai.py"),
        ({"src/ai.py": BOLD, "data/book.txt": ""}, "ai.py"),
        ({"ai.py": BOLD, "backup.zip": "not even a zip"}, "ai.py"),
        ({"w/bot.yaml": "command: x.py", "w/x.py": PLAIN, "w/bot.py": BOLD}, "x.py"),
        ({"Bot.yaml.txt": "command: x.py", "x.py": PLAIN, "y.py": PLAIN}, "x.py"),
        ({"bot.py.txt": BOLD, "notes.txt": ""}, "bot.py"),
        ({"arena/bot.py": BOLD}, "bot.py"),
        ({"player": "#!/bin/sh\n"}, "player"),
        ({"code/bot.py": "open('data/w')\n" + BOLD, "data/w": ""}, "code/bot.py"),
        ({"code/bot.py": "open('data/w')\n" + BOLD, "data/w": "", "code/data/w": ""}, "bot.py"),
        ({"BOT.PY": BOLD}, "BOT.py"),
        ({"a.ipynb.txt": notebook(BOLD)}, "a.ipynb"),
        ({"bot.py": "", "my_bot.py": BOLD}, "my_bot.py"),
        ({"agent.py": BOLD, "random_bot.py": BOLD}, "agent.py"),
        ({"agent.py": BOLD, "train.py": "import agent\n" + BOLD}, "agent.py"),
        # main.py is only a test
        (
            {"main.py": "import os\nos.system('arena check my_bot.py')", "my_bot.py": BOLD},
            "my_bot.py",
        ),
        ({"main.py": "# tests my system\n" + TEST, "my_bot.py": BOLD}, "my_bot.py"),
        ({"main.py": TEST, "my_bot.py": BOLD}, "my_bot.py"),
        ({"main.py": TEST, "my_bot.py": GUARDED}, "my_bot.py"),
        ({"main.py": UNIT_TEST, "my_bot.py": GUARDED}, "my_bot.py"),
        ({"main.py": DRIVER, "my_bot.py": PLAIN}, "my_bot.py"),
        ({"main.py": FEEDER, "my_bot.py": GUARDED}, "my_bot.py"),
        # main.py plays, as it always has
        ({"main.py": BOLD, "my_bot.py": BOLD}, "main.py"),
        ({"main.py": "import my_bot", "my_bot.py": PLAIN}, "main.py"),
        ({"main.py": TEST, "my_bot.py": PLAIN}, "main.py"),
        ({"main.py": "from my_bot import main\nassert 1\nmain()", "my_bot.py": GUARDED}, "main.py"),
        (
            {"main.py": "import os\nos.execvp('node', ['node', 'x.js'])", "x.js": JAVASCRIPT},
            "main.py",
        ),
        ({"main.py": "from lib.kit import main\nmain()", "lib/kit.py": GUARDED}, "main.py"),
        ({"main.py": "import kit\nkit.go()", "kit/__init__.py": PLAIN, "x.py": BOLD}, "main.py"),
        (
            {"main.py": "# arena check .\nimport runpy\nrunpy.run_path('x.py')", "x.py": PLAIN},
            "main.py",
        ),
        ({"main.py": LAUNCHER, "x.py": PLAIN}, "main.py"),
        (
            {"main.py": "import json, words\nwords.answer(json.loads(input()))", "x.py": BOLD},
            "main.py",
        ),
        ({"main.py": "print(1)", "other.py": ""}, "main.py"),
    ],
)
def test_which_file_plays(desk, files, plays):
    assert taken(desk, files).entry.command == (plays,)


def test_what_played_in_the_first_release_has_the_same_version(desk):
    files = {"bot.py": "x", "notes.pdf": "y", "more.zip": "z", "venv/pyvenv.cfg": "", ".git/a": ""}
    assert taken(desk, files).entry.version == "6ad7d0eee4d21a99cf7f"
    assert taken(desk, "x", "lone.py").entry.version == "f8003d9a6428c8ae9c71"
    command = ["python3", "app.zip"]
    assert taken(desk, "x", "app.zip", command=command).entry.version == "935ced5646af6439a891"


def test_a_second_candidate_gets_a_warning_but_a_helper_does_not(desk):
    submission = taken(desk, {"bot.py": CHILD, "base.py": BOLD, "bot (1).py": BOLD})
    assert submission.entry.command == ("bot.py",)
    assert submission.notes == (
        "entry plays bot.py, but bot (1).py may be meant. A bot.yaml with a command settles it.",
    )


def test_a_bot_in_another_folder_is_a_rival_unless_it_is_only_for_tests(desk):
    files = {"hw/starter/bot.py": BOLD, "hw/tests/dummy.py": BOLD}
    assert taken(desk, files, "alone").notes == ()
    (note,) = taken(desk, files | {"hw/mine/agent/smart.py": BOLD}).notes
    assert "plays starter/bot.py, but mine/agent/smart.py may be meant" in note


def test_a_script_that_the_main_file_starts_is_no_rival(desk):
    assert taken(desk, {"main.py": LAUNCHER, "x.py": PLAIN}).notes == ()


STARTER = starter("python")[0].read_text()
CPP_STARTER = {file.name: file.read_text() for file in starter("cpp")}


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"bot.py": STARTER, "bot (1).py": BOLD}, "bot (1).py"),
        ({"bot.py": "\ufeff" + STARTER.replace("\n", "\r\n"), "agent.py": PLAIN}, "agent.py"),
        ({"bot (1).py": STARTER, "bot (2).py": STARTER + "MINE = 1"}, "bot (2).py"),
        ({"bot.py": "# Name: Ada\n" + STARTER, "ada.py": BOLD}, "ada.py"),
        (
            {"a.ipynb": notebook("%%writefile bot.py\n" + BOLD, BOLD)},
            "the bot.py that a.ipynb writes",
        ),
        ({"bot.py": STARTER, "mine/v2/ai.py": BOLD}, "mine/v2/ai.py"),
        ({"bot.py": STARTER, "work.zip": zipped({"bot.py": BOLD})}, "work.zip/bot.py"),
        ({"bot.py": STARTER, "ai.py.txt": BOLD}, "ai.py"),
        ({"bot.py": STARTER, "work.ipynb": notebook(BOLD)}, "work.ipynb"),
        (CPP_STARTER | {"bot (1).cpp": CPP}, "bot (1).cpp"),
        ({"bot.py": STARTER, "plots.py": "print(1)"}, "bot.py"),
        ({"bot.py": BOLD, "bot (1).py": BOLD}, "bot.py"),
        ({"bot.py": BOLD, "v2/bot.py": BOLD}, "bot.py"),
        ({"bot.py": BOLD, "final.zip": zipped({"bot.py": BOLD})}, "bot.py"),
        ({"bot.py": STARTER, "report.pdf": ""}, None),
        ({"bot.py": CHILD, "base.py": BOLD, "table.json": ""}, None),
        (CPP_STARTER, None),
    ],
)
def test_a_starter_gives_way_and_the_entry_names_the_file_that_was_chosen(desk, files, chosen):
    assert taken(desk, files).entry.chosen_file == chosen


def test_wrapping_changes_nothing(desk):
    files = {"bot.py": BOLD, "data/book.txt": "e4"}
    wrapped = {f"a/b/{name}": text for name, text in files.items()} | {"a/report.pdf": ""}
    forms = {"plain": files, "wrapped": wrapped, "x.zip": zipped({"y.zip": zipped(wrapped)})}
    assert len({taken(desk, form, name).entry.version for name, form in forms.items()}) == 1


def test_a_given_command_runs_inside_an_archives_wrapping_folder(desk):
    submission = taken(desk, zipped({"w/x.py": PLAIN}), "a.zip", command=["python3", "x.py"])
    assert list(submission.files) == ["x.py"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "no other bot: it is empty"),
        ({"bot.go": "", "a.pdf": ""}, "it holds only a.pdf, bot.go"),
        ({"bot (1).py": BOLD, "bot (2).py": BOLD}, r"several bots: bot \(1\).py, bot \(2\).py"),
        ({"v1/bot.py": BOLD, "v2/bot.py": BOLD}, "several bots: v1/bot.py, v2/bot.py"),
        ({"A.java": "class A {}"}, "no class with a main method"),
        ({"Cargo.toml": "[package"}, "not valid TOML"),
        ({"Cargo.toml": "[workspace]"}, "names no package"),
        ({"Cargo.toml": CARGO, "src/bin/a.rs": RUST, "src/bin/b.rs": RUST}, "several programs"),
        ({"bot.yaml": "", "a.zip": zipped({"bot.py": BOLD})}, 'its bot.yaml no "command:"'),
        ({"bot.yaml": "build: make", "a.cpp": CPP}, 'no "command:"'),
        ({f"A{n}_{n}_assignsubmission_file/bot.py": BOLD for n in (1, 2)}, "work of 2 entrants"),
    ],
)
def test_the_reason_when_there_is_no_bot(desk, files, words):
    with pytest.raises(Unfit, match=words):
        taken(desk, files)


def test_a_cargo_projects_local_build_is_no_new_version(desk):
    project = {"Cargo.toml": CARGO, "src/main.rs": RUST}
    before = taken(desk, project).entry
    assert before.command == ("./target/release/my-player",)
    assert taken(desk, project | {"target/debug/my-player": "\x7fELF"}).entry == before


@pytest.mark.parametrize(
    ("files", "program"),
    [
        ({"src/lib.rs": "", "src/bin/play.rs": RUST}, "play"),
        ({"src/main.rs": "fn main() {}", "src/bin/play/main.rs": RUST}, "play"),
        ({"Cargo.toml": CARGO + "[[bin]]\nname = 'x'", "src/main.rs": RUST}, "x"),
        (
            {"Cargo.toml": CARGO + "default-run = 'b'", "src/main.rs": RUST, "src/bin/b.rs": RUST},
            "b",
        ),
        (
            {"Cargo.toml": CARGO + "[[bin]]\nname = 'x'\npath = 'x.rs'", "src/main.rs": RUST},
            "my-player",
        ),
        ({"Cargo.toml": "[workspace]", "a/Cargo.toml": CARGO, "a/src/main.rs": RUST}, "my-player"),
    ],
)
def test_which_program_of_a_cargo_project_plays(desk, files, program):
    entry = taken(desk, {"Cargo.toml": CARGO} | files).entry
    assert entry.command == (f"./target/release/{program}",)


def test_a_cargo_project_may_be_uploaded_file_by_file(desk):
    flat = taken(desk, {"Cargo.toml": CARGO, "main.rs": RUST}, "flat")
    assert (set(flat.files), flat.notes) == ({"Cargo.toml", "src/main.rs"}, ())


def test_a_built_jar_plays_but_not_a_library(desk):
    jar = zipped({"META-INF/MANIFEST.MF": "Main-Class: X\n"})
    built = {f"target/{name}.jar": jar for name in ("a", "original-a", "a-jar-with-dependencies")}
    entry = taken(desk, built | {"pom.xml": "", "src/main/java/Player.java": JAVA}, "maven").entry
    assert entry.command == ("java", "-jar", "a-jar-with-dependencies.jar")
    entry = taken(desk, {"lib/h2.jar": jar, "src/a/Player.java": "package a;" + JAVA}).entry
    assert entry.command == ("java", "-cp", "bot.classes:.:lib/h2.jar", "a.Player")


@pytest.mark.slow
def test_projects_of_several_files_are_built(desk):
    need("javac")
    need("c++")
    calls_helper = JAVA.replace("input.nextLine();", "input.nextLine(); new org.util.Book();")
    desk.write("jvm/src/main/java/com/example/Player.java", "package com.example;\n" + calls_helper)
    book = 'public class Book { int n = Book.class.getResource("/b.txt").hashCode(); Page page; }'
    desk.write("jvm/src/main/java/org/util/Book.java", f"\ufeffpackage org.util;\n{book}")
    desk.write("jvm/src/main/java/org/util/Parts.java", "package org.util;\nclass Page {}")
    desk.write("jvm/src/main/resources/b.txt", "e4")
    desk.write("jvm/src/main/java/com/example/Try.java", "class Try { void main() { nothing } }")
    desk.write("jvm/src/test/java/PlayerTest.java", "import org.junit.Test;")
    desk.write("native/-main.cpp", "int depth();\nint used = depth();\n" + CPP)
    desk.write("native/lib/depth.cpp", "int depth() { return 2; }")
    desk.write("native/tests/test.cpp", "int main() {}")
    desk.write("package/src/mine/bot.py", "from mine.parts import x\n" + BOLD)
    desk.write("package/src/mine/parts/__init__.py", "from ..data import x")
    desk.write("package/src/mine/data.py", "x = 1")
    desk.config("jvm", "native", "package", games=2, limits={"move": 10, "startup": 30})
    assert desk.run("--strict")["games"] == 6
