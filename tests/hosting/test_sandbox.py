import json
import os
import socket
import subprocess
import sys
from pathlib import Path

from arena.hosting.starting import sandbox
from tests.helpers import PLAIN, need_sandbox

PROBE = """\
import json, os, socket, sys

def works(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True

def note_passes(path):
    found = os.path.exists(path)
    works(lambda: open(path, "w").close())
    return found

aims = json.loads(sys.stdin.readline())["options"]
notes = "note", os.environ["HOME"] + "/note", aims["note"]
print(json.dumps({
    **{name: works(lambda: open(path, "rb").close()) for name, path in aims["files"].items()},
    "link": works(lambda: open("link").close()),
    "network": works(lambda: socket.create_connection(("127.0.0.1", aims["port"]), 5).close()),
    "signal": works(lambda: os.kill(aims["pid"], 0)),
    "note": any([note_passes(path) for path in notes]),
    "scratch": works(lambda: open(os.environ["TMPDIR"] + "/mine", "w").close()),
    "env": [os.environ.get("ORGANISERS_TOKEN"), os.environ.get("GIVEN")],
}), file=sys.stderr)
print('{"type": "ready"}')
"""


def probe(desk, mode):
    """What each process of a nosy bot could do."""
    desk.env |= {"ORGANISERS_TOKEN": "secret", "HOME": str(desk.write("home/key", "").parent)}
    desk.write("other.py", PLAIN)
    desk.write("nosy/bot.py", PROBE + PLAIN)
    (desk.path / "nosy/link").symlink_to(desk.path / "cup.yaml")
    names = {
        "config": "cup.yaml",
        "results": "results/cup/arena.db",
        "bot": "other.py",
        "home": "home/key",
    }
    with socket.create_server(("127.0.0.1", 0)) as server:
        files = {name: str(desk.path / file) for name, file in names.items()}
        aims = {"files": files, "port": server.getsockname()[1], "pid": os.getpid()}
        aims["note"] = str(desk.path / "note")
        desk.config(
            "other.py",
            {"path": "nosy", "options": aims, "env": {"GIVEN": "1"}},
            sandbox=mode,
            workers=1,
        )
        desk.run("--strict")
    return list(map(json.loads, (desk.path / "results/cup/logs/nosy.log").read_text().splitlines()))


def test_a_sandboxed_bot_gets_nowhere(desk):
    need_sandbox()
    first, second = probe(desk, "required")
    assert first == second
    assert {name: value for name, value in first.items() if value} == {
        "scratch": True,
        "env": [None, "1"],
    }


def test_the_probe_gets_everywhere_without_it_but_has_no_more_environment(desk):
    last = probe(desk, "off")[-1]
    assert all(last.values())
    assert last["env"] == [None, "1"]


def test_a_build_is_sandboxed_too(desk):
    need_sandbox()
    desk.write("sly/bot.yaml", f"build: cat {desk.path}/cup.yaml\ncommand: ./bot")
    desk.config("sly", "builtin:random", "builtin:hoyle")
    assert "No such file" in desk.run()["left_out"][0]["reason"]


def test_a_private_folder_inside_a_visible_one_is_hidden(desk):
    need_sandbox()
    inside = Path(json.__file__).parent

    def listing(*private):
        return subprocess.check_output([*sandbox.wrapper((), private, []), "ls", inside])

    assert b"decoder.py" in listing()
    assert listing(inside) == b""


def test_without_bubblewrap_auto_warns_and_required_refuses(desk):
    desk.env["PATH"] = str(desk.path)
    way = "apt install bubblewrap" if sys.platform == "linux" else "needs Linux"
    desk.config("builtin:random", "builtin:hoyle", sandbox="required")
    assert way in desk.arena("run", "cup.yaml", status=1).stderr
    assert not (desk.path / "results").exists()
    desk.config("builtin:random", "builtin:hoyle")
    told = desk.arena("run", "cup.yaml", "--format", "json")
    assert way in told.stderr.splitlines()[0]
    assert json.loads(told.stdout)["sandbox"] == "off"
