"""Notebooks really run, and every process plays the bot that they have trained."""

# ruff: noqa: E501 (a case is easier to read in one line)

import re
import shutil
import textwrap

import nbformat
import pytest
from nbclient import NotebookClient

from arena.players.hosting import sandbox
from tests.helpers import BOLD, PLAIN, need_sandbox
from tests.players.submissions.handing_in import notebook

UNSEEDED = "import secrets\nBAR = secrets.token_hex(4)"
KIT = """\
SEEN = []
count = 0

class Table:
    rows = {}

def bump():
    global count
    count += 1
    return count
"""
# Each is some cells, and what the bot then works out when it plays.
CASES = [
    (["%env A=3", "%set_env B 4", "import os"], "os.environ['A'] + os.environ['B']"),
    (["runs = []", "%timeit -n 3 -r 2 runs.append(1)"], "len(runs)"),
    (["name = 'b.txt'", "!cp a.txt {name}", "lines = !cat $name"], "lines, open(name).read()"),
    (["%%bash\necho 5 > c.txt", "%%writefile d.txt\n6"], "open('c.txt').read(), open('d.txt').read()"),
    (["from collections import *\nq = defaultdict(lambda: [0])", "q['a']"], "dict(q), q['b']"),
    (["import asyncio\nslept = await asyncio.sleep(0, 7)"], "slept"),
    (["6 * 7", "last = _"], "last"),
    (["%%time\nt = 1", "%%capture said\nt += 1\nprint(t)", "%time t += 1"], "t, said.stdout"),
    ([("tag = 1", "train"), ("tag = 0", "skip-execution")], "tag"),
    ([("half = 1\n1 / 0\nhalf = 2", "raises-exception")], "half"),
    (["if __name__ == '__main__':\n    guarded = 8"], "guarded"),
    (["import kit\nfrom kit import SEEN, bump", "bump(); SEEN.append(9)"], "bump(), kit.count"),
    (["kit.Table.rows[1] = SEEN"], "kit.Table.rows, kit.SEEN is SEEN"),
    (["%run script.py"], "double(ran)"),
    (["%run helpers.ipynb"], "triple(helped)"),
    (["import sys\nsys.path.append('lib')"], "__import__('late').VALUE"),
    (["n = 0\ndef step():\n    global n\n    n += 1\nstep()"], "step(), n"),
    (["def adder(a):\n    return lambda b: a + b\nadd = adder(3)"], "add(4)"),
    (["import random\nfrom random import choice\nrandom.seed(1)", "choice('ab')"], "choice('abcdefg'), random.random()"),
    (["import numpy as np\nnp.random.seed(2)\nw = np.ones(4)\nw *= np.random.rand()"], "w.sum(), np.random.rand()"),
    (["from functools import cache\n@cache\ndef fib(k):\n    return k if k < 2 else fib(k - 1) + fib(k - 2)"], "fib(60)"),
    (["import threading\nlock = threading.Lock()\nlog = open('log.txt', 'w')\nlog.write('a')"], "lock.acquire(False), log.write('b'), log.close(), open('log.txt').read()"),
    (["with open('a.txt') as closed:\n    pass\nrest = open('a.txt')\nrest.read(1)"], "closed.closed, rest.read()"),
    (["import pickle\nclass Model:\n    w = 5\npickle.dump(Model(), open('m.pkl', 'wb'))"], "pickle.load(open('m.pkl', 'rb')).w"),
    (["from dataclasses import dataclass\n@dataclass(frozen=True)\nclass Key:\n    a: int\nkeyed = {Key(1): 2}"], "keyed[Key(1)]"),
    (["from arena import Card\nvalues = {Card('KH'): 1}"], "values, [*values][0].suit"),
    (["from pathlib import Path\nhere = Path.cwd() / 'a.txt'"], "here.read_text(), here.parent == Path.cwd()"),
    (["import tempfile\nkept = tempfile.mkdtemp() + '/w'\nPath(kept).write_text('w')"], "open(kept).read()"),
    (["unused = (x for x in 'ab')\nos.mkdir('out')"], "os.path.isdir('out')"),
    (["!false", "%cd lib", "%cd .."], "Path.cwd().name != 'lib'"),
]  # fmt: skip
FILES = {
    "a.txt": "text",
    "kit.py": KIT,
    "script.py": "ran = 21\ndef double(x):\n    return 2 * x",
    "helpers.ipynb": notebook("helped = 4", "def triple(x):\n    return 3 * x"),
    "lib/late.py": "VALUE = 11",
}


def telling(*expressions):
    """A cell with a bot that prints these values when it is made."""
    values = "".join(f"        print('VALUE', repr(({text})))\n" for text in expressions)
    return f"from arena import Bot\n\nclass Mine(Bot):\n    def __init__(self):\n{values}"


def values_in(log):
    return re.findall(r"VALUE (.*)", log)


def played(desk, *cells, beside=None, **settings):
    """The log of a short run."""
    for name, text in {"a.ipynb": notebook(*cells), **(beside or {})}.items():
        desk.write(f"mine/{name}", text)
    desk.config("mine", "builtin:random", **{"games": 2, "workers": 1} | settings)
    assert [row["faults"] for row in desk.run()["ranking"]] == [0, 0]
    return desk.log("mine")


def rejection(desk, *cells, flags=()):
    desk.write("a.ipynb", notebook(*cells))
    told = desk.arena("check", "a.ipynb", *flags, status=1).stdout
    return re.search("FAIL +(.*)", told)[1]


@pytest.mark.filterwarnings("ignore:Cell is missing an id")
@pytest.mark.slow
def test_the_bot_is_the_one_that_a_jupyter_kernel_gives(desk, monkeypatch):
    cells = [cell for cells, _ in CASES for cell in cells]
    cells.append(telling(*(expression for _, expression in CASES)))
    for name, text in FILES.items():
        desk.write(f"jupyter/{name}", text)
    for name in "HOME", "TMPDIR":
        monkeypatch.setenv(name, str(desk.path))
    theirs = nbformat.reads(notebook(*cells, "Mine();"), as_version=4)
    NotebookClient(theirs, resources={"metadata": {"path": desk.path / "jupyter"}}).execute()
    expected = values_in("".join(output.text for output in theirs.cells[-1].outputs))
    assert len(expected) == len(CASES)

    for mode in "off", "required":  # without the sandbox, each process has other paths
        if mode == "required":
            need_sandbox()
            shutil.rmtree(desk.path / "results")
        log = played(desk, *cells, beside=FILES, sandbox=mode)
        assert values_in(log) == expected * 2  # a process for each seat
        assert "at every start" not in log


@pytest.mark.slow
def test_unseeded_training_runs_once_for_all_workers_options_and_later_runs(desk):
    desk.write("a.ipynb", notebook(UNSEEDED, "print('TRAINED')", telling("BAR, self.options['n']")))
    bots = [{"name": f"a{n}", "path": "a.ipynb", "options": {"n": n}} for n in (1, 2)]
    for games in 2, 4:
        desk.config(*bots, games=games, workers=2)
        desk.run()
    log = desk.log("a1") + desk.log("a2")
    assert log.count("TRAINED") == 1
    assert sorted(value[-2] for value in set(values_in(log))) == ["1", "2"]
    assert len({value[:-2] for value in values_in(log)}) == 1


def test_what_cannot_be_saved_is_made_again_and_the_rest_is_restored(desk):
    holder = "import sqlite3\nheld = {'db': sqlite3.connect(':memory:'), 'it': (n for n in [4, 5])}"
    cells = UNSEEDED, holder, "next(held['it'])\nheld['db'].execute('create table t (a)')"
    bot = telling("BAR, next(held['it'], 5), held['db'].execute('select * from t').fetchall()")
    log = played(desk, *cells, bot)
    (value,) = set(values_in(log))
    assert value.endswith("5, [])")
    assert "its cells run at every start, since the bot holds a Connection" in log


def test_the_arena_may_be_installed_in_tmp_which_is_the_home_of_a_sandboxed_bot(desk, monkeypatch):
    need_sandbox()
    venv = desk.write("venv/pyvenv.cfg", "").parent
    wrapper = sandbox.wrapper
    mount = "--ro-bind", str(venv), f"{sandbox.SCRATCH}/venv"
    monkeypatch.setattr(sandbox, "wrapper", lambda *words: wrapper(*words[:2], [*words[2], *mount]))
    log = played(desk, "!printf 3 > /tmp/w", telling("open('/tmp/w').read()"), workers="inline")
    assert set(values_in(log)) == {"'3'"} and "at every start" not in log


@pytest.mark.slow
def test_a_change_to_a_library_is_not_lost(desk):
    bot = BOLD.replace("< 2", "< getattr(math, 'bar', 0)")
    bot += "    def __init__(self):\n        print('VALUE', getattr(math, 'bar', 0))"
    assert set(values_in(played(desk, "import math\nmath.bar = 9", bot))) == {"9"}


def test_a_bot_that_would_differ_in_each_process_is_rejected(desk):
    cells = "import math, random, secrets\nmath.bar = secrets.token_hex()", BOLD
    choosing = (
        "Bold.play = lambda _, view: random.Random(math.bar + str(view.hand)).choice(view.legal)"
    )
    assert "do not give the same bot twice" in rejection(desk, *cells, choosing)


def test_a_bot_may_go_by_chance_and_find_variables_by_name(desk):
    bot = telling("globals().get('weight')")
    bot += "    def play(self, view):\n        return secrets.choice(view.legal)"
    log = played(desk, "import secrets\nweight = 3", bot)
    assert set(values_in(log)) == {"3"} and "at every start" not in log


def test_the_trial_leaves_no_trace_in_the_bots_files(desk):
    bot = telling("open('memory.txt', 'a').write('x'), open('memory.txt').read()")
    assert set(values_in(played(desk, bot))) == {"(1, 'x')"}


def test_the_habits_of_colab(desk):
    cells = [
        "%matplotlib inline\n%load_ext autoreload\n%autoreload 2\n!pip -q install numpy && touch ok",
        "import matplotlib.pyplot as plt, seaborn as sns, pandas as pd\nplt.rcParams['font.size'] = 9",
        "from tqdm.notebook import tqdm, trange\nsteps = 0",
        "#@title Training\n%%time\nfor _ in (bar := trange(3)):\n    steps += 1\n    bar.set_postfix(a=1)",
        "with tqdm(total=2) as bar:\n    while bar.n < 2:\n        steps += 1\n        bar.update()",
        "from tqdm.contrib import tenumerate\nfor n, _ in tenumerate('ab', total=2):\n    steps += n",
        "figure, axes = plt.subplots(1, 2)\nfor ax in axes:\n    steps += 1\n    line, = ax.plot([1])",
        "for drawn in plt.bar([1], [2]):\n    plt.text(drawn.get_x(), 0, '')\nplt.show()",
        "table = pd.DataFrame({'a': [1]})\ntable.plot().set_title('a')\ntable.hist()\ndisplay(table)",
        telling("steps, open('ok').read(), plt.plot([1]) is None, 'pandas' in __import__('sys').modules"),
        "class RandomBot(Bot):\n    pass",
    ]  # fmt: skip
    log = played(desk, *cells)
    assert set(values_in(log)) == {"(8, '', False, False)"}
    assert "several bots, and Mine plays" in log


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["def f():\n    next(iter([]))", "\n\nx = 1\nf()"], "cell 3, line 4: StopIteration"),
        (["%%capture\nx = 1\n{}[x]"], "cell 2, line 3: KeyError: 1. Mend that cell, or tag it `skip`"),
        ([BOLD, "class RandomForestBot(Bot): pass"], "either RandomForestBot or Bold may be"),
        (["x = 1\nnot Python at all"], "cell 2, line 2: SyntaxError"),
        (["import matplotlib.pyplot as p\nfor n in p.hist([1])[0]: pass"], "No module named 'matplotlib' (name a"),
        (["from tqdm.contrib.concurrent import process_map\nprocess_map(print, [1])"], "No module named 'tqdm' (name a"),
        (["from google.colab import drive"], "(there is no Colab here"),
        (["!curl --no-such-option"], "cell 2, line 1: OSError: the download failed"),
        ([BOLD, "%%time\nclass Mine(Bot):\n    def play(self, view):\n        1 / 0"], "crash: cell 3, line 4: ZeroDivisionError"),
        ([BOLD.replace("(Bot)", "")], "Bold is not a subclass of arena.Bot"),
    ],
    ids=["call", "captured", "two bots", "syntax", "plot", "bar", "colab", "download", "in play", "no bot"],
)  # fmt: skip
def test_a_rejection_names_the_cell_and_the_line(desk, cells, words):
    assert words in rejection(desk, *cells)


@pytest.mark.slow
def test_a_cell_that_runs_over(desk):
    desk.write("a.ipynb", notebook(BOLD, "import time\ntime.sleep(600)"))
    desk.config("a.ipynb", "builtin:random", limits={"build": "5s"})
    told = desk.arena("run", "cup.yaml", status=1).stderr
    assert "took more than 5 s, and was at cell 3, line 2. Tag that cell `skip`" in told


def test_a_cell_that_misses_a_file_is_rejected_even_if_it_goes_on(desk):
    loading = "try:\n    open('table.json')\nexcept OSError:\n    pass"
    desk.write("mine/a.ipynb", notebook(loading, BOLD))
    desk.write("mine/table (1).json", "{}")
    told = desk.arena("check", "mine", status=1).stdout
    assert 'cell 2, line 2: FileNotFoundError: there is no "table.json"' in told


def test_a_bot_that_a_cell_writes_plays_with_what_the_others_trained(desk):
    written = "%%writefile bot.py\n" + telling("open('w.txt').read()")
    assert set(values_in(played(desk, "!printf 3 > w.txt", written))) == {"'3'"}


@pytest.mark.parametrize(
    "loop", [PLAIN, "def main():\n" + textwrap.indent(PLAIN, "    ")], ids=["called", "uncalled"]
)
def test_a_notebook_may_speak_the_protocol(desk, loop):
    assert "VALUE 1" in played(desk, "%env A=1\n!echo VALUE $A >&2", loop)


def test_a_script_that_a_release_stored_for_a_notebook_plays_as_it_did(desk):
    stored = [
        "# Made from a notebook.",
        "import arena.sdk.plots; arena.sdk.plots.ignore_missing_libraries()",
        "import matplotlib.pyplot as plt\nif __name__ == '__main__':\n    W = 2\n    plt.plot(W)",
        telling("W"),
        "class RandomBot(Bot):\n    pass\n__bot_that_plays__ = Mine",
    ]
    desk.write("mine.py", "\n".join(stored))
    desk.config("mine.py", "builtin:random", games=2)
    desk.run()
    assert set(values_in(desk.log("mine"))) == {"2"}
