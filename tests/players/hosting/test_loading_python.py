"""What works under `python bot.py` works in the arena, and the right class plays."""

import pickle
import subprocess
import sys

import pytest

from arena.players.hosting.commands import command_line
from arena.players.submissions import files
from arena.sdk.launch import load_module
from arena.sdk.loader import find_bot
from tests.helpers import BOLD, PLAIN, need_sandbox

TRAINING = 'if __name__ == "__main__":\n    raise SystemExit("the training block was run")\n'
HEIR = "from base import Bold\nclass Heir(Bold):\n    pass\n"
KIT = "import json, sys\ndef run():\n" + "".join(f"    {s}\n" for s in PLAIN.splitlines()[2:])
POOLS = """\
import multiprocessing
from arena import Bot

def square(number):
    return number * number

class Pooled(Bot):
    def __init__(self):
        for method in multiprocessing.get_all_start_methods():
            with multiprocessing.get_context(method).Pool(1) as pool:
                assert pool.map(square, [3]) == [9]
"""
WRITER = """\
import os
assert not os.path.exists("mine.log") and open("notes/book.txt").read() == "e4"
for name in "mine.log", "notes/book.txt", os.path.dirname(__file__) + "/notes/new":
    open(name, "w").write("changed")
"""
PICKLER = """\
import pickle
from arena import Bot

class Model:
    pass

class Mine(Bot):
    def __init__(self):
        assert type(pickle.load(open("model.pkl", "rb"))) is Model

if __name__ == "__main__":
    print("training")
    pickle.dump(Model(), open("model.pkl", "wb"))
"""
FOLDERS = {
    "base-from-helper": {"base.py": BOLD, "bot.py": "print('open', end='')\n" + HEIR + TRAINING},
    "class-from-helper": {"base.py": BOLD, "bot.py": "from base import *\n"},
    "helper-asks-a-person": {"base.py": BOLD + "def ask(): return input()\n", "bot.py": HEIR},
    "extends-builtin": {"bot.py": "from arena.bots.hoyle import Hoyle\nclass B(Hoyle): pass\n"},
    "early-guard": {"bot.py": TRAINING + BOLD},
    "nested-guard": {
        "bot.py": "from __future__ import annotations\n" + BOLD + "try:\n"
        "    if '__main__' == __name__: raise SystemExit\nfinally:\n    late: Undefined = 1\n"
    },
    "program-with-engine": {
        "kit.py": KIT,
        "bot.py": "from arena import solve\nimport kit\nclass Mood(int): pass\n"
        "assert not hasattr(kit, 'loaded')\nkit.loaded = True\n"
        "if __name__ == '__main__':\n    kit.run()\n",
    },
    "program-with-a-bot": {
        "kit.py": KIT,
        "base.py": "from arena import Bot\nclass Bold(Bot):\n    __init__ = None\n",
        "bot.py": HEIR + "if __name__ == '__main__':\n    import kit\n    kit.run()\n",
    },
    "own-base": {"bot.py": "import arena\nclass Bot: pass\nclass Mine(Bot): pass\n" + PLAIN},
    "own-arena": {"arena.py": "MINE = 1", "bot.py": "from arena import MINE\n" + PLAIN},
    "flags": {"bot.yaml": "command: python3 -u -X utf8 -IO b.py", "b.py": "assert 0\n" + BOLD},
    "module": {
        "bot.yaml": "command: python -m team.bot",
        "team/base.py": BOLD,
        "team/bot.py": HEIR.replace("base", ".base"),
    },
    "authors-venv": {"bot.yaml": "command: .venv/bin/python bot.py", "bot.py": BOLD},
    "pools": {"bot.py": POOLS + TRAINING},
    "pickle": {"bot.py": PICKLER},
    "writer": {"bot.py": WRITER + BOLD, "notes/book.txt": "e4"},
    "large-writer": {"bot.py": WRITER + BOLD, "notes/book.txt": "e4", "notes/big": bytes(40 << 20)},
    "bare-script": {"bot.yaml": "command: ./run.sh", "run.sh": b"python3 p.py\r\n", "p.py": PLAIN},
    "bare-build": {"bot.yaml": "build: ./make\ncommand: b.py", "make": "cp a b.py", "a": BOLD},
}


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["off", "required"])
def test_they_all_play(desk, sandbox, tmp_path_factory):
    desk.env["TMPDIR"] = str(tmp_path_factory.mktemp("t"))  # the fork server's socket goes there
    if sandbox == "required":
        need_sandbox()
    for folder, texts in FOLDERS.items():
        for name, text in texts.items():
            desk.write(f"{folder}/{name}", text)
    subprocess.run([sys.executable, "bot.py"], cwd=desk.path / "pickle", check=True)
    limits = {"move": 10, "startup": 60}
    settings = {"sandbox": sandbox, "limits": limits, "games": 2, "workers": 1}
    desk.config("builtin:hoyle", *FOLDERS, challengers=["hoyle"], **settings)
    assert len(desk.run("--strict")["ranking"]) == len(FOLDERS) + 1

    results = desk.path / "results/cup"
    assert not (results / "logs/pickle.log").exists()
    stored = files.digest(files.listing(desk.path / "writer", "writer"))
    assert files.digest(files.listing(results / "bots" / stored, "its copy")) == stored


def test_a_program_that_speaks_the_protocol_never_loads_the_sdk(desk):
    telling = "import atexit\natexit.register(lambda: print('arena' in sys.modules))\n"
    bot = desk.write("bot.py", PLAIN + telling)
    assert subprocess.check_output(command_line([str(bot)], desk.path), input=b"") == b"False\n"


@pytest.mark.parametrize(
    ("classes", "plays"),
    [("Mine _Model", "Mine"), ("_Model Mine", "Mine"), ("Old New", "New"), ("_A _B", "_B")],
)
def test_the_last_public_class_plays(desk, monkeypatch, classes, plays):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setitem(sys.modules, "loaded_bot", None)
    lines = ["from arena import Bot\n", *(f"class {name}(Bot): pass\n" for name in classes.split())]
    kind = find_bot(load_module(str(desk.write("bot.py", "".join(lines) + TRAINING)), "loaded_bot"))
    assert kind.__name__ == plays
    assert pickle.loads(pickle.dumps(kind)) is kind
