import subprocess
import sys
import textwrap

import pytest

from arena.submissions.files import Unfit
from tests.helpers import BOLD, PLAIN
from tests.submissions.handing_in import notebook, taken

USER = "from arena import Bot\n\nclass Mine(Bot):\n    def value(self):\n        return W"
KIT = "V = 2\n\ndef fill(table):\n    table.append(2)"
BOOM = "raise SystemExit('this cell was run')"


def script_of(desk, *cells, beside=None):
    submission = taken(desk, {"my bot.ipynb": notebook(*cells), **(beside or {})})
    return submission.files[submission.entry.command[0]].text()


@pytest.mark.parametrize(
    "cells",
    [
        ["W = 2", USER, "Mine().play(None)", "assert Mine().value() == 3", BOOM],
        [USER, "W = 1", "W += 1"],
        ["%matplotlib inline\n!pip list\nimport missing as plt\nW = 2\nW?", USER, "plt.plot(W)"],
        ["%%time\nW = (6\n % 4)", "%%bash\nW = 3", "%time V = 2\nfiles = !ls", USER],
        ["if True:\n    !echo a\n    V = 2\nW = V; print(1 / 0)", USER],
        ["T = {}\nfor k in range(3):\n    T[k] = k", "W = T[2]", USER],
        ["T = []", "def fill(t):\n    t.append(2)", "fill(T)", "W = T[0]", USER],
        ["def setup():\n    global W\n    W = 2", "setup()", USER],
        ["import random\nrandom.seed(7)", "W = random.randrange(4)", USER],
        ["class P:\n    def get(self):\n        return V", "p = P()", "V = 2\nW = p.get()", USER],
        ["W = 0", USER, "def value(self):\n    return 2\nMine.value = value"],
        [USER.replace("W", "1"), "W = 2", USER],
        ["W = 2", USER, "class RandomBot(Bot):\n    pass\n1 / 0"],
        ["W = 2", USER, ("W = 3", "skip-execution")],
        ["W = 2", "this is not Python", USER],
        ["W = 2", "from __future__ import annotations\n" + USER.replace("(self)", "(self) -> X")],
        ["V = 2", f"W = [{'0, ' * 40_000}V][-1]\n{USER}", BOOM],
        ["T = {}", "T.setdefault(0, []).append(2)", "W = T[0][0]", USER],
        ["from kit import fill\nT = []\nfill(T)\nW = T[0]", USER],
        ["%run kit.py\nW = V", USER],
        ["pip install a\n!pip install b \\\n    c\nW = 2", USER],
        ["# timed\n%%time\nW = 2", USER],
        ["W = 2", USER, "W.plot()\nW.describe()"],
        [
            "import random\nW = random.choice([2])",
            USER.replace("W", "random.choice([W])"),
            "for n in range(9):\n    random.seed(n)\n    random.shuffle(0)\n    Mine().play(None)",
        ],
        # What is trained and then loaded from a file that was handed in
        [
            "def train():\n    return 1 / 0",
            "W = train()\nfor _ in range(9):\n    W += train()\nopen('w.txt', 'w').write(str(W))",
            "with open('w.txt') as file:\n    W = int(file.read())",
            USER,
        ],
        [
            "class Net:\n    def load_weights(self, f):\n        self.w = int(open(f).read())",
            "net = Net()\nnet.fit()",
            "net.load_weights('w.txt')\nW = net.w",
            USER,
        ],
        # and from one that was not
        ["with open('v.txt', 'w') as f:\n    f.write('2')", "W = int(open('v.txt').read())", USER],
    ],
)
def test_the_bot_has_what_it_needs_and_nothing_else_runs(desk, cells):
    script = script_of(desk, *cells, beside={"w.txt": "2", "kit.py": KIT}) + "print(Mine().value())"
    done = subprocess.run(
        [sys.executable], input=script, cwd=desk.path / "entry", capture_output=True, text=True
    )
    assert done.stdout == "2\n", script + done.stderr


def test_a_notebook_may_speak_the_protocol(desk):
    script = script_of(desk, BOOM, PLAIN, BOOM)
    assert "sys.stdin" in script and "SystemExit" not in script


def test_a_loop_that_the_notebook_never_calls_is_started(desk):
    loop = "def main():\n" + textwrap.indent(PLAIN, "    ")
    assert script_of(desk, loop, "# main()").endswith("\nmain()\n")


def test_a_notebook_that_extends_its_helpers_bot_plays_but_not_one_that_tries_it(desk):
    extends = notebook("from base import Bold", "class Mine(Bold):\n    pass")
    submission = taken(desk, {"a.ipynb": extends, "base.py": BOLD})
    assert (submission.entry.command, submission.notes) == (("notebook.py",), ())
    tries = notebook("from base import Bold", "Bold().play(None)")
    assert taken(desk, {"a.ipynb": tries, "base.py": BOLD}).entry.command == ("base.py",)


def test_a_cell_writes_into_a_folder_but_not_out_of_the_copy(desk):
    cells = [f"%%writefile {name}\n{BOLD}" for name in ("my/bot.py", "my", "my/../../x.py")]
    assert list(taken(desk, notebook(*cells), "a.ipynb").files) == ["my/bot.py"]


def test_written_files_and_installed_packages(desk):
    cells = "%pip install -q 'numpy>=2' tqdm https://x/y.whl", f"%%writefile mine.py\n{BOLD}", BOOM
    submission = taken(desk, notebook(*cells), "a.ipynb")
    assert submission.entry.command == ("mine.py",)
    assert submission.files["requirements.txt"].text() == "numpy>=2\ntqdm\n"


def test_new_outputs_and_trials_are_no_new_version(desk):
    before = taken(desk, notebook(BOLD), "a.ipynb").entry
    assert (
        taken(desk, notebook(BOLD, "print(1)", outputs=[{"text": "1"}]), "a.ipynb").entry == before
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("{", "not a Jupyter notebook"),
        ("[" * 100_000, "not a Jupyter notebook"),
        (notebook("x = 1"), "no cell that defines a subclass of arena.Bot"),
        (notebook(BOLD, BOLD + "  def"), r"cell 3 of a.ipynb is not valid Python \(line 9"),
        (notebook("x = 1\n" * 2001, BOLD), "limit of 2,000 statements"),
        (notebook("#" * (5 << 20), BOLD), "limit of 4 MB"),
    ],
    ids=range(6),
)
def test_the_reason_when_it_cannot_play(desk, content, words):
    with pytest.raises(Unfit, match=words):
        taken(desk, content, "a.ipynb")
