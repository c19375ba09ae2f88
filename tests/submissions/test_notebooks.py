import re
import sys
import textwrap
from types import ModuleType
from unittest.mock import patch

import numpy  # noqa: F401 (it cannot be loaded twice, and scripts' imports are undone)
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


def value_of_bot(desk, monkeypatch, cells, beside):
    script = script_of(desk, *cells, beside=beside)
    main = ModuleType("__main__")
    monkeypatch.chdir(desk.path / "entry")
    monkeypatch.syspath_prepend(desk.path / "entry")
    monkeypatch.setattr(sys, "meta_path", sys.meta_path.copy())
    with patch.dict(sys.modules, __main__=main):
        exec(script, vars(main))
    return main.Mine().value()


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
def test_the_bot_has_what_it_needs_and_nothing_else_runs(desk, monkeypatch, cells):
    assert value_of_bot(desk, monkeypatch, cells, {"w.txt": "2", "kit.py": KIT}) == 2


AGENT = """\
import json, pickle, random, time
import numpy as np
import matplotlib.pyplot as plt
from arena import Bot, play
random.seed(0)
ACTIONS = ["stand", "propose"]
PATH = "w.json"

class Agent:
    def __init__(self, actions):
        self.actions = actions
        self.w = [random.random()]
        self.memory = []
    def act(self):
        return random.choice(self.actions)
    def learn(self, state):
        self.memory.append(state)
        self.w[0] += 1 / 0
        return self.w[0]
    def save(self, path):
        with open(path, "w") as file:
            json.dump(self.w, file)
    def load(self, path):
        with open(path) as file:
            self.w = json.load(file)

class Env:
    def step(self, action):
        self.state = [random.random()]
        return self.state

def draw(numbers):
    figure, axes = plt.subplots()
    axes.plot(np.convolve(numbers, np.ones(3)))
    axes.set_title("loss")

agent = Agent(ACTIONS)
env = Env()
"""
TRAINING = (
    "losses = []\nfor n in range(10**6):\n    losses.append(agent.learn(env.step(agent.act())))"
)
PLAYER = """\
class Mine(Bot):
    def __init__(self):
        self.agent = agent
        self.seen = []
    def propose(self, view):
        self.seen.append(view.hand)
        score = self.agent.w[0]
        score += 1
        return self.agent.act() == "propose"
    def value(self):
        return self.agent.w[0]
"""
AFTERWARDS = [
    "draw(agent.w)\nplt.plot(losses)",
    "import pandas as pd, seaborn\nseaborn.heatmap(pd.DataFrame(agent.w).rolling(2).mean())",
    "result = play(Mine(), 'nobody', games=10**6)\nprint(result.win_rate)",
    "import arena\nwins = [arena.play(Mine, 'nobody').wins for _ in range(99)]",
    "from google.colab import files\nfiles.download(PATH)",
    "for _ in range(600):\n    time.sleep(1 / 0)",
]


@pytest.mark.parametrize(
    "loading",
    [
        "agent.save(PATH)\nagent.load(PATH)",
        "agent.save(PATH)\nagent = Agent(ACTIONS)\nagent.load('w.json')",
        "with open(PATH) as file:\n    agent.w = json.load(file)",
        "import os\nif os.path.exists(PATH):\n    agent.load(PATH)",
        "with open('a.pkl', 'wb') as f:\n    pickle.dump(agent, f)\n"
        "with open('a.pkl', 'rb') as f:\n    agent = pickle.load(f)",
    ],
)
def test_plots_trials_and_training_that_is_loaded_are_left_out(desk, monkeypatch, loading):
    pickled = b"ccopyreg\n__newobj__\n(c__main__\nAgent\ntR(dVw\n(lI2\nasb."
    cells = [AGENT, TRAINING, "draw(losses)", loading, PLAYER, *AFTERWARDS]
    assert value_of_bot(desk, monkeypatch, cells, {"w.json": "[2]", "a.pkl": pickled}) == 2


MODEL = """\
import json
class Model:
    bar = 0
    def fit(self):
        self.bar = 2
        self.w = 1
    def load(self, path):
        self.w = json.load(open(path))
model = Model()
"""
HOOKS = "L = []\nclass Hooks:\n" + "".join(
    f"    def __{name}__(self, *_):\n        L.append(2)\n        return iter([])\n"
    for name in ("setitem", "enter", "exit", "iter")
)
ONES = "import numpy as np\nw = np.ones((1, 1))"
PLOTS = "import matplotlib.pyplot as plt\nplt.rcParams['font.size'] = 9"


@pytest.mark.parametrize(
    "cells",
    [
        [MODEL, "x = model.fit()", "model.load('w.txt')", "W = model.bar"],
        [MODEL, "x = model.fit()", "W = model.w + 1", "model.load('w.txt')\nW *= model.w / 2"],
        [MODEL, "x = model.fit()", "if 0:\n    model.load('w.txt')", "W = model.w + 1"],
        [MODEL, "x = model.fit()", "model.names = open('w.txt').read()", "W = model.bar"],
        [MODEL, "x = %time model.fit()", "W = model.bar"],
        ["import counting", "x = counting.bump()", "W = counting.bump()"],
        ["from counting import *", "x = bump()", "W = bump()"],
        [
            "from counting import SEEN",
            "x = SEEN.append(2)",
            "import counting\nW = counting.SEEN[0]",
        ],
        ["W = 0\nfor _ in 'ab':\n    W += 1\n    display(W)"],
        [MODEL, "model.fit()", "model.b = model.w + 1", "model.load('w.txt')", "W = model.b"],
        # Objects that were made together
        ["a = b = []", "a.append(2)", "W = b[0]"],
        [
            "def make():\n    t = []\n    return t, [t]",
            "a, b = make()",
            "b[0].append(2)",
            "W = a[0]",
        ],
        [
            "def f():\n    global a, b\n    t = []\n    a = t\n    b = t\nf()",
            "b += [2]",
            "W = a[0]",
        ],
        # Arrays that are changed in place
        [ONES, "def double(v):\n    v *= 2\ndouble(w)", "W = w[0, 0]"],
        [ONES, "def step():\n    for row in w:\n        row += 1\nstep()", "W = w[0, 0]"],
        [ONES, "def step():\n    row = w[0]\n    row /= 0.5\nstep()", "W = w[0, 0]"],
        [ONES, "np.clip(w, 2, 3, w)", "W = w[0, 0]"],
        [ONES, "v = np.flip(w)", "v += 1", "W = w[0, 0]"],
        [ONES, "v = np.array(w, copy=False)", "v += 1", "W = w[0, 0]"],
        # Methods that syntax calls
        [HOOKS, "Hooks()[0] = 1", "W = L[0]"],
        [HOOKS, "with Hooks():\n    pass", "W = L[0]"],
        [HOOKS, "for _ in Hooks():\n    pass", "W = L[0]"],
        # Training that plots as it goes
        [PLOTS, MODEL, "plt.plot(model.fit())", "W = model.bar"],
        [PLOTS, "W = 0\nfor ax in plt.subplots(1, 2)[1]:\n    W += 1\n    ax.plot(W).set(a=1)"],
        [
            PLOTS,
            "def train():\n    f, ax = plt.subplots()\n    ax.bar()\n    return 2\nW = train()",
        ],
    ],
)
def test_what_the_bot_may_depend_on_is_run(desk, monkeypatch, cells):
    counting = "n = 0\nSEEN = []\ndef bump():\n    global n\n    n += 1\n    return n"
    beside = {"w.txt": "2", "counting.py": counting}
    assert value_of_bot(desk, monkeypatch, [*cells, USER], beside) == 2


def test_a_bot_gets_no_numbers_from_a_plotting_library_that_is_missing(desk, monkeypatch):
    with pytest.raises(ModuleNotFoundError, match="matplotlib"):
        value_of_bot(desk, monkeypatch, [PLOTS, "W = plt.hist([1, 1])[0]", USER], {})


def test_all_that_is_left_out_is_listed_by_cell(desk):
    cells = ["%matplotlib inline\nW = 2\nprint(W)\nprint(W)", ("W = 3", "skip"), "%%bash\nls"]
    submission = taken(desk, notebook(*cells, USER, BOOM, "no Python"), "a.ipynb")
    assert submission.notes == (
        "a.ipynb: cell 7 of a.ipynb is not valid Python (line 1: invalid syntax), and is left out.",
        'a.ipynb: left out, since it is tagged "skip": cell 3.',
        "a.ipynb: left out, since magics and shell commands are not run: cell 2 (line 1), cell 4.",
        "a.ipynb: left out, since the bot does not depend on it: cell 2 (lines 3–4), cell 6.",
    )


def test_it_plays_as_under_run_all_and_errors_name_the_cell(desk):
    guarded = "W = 0\nif __name__ == '__main__':\n    W = 2"
    sparring = "class RandomBot(Bot):\n    pass\nMine.rival = RandomBot"
    failing = "%%time\nprint()\nclass Mine(Bot):\n\n    def __init__(self):\n        1 / (W - 2)"
    desk.write("a.ipynb", notebook("from arena import Bot", guarded, failing, sparring))
    told = desk.arena("check", "a.ipynb", status=1).stdout
    assert "crash: cell 4, line 6: ZeroDivisionError" in told and "notebook.py" not in told


def test_a_notebook_keeps_the_version_that_an_earlier_release_gave_it(desk):
    cells = "import random\nW = 2\nprint(W)", USER, "Mine().value()"
    assert taken(desk, notebook(*cells), "a.ipynb").entry.version == "6b489ee030109a8a7cf4"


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


@pytest.mark.parametrize(
    "start",
    [
        '"""a.ipynb\n\nAutomatically generated by Colab.\n"""\n\n!pip install deck\n',
        "#!/usr/bin/env python\n\n# In[1]:\n\nget_ipython().system('ls')\n\n# In[ ]:\n",
    ],
    ids=["Colab", "Jupyter"],
)
def test_a_notebook_that_was_saved_as_a_script(desk, start):
    text = start + BOLD + BOOM
    for submission in taken(desk, text, "a.py"), taken(desk, {"bot.py": text}):
        assert submission.files["notebook.py"].text().endswith(BOLD.partition("\n\n")[2])
    runs = re.sub(r"(?m)^(!|get_ipython).*", "", text)
    assert taken(desk, runs, "a.py").files["a.py"].text() == runs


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
        (notebook(BOLD.replace("(Bot)", "")), "Bold is not a subclass of arena.Bot"),
        (notebook("x = 1\n" * 2001, BOLD), "limit of 2,000 statements"),
        (notebook("#" * (5 << 20), BOLD), "limit of 4 MB"),
    ],
    ids=range(7),
)
def test_the_reason_when_it_cannot_play(desk, content, words):
    with pytest.raises(Unfit, match=words):
        taken(desk, content, "a.ipynb")
