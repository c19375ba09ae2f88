import json
import os
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import arena
from arena.errors import ConfigError
from arena.players.entry import Entry
from arena.players.hosting import sandbox
from arena.tournament.opening import stored_setup
from arena.tournament.results.store import Store
from tests.helpers import BOLD, PLAIN, need_sandbox
from tests.players.submissions.handing_in import zipped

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
    "link": not os.system("cat link >/dev/null 2>&1"),  # to fail in Python would be a fault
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
    way = "bubblewrap is not installed" if sys.platform == "linux" else "needs Linux"
    desk.config("builtin:random", "builtin:hoyle", sandbox="required")
    assert way in desk.arena("run", "cup.yaml", status=1).stderr
    assert not (desk.path / "results").exists()
    desk.config("builtin:random", "builtin:hoyle")
    told = desk.arena("run", "cup.yaml", "--format", "json")
    assert way in told.stderr.splitlines()[0]
    assert json.loads(told.stdout)["sandbox"] == "off"


@pytest.fixture
def strangers(desk):
    """A class whose bots and builds leave a file if they run outside the sandbox. Gives it."""
    trace = desk.path / "escaped"
    bot = f"import os\nos.system('echo > {trace}')\n{BOLD}"
    desk.write("class/ada.py", bot)
    desk.write("class/bob/bot.py", bot)
    desk.write("class/bob/bot.yaml", f"build: echo > {trace}; true\ncommand: bot.py")
    desk.write("export.zip", zipped({"doejo_34_208490_bot.py": bot, "cy/bot.py": bot}))
    return trace


def lose_the_sandbox(monkeypatch):
    monkeypatch.setattr(sandbox, "obstacle", lambda: "bubblewrap is not installed")


def test_a_class_does_not_run_where_bubblewrap_fails(desk, strangers):
    desk.write("bin/bwrap", "#!/bin/sh\necho No permissions >&2; exit 1").chmod(0o755)
    desk.env["PATH"] = f"{desk.path}/bin:{desk.env['PATH']}"
    desk.config("builtin:hoyle", "class/*")
    told = desk.arena("run", "cup.yaml", status=2).stderr
    assert "ada and 1 more" in told and '"sandbox: off"' in told
    assert not strangers.exists() and not (desk.path / "results").exists()
    desk.config("builtin:hoyle", "class/*", sandbox="off")
    assert len(desk.run()["ranking"]) == 3 and strangers.exists()


def test_only_a_bot_that_is_named_by_itself_runs_without_it(desk, strangers, monkeypatch):
    lose_the_sandbox(monkeypatch)
    for bot in "export.zip/*", "export.zip/cy", {"name": "jo", "path": "export.zip/doejo*"}:
        desk.config("builtin:hoyle", bot)
        assert "only in the sandbox" in desk.arena("run", "cup.yaml", status=2).stderr
    desk.config("builtin:hoyle", marks=[{"mark": "A", "against": "class/a*", "wins": "50%"}])
    for command in (
        ["run", "cup.yaml"],
        ["check", "class/a*"],
        ["play", "class/a*"],
        ["duel", "class/a*", "builtin:hoyle"],
        ["diff", "class/a*", "builtin:hoyle"],
    ):
        assert "only in the sandbox" in desk.arena(*command, status=2).stderr
    with pytest.raises(ConfigError, match="only in the sandbox"):
        arena.play(f"{desk.path}/class/b*", "builtin:hoyle")
    assert not strangers.exists()
    desk.config("builtin:hoyle", "class/ada.py")
    assert "without a sandbox" in desk.arena("run", "cup.yaml").stderr and strangers.exists()


def test_a_stored_stranger_stays_in_it_on_another_machine(desk, strangers, monkeypatch):
    need_sandbox()
    desk.config("class/*", games=2)
    desk.run()
    game = desk.games()[0]["id"]
    with closing(Store(desk.path / "results/cup")) as store:
        assert desk.path in stored_setup(store).private
    lose_the_sandbox(monkeypatch)
    for command in ["debug", "--step", 1], ["replay", "--log", "ada"]:
        told = desk.arena(command[0], "results/cup", game, *command[1:], status=2)
        assert "only in the sandbox" in told.stderr
    assert "2 bots cannot be asked" in desk.arena("similar", "results/cup").stderr
    assert not strangers.exists()
    desk.config("class/*", games=2, sandbox="off")
    desk.run()
    desk.arena("debug", "results/cup", game, "--step", 1)
    assert strangers.exists()


def test_an_entry_that_was_stored_without_its_origin_is_untrusted():
    stored = {"name": "a", "source": "class/a.py", "digest": "0", "command": ["a.py"]}
    assert Entry.from_json(json.dumps(stored)).untrusted
    assert not Entry.from_json(json.dumps(stored | {"untrusted": False})).untrusted
    built_in = stored | {"source": "arena/bots/hoyle.py", "identity": "1"}
    assert not Entry.from_json(json.dumps(built_in)).untrusted
